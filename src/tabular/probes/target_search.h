/* Gives the subject one target after another until it learns one. Every check that searches makes the same
 * runs, so they are done once. */
#pragma once

#include "tabular/probes/skill.h"

enum {
    SEARCH_LEAST_ROWS = 10,
    SEARCH_SAMPLES = 4,    /* A learner that mixes up its rows points the right way by luck in one or two. */
    N_REARRANGED_RUNS = 3, /* For a classifier. */
};

typedef struct {
    const problem *base;
    data_table *rows; /* A sample of the training rows, in a random order. */
    size_t *columns, n_columns;
    rng stream;

    size_t n_targets, n_answered;
    data_table *target; /* The one under way, or learned. Its first `n_held` rows never train. */
    size_t n_held, first_run;
    double skill; /* The least so far on this target. */
    double best_skill;
    gboolean learned, is_over, is_standardized;
    size_t n_runs; /* That it took, once it is over. Later runs of the case are its relation's own. */
} target_search;

/* For `add_runs`: adds the next runs, and keeps the search as the case's state. TRUE on the one call in which
 * it ends with a learned target. */
gboolean target_search_advance(test_case *asker);

/* For `compare`: the search; or NULL, with the case concluded, if it found nothing. */
target_search *target_search_result(test_case *asker);

/* The column that the learned target is planted in; n_columns of the table if there is no one such. */
size_t target_column(const target_search *search);

/* What the learned target is, such as "the table's own labels". Free with g_free. */
char *target_search_describe(const target_search *search);

/* The target's rows that may train, shuffled, and repeated if they are few. */
data_table *target_training_rows(target_search *search);

/* Takes `train`. The test rows are the target's first ones: those held out, and then some that may train. */
problem *target_problem(const target_search *search, data_table *train);

/* On the rows held out, if there are any; and the least that is clear of chance. */
double target_skill(const target_search *search, const subject_run *run);
double target_clear_skill(const target_search *search);

/* Adds runs on the learned target with its rows sorted by label, and for a classifier with unequal classes,
 * each both ways. */
void target_add_rearranged_runs(test_case *asker);
