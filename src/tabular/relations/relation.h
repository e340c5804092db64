/* A tabular relation changes a problem in a way whose effect on the predictions is known. Each is one file,
 * and one row in registry.c. */
#pragma once

#include "engine/relation.h"
#include "tabular/problem.h"
#include "tabular/relations/rules/domain_rule.h"

typedef enum {
    ROLE_BY_PROFILE, /* Required only of the kinds of learner whose profile names it. */
    ROLE_GENERAL,    /* Required of every subject that can show it. */
    ROLE_TRAIT,      /* Its violation is behaviour that can be a design or a fault. */
    ROLE_RULE,       /* It is checked only as the user states it, for a column or as a function. */
} relation_role;

typedef enum { FOR_CLASSIFICATION, FOR_REGRESSION, FOR_PREDICTORS, FOR_ALL_TASKS } task_range;

/* Groups of advisory relations that a learner tends to break together, so that one WARN stands for each. */
#define THEME_COLUMNS "how the columns are written"
#define THEME_ROWS "how rows and classes are ordered and weighed"

typedef struct {
    relation_def base;
    relation_role role;
    task_range tasks;
    const char *theme;
    size_t default_cases;    /* 0: as many as the suite gives relations of its kind. */
    const domain_rule *rule; /* Set in the copy that a config's item gets. */

    /* Changes the source and the follow-up alike, before any step is applied. May be NULL. */
    void (*prepare)(problem *state, relation_step *step);
    /* NULL, or the reason why it cannot be applied to this problem. A relation with a method of its own has
     * no such function. */
    const char *(*apply)(problem *state, relation_step *step);
    /* Sees each violated pair, and may add probes, excuse it or give it another result. May be NULL. */
    void (*review)(test_case *pair);

    size_t min_columns, min_classes;
    gboolean needs_numeric, needs_nominal;
    gboolean keeps_training; /* The training rows stay as they are, so both runs fit the same model. */
    gboolean only_serves;    /* It needs no fit of its own, */
    gboolean suits_trained;  /* or can do without one. */
    gboolean serves_first;   /* Its own runs start on the source's model, and seldom need another. */
    gboolean keeps_scores;   /* A learner that keeps its labels under it keeps their scores too. */
    gboolean adds_column;
    gboolean may_double_rows;
    gboolean narrows;         /* Only some of the test rows stay checked. */
    gboolean dictates_labels; /* What it expects does not follow from the source's answers. */
    gboolean may_refuse;      /* A follow-up that crashes skips its case. */
    gboolean crash_fails;     /* No correct learner crashes under it, even where it is advisory. */
    gboolean needs_profile;   /* It is a default only under a profile that requires it. */
    gboolean is_slow;         /* Too slow to shrink. */
} tabular_relation;

/* In the order in which they are listed. Ends with NULL. */
extern const tabular_relation *const all_tabular_relations[];
const tabular_relation *tabular_relation_find(const char *name);

/* The method of those with `apply`: a source run and a follow-up, whose answers are compared. */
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
