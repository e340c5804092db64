#include "tabular/ties/variance_floor.h"

#include <math.h>

/* A hundred times scikit-learn's floor, as a share of the largest variance of a column. */
static const double NEXT_TO_NONE = 1e-7;

typedef struct {
    double count, mean, squares;
} moments;

static void moments_add(moments *sums, double value)
{
    const double step = value - sums->mean;
    sums->mean += step / ++sums->count;
    sums->squares += step * (value - sums->mean);
}

static gboolean some_class_lacks_a_value(const data_table *train, size_t column)
{
    const size_t n_values = train->columns[column].n_values + 1;
    g_autofree size_t *class_rows = table_count_classes(train);
    g_autofree guint8 *seen = g_new0(guint8, n_values * (train->n_classes + 1));
    guint8 *seen_at_all = seen + n_values * train->n_classes;
    for (size_t row = 0; row < train->n_rows; row++) {
        const double cell = table_row(train, row)[column];
        const size_t value = isnan(cell) ? n_values - 1 : (size_t)cell;
        seen[train->labels[row] * n_values + value] = seen_at_all[value] = TRUE;
    }
    for (size_t i = 0; i < n_values * train->n_classes; i++)
        if (class_rows[i / n_values] && !seen[i] && seen_at_all[i % n_values])
            return TRUE;
    return FALSE;
}

gboolean variance_floor_decides(const data_table *train)
{
    double least = INFINITY, largest = 0;
    for (size_t column = 0; column < train->n_columns; column++) {
        if (train->columns[column].nominal) {
            if (some_class_lacks_a_value(train, column))
                return TRUE;
            continue;
        }
        g_autofree moments *by_class = g_new0(moments, train->n_classes);
        moments all = { 0 };
        for (size_t row = 0; row < train->n_rows; row++) {
            const double cell = table_row(train, row)[column];
            if (!isnan(cell)) {
                moments_add(&all, cell);
                moments_add(&by_class[train->labels[row]], cell);
            }
        }
        largest = fmax(largest, all.squares / all.count);
        for (size_t label = 0; all.squares > 0 && label < train->n_classes; label++)
            least = fmin(least, by_class[label].squares / by_class[label].count); /* fmin passes over NaN. */
    }
    return least <= NEXT_TO_NONE * largest;
}
