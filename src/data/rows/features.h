/* Turns a table's columns into float32 features, by what its training rows show and nothing else.
 *
 * A number is standardized, and a missing one becomes 0, the mean. A category becomes one feature for each of
 * its values, in the order of their first training rows; all are 0 for a missing or unseen value. */
#pragma once

#include "data/npy.h"
#include "data/tables/table.h"

/* A column with more values keeps its commonest. */
enum { FEATURES_MOST_VALUES = 100 };

/* Some rows of a table. */
typedef struct {
    const data_table *table;
    const uint32_t *rows;
    size_t n_rows;
} table_part;

typedef struct feature_plan feature_plan;

/* `left_out` is a column, or SIZE_MAX. Adds texts to `notes` that start with `path`. */
feature_plan *feature_plan_new(table_part training, size_t left_out, const char *path, GPtrArray *notes);
void feature_plan_free(feature_plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(feature_plan, feature_plan_free)

/* (rows, features). The table has the columns and values of the training table. */
npy_array *feature_plan_apply(const feature_plan *plan, table_part part, const char *path, GError **error);
