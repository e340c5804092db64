#include "tabular/cases/answer_text.h"

#include "tabular/cases/score_gaps.h"

/* The column of scores that the first violating row shows in, on each side. FALSE if its label says it all.
 */
static gboolean find_shown_columns(const test_case *pair, size_t columns[2])
{
    const problem *source = pair_input(pair, SOURCE), *followup = pair_input(pair, FOLLOWUP);
    const GArray *violating = pair->state;
    columns[SOURCE] = followup->source_watched;
    columns[FOLLOWUP] = followup->watched;
    if (!violating || !violating->len || followup->direction)
        return source->task != TASK_CLASSIFICATION || followup->direction;
    const uint32_t row = g_array_index(violating, uint32_t, 0);
    const test_row *about = &followup->rows[row];
    if (source->task == TASK_CLASSIFICATION &&
        answers_of(pair->runs[FOLLOWUP].output).labels[row] != about->expected)
        return FALSE;
    g_auto(reference_run) reference = reference_from(&pair->runs[SOURCE], TRUE);
    const scores got = scores_of(pair->runs[FOLLOWUP].output, followup->test->n_rows);
    const double gap = row_gap(&reference, about->source_row, got, row, &columns[SOURCE]);
    if (source->task == TASK_REGRESSION && gap <= ROUNDING_GAP && got.width > 1)
        columns[SOURCE] = 1;
    columns[FOLLOWUP] = columns[SOURCE];
    if (source->task == TASK_CLASSIFICATION && (!pair_keeps_training(pair) || got.width == 2)) {
        columns[SOURCE] = reference.labels[about->source_row];
        columns[FOLLOWUP] = about->expected;
    }
    return TRUE;
}

static char *describe(const test_case *pair, const data_table *names, uint32_t label, size_t side, size_t row)
{
    const problem *asked = pair_input(pair, side);
    size_t columns[2];
    if (label == LABEL_ABSTAINED || !find_shown_columns(pair, columns))
        return g_strdup(label == LABEL_ABSTAINED ? "?" : names->classes[label]);
    const scores values = scores_of(pair->runs[side].output, asked->test->n_rows);
    const size_t column = columns[side], named = names == asked->train ? column : columns[FOLLOWUP];
    if (column >= values.width)
        return g_strdup(asked->task == TASK_CLASSIFICATION ? names->classes[label] : "no such column");
    const double value = score_at(values, row, column);
    if (asked->task == TASK_TRANSFORM)
        return g_strdup_printf("%.6g in column %zu of %zu", value, column + 1, values.width);
    if (asked->task == TASK_REGRESSION)
        return g_strdup_printf(column ? "a deviation of %.6g" : "%.6g", value);
    return named == label
               ? g_strdup_printf("%s (%.4g)", names->classes[label], value)
               : g_strdup_printf("%s (%s: %.4g)", names->classes[label], names->classes[named], value);
}

char *answer_text(const test_case *pair, size_t side, size_t row)
{
    GBytes *output = pair->runs[side].output;
    return output ? describe(pair, pair_input(pair, side)->train, answers_of(output).labels[row], side, row)
                  : g_strdup("(no answer)");
}

char *expected_text(const test_case *pair, size_t row)
{
    const problem *followup = pair_input(pair, FOLLOWUP);
    const test_row *about = &followup->rows[row];
    g_autofree char *text = describe(pair, followup->train, about->expected, SOURCE, about->source_row);
    return g_strconcat(text,
                       followup->direction > 0 ? " or more"
                       : followup->direction   ? " or less"
                                               : "",
                       NULL);
}
