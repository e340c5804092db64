#include "tabular/sample.h"

#include <math.h>

#include "base/rng.h"

enum { LEAST_ROWS_A_CLASS = 10 };

size_t *sample_choose_rows(const data_table *table, size_t n_rows, uint64_t seed)
{
    g_autofree uint32_t *order = g_new(uint32_t, table->n_rows);
    g_autofree guint8 *is_taken = g_new0(guint8, table->n_rows);
    g_autofree size_t *counts = table_count_classes(table), *taken = g_new0(size_t, table->n_classes + 1);
    rng stream = rng_stream(seed, "sample", 0, 0);
    rng_permutation(&stream, order, table->n_rows);
    /* A few rows of each class, unless the labels are targets; then each class's share; then any. */
    size_t n_taken = 0;
    for (int pass = 2 * table->n_classes > n_rows ? 2 : 0; pass <= 2; pass++)
        for (size_t i = 0; i < table->n_rows && n_taken < n_rows; i++) {
            const size_t label = MIN(table->labels[order[i]], table->n_classes);
            const size_t quota = pass == 2 || label == table->n_classes ? SIZE_MAX
                                 : pass == 1 ? counts[label] * n_rows / table->n_rows
                                             : CLAMP(n_rows / (20 * table->n_classes), 1, LEAST_ROWS_A_CLASS);
            if (!is_taken[order[i]] && taken[label] < quota) {
                is_taken[order[i]] = TRUE;
                taken[label]++;
                n_taken++;
            }
        }
    size_t *rows = g_new(size_t, n_rows);
    for (size_t row = 0, next = 0; row < table->n_rows; row++)
        if (is_taken[row])
            rows[next++] = row;
    return rows;
}

/* Turns flags into new indices, and moves the flagged texts to `kept`. Returns how many those are. */
static size_t renumber(uint32_t *places, const char *const *texts, size_t n_texts, const char **kept)
{
    size_t n_kept = 0;
    for (size_t i = 0; i < n_texts; i++)
        if (places[i]) {
            places[i] = n_kept;
            kept[n_kept++] = texts[i];
        }
    return n_kept;
}

static void drop_unused_values(data_table *table, size_t index)
{
    table_column *column = &table->columns[index];
    g_autofree uint32_t *places = g_new0(uint32_t, column->n_values + 1);
    for (size_t row = 0; row < table->n_rows; row++)
        if (!isnan(table_row(table, row)[index]))
            places[(size_t)table_row(table, row)[index]] = TRUE;
    const char **kept = table_keep(table, g_new(const char *, table->n_rows));
    column->n_values = renumber(places, column->values, column->n_values, kept);
    column->values = kept;
    for (size_t row = 0; row < table->n_rows; row++)
        if (!isnan(table_row(table, row)[index]))
            table_row(table, row)[index] = places[(size_t)table_row(table, row)[index]];
}

void sample_drop_unused_texts(data_table *table)
{
    for (size_t column = 0; column < table->n_columns; column++)
        if (table->columns[column].nominal)
            drop_unused_values(table, column);
    g_autofree uint32_t *places = g_new0(uint32_t, table->n_classes);
    for (size_t row = 0; row < table->n_rows; row++)
        places[table->labels[row]] = TRUE;
    table->n_classes = renumber(places, table->classes, table->n_classes, table->classes);
    for (size_t row = 0; row < table->n_rows; row++)
        table->labels[row] = places[table->labels[row]];
}
