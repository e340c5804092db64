#include "data/rows/features.h"

#include <math.h>

#include "base/error.h"
#include "data/tables/cell.h"

#define NO_FEATURE SIZE_MAX

typedef struct {
    size_t feature;     /* Of a number; NO_FEATURE if the column is left out. */
    double mean, scale; /* Of a number. */
    size_t *features;   /* Of a category, by value. */
} column_plan;

struct feature_plan {
    size_t n_columns, n_features;
    column_plan columns[];
};

static double cell_at(table_part part, size_t row, size_t column)
{
    return table_row(part.table, part.rows[row])[column];
}

/* Row by row, as the table lies in memory. Welford's way is exact for a constant. */
static void plan_numbers(feature_plan *plan, table_part training)
{
    g_autofree double *counts = g_new0(double, plan->n_columns), *squares = g_new0(double, plan->n_columns);
    for (size_t row = 0; row < training.n_rows; row++)
        for (size_t column = 0; column < plan->n_columns; column++) {
            column_plan *out = &plan->columns[column];
            const double value = cell_at(training, row, column), distance = value - out->mean;
            if (out->feature == NO_FEATURE || isnan(value))
                continue;
            out->mean += distance / ++counts[column];
            squares[column] += distance * (value - out->mean);
        }
    for (size_t column = 0; column < plan->n_columns; column++)
        plan->columns[column].scale = squares[column] == 0 ? 1 : sqrt(squares[column] / counts[column]);
}

static int by_falling_count(const void *left, const void *right, void *counts)
{
    const size_t a = ((const size_t *)counts)[*(const size_t *)left];
    const size_t b = ((const size_t *)counts)[*(const size_t *)right];
    return (a < b) - (a > b);
}

/* Returns the number of values in the training rows. */
static size_t plan_category(feature_plan *plan, table_part training, size_t column)
{
    const size_t n_values = training.table->columns[column].n_values;
    g_autofree size_t *counts = g_new0(size_t, n_values), *seen = g_new(size_t, n_values);
    size_t n_seen = 0, *features = plan->columns[column].features = g_new(size_t, n_values);
    for (size_t row = 0; row < training.n_rows; row++) {
        const double value = cell_at(training, row, column);
        if (!isnan(value) && counts[(size_t)value]++ == 0)
            seen[n_seen++] = (size_t)value;
    }
    if (n_seen > FEATURES_MOST_VALUES)
        g_qsort_with_data(seen, (int)n_seen, sizeof *seen, by_falling_count, counts);
    for (size_t value = 0; value < n_values; value++)
        features[value] = NO_FEATURE;
    for (size_t i = 0; i < MIN(n_seen, FEATURES_MOST_VALUES); i++)
        features[seen[i]] = plan->n_features++;
    return n_seen;
}

feature_plan *feature_plan_new(table_part training, size_t left_out, const char *path, GPtrArray *notes)
{
    const data_table *table = training.table;
    feature_plan *plan = g_malloc0(sizeof *plan + table->n_columns * sizeof *plan->columns);
    plan->n_columns = table->n_columns;
    for (size_t column = 0; column < table->n_columns; column++) {
        column_plan *each = &plan->columns[column];
        each->feature = NO_FEATURE;
        if (column == left_out)
            continue;
        if (!table->columns[column].nominal) {
            each->feature = plan->n_features++;
        } else if (plan_category(plan, training, column) > FEATURES_MOST_VALUES) {
            g_ptr_array_add(notes,
                            g_strdup_printf("%s: only the %d commonest values of '%s' become features; "
                                            "if it holds ids or free text, list it in 'ignore'",
                                            path, FEATURES_MOST_VALUES,
                                            cell_shorten(table->columns[column].name).text));
        }
    }
    plan_numbers(plan, training);
    return plan;
}

void feature_plan_free(feature_plan *plan)
{
    for (size_t column = 0; column < plan->n_columns; column++)
        g_free(plan->columns[column].features);
    g_free(plan);
}

/* FALSE if the cell is too large for a float. */
static gboolean put_cell(const column_plan *column, double cell, float *features)
{
    if (isnan(cell))
        return TRUE;
    if (column->features && column->features[(size_t)cell] != NO_FEATURE)
        features[column->features[(size_t)cell]] = 1;
    if (column->feature == NO_FEATURE)
        return TRUE;
    features[column->feature] = (float)((cell - column->mean) / column->scale);
    return isfinite(features[column->feature]) && isfinite(column->scale);
}

static gboolean fill(const feature_plan *plan, table_part part, float *x, const char *path, GError **error)
{
    for (size_t row = 0; row < part.n_rows; row++)
        for (size_t column = 0; column < plan->n_columns; column++)
            if (!put_cell(&plan->columns[column], cell_at(part, row, column), x + row * plan->n_features))
                return FAIL(error, ERROR_INPUT, "%s: '%s' has numbers too large to standardize", path,
                            cell_shorten(part.table->columns[column].name).text);
    return TRUE;
}

npy_array *feature_plan_apply(const feature_plan *plan, table_part part, const char *path, GError **error)
{
    const npy_array row = npy_vector_type('f', sizeof(float), plan->n_features);
    const gboolean fits = (double)part.n_rows * (double)plan->n_features * sizeof(float) <= NPY_MAX_BYTES;
    g_autoptr(npy_array) x = plan->n_features && fits ? npy_new(&row, part.n_rows) : NULL;
    if (!plan->n_features)
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: no column is left to learn from", path);
    else if (!x)
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT,
                    "%s: %zu rows of %zu features are past the limit of 2 GiB, or of memory; list some "
                    "columns in 'ignore'",
                    path, part.n_rows, plan->n_features);
    return x && fill(plan, part, npy_items(x), path, error) ? g_steal_pointer(&x) : NULL;
}
