/* A tabular relation changes a problem in a way whose effect on the predictions is known. Each is one file,
 * and one row in registry.c. */
#pragma once

#include "engine/relation.h"
#include "tabular/problem.h"

typedef struct {
    relation_def base;
    /* NULL, or the reason why it cannot be applied to this problem. A control with a method of its own has no
     * such function. */
    const char *(*apply)(problem *state, relation_step *step);

    size_t min_columns, min_classes;
    gboolean needs_numeric, needs_nominal;
    gboolean keeps_training;  /* The training rows stay as they are, so both runs fit the same model. */
    gboolean narrows;         /* Only some of the test rows stay checked. */
    gboolean dictates_labels; /* What it expects does not follow from the source's answers. */
    gboolean crash_fails;     /* No correct learner crashes under it, even where it is advisory. */
    gboolean needs_profile;   /* It is a default only under a profile that requires it. */
} tabular_relation;

/* In the order in which they are checked and listed. Ends with NULL. */
extern const tabular_relation *const all_tabular_relations[];
const tabular_relation *tabular_relation_find(const char *name);

/* The method of all but `learns`: a source run and a follow-up, whose labels are compared. */
extern const case_method label_pairs;

static inline const tabular_relation *step_relation(const relation_step *step)
{
    return (const tabular_relation *)step->relation;
}

/* Such a relation only sets weights. The source run gets the rows that they stand for. */
static inline gboolean relation_sets_weights(const relation_def *relation)
{
    return (relation->needs & SUBJECT_WEIGHS_ROWS) != 0;
}

/* NULL, or the precondition that the problem does not meet. */
const char *relation_obstacle(const tabular_relation *relation, const problem *state);

/* The places in a step's `choices`. */
enum { CHOSEN_LABEL, CHOSEN_COLUMN, CHOSEN_OTHER_COLUMN, CHOSEN_ROW };
