/* The second pass over the rows. */
#include <math.h>

#include "data/tables/cell.h"
#include "data/tables/selection.h"
#include "data/tables/vocabulary.h"

static const char *const no_marks[] = { NULL };

typedef struct {
    const sheet *file;
    const selection *chosen;
    data_table *table;
    vocabulary **columns; /* One an attribute, NULL if it is numeric; then the label's. */
    size_t n_filled;
} filler;

static void filler_clear(filler *state)
{
    for (size_t i = 0; i <= state->chosen->n_attributes; i++)
        vocabulary_free(state->columns[i]);
    g_free(state->columns);
    table_free(state->table);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(filler, filler_clear)

static vocabulary *start_categories(const sheet *file, size_t column, const char *const *known,
                                    size_t n_known)
{
    vocabulary *started = vocabulary_new(!file->verbatim);
    for (size_t i = 0; i < n_known; i++)
        vocabulary_index(started, known[i]);
    if (file->format == &format_libsvm && column == 0)
        vocabulary_merge_numbers(started);
    const GPtrArray *declared = column == NO_COLUMN ? NULL : sheet_column_at(file, column)->declared;
    if (!declared)
        return started;
    const char *const *marks = file->options->missing ? file->options->missing : no_marks;
    for (size_t i = 0; i < declared->len; i++)
        if (cell_classify(declared->pdata[i], marks) != CELL_MISSING)
            vocabulary_index(started, declared->pdata[i]);
    started->n_allowed = started->texts->len;
    return started;
}

static gboolean read_category(const sheet *file, vocabulary *known, const record *row, size_t column,
                              size_t *index, GError **error)
{
    *index = vocabulary_index(known, record_text(row, column));
    return *index < known->n_allowed ||
           record_fail(row, column, error, "'%s' is not a declared value of '%s'; correct it, or declare it",
                       cell_shorten(record_text(row, column)).text, sheet_column_at(file, column)->name);
}

static gboolean read_nominal(const sheet *file, vocabulary *known, const record *row, size_t column,
                             double *cell, GError **error)
{
    /* A format that declares its texts has its own way to say "missing". */
    const gboolean literal = file->verbatim || sheet_column_at(file, column)->kind == KIND_NOMINAL;
    const char *const *marks = !file->options->missing && literal ? no_marks : file->options->missing;
    size_t index = 0;
    *cell = NAN;
    if (cell_classify(record_text(row, column), marks) == CELL_MISSING)
        return TRUE;
    if (!read_category(file, known, row, column, &index, error))
        return FALSE;
    *cell = (double)index;
    return TRUE;
}

static gboolean read_number(const filler *state, const record *row, size_t column, double *cell,
                            GError **error)
{
    const sheet *file = state->file;
    const char *text = record_text(row, column);
    const cell_shape shape = cell_read(text, file->options->missing, cell);
    if ((isfinite(*cell) && shape != cell_foreign_shape(file->decimal)) || shape == CELL_MISSING ||
        shape == CELL_PLACEHOLDER)
        return TRUE;
    if (file->takes_infinity && shape == CELL_TEXT &&
        g_str_equal(text + (strchr("+-", *text) != NULL), "Infinity")) {
        *cell = *text == '-' ? -INFINITY : INFINITY;
        return TRUE;
    }
    const gboolean below_header = file->format == &format_csv && file->header && !state->n_filled;
    return record_fail(
        row, column, error,
        "'%s' is not a finite number, but '%s' is a numeric column; %scorrect it, list it in the "
        "option 'missing', or list the column in 'nominal'%s",
        cell_shorten(text).text, cell_shorten(sheet_column_at(file, column)->name).text,
        below_header ? "if the header takes two lines, keep one; else " : "",
        sheet_advise_thousands(file, text));
}

static gboolean fill_row(const record *row, void *data, GError **error)
{
    filler *state = data;
    const selection *chosen = state->chosen;
    size_t label = TABLE_NO_LABEL;
    if (selection_label(state->file, chosen, row)) {
        if (!read_category(state->file, state->columns[chosen->n_attributes], row, chosen->label, &label,
                           error))
            return FALSE;
    } else if (!chosen->keeps_unlabelled) {
        return TRUE;
    }
    double *cells = table_row(state->table, state->n_filled);
    for (size_t i = 0; i < chosen->n_attributes; i++) {
        const size_t column = chosen->attributes[i].column;
        if (!chosen->attributes[i].is_filled &&
            !(state->columns[i] ? read_nominal(state->file, state->columns[i], row, column, &cells[i], error)
                                : read_number(state, row, column, &cells[i], error)))
            return FALSE;
    }
    state->table->labels[state->n_filled++] = label;
    return TRUE;
}

static const char *keep_name(const filler *state, size_t column)
{
    return table_keep(state->table, g_strdup(sheet_column_at(state->file, column)->name));
}

static void keep_texts(const filler *state)
{
    data_table *table = state->table;
    for (size_t i = 0; i < table->n_columns; i++) {
        table_column *column = &table->columns[i];
        column->name = keep_name(state, state->chosen->attributes[i].column);
        column->nominal = state->columns[i] != NULL;
        if (column->nominal) {
            const GPtrArray *values = state->columns[i]->texts;
            column->n_values = values->len;
            column->values = table_keep_texts(table, (const char *const *)values->pdata, values->len);
        }
    }
    const GPtrArray *classes = state->columns[table->n_columns]->texts;
    table_set_classes(table, (const char *const *)classes->pdata, classes->len);
    if (state->chosen->label != NO_COLUMN)
        table->label_name = keep_name(state, state->chosen->label);
}

data_table *fill_table(const sheet *file, selection *chosen, const data_table *schema, GError **error)
{
    const size_t n_columns = chosen->n_attributes;
    g_auto(filler)
        state = { file, chosen, g_steal_pointer(&chosen->table), g_new0(vocabulary *, n_columns + 1), 0 };
    for (size_t i = 0; i < n_columns; i++) {
        const table_column known = schema ? schema->columns[i] : (table_column){ 0 };
        if (chosen->attributes[i].kind == KIND_NOMINAL)
            state.columns[i] =
                start_categories(file, chosen->attributes[i].column, known.values, known.n_values);
    }
    state.columns[n_columns] = start_categories(file, chosen->label, schema ? schema->classes : NULL,
                                                schema ? schema->n_classes : 0);
    if (!sheet_walk(file, fill_row, &state, error))
        return NULL;
    keep_texts(&state);
    return g_steal_pointer(&state.table);
}
