/* Walks the test rows down every split that ties for the best gain. A row is clear only if all those walks
 * end in one label, and none meets an unseen or missing value, a node without gain, or a tied vote. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/stable_math.h"
#include "tabular/ties/screen.h"

/* Wide enough for a learner that sums in single precision. */
#define GAIN_TOLERANCE 1e-5

/* Ties can multiply the walks without end. Rows still unsettled after this much work count as tied. */
enum { WORK_PER_CELL = 400, LEAST_WORK = 1 << 20 };

typedef struct {
    const data_table *train, *test;
    uint32_t *ties;
    uint32_t *label_of; /* [test row]: where its walks have ended so far. */
    uint32_t *codes;    /* [column][row], test rows after training rows. 0 is a missing value. */
    size_t n_rows;
    double *n_log_n;
    uint32_t *per_code, *per_class; /* Scratch counts, zero between uses. */
    uint32_t *cursor;               /* Scratch, one a code. */
    int64_t work_left;
} walk;

static double cell_at(const walk *w, size_t row, size_t column)
{
    return (row < w->train->n_rows ? table_row(w->train, row)
                                   : table_row(w->test, row - w->train->n_rows))[column];
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* ID3 takes each distinct number as a category. Returns a bound on the codes. */
static size_t encode_column(walk *w, size_t column)
{
    uint32_t *codes = w->codes + column * w->n_rows;
    const table_column *kind = &w->train->columns[column];
    g_autofree double *sorted = kind->nominal ? NULL : g_new(double, w->n_rows);
    size_t n_values = kind->n_values;
    if (sorted) {
        size_t n_known = n_values = 0;
        for (size_t row = 0; row < w->n_rows; row++)
            if (!isnan(cell_at(w, row, column)))
                sorted[n_known++] = cell_at(w, row, column);
        qsort(sorted, n_known, sizeof *sorted, ascending);
        for (size_t i = 0; i < n_known; i++)
            if (!n_values || sorted[i] != sorted[n_values - 1])
                sorted[n_values++] = sorted[i];
    }
    for (size_t row = 0; row < w->n_rows; row++) {
        const double cell = cell_at(w, row, column);
        if (isnan(cell))
            codes[row] = 0;
        else if (sorted)
            codes[row] = 1 + ((double *)bsearch(&cell, sorted, n_values, sizeof cell, ascending) - sorted);
        else
            codes[row] = 1 + (uint32_t)cell;
    }
    return n_values + 1;
}

/* Puts rows with equal codes side by side, each group in its former order. */
static void group_rows(walk *w, const uint32_t *codes, const uint32_t *rows, size_t n_rows, uint32_t *grouped)
{
    for (size_t i = 0; i < n_rows; i++)
        w->per_code[codes[rows[i]]]++;
    for (size_t i = 0, n_placed = 0; i < n_rows; i++) {
        const uint32_t code = codes[rows[i]];
        if (w->per_code[code]) {
            w->cursor[code] = n_placed;
            n_placed += w->per_code[code];
            w->per_code[code] = 0;
        }
        grouped[w->cursor[code]++] = rows[i];
    }
}

static size_t group_size(const uint32_t *codes, const uint32_t *grouped, size_t n_rows)
{
    size_t size = 1;
    while (size < n_rows && codes[grouped[size]] == codes[grouped[0]])
        size++;
    return size;
}

/* The rows' entropy in bits, times their number. */
static double disorder(walk *w, const uint32_t *rows, size_t n_rows)
{
    double total = w->n_log_n[n_rows];
    for (size_t i = 0; i < n_rows; i++)
        w->per_class[w->train->labels[rows[i]]]++;
    for (size_t i = 0; i < n_rows; i++) {
        uint32_t *count = &w->per_class[w->train->labels[rows[i]]];
        total -= w->n_log_n[*count];
        *count = 0;
    }
    return total;
}

/* TABLE_NO_LABEL for a tied vote. */
static uint32_t majority(walk *w, const uint32_t *rows, size_t n_rows)
{
    uint32_t winner = TABLE_NO_LABEL, most = 0;
    for (size_t i = 0; i < n_rows; i++) {
        const uint32_t label = w->train->labels[rows[i]], votes = ++w->per_class[label];
        if (votes >= most)
            winner = votes > most ? label : TABLE_NO_LABEL;
        most = MAX(most, votes);
    }
    for (size_t i = 0; i < n_rows; i++)
        w->per_class[w->train->labels[rows[i]]] = 0;
    return winner;
}

static void settle(walk *w, const uint32_t *tested, size_t n_tested, uint32_t label)
{
    for (size_t i = 0; i < n_tested; i++) {
        const size_t row = tested[i] - w->train->n_rows;
        if (label == TABLE_NO_LABEL || (w->label_of[row] != TABLE_NO_LABEL && w->label_of[row] != label))
            w->ties[row] |= TIE_SCREENED;
        w->label_of[row] = label;
    }
}

static gboolean rows_are_equal(const walk *w, uint32_t a, uint32_t b)
{
    for (size_t column = 0; column < w->train->n_columns; column++)
        if (w->codes[column * w->n_rows + a] != w->codes[column * w->n_rows + b])
            return FALSE;
    return TRUE;
}

/* Some ID3s stop here and others split on. They agree only if nothing tells the rows apart. */
static void settle_without_gain(walk *w, const uint32_t *rows, size_t n_trained, size_t n_rows)
{
    uint32_t label = majority(w, rows, n_trained);
    for (size_t i = 1; i < n_trained && label != TABLE_NO_LABEL; i++)
        if (!rows_are_equal(w, rows[0], rows[i]))
            label = TABLE_NO_LABEL;
    for (size_t i = n_trained; i < n_rows; i++)
        settle(w, &rows[i], 1, rows_are_equal(w, rows[0], rows[i]) ? label : TABLE_NO_LABEL);
}

static double measure_gains(walk *w, const uint32_t *rows, size_t n_trained, uint32_t *grouped, double *gains)
{
    const double before = disorder(w, rows, n_trained);
    double best = 0;
    for (size_t column = 0; column < w->train->n_columns; column++) {
        const uint32_t *codes = w->codes + column * w->n_rows;
        group_rows(w, codes, rows, n_trained, grouped);
        double after = 0;
        for (size_t start = 0, size; start < n_trained; start += size) {
            size = group_size(codes, grouped + start, n_trained - start);
            after += disorder(w, grouped + start, size);
        }
        gains[column] = (before - after) / (double)n_trained;
        best = MAX(best, gains[column]);
    }
    w->work_left -= (int64_t)(n_trained * w->train->n_columns);
    return best;
}

/* `rows` has the node's training rows, then its test rows. */
static void visit(walk *w, const uint32_t *rows, size_t n_rows)
{
    size_t n_trained = 0;
    gboolean pure = TRUE, any_open = FALSE;
    for (; n_trained < n_rows && rows[n_trained] < w->train->n_rows; n_trained++)
        pure &= w->train->labels[rows[n_trained]] == w->train->labels[rows[0]];
    for (size_t i = n_trained; i < n_rows; i++)
        any_open |= !(w->ties[rows[i] - w->train->n_rows] & TIE_SCREENED);
    if (!any_open)
        return;
    if (pure || w->work_left < 0 || interrupt_signal()) {
        settle(w, rows + n_trained, n_rows - n_trained,
               pure && n_trained ? w->train->labels[rows[0]] : TABLE_NO_LABEL);
        return;
    }
    g_autofree uint32_t *grouped = g_new(uint32_t, n_rows);
    g_autofree double *gains = g_new(double, w->train->n_columns);
    const double best = measure_gains(w, rows, n_trained, grouped, gains);
    if (best <= 2 * GAIN_TOLERANCE) {
        settle_without_gain(w, rows, n_trained, n_rows);
        return;
    }
    for (size_t column = 0; column < w->train->n_columns; column++) {
        if (gains[column] < best - GAIN_TOLERANCE)
            continue;
        const uint32_t *codes = w->codes + column * w->n_rows;
        for (size_t i = n_trained; i < n_rows; i++)
            if (!codes[rows[i]])
                settle(w, &rows[i], 1, TABLE_NO_LABEL);
        group_rows(w, codes, rows, n_rows, grouped);
        for (size_t start = 0, size; start < n_rows; start += size) {
            size = group_size(codes, grouped + start, n_rows - start);
            visit(w, grouped + start, size);
        }
    }
}

void screen_id3(G_GNUC_UNUSED const tie_screen *self, const problem *state, uint32_t *ties)
{
    const data_table *train = state->train;
    const size_t n_rows = train->n_rows + state->test->n_rows;
    g_autofree uint32_t *codes = g_new(uint32_t, n_rows * train->n_columns);
    g_autofree uint32_t *rows = g_new(uint32_t, n_rows);
    g_autofree uint32_t *label_of = g_new(uint32_t, state->test->n_rows);
    g_autofree double *n_log_n = g_new(double, train->n_rows + 1);
    walk w = { .train = train,
               .test = state->test,
               .ties = ties,
               .label_of = label_of,
               .codes = codes,
               .n_rows = n_rows,
               .n_log_n = n_log_n,
               .work_left = (int64_t)(LEAST_WORK + WORK_PER_CELL * n_rows * train->n_columns) };
    size_t n_codes = 0;
    for (size_t column = 0; column < train->n_columns && !interrupt_signal(); column++) {
        const size_t bound = encode_column(&w, column);
        n_codes = MAX(n_codes, bound);
    }
    g_autofree uint32_t *scratch = g_new0(uint32_t, 2 * n_codes + train->n_classes);
    w.per_code = scratch;
    w.cursor = scratch + n_codes;
    w.per_class = scratch + 2 * n_codes;
    for (size_t n = 0; n <= train->n_rows; n++)
        n_log_n[n] = n < 2 ? 0 : (double)n * stable_log((double)n) / G_LN2;
    for (uint32_t row = 0; row < n_rows; row++)
        rows[row] = row;
    for (size_t row = 0; row < state->test->n_rows; row++)
        label_of[row] = TABLE_NO_LABEL;
    visit(&w, rows, n_rows);
}
