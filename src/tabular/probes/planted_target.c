#include "tabular/probes/planted_target.h"

#include <math.h>

#include "tabular/probes/skill.h"

/* More ranges than this ask too much of a simple model, and more categories of a small sample. */
enum { MOST_CLASSES = 4, CLASSES_OF_MANY = 3, MOST_CATEGORIES = 12 };

static size_t choose_classes(const data_table *rows, uint32_t *classes)
{
    g_autofree size_t *counts = table_count_classes(rows);
    size_t n_present = 0;
    for (uint32_t label = 0; label < rows->n_classes; label++)
        if (counts[label] && n_present++ < MOST_CLASSES)
            classes[n_present - 1] = label;
    return n_present > MOST_CLASSES ? CLASSES_OF_MANY : n_present;
}

/* Missing cells come last. */
static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

static double *sorted_cells(const data_table *rows, size_t column)
{
    double *sorted = g_new(double, rows->n_rows);
    for (size_t row = 0; row < rows->n_rows; row++)
        sorted[row] = table_row(rows, row)[column];
    qsort(sorted, rows->n_rows, sizeof *sorted, ascending);
    return sorted;
}

/* Cuts the column into ranges of about as many rows each. Equal cells share a range, and missing ones get the
 * median's, as most learners fill them in so. */
static uint32_t *find_ranges(const data_table *rows, size_t column, size_t n_ranges)
{
    g_autofree double *sorted = sorted_cells(rows, column);
    size_t n_present = rows->n_rows;
    while (n_present && isnan(sorted[n_present - 1]))
        n_present--;
    uint32_t *ranges = g_new0(uint32_t, rows->n_rows);
    for (size_t start = 0, end = 0, next = 1; start < n_present; start = end) {
        while (end < n_present && sorted[end] == sorted[start])
            end++;
        const size_t range = (start + end) * n_ranges / (2 * n_present);
        for (size_t row = 0; range >= next && row < rows->n_rows; row++) {
            const double cell = table_row(rows, row)[column];
            ranges[row] = (isnan(cell) ? sorted[n_present / 2] : cell) >= sorted[start] ? range : ranges[row];
        }
        next = range + 1;
    }
    return ranges;
}

/* How many rows the best guess of their real label from their range gets right; 0 if the column is of no use.
 */
static size_t rate_column(const data_table *rows, size_t column, size_t n_ranges)
{
    if (rows->columns[column].nominal && rows->columns[column].n_values > MOST_CATEGORIES)
        return 0;
    g_autofree uint32_t *ranges = find_ranges(rows, column, n_ranges);
    g_autofree size_t *counts = g_new0(size_t, n_ranges * rows->n_classes);
    size_t sizes[MOST_CLASSES] = { 0 }, best[MOST_CLASSES] = { 0 }, n_right = 0;
    for (size_t row = 0; row < rows->n_rows; row++) {
        const size_t count = ++counts[ranges[row] * rows->n_classes + rows->labels[row]];
        sizes[ranges[row]]++;
        best[ranges[row]] = MAX(best[ranges[row]], count);
    }
    for (size_t range = 0; range < n_ranges; range++) {
        if (20 * sizes[range] > 19 * rows->n_rows)
            return 0;
        n_right += best[range];
    }
    return n_right;
}

/* A copy whose classes are thirds of the targets. */
static data_table *with_coarse_targets(const data_table *rows)
{
    data_table *coarse = table_copy(rows);
    g_autofree size_t *order = order_by_label(rows);
    coarse->n_classes = MIN(rows->n_classes, CLASSES_OF_MANY);
    for (size_t i = 0; i < rows->n_rows; i++)
        coarse->labels[order[i]] = i * coarse->n_classes / rows->n_rows;
    return coarse;
}

size_t *planted_choose_columns(const data_table *rows, task_kind task, size_t most, size_t *n_columns)
{
    g_autoptr(data_table) coarse = task == TASK_REGRESSION ? with_coarse_targets(rows) : NULL;
    rows = coarse ? coarse : rows;
    uint32_t classes[MOST_CLASSES];
    const size_t n_ranges = choose_classes(rows, classes);
    g_autofree size_t *ratings = g_new(size_t, rows->n_columns);
    for (size_t column = 0; column < rows->n_columns; column++)
        ratings[column] = rate_column(rows, column, n_ranges);
    size_t *chosen = g_new(size_t, most);
    for (*n_columns = 0; *n_columns < most; ++*n_columns) {
        size_t best = 0;
        for (size_t column = 1; column < rows->n_columns; column++)
            best = ratings[column] > ratings[best] ? column : best;
        if (!ratings[best])
            break;
        chosen[*n_columns] = best;
        ratings[best] = 0;
    }
    return chosen;
}

data_table *planted_in_column(const data_table *rows, size_t column, task_kind task)
{
    uint32_t classes[MOST_CLASSES];
    g_autofree size_t *order = task == TASK_REGRESSION ? order_by_label(rows) : NULL;
    g_autofree uint32_t *ranges =
        find_ranges(rows, column, order ? rows->n_rows : choose_classes(rows, classes));
    data_table *planted = table_copy(rows);
    for (size_t row = 0; row < rows->n_rows; row++)
        planted->labels[row] = order ? rows->labels[order[ranges[row]]] : classes[ranges[row]];
    return planted;
}

data_table *planted_in_all_columns(const data_table *rows, rng *stream)
{
    uint32_t classes[MOST_CLASSES];
    const size_t n_ranges = choose_classes(rows, classes);
    g_assert(n_ranges > 0);
    const size_t n_each = rows->n_rows / n_ranges;
    data_table *planted = table_copy(rows);
    planted->n_rows = n_each * n_ranges;
    g_autofree uint32_t *order = g_new(uint32_t, n_each);
    for (size_t column = 0; column < rows->n_columns; column++) {
        g_autofree double *sorted = sorted_cells(rows, column);
        rng_permutation(stream, order, n_each);
        for (size_t row = 0; row < planted->n_rows; row++) {
            /* Every other column falls as the others rise, for learners that see only a row's direction. */
            const size_t range = column % 2 ? n_ranges - 1 - row % n_ranges : row % n_ranges;
            table_row(planted, row)[column] = sorted[range * n_each + order[row / n_ranges]];
            planted->labels[row] = classes[row % n_ranges];
        }
    }
    return planted;
}

void contradict_labels(data_table *rows, task_kind task)
{
    if (task == TASK_REGRESSION) {
        g_autofree size_t *order = order_by_label(rows);
        for (size_t low = 0, high = rows->n_rows - 1; low < high; low++, high--) {
            const uint32_t label = rows->labels[order[low]];
            rows->labels[order[low]] = rows->labels[order[high]];
            rows->labels[order[high]] = label;
        }
        return;
    }
    g_autofree size_t *counts = table_count_classes(rows);
    for (size_t row = 0; row < rows->n_rows; row++)
        do
            rows->labels[row] = (rows->labels[row] + 1) % rows->n_classes;
        while (!counts[rows->labels[row]]);
}
