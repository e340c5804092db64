#include "tabular/subjects/number_rows.h"

#include <math.h>

#include "base/text.h"
#include "tabular/subjects/answer.h"

static const double TIE_MARGIN = 1e-6, NEAR_MARGIN = 0.01;

typedef struct {
    GPtrArray *fields;
    size_t n_lines, width;
    gboolean is_ragged;
} text_grid;

static void text_grid_clear(text_grid *grid)
{
    g_ptr_array_unref(grid->fields);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(text_grid, text_grid_clear)

static void on_field(void *bytes, size_t size, void *grid)
{
    g_ptr_array_add(((text_grid *)grid)->fields, g_strndup(size ? bytes : "", size));
}

static void on_line_end(G_GNUC_UNUSED int terminator, void *data)
{
    text_grid *grid = data;
    grid->width = grid->n_lines++ ? grid->width : grid->fields->len;
    grid->is_ragged |= grid->fields->len != grid->n_lines * grid->width;
}

static gboolean read_grid(const char *text, size_t size, size_t n_lines, text_grid *grid, GError **error)
{
    *grid = (text_grid){ .fields = g_ptr_array_new_with_free_func(g_free) };
    if (!answer_walk(text, size, on_field, on_line_end, grid) || grid->is_ragged)
        return FAIL(error, ERROR_SUBJECT,
                    "gave a garbled answer: it is no UTF-8 CSV with equally long lines");
    return grid->n_lines == n_lines ||
           FAIL(error, ERROR_SUBJECT, "gave a %s answer: %zu line%s in place of %zu",
                grid->n_lines < n_lines ? "short" : "long", grid->n_lines, text_plural(grid->n_lines),
                n_lines);
}

static gboolean read_number(const text_grid *grid, size_t index, double *out, GError **error)
{
    char *text = g_strstrip((char *)grid->fields->pdata[index]), *end;
    *out = g_ascii_strtod(text, &end);
    if (!*text || g_str_equal(text, "?"))
        *out = NAN;
    else if (*end)
        return FAIL(error, ERROR_SUBJECT, "gave a garbled answer: line %zu has '%.60s', which is no number",
                    index / grid->width + 1, text);
    return TRUE;
}

gboolean number_rows_read_answers(const char *text, size_t size, const learner_task *task, prediction *out,
                                  GError **error)
{
    g_auto(text_grid) grid;
    if (!read_grid(text, size, task->test->n_rows, &grid, error))
        return FALSE;
    if (task->kind == TASK_REGRESSION && grid.width > 2)
        return FAIL(error, ERROR_SUBJECT,
                    "gave a garbled answer: a line holds a value, and at most its deviation");
    double *values = output_add(task->output, OUTPUT_SCORES, ITEMS_FLOAT64, NULL, grid.fields->len);
    for (size_t i = 0; i < grid.fields->len; i++)
        if (!read_number(&grid, i, &values[i], error))
            return FALSE;
    for (size_t row = 0; row < grid.n_lines; row++)
        out[row] = (prediction){ .label = task->kind == TASK_REGRESSION && isnan(values[row * grid.width])
                                              ? LABEL_ABSTAINED
                                              : 0 };
    return TRUE;
}

static uint32_t tie_among(const double *probabilities, size_t count)
{
    double best = 0, second = -1;
    for (size_t i = 0; i < count; i++) {
        second = fmax(second, fmin(best, i ? probabilities[i] : -1));
        best = fmax(best, probabilities[i]);
    }
    return best > TIE_MARGIN && best - second <= NEAR_MARGIN
               ? best - second <= TIE_MARGIN ? TIE_MARKED : TIE_NEARLY
               : 0;
}

gboolean number_rows_read_probabilities(const char *text, size_t size, const learner_task *task,
                                        prediction *out, GError **error)
{
    const size_t n_rows = task->test->n_rows, n_classes = task->train->n_classes;
    g_auto(text_grid) grid;
    if (!read_grid(text, size, n_rows + 1, &grid, error))
        return FALSE;
    double *values = output_add(task->output, OUTPUT_PROBABILITIES, ITEMS_FLOAT64, NULL, n_rows * n_classes);
    for (size_t column = 0; column < grid.width; column++) {
        size_t label = 0;
        while (label < n_classes && !g_str_equal(task->train->classes[label], grid.fields->pdata[column]))
            label++;
        if (label == n_classes)
            return FAIL(
                error, ERROR_SUBJECT,
                "gave an unknown label: the first line has '%.60s', which is no label of the training rows",
                (char *)grid.fields->pdata[column]);
        for (size_t row = 0; row < n_rows; row++)
            if (!read_number(&grid, (row + 1) * grid.width + column, &values[row * n_classes + label], error))
                return FALSE;
    }
    for (size_t row = 0; row < n_rows; row++)
        out[row].tie |= tie_among(values + row * n_classes, n_classes);
    return TRUE;
}
