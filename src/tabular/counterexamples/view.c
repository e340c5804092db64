#include "tabular/counterexamples/view.h"

#include <math.h>
#include <string.h>

#include "base/text_table.h"
#include "tabular/cases/answer_text.h"

enum { MOST_ROWS_SHOWN = 20, MOST_COLUMNS_SHOWN = 16, MOST_ROWS_DRAWN = 200, MOST_COLUMNS_DRAWN = 200 };

char **pair_tell_steps(const test_case *pair)
{
    g_autoptr(GString) story = g_string_new(NULL);
    problem_free(pair_rebuild(pair, answers_of(pair->runs[SOURCE].output), story));
    char **lines = g_new0(char *, pair->n_steps + 1);
    const char *change = story->str;
    for (size_t i = 0; i < pair->n_steps; i++) {
        lines[i] = g_strconcat(pair->steps[i].relation->name, ": ", change, NULL);
        /* The story ends early if a function of the user's fails this time. */
        change = MIN(change + strlen(change) + 1, story->str + story->len);
    }
    return lines;
}

static json_t *cells_to_json(const data_table *table, size_t row)
{
    json_t *cells = json_array();
    for (size_t column = 0; column < table->n_columns; column++) {
        const double cell = table_row(table, row)[column];
        const table_column *kind = &table->columns[column];
        json_array_append_new(cells, isnan(cell)     ? json_string("?")
                                     : kind->nominal ? json_from_text(kind->values[(size_t)cell])
                                                     : json_sprintf("%.10g", cell));
    }
    return cells;
}

static json_t *training_row_to_json(const problem *side, size_t row)
{
    json_t *cells = cells_to_json(side->train, row);
    g_autoptr(GString) label = g_string_new(side->train->classes[side->train->labels[row]]);
    if (side->weights)
        g_string_append_printf(label, ", weight %g", side->weights[row]);
    json_array_append_new(cells, json_from_text(label->str));
    return json_pack("{ss,so}", "role", "train", "cells", cells);
}

static json_t *test_row_to_json(const test_case *pair, size_t side, size_t row)
{
    const GArray *violating = side == FOLLOWUP ? pair->state : NULL;
    g_autofree char *answer = answer_text(pair, side, row);
    json_t *json =
        json_pack("{ss,so,so}", "role", "test", "cells", cells_to_json(pair_input(pair, side)->test, row),
                  "answer", json_from_text(answer));
    for (guint i = 0; violating && i < violating->len; i++)
        if (g_array_index(violating, uint32_t, i) == row) {
            g_autofree char *expected = expected_text(pair, row);
            json_object_set_new(json, "expected", json_from_text(expected));
        }
    return json;
}

static size_t count_shown_training_rows(const test_case *pair, size_t side)
{
    const size_t n_rows = pair_input(pair, side)->train->n_rows;
    const gboolean matter_little = pair_keeps_training(pair) && 2 * n_rows > MOST_ROWS_SHOWN;
    return matter_little || subject_can(pair->plan->subject, SUBJECT_IS_TRAINED) ? 0 : n_rows;
}

static json_t *side_to_json(const test_case *pair, size_t index)
{
    const problem *side = pair_input(pair, index);
    json_t *columns = json_array(), *rows = json_array();
    for (size_t column = 0; column < side->train->n_columns; column++)
        json_array_append_new(columns, json_from_text(side->train->columns[column].name));
    json_array_append_new(columns, json_from_text(side->train->label_name));
    for (size_t row = 0; row < count_shown_training_rows(pair, index); row++)
        json_array_append_new(rows, training_row_to_json(side, row));
    for (size_t row = 0; row < side->test->n_rows; row++)
        json_array_append_new(rows, test_row_to_json(pair, index, row));
    return json_pack("{so,so}", "columns", columns, "rows", rows);
}

static void add_texts(text_table *grid, const char *first, const json_t *rest)
{
    text_table_cell(grid, "%s", first);
    for (size_t i = 0; i < json_array_size(rest); i++)
        text_table_cell(grid, "%s", json_string_value(json_array_get(rest, i)));
}

/* Blanks unless `index` is below `end`. */
static void add_row(text_table *grid, const json_t *side, size_t index, size_t end)
{
    const json_t *row = index < end ? json_array_get(json_object_get(side, "rows"), index) : NULL;
    if (!row) {
        for (size_t i = 0; i <= json_array_size(json_object_get(side, "columns")); i++)
            text_table_cell(grid, "%s", "");
        return;
    }
    const char *answer = json_string_value(json_object_get(row, "answer"));
    const char *expected = json_string_value(json_object_get(row, "expected"));
    add_texts(grid, json_string_value(json_object_get(row, "role")), json_object_get(row, "cells"));
    if (answer)
        text_table_cell(grid, "-> %s%s%s", answer, expected ? ", but expected " : "",
                        expected ? expected : "");
}

void show_runs(const test_case *pair, outcome *result)
{
    const problem *source = pair_input(pair, SOURCE), *followup = pair_input(pair, FOLLOWUP);
    const size_t n_left = count_shown_training_rows(pair, SOURCE),
                 n_right = count_shown_training_rows(pair, FOLLOWUP), n_train = MAX(n_left, n_right);
    const size_t n_rows = n_train + MAX(source->test->n_rows, followup->test->n_rows);
    const size_t n_columns = source->train->n_columns + followup->train->n_columns;
    if (n_rows > MOST_ROWS_DRAWN || n_columns > MOST_COLUMNS_DRAWN)
        return;
    json_t *left = side_to_json(pair, SOURCE);
    json_t *right = side_to_json(pair, FOLLOWUP);
    json_object_update_new(result->figure,
                           json_pack("{so,so,so}", "story", json_from_text(result->display->str), "source",
                                     left, "followup", right));
    if (n_rows > MOST_ROWS_SHOWN || n_columns > MOST_COLUMNS_SHOWN)
        return;
    g_autoptr(text_table) grid = text_table_new();
    add_texts(grid, "source", json_object_get(left, "columns"));
    text_table_cell(grid, "|");
    add_texts(grid, "follow-up", json_object_get(right, "columns"));
    text_table_end_row(grid);
    for (size_t row = 0; row < n_rows; row++) {
        const gboolean training = row < n_train;
        add_row(grid, left, training ? row : row - n_train + n_left, training ? n_left : SIZE_MAX);
        text_table_cell(grid, "|");
        add_row(grid, right, training ? row : row - n_train + n_right, training ? n_right : SIZE_MAX);
        text_table_end_row(grid);
    }
    text_table_print(grid, "  ", result->display);
}

void show_pair(const test_case *pair, outcome *result)
{
    g_auto(GStrv) lines = pair_tell_steps(pair);
    for (char **line = lines; *line; line++)
        g_string_append_printf(result->display, "%s\n", *line);
    show_runs(pair, result);
}
