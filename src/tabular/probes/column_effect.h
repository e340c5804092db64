/* Whether a column of the test rows has any effect on the answers. One run tells: its test rows are blocks of
 * the same few rows, each with another column changed. */
#pragma once

#include "tabular/probes/probe.h"

/* Block 0 is unchanged, and block i + 1 has other values in columns[i]. Takes `train`. */
problem *column_effect_question(const problem *like, data_table *train, const size_t *columns,
                                size_t n_columns);

/* The same for one column, which is made the largest and the one that decides the labels. */
problem *column_effect_question_if_decisive(const problem *base, size_t column);

/* The same for a column that the table lacks. */
problem *column_effect_question_for_new(const problem *base);

gboolean column_had_effect(const subject_run *run, size_t index, size_t n_columns);
