#include "tabular/profiles/known_classes.h"

#include <math.h>
#include <string.h>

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

#define NEARLY_ALL (~ANY_LEARNER)
#define A_NUMBER "0* 1* 2* 3* 4* 5* 6* 7* 8* 9*"
#define SAMPLES "with these settings it draws rows or columns at random"

/* Settings under which a class is no longer the learner that its profile describes. */
static const struct {
    const char *classes;
    const char *settings; /* Any one of them is enough. NULL: whatever the settings. */
    const char *safe;     /* The values, if any, that change nothing. */
    relation_set lost;
    const char *doubt;
    const char *harmless_kernel;
} caveats[] = {
    { SKLEARN_TREE " " SKLEARN_BOOSTING, NULL, NULL, EXTRA_COLUMNS | ONLY(add_informative_attribute),
      .doubt = "it breaks ties between splits by a random order of the columns" },
    { SKLEARN_BOOSTING, NULL, NULL, LABELS | ONLY(shuffle_rows),
      .doubt = "rounding breaks ties between its splits, and follows the order of rows and classes" },
    { SKLEARN_TREE, "splitter max_features", "best None", NEARLY_ALL, .doubt = SAMPLES },
    { SKLEARN_TREE, "max_depth max_leaf_nodes min_impurity_decrease min_weight_fraction_leaf ccp_alpha",
      "None 0", CONFIRMING | ONLY(duplicate_rows), .doubt = "this tree is pruned" },
    { SKLEARN_TREE, "min_samples_leaf", "1", CONFIRMING | ONLY(duplicate_rows),
      .doubt = "this tree is pruned" },
    { SKLEARN_TREE, "min_samples_split", "2", CONFIRMING | ONLY(duplicate_rows),
      .doubt = "this tree is pruned" },
    { SKLEARN_TREE " " SKLEARN_FORESTS, "criterion", "gini", LABELS,
      .doubt = "entropy is summed in the order of the classes, so rounding breaks ties between splits" },
    { "sklearn.* " LIGHTGBM, "class_weight monotonic_cst priors class_prior", "None", NEARLY_ALL,
      .doubt = "its settings treat classes or columns unequally" },
    { XGBOOST " " LIGHTGBM, "scale_pos_weight monotone_constraints is_unbalance", "None 1 false", NEARLY_ALL,
      .doubt = "its settings treat classes or columns unequally" },
    { SKLEARN_BOOSTING " " SKLEARN_HISTOGRAMS " " XGBOOST " " LIGHTGBM,
      "subsample max_features colsample_bytree colsample_bylevel colsample_bynode bagging_fraction "
      "feature_fraction",
      "None 1", NEARLY_ALL, .doubt = SAMPLES },
    { SKLEARN_BOOSTING, "n_iter_no_change", "None", NEARLY_ALL, .doubt = SAMPLES },
    { SKLEARN_HISTOGRAMS, "early_stopping", "auto false", NEARLY_ALL, .doubt = SAMPLES },
    { SKLEARN_KNN, "weights metric metric_params",
      "None uniform minkowski euclidean l2 manhattan cityblock l1 chebyshev infinity", NEARLY_ALL & ~LABELS,
      .doubt = "ties cannot be told apart under these weights or this metric" },
    { WEKA_KNN, "-I -F -X -W", "0", NEARLY_ALL, .doubt = "with these options it is no plain vote" },
    { SKLEARN_LDA, "solver", "svd", EXTRA_COLUMNS | UNITS,
      .doubt = "this solver does not standardize the columns" },
    { SKLEARN_LOGISTIC, "solver", "lbfgs newton-cg newton-cholesky", NEARLY_ALL,
      .doubt = "this solver's result depends on the order of rows or columns" },
    { SKLEARN_LOGISTIC " " SKLEARN_SVC, "fit_intercept kernel", "true linear rbf",
      ONLY(add_constant_attribute), .doubt = "with these settings a constant column changes the model" },
    { SKLEARN_SVC, "gamma", A_NUMBER, ONLY(add_constant_attribute) | ONLY(zero_weight),
      "gamma is not fixed, so it follows all the rows and columns", "linear" },
    { SKLEARN_SVC, "max_iter", "-1", NEARLY_ALL, .doubt = "it may stop before it converges" },
    { WEKA_J48, "-R", "", NEARLY_ALL, .doubt = SAMPLES },
    { WEKA_BAYES, "-K -D", "", NEARLY_ALL, .doubt = "with these options its densities are not normal ones" },
};

/* The words are separated by spaces, and may hold the wildcard '*'. */
static gboolean is_among(const char *text, const char *words)
{
    g_auto(GStrv) patterns = g_strsplit(words, " ", -1);
    for (char **pattern = patterns; text && *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, text))
            return TRUE;
    return FALSE;
}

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
    return is_among(text, values);
}

static double setting_number(const learner_traits *traits, const char *name)
{
    g_autofree char *text = setting_text(traits, name);
    return text ? g_ascii_strtod(text, NULL) : 0;
}

size_t count_nominal(const data_table *table)
{
    size_t count = 0;
    for (size_t column = 0; column < table->n_columns; column++)
        count += table->columns[column].nominal != 0;
    return count;
}

const profile_def *known_class_profile(const learner_traits *traits, const data_table *table)
{
    if (is_among(traits->class_name, WEKA_BAYES) && count_nominal(table))
        return profile_find("categorical_nb");
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (!traits->has_earlier_steps && is_among(traits->class_name, families[i].classes))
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
    screen->normalized = is_among(traits->class_name, WEKA_KNN);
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
        if (value && !is_among(value, safe))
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
        if (g_str_has_suffix(name, "class_weight") && is_among(json_string_value(value), "{*"))
            return TRUE;
    return FALSE;
}

void known_settings_apply(promises *made, const learner_traits *traits, gboolean own_profile)
{
    fit_neighbor_screen(&made->screen, traits);
    if (settings_name_classes(traits))
        made->pointless |= LABELS;
    /* These kernels do not keep them anyway, and their solver takes hours on large numbers. */
    if (is_among(traits->class_name, "sklearn.svm.*") && setting_is(traits, "kernel", "linear poly"))
        made->pointless |= ONLY(scale) | ONLY(affine);
    for (size_t i = 0; own_profile && i < G_N_ELEMENTS(caveats); i++)
        if (is_among(traits->class_name, caveats[i].classes) &&
            (!caveats[i].settings || has_unsafe_value(traits, caveats[i].settings, caveats[i].safe)) &&
            !(caveats[i].harmless_kernel && setting_is(traits, "kernel", caveats[i].harmless_kernel)))
            promises_withdraw(made, caveats[i].lost, caveats[i].doubt);
}
