#include "data/tables/formats/csv_sample.h"

#include <string.h>

#include "data/tables/cell.h"

enum { MOST_ROWS = 1000, LEAST_ROWS = 20, ENOUGH_BYTES = 1 << 18 };

/* The earlier wins a tie: rows with decimal commas may well split evenly at their commas too. */
static const char separators[] = "\t;| ,";

/* Unicode's spaces, since text pasted from the web has no-break ones. */
static void trim(record *row, size_t index)
{
    char *start = record_text(row, index), *end = start + strlen(start);
    if (g_ascii_isgraph(*start) && g_ascii_isgraph(end[-1]))
        return;
    while (g_unichar_isspace(g_utf8_get_char(start)))
        start = g_utf8_next_char(start);
    while (end > start && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    *end = '\0';
    record_at(row, index)->offset = start - row->bytes->str;
}

/* Up to the last field that is not empty. */
static size_t filled_width(const record *row)
{
    size_t width = record_width(row);
    while (width && !*record_text(row, width - 1))
        width--;
    return width;
}

gboolean csv_read_trimmed(record *row, text_cursor *cursor, char separator, GError **error)
{
    if (!(separator == ' ' ? record_read_words(row, cursor, WORDS_PLAIN, error)
                           : record_read_delimited(row, cursor, separator, error)))
        return FALSE;
    for (size_t i = 0; !row->is_bare && i < record_width(row); i++)
        trim(row, i);
    if (!filled_width(row))
        g_array_set_size(row->fields, 0);
    return TRUE;
}

gboolean csv_row_fits(const record *row, size_t width)
{
    return record_width(row) >= width && filled_width(row) <= width;
}

/* Splitting "a,b c" or "1, 2" at spaces leaves the true separator inside the words. */
static gboolean holds_another_separator(const record *row)
{
    for (size_t i = 0; i < record_width(row); i++)
        if (!record_at(row, i)->quoted && strpbrk(record_text(row, i), ",;|") &&
            cell_classify(record_text(row, i), NULL) != CELL_COMMA)
            return TRUE;
    return FALSE;
}

static void measure(csv_sample *sample)
{
    size_t widest = 0;
    for (size_t i = 0; i < sample->rows->len; i++)
        widest = MAX(widest, record_width(csv_sample_row(sample, i)));
    g_autofree size_t *counts = g_new0(size_t, widest + 1);
    size_t usual = 0;
    for (size_t i = 0; i < sample->rows->len; i++) {
        const size_t width = record_width(csv_sample_row(sample, i));
        /* In a tie the later rows win, as titles come first. */
        if (++counts[width] >= counts[usual])
            usual = width;
    }
    for (size_t i = 0; i < sample->rows->len; i++)
        if (record_width(csv_sample_row(sample, i)) == usual)
            sample->width = MAX(sample->width, filled_width(csv_sample_row(sample, i)));

    double n_agreeing = 0;
    for (size_t i = 0; i < sample->rows->len; i++) {
        const record *row = csv_sample_row(sample, i);
        /* The wrong separator, too, leaves quotes inside fields. */
        if (csv_row_fits(row, sample->width) && !(sample->separator == ' ' && holds_another_separator(row)))
            n_agreeing += row->has_stray_quote ? 0.9 : 1;
    }
    if (sample->width > 1)
        sample->agreement = n_agreeing / (double)(sample->rows->len + (sample->error != NULL));
}

static csv_sample *take_with(text_cursor start, char separator)
{
    csv_sample *sample = g_new(csv_sample, 1);
    *sample = (csv_sample){
        .separator = separator,
        .rows = g_ptr_array_new_with_free_func((GDestroyNotify)record_free),
        .starts = g_array_new(FALSE, FALSE, sizeof(text_cursor)),
    };
    g_array_append_val(sample->starts, start);
    text_cursor cursor = start;
    while (*cursor.at && sample->rows->len < (cursor.at - start.at < ENOUGH_BYTES ? MOST_ROWS : LEAST_ROWS)) {
        g_autoptr(record) row = record_new();
        if (!csv_read_trimmed(row, &cursor, separator, &sample->error)) {
            /* A separator that split anything before the fault explains it better than one that did not. */
            sample->agreement = record_width(row) ? G_MINDOUBLE : 0;
            break;
        }
        if (record_width(row)) {
            g_ptr_array_add(sample->rows, g_steal_pointer(&row));
            g_array_append_val(sample->starts, cursor);
        }
    }
    measure(sample);
    return sample;
}

csv_sample *csv_sample_take(text_cursor start, char separator)
{
    if (separator)
        return take_with(start, separator);
    csv_sample *best = NULL;
    for (const char *candidate = separators; *candidate; candidate++) {
        g_autoptr(csv_sample) sample = take_with(start, *candidate);
        /* When nothing splits the rows, the comma's reading is the one to complain about. */
        if (!best || sample->agreement > best->agreement || best->agreement == 0) {
            g_clear_pointer(&best, csv_sample_free);
            best = g_steal_pointer(&sample);
        }
    }
    return best;
}

void csv_sample_free(csv_sample *sample)
{
    g_ptr_array_unref(sample->rows);
    g_array_unref(sample->starts);
    g_clear_error(&sample->error);
    g_free(sample);
}
