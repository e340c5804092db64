/* What the models inside a subject were handed, as a run under USAGE_WATCH_INNER records it. */
#pragma once

#include "tabular/probes/probe.h"

enum { MOST_WATCHED_ROWS = 250 };

typedef struct {
    const double *cells; /* A missing one is a huge negative number. */
    size_t n_rows;
} inner_rows;

typedef struct {
    const char *name; /* Its class; NULL if there is no such model. */
    size_t width;
    inner_rows trained, served;            /* Rows that came in several calls are listed once each. */
    size_t n_served;                       /* With repeats. */
    size_t n_members;                      /* Of its class, among those that the subject itself asks. */
    size_t n_distinct;                     /* Of those, by their rows, weights and answers. */
    size_t n_samples;                      /* Of those, by their rows, weights and targets. */
    output_array target, weights, answers; /* Each may be absent, */
    output_array
        first_target; /* and so may that of the first model of its class, even if that never serves. */
} inner_model;

/* Of each class, only the first and the last model are recorded. */
inner_model inner_model_at(const subject_run *run, size_t index);

static inline double inner_cell(const inner_model *seen, inner_rows rows, size_t row, size_t feature)
{
    return rows.cells[row * seen->width + feature];
}

size_t count_distinct(const inner_model *seen, inner_rows rows);

/* Whether it has one value in all training rows, to within rounding. */
gboolean is_dead_feature(const inner_model *seen, size_t feature);
gboolean has_dead_feature(const subject_run *run);

/* Whether it served each of the run's test rows once, in one call. */
gboolean serves_row_by_row(const inner_model *seen, const subject_run *run);

/* From 0 to 1: the correlation of a served feature's ranks with those of `values`, whose NaNs are left out.
 */
double feature_likeness(const inner_model *seen, size_t feature, const double *values);
#define SAME_ORDER 0.995

/* The first served feature that is so alike; `width` if there is none. */
size_t find_feature(const inner_model *seen, const double *values);

/* One of these; empty if the run has none.
 *
 *   overlaps     For each batch that training had a model predict, the share that this model had trained on.
 *   search       For each cross-validated candidate: its scores' mean and deviation, and whether it won.
 *   steps        The number of steps, of those that began with old gradients, and of an optimizer's.
 *   modes        The number of a network's steps, and of those that a validation left in eval mode.
 *   squashed     For each part of a loss that expects logits, whether it got probabilities; ascending.
 *   stops        For each booster that stops early, the share of the deciding rows that it trained on.
 *   rivals       For each candidate that training tries out: how well its answers follow the labels that it
 *                trained on, and whether it serves.
 *   metrics      For each call of a metric on two classes, the correlation of its answers with its labels.
 *   broadcast    For each loss of differences, the number of targets that each output meets; 0 for its own.
 *   copies       The number of changed copies that its own code made of rows, and of those thrown away.
 *   hidden       The number of layers in a network's plain lists that get gradients and never move.
 *   clips        The number of an optimizer's steps, of clippings, and of those just before a step.
 *   schedule     The fields that src/tabular/relations/training/schedule_pace.c names.
 *   checkpoints  The number of best weights that were kept, and of those that changed afterwards. */
output_array watched_numbers(const subject_run *run, const char *name);

/* A few hundred training rows, which are the test rows too. If `is_shuffled`, they train in another order and
 * with shuffled labels. */
problem *watched_on_own_rows(const problem *base, gboolean is_shuffled);

/* All the training rows, and a few of them as test rows. */
problem *watched_on_all_rows(const problem *base);

/* The `add_runs` of a relation that needs only that run, unshuffled. Such relations share it. */
void add_watched_run(test_case *self);
