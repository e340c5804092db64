/* Runs that ask about the subject. A subject may refuse them, and what that means is left to the asker. */
#pragma once

#include <math.h>

#include "engine/test_case.h"
#include "tabular/problem.h"

enum { PROBE_MOST_ROWS = 600 };

/* Takes `asked`. Equal probes of different checks are run once. */
subject_run probe_run(const test_case *asker, problem *asked);
void probe_add(test_case *asker, problem *asked);

/* Likewise, for one with the source's training rows. A subject that keeps that model need not fit again. */
void probe_source_model(test_case *asker, problem *asked);

gboolean trains_nothing(const test_case *asker, const problem *asked);

/* FALSE if it failed, or the subject declined its usage. */
gboolean probe_answered(const subject_run *run);

/* Makes the case an ERROR if one of its runs timed out or was cut short. */
gboolean probe_timed_out(test_case *asker);

/* For the same task as `like`. Takes both tables. */
problem *probe_problem(const problem *like, data_table *train, data_table *test);

/* The training rows of `base`, with the first of them as test rows too. */
problem *probe_on_own_rows(const problem *base);

/* `count` of the rows from `first` on, in a random order, and that sequence `n_copies` times. */
data_table *draw_rows(const data_table *table, size_t first, size_t count, size_t n_copies, rng *stream);

/* Of the first run's labels. Ties are unknown here, so no answer counts as decided. */
case_digests digest_probes(const test_case *finished);

/* The method of a relation that is one case, with runs and a comparison of its own. */
#define PROBE_METHOD(add, judge) \
    &(const case_method) \
    { \
        .has_one_case = TRUE, .add_runs = (add), .compare = (judge), .summarize = summarize_one_case, \
        .digest = digest_probes \
    }
