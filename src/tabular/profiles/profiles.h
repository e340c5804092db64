/* A profile says which relations follow from the definition of a kind of learner. */
#pragma once

#include "tabular/ties/screen.h"

/* Names of relations, each after a space, so that lists join by standing side by side. NULL is none. */
typedef const char *relation_names;

#define ANY_LEARNER " rerun test_subset"
#define LABELS " permute_labels rename_labels"
#define COLUMN_ORDER " permute_attributes rename_values"
#define ANY_ORDER ANY_LEARNER LABELS COLUMN_ORDER " shuffle_rows"
#define UNITS " scale affine"
#define EXTRA_COLUMNS " add_constant_attribute duplicate_attribute"
#define CONFIRMING " add_informative_attribute repredict"
#define OTHER_CLASSES " duplicate_to_new_classes remove_class"

gboolean relation_is_among(const char *name, relation_names names);

/* The patterns are separated by spaces, and may hold the wildcard '*'. `name` may be NULL. */
gboolean name_is_among(const char *name, const char *patterns);

typedef struct {
    const char *name;
    const char *summary;
    relation_names necessary;     /* They follow from the learner's definition, ties apart. */
    relation_names vote_ties;     /* Of those, the ones that equal scores can break. */
    relation_names split_ties;    /* Those that equally good splits can break, which no score shows. */
    relation_names needs_numbers; /* Those that hold only when no column is nominal. */
    relation_names set_splits;    /* Those that splits on sets of categories break. */
    gboolean categorical;         /* Numbers are categories to it. */
    gboolean ties_move_scores;    /* Even where the label is clear, so after retraining only labels count. */
    gboolean binary_differs; /* With two classes it fits one vector of weights, and so penalizes otherwise. */
    gboolean votes_in_leaves; /* One tree, whose tied leaves can be found without scores. */
    void (*screen)(const tie_screen *self, const problem *state, uint32_t *ties);
    /* Training rows on which the definition leaves some relations open. Violations there are only WARNs. */
    struct {
        relation_names relations;
        gboolean (*is_reached)(const data_table *train);
        const char *reason;
    } limit;
} profile_def;

/* NULL past the last. */
const profile_def *profile_at(size_t index);
const char *profile_name(size_t index);
const profile_def *profile_find(const char *name);
