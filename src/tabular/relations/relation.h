/* A relation changes a problem in a way whose effect on the predictions is known. */
#pragma once

#include "tabular/problem.h"

/* In the order in which they are checked and listed. */
#define RELATIONS(ROW) \
    ROW(rerun) \
    ROW(test_subset) \
    ROW(shuffle_rows) \
    ROW(add_constant_attribute) \
    ROW(permute_attributes) \
    ROW(duplicate_attribute) \
    ROW(permute_labels) \
    ROW(remove_class) \
    ROW(rename_labels) \
    ROW(rename_values) \
    ROW(scale) \
    ROW(affine) \
    ROW(duplicate_rows) \
    ROW(add_informative_attribute) \
    ROW(repredict) \
    ROW(duplicate_class) \
    ROW(split_other_classes) \
    ROW(duplicate_to_new_classes) \
    ROW(remove_rows) \
    ROW(label_attribute) \
    ROW(weights_as_repeats) \
    ROW(zero_weight)

#define RELATION_ID(name) RELATION_##name,
typedef enum { RELATIONS(RELATION_ID) N_RELATIONS } relation_id;

typedef uint64_t relation_set;
#define ONLY(name) ((relation_set)1 << RELATION_##name)

static inline relation_set relation_bit(relation_id id)
{
    return (relation_set)1 << id;
}

/* One use of a relation. Its choices are pinned when first made, so that it does the same to a shrunk
 * problem. */
typedef struct {
    relation_id relation;
    uint64_t seed;
    uint32_t variant; /* Counts up over the cases, so that each class or column gets its turn. */
    gboolean may_be_extreme;
    unsigned extremity; /* Set by the relation: 0 for moderate parameters, else log2 of their size. */
    struct {
        gboolean set;
        uint32_t value;
    } label, column, other_column, row;
} relation_step;

typedef struct {
    const char *name;
    const char *alias; /* The name in Jia et al. (2020), or NULL. */
    const char *summary;
    size_t min_columns, min_classes;
    gboolean needs_numeric, needs_nominal;
    gboolean narrows; /* Only some of the test rows stay checked. */
    gboolean weighs;  /* It only sets weights. The source run gets the rows that they stand for. */
    /* NULL, or the reason why it cannot be applied to this problem. */
    const char *(*apply)(problem *state, relation_step *step);
} relation_def;

#define DECLARE_RELATION(name) extern const relation_def tabular_relation_##name;
RELATIONS(DECLARE_RELATION)

const relation_def *relation_get(relation_id id);

/* NULL, or the precondition that the problem does not meet. */
const char *relation_obstacle(relation_id id, const problem *state);

/* Checks the preconditions and applies the step. NULL, or the reason why it could not. */
const char *relation_apply(problem *state, relation_step *step);
