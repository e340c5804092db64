#include "tabular/profiles/known_classes.h"

#include <math.h>
#include <string.h>

#include "tabular/profiles/pipeline_steps.h"

#define SKLEARN_TREE "sklearn.tree.DecisionTreeClassifier"
#define SKLEARN_FORESTS "sklearn.ensemble.RandomForestClassifier sklearn.ensemble.ExtraTreesClassifier"
#define SKLEARN_BOOSTING "sklearn.ensemble.GradientBoostingClassifier"
#define SKLEARN_HISTOGRAMS "sklearn.ensemble.HistGradientBoostingClassifier"
#define SKLEARN_KNN "sklearn.neighbors.KNeighborsClassifier"
#define SKLEARN_LDA "sklearn.discriminant_analysis.LinearDiscriminantAnalysis"
#define SKLEARN_LOGISTIC "sklearn.linear_model.LogisticRegression"
#define SKLEARN_SVC "sklearn.svm.SVC"
#define XGBOOST "xgboost.XGBClassifier"
#define LIGHTGBM "lightgbm.LGBMClassifier"
#define WEKA_J48 "weka.classifiers.trees.J48"
#define WEKA_KNN "weka.classifiers.lazy.IBk"
#define WEKA_BAYES "weka.classifiers.bayes.NaiveBayes"

static const struct {
    const char *profile, *classes;
} families[] = {
    { "id3", "id3 weka.classifiers.trees.Id3" },
    { "cart", SKLEARN_TREE },
    { "c45", WEKA_J48 },
    { "forest", SKLEARN_FORESTS " weka.classifiers.trees.RandomForest" },
    { "boosting", SKLEARN_BOOSTING " " SKLEARN_HISTOGRAMS " " XGBOOST " " LIGHTGBM },
    { "knn", SKLEARN_KNN " " WEKA_KNN },
    { "gaussian_nb", "sklearn.naive_bayes.GaussianNB " WEKA_BAYES },
    { "categorical_nb", "sklearn.naive_bayes.CategoricalNB" },
    { "lda", SKLEARN_LDA },
    { "logistic", SKLEARN_LOGISTIC " weka.classifiers.functions.Logistic" },
    { "svm", SKLEARN_SVC " weka.classifiers.functions.SMO" },
};

/* In place of the relations that are lost: all but the ones that are `kept`, or that any learner keeps. */
#define NEARLY_ALL NULL
#define A_NUMBER "0* 1* 2* 3* 4* 5* 6* 7* 8* 9*"
#define SAMPLES "with these settings it draws rows or columns at random"
#define SPLITS_SETS "it sorts categories by their gradient, and those that a node lacks go to a fixed side"

/* Settings under which a class is no longer the learner that its profile describes. */
static const struct {
    const char *classes;
    const char *settings; /* Any one of them is enough. NULL: whatever the settings. */
    const char *safe;     /* The values, if any, that change nothing. */
    relation_names lost;
    const char *reason;
    const char *harmless_kernel;
    relation_names kept;
    size_t more_rows_than; /* It holds only for a larger table. */
} caveats[] = {
    { SKLEARN_TREE " " SKLEARN_BOOSTING, NULL, NULL, EXTRA_COLUMNS " add_informative_attribute",
      .reason = "it breaks ties between splits by a random order of the columns" },
    { SKLEARN_BOOSTING, NULL, NULL, LABELS " shuffle_rows",
      .reason = "rounding breaks ties between its splits, and follows the order of rows and classes" },
    { SKLEARN_TREE, "splitter max_features", "best None", NEARLY_ALL, .reason = SAMPLES },
    { SKLEARN_TREE, "max_depth max_leaf_nodes min_impurity_decrease min_weight_fraction_leaf ccp_alpha",
      "None 0", CONFIRMING " duplicate_rows", .reason = "this tree is pruned" },
    { SKLEARN_TREE, "min_samples_leaf", "1", CONFIRMING " duplicate_rows", .reason = "this tree is pruned" },
    { SKLEARN_TREE, "min_samples_split", "2", CONFIRMING " duplicate_rows", .reason = "this tree is pruned" },
    { SKLEARN_TREE " " SKLEARN_FORESTS, "criterion", "gini", LABELS,
      .reason = "entropy is summed in the order of the classes, so rounding breaks ties between splits" },
    { "sklearn.* " LIGHTGBM, "class_weight monotonic_cst priors class_prior", "None", NEARLY_ALL,
      .reason = "its settings treat classes or columns unequally" },
    { XGBOOST " " LIGHTGBM, "scale_pos_weight monotone_constraints is_unbalance", "None 1 false", NEARLY_ALL,
      .reason = "its settings treat classes or columns unequally" },
    { SKLEARN_BOOSTING " " SKLEARN_HISTOGRAMS " " XGBOOST " " LIGHTGBM,
      "subsample max_features colsample_bytree colsample_bylevel colsample_bynode bagging_fraction "
      "feature_fraction",
      "None 1", NEARLY_ALL, .reason = SAMPLES },
    { SKLEARN_BOOSTING, "n_iter_no_change", "None", NEARLY_ALL, .reason = SAMPLES },
    { SKLEARN_HISTOGRAMS, "early_stopping", "auto false", NEARLY_ALL, .reason = SAMPLES },
    { SKLEARN_HISTOGRAMS, "early_stopping", "false", NEARLY_ALL, .more_rows_than = 10000,
      .reason = "on more than 10,000 rows it holds some out at random, to stop early" },
    { SKLEARN_HISTOGRAMS " " LIGHTGBM, NULL, NULL, NEARLY_ALL, .more_rows_than = 200000,
      .reason = "on more than 200,000 rows it finds its bins from a random sample" },
    { XGBOOST " " LIGHTGBM, "booster boosting_type data_sample_strategy tree_method",
      "None gbtree gbdt bagging auto hist exact", NEARLY_ALL,
      .reason = "with these settings it samples, or grows no plain trees" },
    { XGBOOST " " SKLEARN_HISTOGRAMS, "enable_categorical categorical_features", "None false from_dtype",
      LABELS, .reason = SPLITS_SETS },
    { SKLEARN_KNN, "weights metric metric_params",
      "None uniform minkowski euclidean l2 manhattan cityblock l1 chebyshev infinity", NEARLY_ALL,
      .kept = ANY_LEARNER LABELS, .reason = "ties cannot be told apart under these weights or this metric" },
    { WEKA_KNN, "-I -F -X -W", "0", NEARLY_ALL, .reason = "with these options it is no plain vote" },
    { SKLEARN_LDA, "solver", "svd", EXTRA_COLUMNS UNITS,
      .reason = "this solver does not standardize the columns" },
    { SKLEARN_LOGISTIC, "solver", "lbfgs newton-cg newton-cholesky", NEARLY_ALL,
      .reason = "this solver's result depends on the order of rows or columns" },
    { SKLEARN_LOGISTIC " " SKLEARN_SVC, "fit_intercept kernel", "true linear rbf", " add_constant_attribute",
      .reason = "with these settings a constant column changes the model" },
    { SKLEARN_SVC, "gamma", A_NUMBER, " add_constant_attribute zero_weight",
      .reason = "gamma is not fixed, so it follows all the rows and columns", .harmless_kernel = "linear" },
    { SKLEARN_SVC, "max_iter", "-1", NEARLY_ALL, .reason = "it may stop before it converges" },
    { WEKA_J48, "-R", "", NEARLY_ALL, .reason = SAMPLES },
    { WEKA_BAYES, "-K -D", "", NEARLY_ALL, .reason = "with these options its densities are not normal ones" },
};

/* XGBoost and LightGBM take hundreds of settings, under several names each. Any but these may sample rows or
 * treat columns unequally. Those that can do harm are also among the caveats. */
#define KNOWN_BOOSTING_SETTINGS \
    "n_estimators learning_rate max_depth num_leaves max_leaves min_child_* min_split_gain gamma reg_* " \
    "objective " \
    "eval_metric importance_type n_jobs nthread num_threads random_state seed verbos* deterministic " \
    "force_*_wise " \
    "enable_categorical booster boosting_type data_sample_strategy tree_method subsample colsample_* " \
    "*_fraction scale_pos_weight is_unbalance class_weight monotone_constraints"

/* An estimator's parameter, or the word after a Weka option such as "-K", as text. NULL if there is none. */
static char *setting_text(const learner_traits *traits, const char *name)
{
    const json_t *value = json_object_get(traits->settings, name), *word;
    const json_t *options = traits->settings;
    size_t index;
    json_array_foreach (options, index, word)
        if (g_strcmp0(json_string_value(word), name) == 0)
            value = index + 1 < json_array_size(options) ? json_array_get(options, index + 1) : json_true();
    if (json_is_number(value))
        return g_strdup_printf("%g", json_number_value(value));
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "true" : "false");
    return json_is_null(value) ? g_strdup("None") : g_strdup(json_string_value(value));
}

static gboolean setting_is(const learner_traits *traits, const char *name, const char *values)
{
    g_autofree char *text = setting_text(traits, name);
    return name_is_among(text, values);
}

static double setting_number(const learner_traits *traits, const char *name)
{
    g_autofree char *text = setting_text(traits, name);
    return text ? g_ascii_strtod(text, NULL) : 0;
}

/* NULL for a class that we do not know. */
static const profile_def *known_class_profile(const learner_traits *traits, const data_table *table)
{
    if (name_is_among(traits->class_name, WEKA_BAYES) && count_nominal(table))
        return profile_find("categorical_nb");
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (name_is_among(traits->class_name, families[i].classes))
            return profile_find(families[i].profile);
    return NULL;
}

static void fit_neighbor_screen(tie_screen *screen, const learner_traits *traits)
{
    static const char *const names[] = { "n_neighbors", "k", "-K" };
    for (size_t i = 0; i < G_N_ELEMENTS(names) && !screen->neighbors; i++) {
        const double k = setting_number(traits, names[i]);
        screen->neighbors = k >= 1 && k <= G_MAXINT ? (unsigned)k : 0;
    }
    screen->normalized = name_is_among(traits->class_name, WEKA_KNN);
    if (setting_is(traits, "metric", "manhattan cityblock l1"))
        screen->power = 1;
    else if (setting_is(traits, "metric", "chebyshev infinity"))
        screen->power = INFINITY;
    else if (setting_is(traits, "metric", "minkowski") && setting_number(traits, "p") > 0)
        screen->power = setting_number(traits, "p");
}

static gboolean has_unsafe_value(const learner_traits *traits, const char *settings, const char *safe)
{
    g_auto(GStrv) names = g_strsplit(settings, " ", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *value = setting_text(traits, *name);
        if (value && !name_is_among(value, safe))
            return TRUE;
    }
    return FALSE;
}

/* Such a model rightly refuses other labels. A pipeline's settings have their step's name in front. */
static gboolean settings_name_classes(const learner_traits *traits)
{
    const char *name;
    const json_t *value;
    json_object_foreach ((json_t *)traits->settings, name, value)
        if (g_str_has_suffix(name, "class_weight") && name_is_among(json_string_value(value), "{*"))
            return TRUE;
    return FALSE;
}

static gboolean has_unknown_setting(const learner_traits *traits)
{
    for (size_t i = 0; i < json_array_size(traits->changed_settings); i++)
        if (!name_is_among(json_string_value(json_array_get(traits->changed_settings, i)),
                           KNOWN_BOOSTING_SETTINGS))
            return TRUE;
    return FALSE;
}

static void apply_caveats(requirements *required, const learner_traits *traits, const data_table *table)
{
    for (size_t i = 0; i < G_N_ELEMENTS(caveats); i++) {
        if (!name_is_among(traits->class_name, caveats[i].classes) ||
            table->n_rows <= caveats[i].more_rows_than ||
            (caveats[i].settings && !has_unsafe_value(traits, caveats[i].settings, caveats[i].safe)) ||
            (caveats[i].harmless_kernel && setting_is(traits, "kernel", caveats[i].harmless_kernel)))
            continue;
        if (caveats[i].lost)
            requirements_waive(required, caveats[i].lost, caveats[i].reason);
        else
            requirements_waive_all_but(required, caveats[i].kept ? caveats[i].kept : ANY_LEARNER,
                                       caveats[i].reason);
    }
    if (name_is_among(traits->class_name, XGBOOST " " LIGHTGBM) && has_unknown_setting(traits))
        requirements_waive_all_but(required, ANY_LEARNER,
                                   "it has a setting whose effect Instar does not know");
}

static void apply_settings(requirements *required, const learner_traits *traits, const data_table *table)
{
    fit_neighbor_screen(&required->screen, traits);
    if (settings_name_classes(traits))
        requirements_leave_out(required, LABELS);
    /* These kernels do not keep them anyway, and their solver takes hours on large numbers. */
    if (name_is_among(traits->class_name, "sklearn.svm.*") && setting_is(traits, "kernel", "linear poly"))
        requirements_leave_out(required, UNITS);
    if (!required->profile)
        return;
    if (required->profile == known_class_profile(traits, table))
        apply_caveats(required, traits, table);
    /* A user's own tree says so in the same words as the well-known ones. */
    else if (required->profile->votes_in_leaves && has_unsafe_value(traits, "max_depth depth", "None"))
        requirements_waive(required, CONFIRMING, "this tree is pruned");
}

requirements *requirements_for(const profile_def *chosen, const learner_traits *traits, gboolean has_scores,
                               const data_table *table, const learner_spec *spec)
{
    const gboolean has_classes = traits->task == TASK_CLASSIFICATION;
    const profile_def *profile =
        chosen || traits->has_earlier_steps || !has_classes ? chosen : known_class_profile(traits, table);
    /* A list of relations is required as it stands of a learner without a profile, so it gets none this way.
     */
    learner_traits final;
    const gboolean is_library = steps_find_final(traits, &final);
    const gboolean is_inferred = !profile && has_classes && spec->is_default_suite && is_library &&
                                 (profile = known_class_profile(&final, table));
    requirements *required = requirements_new(profile, has_scores);
    required->is_inferred = is_inferred;
    required->is_library = is_library;
    if (is_inferred) {
        steps_waive_broken(required, traits);
        apply_settings(required, &final, table);
    }
    required->needs_filling = traits->needs_filling;
    /* The screen would measure distances before those steps. The adapter finds such ties itself. */
    if (!has_classes || ((traits->has_earlier_steps || is_inferred) && required->screen.mark == screen_knn &&
                         json_array_size(traits->steps) > 1))
        required->screen.mark = NULL;
    apply_settings(required, traits, table);
    if (profile && traits->gets_category_dtype)
        requirements_waive(required, profile->set_splits, SPLITS_SETS);
    if (profile && count_nominal(table) && !required->screen.normalized)
        requirements_waive(required, profile->needs_numbers,
                           "the numeric columns change units, and the nominal ones cannot");
    return required;
}
