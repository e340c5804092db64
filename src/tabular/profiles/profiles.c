#include "tabular/profiles/profiles.h"

#include <string.h>

#include "tabular/ties/variance_floor.h"

static const profile_def profiles[] = {
    { "id3", "ID3: unpruned, information gain, every value a category.",
      .necessary = ANY_ORDER EXTRA_COLUMNS CONFIRMING " duplicate_rows label_attribute", .categorical = TRUE,
      .screen = screen_id3 },
    { "cart", "An unpruned tree of binary splits.",
      .necessary = ANY_ORDER EXTRA_COLUMNS CONFIRMING UNITS " duplicate_rows", .vote_ties = LABELS,
      .split_ties = COLUMN_ORDER EXTRA_COLUMNS " affine", .votes_in_leaves = TRUE },
    { "c45", "A pruned C4.5 tree.", .necessary = ANY_ORDER UNITS " add_constant_attribute",
      .vote_ties = LABELS, .split_ties = " permute_attributes", .votes_in_leaves = TRUE },
    { "forest", "A random forest with a fixed seed.", .necessary = ANY_LEARNER LABELS UNITS,
      .vote_ties = LABELS, .split_ties = " affine" },
    { "boosting", "Boosted trees without subsampling.", .necessary = ANY_ORDER EXTRA_COLUMNS " scale",
      .split_ties = COLUMN_ORDER, .set_splits = LABELS },
    { "knn", "A plain vote of the k nearest rows.",
      .necessary = ANY_ORDER CONFIRMING " add_constant_attribute scale duplicate_class split_other_classes",
      .needs_numbers = " scale", .screen = screen_knn, .ties_move_scores = TRUE },
    { "gaussian_nb", "Naive Bayes with a normal density for each class and column.",
      .necessary =
          ANY_ORDER CONFIRMING UNITS OTHER_CLASSES " add_constant_attribute duplicate_rows duplicate_class",
      .needs_numbers = UNITS,
      .limit = { UNITS OTHER_CLASSES CONFIRMING " add_constant_attribute duplicate_class",
                 variance_floor_decides,
                 "some class has no variance in a column, so the variance floor decides, and this change "
                 "moves that floor" } },
    { "categorical_nb", "Naive Bayes with smoothed counts.",
      .necessary = ANY_ORDER CONFIRMING OTHER_CLASSES " add_constant_attribute", .vote_ties = LABELS,
      .categorical = TRUE },
    { "lda", "Linear discriminant analysis.", .necessary = ANY_ORDER EXTRA_COLUMNS UNITS },
    { "logistic", "Logistic regression with an L2 penalty, run to convergence.",
      .necessary = ANY_ORDER " add_constant_attribute zero_weight", .binary_differs = TRUE },
    { "svm", "A support vector machine with a linear kernel or a fixed gamma.",
      .necessary = ANY_ORDER " add_constant_attribute zero_weight", .vote_ties = LABELS },
};

const profile_def *profile_at(size_t index)
{
    return index < G_N_ELEMENTS(profiles) ? &profiles[index] : NULL;
}

const char *profile_name(size_t index)
{
    return profile_at(index) ? profiles[index].name : NULL;
}

const profile_def *profile_find(const char *name)
{
    for (size_t i = 0; profile_at(i); i++)
        if (g_str_equal(profiles[i].name, name))
            return &profiles[i];
    return NULL;
}

gboolean relation_is_among(const char *name, relation_names names)
{
    const size_t length = strlen(name);
    for (const char *at = names; at && (at = strstr(at, name)); at++)
        if (at[-1] == ' ' && (at[length] == ' ' || !at[length]))
            return TRUE;
    return FALSE;
}

gboolean name_is_among(const char *name, const char *patterns)
{
    g_auto(GStrv) words = g_strsplit(patterns, " ", -1);
    for (char **pattern = words; name && *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, name))
            return TRUE;
    return FALSE;
}
