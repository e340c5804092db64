#include "tabular/profiles/profiles.h"

#include "tabular/profiles/known_classes.h"

static const profile_def profiles[] = {
    { "id3", "ID3: unpruned, information gain, every value a category.",
      .necessary = ANY_ORDER | EXTRA_COLUMNS | CONFIRMING | ONLY(duplicate_rows) | ONLY(label_attribute),
      .categorical = TRUE, .screen = screen_id3 },
    { "cart", "An unpruned tree of binary splits.",
      .necessary = ANY_ORDER | EXTRA_COLUMNS | CONFIRMING | UNITS | ONLY(duplicate_rows), .vote_ties = LABELS,
      .split_ties = COLUMN_ORDER | EXTRA_COLUMNS | ONLY(affine) },
    { "c45", "A pruned C4.5 tree.", .necessary = ANY_ORDER | UNITS | ONLY(add_constant_attribute),
      .vote_ties = LABELS, .split_ties = ONLY(permute_attributes) },
    { "forest", "A random forest with a fixed seed.", .necessary = ANY_LEARNER | LABELS | UNITS,
      .vote_ties = LABELS, .split_ties = ONLY(affine) },
    { "boosting", "Boosted trees without subsampling.", .necessary = ANY_ORDER | EXTRA_COLUMNS | ONLY(scale),
      .split_ties = COLUMN_ORDER },
    { "knn", "A plain vote of the k nearest rows.",
      .necessary = ANY_ORDER | CONFIRMING | ONLY(add_constant_attribute) | ONLY(scale) |
                   ONLY(duplicate_class) | ONLY(split_other_classes),
      .needs_numbers = ONLY(scale), .screen = screen_knn },
    { "gaussian_nb", "Naive Bayes with a normal density for each class and column.",
      .necessary = ANY_ORDER | CONFIRMING | UNITS | OTHER_CLASSES | ONLY(add_constant_attribute) |
                   ONLY(duplicate_rows) | ONLY(duplicate_class),
      .needs_numbers = UNITS },
    { "categorical_nb", "Naive Bayes with smoothed counts.",
      .necessary = ANY_ORDER | CONFIRMING | OTHER_CLASSES | ONLY(add_constant_attribute), .vote_ties = LABELS,
      .categorical = TRUE },
    { "lda", "Linear discriminant analysis.", .necessary = ANY_ORDER | EXTRA_COLUMNS | UNITS },
    { "logistic", "Logistic regression with an L2 penalty, run to convergence.",
      .necessary = ANY_ORDER | ONLY(add_constant_attribute) | ONLY(zero_weight), .binary_differs = TRUE },
    { "svm", "A support vector machine with a linear kernel or a fixed gamma.",
      .necessary = ANY_ORDER | ONLY(add_constant_attribute) | ONLY(zero_weight), .vote_ties = LABELS },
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

void promises_withdraw(promises *made, relation_set relations, const char *doubt)
{
    for (relation_id id = 0; id < N_RELATIONS; id++)
        if (relations & relation_bit(id) && !made->doubts[id])
            made->doubts[id] = doubt;
}

static void follow_profile(promises *made, const profile_def *profile, gboolean has_scores)
{
    made->pointless = (made->pointless & ~profile->necessary) | (profile->categorical ? UNITS : 0);
    made->screen = (tie_screen){ .mark = profile->screen, .power = 2 };
    promises_withdraw(made, ~profile->necessary, "it does not follow from this kind of learner's definition");
    promises_withdraw(made, profile->split_ties,
                      "a tie between splits can break it, and cannot be told apart");
    if (!has_scores)
        promises_withdraw(made, profile->vote_ties,
                          "a tied vote can break it, and the subject gives no scores");
}

promises promises_of(const profile_def *chosen, const learner_traits *traits, const data_table *table)
{
    const profile_def *own = traits ? known_class_profile(traits, table) : NULL;
    const profile_def *profile = chosen ? chosen : own;
    promises made = { .profile = profile,
                      .pointless = ONLY(label_attribute),
                      .needs_filling = traits && traits->needs_filling };
    if (profile)
        follow_profile(&made, profile, traits && traits->reports_ties);
    else
        promises_withdraw(&made, ~ANY_LEARNER, "no profile says that this learner must keep it");
    if (traits)
        known_settings_apply(&made, traits, own && profile == own);
    if (profile && count_nominal(table) && !made.screen.normalized)
        promises_withdraw(&made, profile->needs_numbers,
                          "the numeric columns change units, and the nominal ones cannot");
    return made;
}
