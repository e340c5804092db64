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
    output_array target, weights, answers; /* Each may be absent, */
    output_array
        first_target; /* and so may that of the first model of its class, even if that never serves. */
} inner_model;

/* Of each class, only the first and the last model are recorded. */
inner_model inner_model_at(const subject_run *run, size_t index);

/* One of these; empty if the run has none.
 *
 *   overlaps     For each batch that training had a model predict, the share that this model had trained on.
 *   search       For each cross-validated candidate: its scores' mean and deviation, and whether it won.
 *   steps        The number of steps, of those that began with old gradients, and of an optimizer's.
 *   modes        The number of a network's steps, and of those that a validation left in eval mode.
 *   squashed     For each part of a loss that expects logits, whether it got probabilities; ascending.
 *   checkpoints  The number of best weights that were kept, and of those that changed afterwards. */
output_array watched_numbers(const subject_run *run, const char *name);

/* A few hundred training rows, which are the test rows too. If `is_shuffled`, they train in another order and
 * with shuffled labels. */
problem *watched_on_own_rows(const problem *base, gboolean is_shuffled);

/* The `add_runs` of a relation that needs only that run, unshuffled. Such relations share it. */
void add_watched_run(test_case *self);
