/* What a learner is given, and what we expect back. Relations turn one problem into the next. */
#pragma once

#include "tabular/subjects/learner.h"

/* In place of an expected class. */
#define ROW_ABSTAINED PREDICTION_ABSTAINED
#define ROW_UNCHECKED (PREDICTION_ABSTAINED - 1)

typedef struct {
    uint32_t id;         /* The row in the user's table, from 0. */
    uint32_t source_row; /* Its place among the source run's test rows. */
    uint32_t expected;
    uint32_t tie; /* Of the source's answer, from which `expected` follows. */
} test_row;

typedef struct {
    data_table *train, *test; /* With the same columns. Only `train` keeps new names and classes. */
    uint32_t *train_ids;      /* Draws are keyed by these, so a row fares the same when others are cut. */
    double *weights;          /* May be NULL. */
    test_row *rows;
    gboolean labels_as_text;
    gboolean categorical;    /* The learner takes every column as categories. */
    gboolean binary_differs; /* The learner has another model for two classes than for more. */
    double stretch;          /* log2 of the factor by which steps have scaled the numbers so far. */
    GString *story;          /* Borrowed. Unless NULL, each step says here what it did. */
} problem;

/* Takes both tables. Rows are numbered in order, and none is checked yet. */
problem *problem_new(data_table *train, data_table *test);
problem *problem_copy(const problem *source);
void problem_free(problem *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(problem, problem_free)

/* Equal for problems that no learner can tell apart. */
uint64_t problem_digest(const problem *state);

/* Each keeps the listed rows or columns, in the listed order. Repeats are allowed. */
void problem_take_train_rows(problem *state, const size_t *rows, size_t n_rows);
void problem_take_test_rows(problem *state, const size_t *rows, size_t n_rows);
void problem_take_columns(problem *state, const size_t *columns, size_t n_columns);

/* Appends copies of the listed training rows, under new ids. */
void problem_append_train_rows(problem *state, const size_t *rows, size_t n_rows);

/* Replaces whole-number weights by that many copies of each row. */
void problem_spell_out_weights(problem *state);

/* Inserts a copy of column `like`, under an unused name that starts with `stem`. */
void problem_insert_column(problem *state, size_t position, size_t like, const char *stem);

/* Adds a class whose name is unused, and is an integer if the others are. Returns its index. */
uint32_t problem_add_class(problem *state);

/* The classes that have a training row, in order. `out` may be NULL. Returns how many. */
size_t problem_present_classes(const problem *state, uint32_t *out);

/* Expects of each test row what the source run answered. */
void problem_expect(problem *state, const prediction *source_answers);

static inline gboolean row_is_checked(const test_row *row)
{
    return row->expected < ROW_UNCHECKED;
}

/* A macro, so that the arguments cost nothing when nobody listens. */
#define TELL(state, ...) ((state)->story ? g_string_append_printf((state)->story, __VA_ARGS__) : (void)0)
