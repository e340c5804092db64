/* Which relations a learner has promised to keep. */
#pragma once

#include "tabular/relations/relation.h"
#include "tabular/ties/screen.h"

#define ANY_LEARNER (ONLY(rerun) | ONLY(test_subset))
#define LABELS (ONLY(permute_labels) | ONLY(rename_labels))
#define COLUMN_ORDER (ONLY(permute_attributes) | ONLY(rename_values))
#define ANY_ORDER (ANY_LEARNER | LABELS | COLUMN_ORDER | ONLY(shuffle_rows))
#define UNITS (ONLY(scale) | ONLY(affine))
#define EXTRA_COLUMNS (ONLY(add_constant_attribute) | ONLY(duplicate_attribute))
#define CONFIRMING (ONLY(add_informative_attribute) | ONLY(repredict))
#define OTHER_CLASSES (ONLY(duplicate_to_new_classes) | ONLY(remove_class))

typedef struct {
    const char *name;
    const char *summary;
    relation_set necessary;     /* They follow from the learner's definition, ties apart. */
    relation_set vote_ties;     /* Of those, the ones that equal scores can break. */
    relation_set split_ties;    /* Those that equally good splits can break, which no score shows. */
    relation_set needs_numbers; /* Those that hold only when no column is nominal. */
    gboolean categorical;       /* Numbers are categories to it. */
    gboolean binary_differs; /* With two classes it fits one vector of weights, and so penalizes otherwise. */
    void (*screen)(const tie_screen *self, const problem *state, prediction *answers);
} profile_def;

/* NULL past the last. */
const profile_def *profile_at(size_t index);
const char *profile_name(size_t index);
const profile_def *profile_find(const char *name);

typedef struct {
    const profile_def *profile;      /* May be NULL. */
    const char *doubts[N_RELATIONS]; /* Why a relation is advisory; NULL for a required one. */
    relation_set pointless;          /* Left out of the defaults. */
    tie_screen screen;
    gboolean needs_filling; /* It refuses the missing numbers of this table. */
} promises;

/* `chosen` is the user's profile, or NULL. `traits` is NULL while the subject has not started. */
promises promises_of(const profile_def *chosen, const learner_traits *traits, const data_table *table);

/* Makes the relations advisory, unless they are so already. */
void promises_withdraw(promises *made, relation_set relations, const char *doubt);
