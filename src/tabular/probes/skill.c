#include "tabular/probes/skill.h"

#include <math.h>
#include <string.h>

double correlation(const double *a, const double *b, size_t count)
{
    double means[2] = { 0 }, sums[3] = { 0 };
    for (size_t i = 0; i < count; i++) {
        means[0] += a[i] - a[0];
        means[1] += b[i] - b[0];
    }
    for (size_t i = 0; i < count; i++) {
        const double x = a[i] - a[0] - means[0] / (double)count, y = b[i] - b[0] - means[1] / (double)count;
        sums[0] += x * x;
        sums[1] += y * y;
        sums[2] += x * y;
    }
    return sums[0] > 0 && sums[1] > 0 ? sums[2] / sqrt(sums[0] * sums[1]) : 0;
}

static int by_value(const void *left, const void *right, void *values)
{
    const double a = ((const double *)values)[*(const size_t *)left];
    const double b = ((const double *)values)[*(const size_t *)right];
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

static size_t *sorted_indices(size_t count, GCompareDataFunc compare, const void *data)
{
    size_t *order = g_new(size_t, count + 1);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, (gint)count, sizeof *order, compare, (void *)data);
    return order;
}

size_t *ascending_order(const double *values, size_t count)
{
    return sorted_indices(count, by_value, values);
}

static int by_label_text(const void *left, const void *right, void *data)
{
    const data_table *table = data;
    return strcmp(table->classes[table->labels[*(const size_t *)left]],
                  table->classes[table->labels[*(const size_t *)right]]);
}

size_t *order_by_label(const data_table *table)
{
    if (!labels_are_numbers(table))
        return sorted_indices(table->n_rows, by_label_text, table);
    g_autofree double *values = g_new(double, table->n_rows);
    for (size_t row = 0; row < table->n_rows; row++)
        values[row] = class_value(table, table->labels[row]);
    return ascending_order(values, table->n_rows);
}

void replace_by_ranks(double *values, size_t count)
{
    g_autofree size_t *order = ascending_order(values, count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && values[order[end]] == values[order[start]])
            end++;
        for (size_t i = start; i < end; i++)
            values[order[i]] = (double)(start + end);
    }
}

static double rank_skill(const problem *asked, scores got, size_t first, size_t end)
{
    g_autofree double *truths = g_new(double, end - first + 1), *values = g_new(double, end - first + 1);
    size_t count = 0;
    for (size_t row = first; row < end; row++)
        if (asked->rows[row].truth != TABLE_NO_LABEL && !isnan(values[count] = score_at(got, row, 0)))
            truths[count++] = class_value(asked->train, asked->rows[row].truth);
    if (2 * count <= end - first)
        return 0;
    replace_by_ranks(truths, count);
    replace_by_ranks(values, count);
    return correlation(truths, values, count);
}

static double label_skill(const problem *asked, const uint32_t *labels, size_t first, size_t end)
{
    const double n_rows = (double)(end - first);
    double sum = 0, n_classes = 0;
    for (uint32_t label = 0; label < asked->train->n_classes; label++) {
        double n_true = 0, n_given = 0, n_both = 0;
        for (size_t row = first; row < end; row++) {
            n_true += asked->rows[row].truth == label;
            n_given += labels[row] == label;
            n_both += asked->rows[row].truth == label && labels[row] == label;
        }
        const double spread = n_true * (n_rows - n_true) * n_given * (n_rows - n_given);
        sum += spread > 0 ? (n_rows * n_both - n_true * n_given) / sqrt(spread) : 0;
        n_classes += n_true > 0;
    }
    return n_classes > 0 ? sum / n_classes : 0;
}

double skill_on(const subject_run *run, size_t first, size_t end)
{
    const problem *asked = (const problem *)run->input;
    return asked->task == TASK_REGRESSION
               ? rank_skill(asked, scores_of(run->output, asked->test->n_rows), first, end)
               : label_skill(asked, answers_of(run->output).labels, first, end);
}

double clear_skill(size_t n_rows)
{
    return CLAMP(3 / sqrt((double)n_rows), 0.3, 0.6);
}

double mean_answer(const subject_run *run, uint32_t label)
{
    const problem *asked = (const problem *)run->input;
    const size_t n_rows = asked->test->n_rows;
    const scores got = run->output ? scores_of(run->output, n_rows) : (scores){ 0 };
    if (asked->task == TASK_REGRESSION ? !got.width : !got.are_probabilities)
        return NAN;
    double sum = 0;
    for (size_t row = 0; row < n_rows; row++)
        sum += score_at(got, row, asked->task == TASK_REGRESSION ? 0 : label);
    return sum / (double)n_rows;
}
