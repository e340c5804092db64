/* The first pass over the rows. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "data/tables/cell.h"
#include "data/tables/selection.h"

/* Numbers for each text, above which the texts are slips rather than categories. */
enum { NUMBERS_PER_SLIP = 20 };
enum { LONGEST_CODE = 4 };

typedef struct {
    size_t count;
    size_t line, column; /* Of the first. */
    const char *text;
} sighting;

typedef struct {
    sighting shapes[N_CELL_SHAPES];
    sighting na;             /* As a missing mark, though it is also Namibia, North America and sodium. */
    gboolean has_code;       /* A text that is as short and has a capital too. */
    gboolean has_sure_point; /* One that cannot set off thousands. */
    gboolean overflows;
} column_tally;

typedef struct {
    const sheet *file;
    selection *chosen;
    column_tally *tallies;
    size_t n_rows;
    sighting unlabelled;
    gboolean has_sure_comma; /* One that cannot set off thousands. */
} survey;

static void sight(const sheet *file, sighting *seen, const record *row, size_t column)
{
    if (!seen->count++)
        *seen = (sighting){ 1, row->line, column,
                            g_string_chunk_insert(file->texts, cell_shorten(record_text(row, column)).text) };
}

static gboolean make_room(const sheet *file, selection *chosen, size_t n_rows, GError **error)
{
    return table_try_resize(chosen->table, n_rows) ||
           FAIL(error, ERROR_SYSTEM, "%s: no memory for %zu rows of %zu columns; use a sample", file->path,
                n_rows, chosen->n_attributes);
}

static gboolean survey_row(const record *row, void *data, GError **error)
{
    survey *state = data;
    selection *chosen = state->chosen;
    if (!chosen->keeps_unlabelled && !selection_label(state->file, chosen, row)) {
        sight(state->file, &state->unlabelled, row, chosen->label);
        return TRUE;
    }
    if (state->n_rows == chosen->table->n_rows &&
        !make_room(state->file, chosen, MAX(state->file->n_expected_rows, 2 * state->n_rows + 1), error))
        return FALSE;
    double *cells = table_row(chosen->table, state->n_rows++);
    for (size_t i = 0; i < chosen->n_attributes; i++) {
        if (chosen->attributes[i].kind == KIND_NOMINAL)
            continue;
        const size_t column = chosen->attributes[i].column;
        const char *text = record_text(row, column);
        const cell_shape shape = cell_read(text, state->file->options->missing, &cells[i]);
        state->tallies[i].overflows |= isinf(cells[i]);
        sight(state->file, &state->tallies[i].shapes[shape], row, column);
        if (shape == CELL_MISSING && g_str_equal(text, "NA") && !state->file->options->missing)
            sight(state->file, &state->tallies[i].na, row, column);
        if (shape == CELL_TEXT && g_ascii_isupper(*text) && strnlen(text, LONGEST_CODE + 1) <= LONGEST_CODE)
            state->tallies[i].has_code = TRUE;
        if (shape == CELL_POINT && !state->tallies[i].has_sure_point)
            state->tallies[i].has_sure_point = cell_thousands_mark(text) != '.';
        state->has_sure_comma |= shape == CELL_COMMA && !cell_may_be_grouped(text);
    }
    return TRUE;
}

/* The first such cell of a column that is mostly numbers, or NULL. */
static const sighting *find_number(const survey *state, cell_shape shape)
{
    for (size_t i = 0; i < state->chosen->n_attributes; i++) {
        const sighting *shapes = state->tallies[i].shapes;
        if (shapes[shape].count && shapes[shape].count + shapes[CELL_WHOLE].count > shapes[CELL_TEXT].count)
            return &shapes[shape];
    }
    return NULL;
}

static gboolean settle_decimal(sheet *file, const survey *state, GError **error)
{
    const sighting *comma = find_number(state, CELL_COMMA), *point = find_number(state, CELL_POINT);
    const gboolean trained_on_commas = file->training && file->training->decimal == ',';
    file->decimal = '.';
    if (!comma || (point && file->separator == ','))
        return TRUE;
    if (point)
        return FAIL(
            error, ERROR_INPUT,
            "%s:%zu:%zu: '%s' has a decimal comma, but '%s' on line %zu has a point; write them alike, "
            "or give the option 'thousands' or 'decimal'",
            file->path, comma->line, comma->column + 1, comma->text, point->text, point->line);
    if (!state->has_sure_comma && !trained_on_commas)
        return FAIL(
            error, ERROR_INPUT,
            "%s:%zu:%zu: the comma in '%s' may mark decimals or thousands; set the option 'decimal' to "
            "',', or the option 'thousands' (--thousands ',')",
            file->path, comma->line, comma->column + 1, comma->text);
    file->decimal = ',';
    return TRUE;
}

/* A numeric column with a slip in it stays numeric, so that the second pass stops at the slip. */
static column_kind settle_kind(const sheet *file, const char *name, const sighting *shapes)
{
    const sighting *fractions = &shapes[file->decimal == ',' ? CELL_COMMA : CELL_POINT];
    const sighting *foreign = &shapes[cell_foreign_shape(file->decimal)];
    const sighting *text = shapes[CELL_TEXT].count ? &shapes[CELL_TEXT] : foreign;
    const size_t n_numbers = shapes[CELL_WHOLE].count + fractions->count;
    const size_t n_texts = shapes[CELL_TEXT].count + foreign->count;
    if (!n_numbers && !n_texts && !shapes[CELL_PLACEHOLDER].count) {
        sheet_note(file, "column '%s' has no values", name);
        return KIND_NUMERIC;
    }
    if (n_numbers > n_texts && (n_texts <= 1 || fractions->count || n_numbers >= NUMBERS_PER_SLIP * n_texts))
        return KIND_NUMERIC;
    if (n_texts && (n_numbers || cell_is_formatted_number(text->text)))
        sheet_note(file, "column '%s' is read as categories, since '%s' on line %zu is not a plain number%s",
                   name, text->text, text->line, sheet_advise_thousands(file, text->text));
    return KIND_NOMINAL;
}

static gboolean check_rows(const sheet *file, const survey *state, GError **error)
{
    const sighting *unlabelled = &state->unlabelled;
    if (!state->n_rows && unlabelled->count)
        return FAIL(error, ERROR_INPUT,
                    "%s: no row has a label in '%s'; name another column in the option 'label'", file->path,
                    sheet_column_at(file, unlabelled->column)->name);
    if (unlabelled->count)
        sheet_note(file, "left out %zu row%s with no label, the first on line %zu", unlabelled->count,
                   text_plural(unlabelled->count), unlabelled->line);
    return state->n_rows || file->verbatim ||
           FAIL(error, ERROR_INPUT, "%s: has a header but no rows; a table needs at least one", file->path);
}

/* Where commas separate the fields, or any number says so, the point marks decimals. */
static void note_doubtful_points(const sheet *file, const survey *state)
{
    if (file->format != &format_csv || file->separator == ',' || file->options->decimal || file->thousands ||
        file->decimal != '.')
        return;
    for (size_t i = 0; i < state->chosen->n_attributes; i++)
        if (state->tallies[i].has_sure_point && state->chosen->attributes[i].kind == KIND_NUMERIC)
            return;
    const sighting *point = find_number(state, CELL_POINT);
    if (point)
        sheet_note(file, "'%s' on line %zu is read with a decimal point%s", point->text, point->line,
                   sheet_advise_thousands(file, point->text));
}

static void note_na_among_texts(const sheet *file, const survey *state)
{
    for (size_t i = 0; i < state->chosen->n_attributes; i++) {
        const sighting *na = &state->tallies[i].na;
        if (na->count && state->tallies[i].has_code && state->chosen->attributes[i].kind == KIND_NOMINAL) {
            sheet_note(file,
                       "'NA' among texts, as in '%s' on line %zu, is read as missing; if it is a value, list "
                       "the true marks in the option 'missing' (--missing '' for none)",
                       cell_shorten(sheet_column_at(file, na->column)->name).text, na->line);
            return;
        }
    }
}

gboolean survey_rows(sheet *file, selection *chosen, GError **error)
{
    g_autofree column_tally *tallies = g_new0(column_tally, chosen->n_attributes + 1);
    survey state = { .file = file, .chosen = chosen, .tallies = tallies };
    chosen->table = table_new(0, chosen->n_attributes, 0);
    if (!sheet_walk(file, survey_row, &state, error) || !check_rows(file, &state, error) ||
        (!file->decimal && !settle_decimal(file, &state, error)))
        return FALSE;
    chosen->table->n_rows = state.n_rows;
    const cell_shape foreign = cell_foreign_shape(file->decimal);
    for (size_t i = 0; i < chosen->n_attributes; i++) {
        selected_column *attribute = &chosen->attributes[i];
        const cell_excerpt name = cell_shorten(sheet_column_at(file, attribute->column)->name);
        const sighting *placeholder = &tallies[i].shapes[CELL_PLACEHOLDER];
        if (attribute->kind == KIND_UNDECLARED)
            attribute->kind = settle_kind(file, name.text, tallies[i].shapes);
        attribute->is_filled = attribute->kind == KIND_NUMERIC && !tallies[i].overflows &&
                               !tallies[i].shapes[CELL_TEXT].count && !tallies[i].shapes[foreign].count;
        if (attribute->kind == KIND_NUMERIC && placeholder->count)
            sheet_note(file, "in the numeric column '%s', '%s' (line %zu) is read as missing", name.text,
                       placeholder->text, placeholder->line);
    }
    note_doubtful_points(file, &state);
    note_na_among_texts(file, &state);
    return TRUE;
}
