/* How well a run's answers follow the true labels of its test rows: 1 is perfect, 0 chance and -1 inverted.
 */
#pragma once

#include "tabular/probes/probe.h"

/* On the test rows from `first` to before `end`. For a classifier, the mean over the classes of the
 * correlation between having a class and being given it. For a regressor, the correlation of ranks. */
double skill_on(const subject_run *run, size_t first, size_t end);

/* Three standard errors of chance, but no weak correlation, and none that a simple model cannot reach. */
double clear_skill(size_t n_rows);

/* Pearson's; 0 if either does not vary. */
double correlation(const double *a, const double *b, size_t count);

/* The indices of the values, least first and NaN last. Equal ones keep their order. Free with g_free. */
size_t *ascending_order(const double *values, size_t count);

/* Equal values share a rank. None may be NaN. */
void replace_by_ranks(double *values, size_t count);

/* Over the test rows: a regressor's value, or the probability of the label. NaN if the run has none. */
double mean_answer(const subject_run *run, uint32_t label);

/* The rows in the order of their labels: by value if those are numbers, and else by text. Free with g_free.
 */
size_t *order_by_label(const data_table *table);
