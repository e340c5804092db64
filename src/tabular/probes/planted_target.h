/* Targets for the control `learns`: labels that are a simple function of a table's own columns. */
#pragma once

#include "base/rng.h"
#include "tabular/problem.h"

/* Up to `most` columns that a target can be planted in, those that say most about the real labels first. */
size_t *planted_choose_columns(const data_table *rows, task_kind task, size_t most, size_t *n_columns);

/* Copies of `rows`, labelled with a few of their own classes. In the first, the class is the range that the
 * column's value lies in; a regressor's targets are dealt out in the order of that column. In the second the
 * cells are dealt out anew, so that every column shows the class. */
data_table *planted_in_column(const data_table *rows, size_t column, task_kind task);
data_table *planted_in_all_columns(const data_table *rows, rng *stream);

/* Gives each row the next class; or the target that lies as far from the other end of their order. */
void contradict_labels(data_table *rows, task_kind task);
