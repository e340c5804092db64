#include "tabular/profiles/pipeline_steps.h"

#define BLIND_TO_LABELS ANY_LEARNER LABELS
#define BLIND_TO_ORDER BLIND_TO_LABELS " shuffle_rows"

/* A step that is not here keeps none of its learner's relations. A search is such a step: its folds follow
 * the rows' order and labels, and rounding decides between equal candidates. */
static const struct {
    const char *classes;
    relation_names kept;
} known_steps[] = {
    { "sklearn.preprocessing.*Scaler sklearn.preprocessing.Normalizer sklearn.impute.SimpleImputer",
      BLIND_TO_ORDER " permute_attributes" },
    { "sklearn.compose.ColumnTransformer sklearn.pipeline.FeatureUnion sklearn.preprocessing.OneHotEncoder "
      "sklearn.preprocessing.OrdinalEncoder sklearn.preprocessing.PolynomialFeatures "
      "sklearn.feature_extraction.text.*",
      BLIND_TO_ORDER },
    { "sklearn.decomposition.* sklearn.impute.* sklearn.preprocessing.KBinsDiscretizer "
      "sklearn.preprocessing.PowerTransformer "
      "sklearn.preprocessing.QuantileTransformer sklearn.preprocessing.SplineTransformer",
      BLIND_TO_LABELS },
};

static const char *class_of(const json_t *step)
{
    return json_string_value(json_object_get(step, "class_name"));
}

gboolean steps_find_final(const learner_traits *traits, learner_traits *final)
{
    const size_t n_steps = json_array_size(traits->steps);
    for (size_t i = 0; i < n_steps; i++) {
        const char *name = class_of(json_array_get(traits->steps, i));
        if (!name || !*name || g_str_has_suffix(name, ".FunctionTransformer"))
            return FALSE;
    }
    const json_t *last = json_array_get(traits->steps, n_steps - 1);
    *final = (learner_traits){ .class_name = class_of(last),
                               .settings = json_object_get(last, "settings"),
                               .changed_settings = traits->changed_settings };
    return last != NULL;
}

void steps_waive_broken(requirements *required, const learner_traits *traits)
{
    for (size_t i = 0; i + 1 < json_array_size(traits->steps); i++) {
        relation_names kept = ANY_LEARNER;
        for (size_t k = G_N_ELEMENTS(known_steps); k-- > 0;)
            if (name_is_among(class_of(json_array_get(traits->steps, i)), known_steps[k].classes))
                kept = known_steps[k].kept;
        requirements_waive_all_but(required, kept, "an earlier step, or a search, may break it");
        if (required->profile->split_ties)
            requirements_waive_all_but(required, BLIND_TO_LABELS,
                                       "an earlier step's rounding can move a row across a split");
    }
}
