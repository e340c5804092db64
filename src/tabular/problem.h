/* What a learner is given, and what we expect back. Relations turn one problem into the next. */
#pragma once

#include <math.h>

#include "data/tables/table.h"
#include "tabular/answers.h"
#include "tabular/task.h"
#include "tabular/usage.h"

/* In place of an expected label, as LABEL_ABSTAINED can be. */
#define ROW_UNCHECKED (LABEL_ABSTAINED - 1)

typedef struct {
    uint32_t id;         /* The row in the user's table, from 0. */
    uint32_t source_row; /* Its place among the source run's test rows. */
    uint32_t truth;      /* Its label in that table, or TABLE_NO_LABEL. The subject never sees it. */
    uint32_t expected;
    uint32_t tie; /* Of the source's answer, from which `expected` follows. */
} test_row;

typedef struct tie_screen tie_screen;

typedef struct {
    test_input input;
    data_table *train, *test; /* With the same columns. Only `train` keeps new names and classes. */
    uint32_t *train_ids;      /* Draws are keyed by these, so a row fares the same when others are cut. */
    gboolean has_train_ids;   /* They tell which rows two problems share. Not so in an old counterexample. */
    double *weights;          /* May be NULL. */
    test_row *rows;
    task_kind task;
    const char *usage; /* NULL for one fit and one predict. */
    model_use model;   /* It changes no answer, and so is no part of the digest. */
    int direction;     /* 1 or -1 if answers may rise or fall from the source's, but not the other way. */
    uint32_t source_watched, watched; /* The column of scores that this is about, there and here. */
    gboolean labels_as_text;
    gboolean is_respelled;    /* Its categories have other texts than the table gives them. */
    const tie_screen *screen; /* Marks the ties of a source run; may be NULL. */
    gboolean categorical;     /* The learner takes every column as categories. */
    gboolean binary_differs;  /* The learner has another model for two classes than for more. */
    double stretch;           /* log2 of the factor by which steps have scaled the numbers so far. */
    GString *story;           /* Borrowed. Unless NULL, each step says here what it did. */
    GError **error;           /* Borrowed, and may be NULL. For a step that calls the user's code. */
    gboolean
        takes_new_values; /* Set for the steps: the subject can be handed a category that the table lacks. */
} problem;

extern const input_type problem_type;

/* Takes both tables. Rows are numbered in order, and none is checked yet. */
problem *problem_new(data_table *train, data_table *test);
problem *problem_copy(const problem *source);
void problem_free(problem *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(problem, problem_free)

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
void problem_expect(problem *state, answers source);

size_t count_nominal(const data_table *table);

/* Of the cells that are not missing, or of the labels as numbers. */
typedef struct {
    double mean, deviation, least, most;
    gboolean are_whole;
} moments;

moments moments_of(const double *values, size_t count, size_t stride);
moments column_moments(const data_table *table, size_t column);
moments target_moments(const data_table *table);

/* Each target t becomes factor * t + offset. */
void map_targets(data_table *table, double factor, double offset, gboolean rounds);

static inline gboolean is_same_cell(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static inline gboolean row_is_checked(const test_row *row)
{
    return row->expected < ROW_UNCHECKED;
}

/* Adds to the story. A macro, so that its arguments cost nothing when there is none. */
#define TELL(state, ...) ((state)->story ? g_string_append_printf((state)->story, __VA_ARGS__) : (void)0)
