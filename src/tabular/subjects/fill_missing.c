#include <math.h>

#include "tabular/subjects/learner.h"

/* The lower median, so that it is one of the column's own values; 0 if it has none. */
static double column_median(const data_table *table, size_t column)
{
    g_autofree double *present = g_new(double, table->n_rows + 1);
    size_t count = 0;
    for (size_t row = 0; row < table->n_rows; row++)
        if (!isnan(present[count] = table_row(table, row)[column]))
            count++;
    qsort(present, count, sizeof *present, compare_numbers);
    return count ? present[(count - 1) / 2] : 0;
}

void learner_fill_missing(data_table *table, const data_table *source)
{
    for (size_t column = 0; column < table->n_columns; column++) {
        if (table->columns[column].nominal)
            continue;
        const double median = column_median(source, column);
        for (size_t row = 0; row < table->n_rows; row++)
            if (isnan(table_row(table, row)[column]))
                table_row(table, row)[column] = median;
    }
}
