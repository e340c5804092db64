#include "tabular/subjects/answer.h"

#include <csv.h>
#include <string.h>

#include "base/text.h"

typedef struct {
    const learner_task *task;
    GHashTable *classes; /* From a label to its index. */
    prediction *out;
    prediction current;
    size_t n_lines, n_fields;
    GError *error; /* The first mistake. */
} answer_reader;

static void refuse(answer_reader *reader, const char *cause, const char *field, const char *advice)
{
    if (reader->error)
        return;
    g_autofree char *start = g_strndup(field, 60);
    g_autofree char *shown = text_printable(start);
    g_set_error(&reader->error, INSTAR_ERROR, ERROR_SUBJECT, "%s: line %zu has '%s', %s", cause,
                reader->n_lines + 1, shown, advice);
}

static gboolean find_class(answer_reader *reader, const char *text)
{
    void *index;
    if (!g_hash_table_lookup_extended(reader->classes, text, NULL, &index))
        return FALSE;
    reader->current.label = GPOINTER_TO_UINT(index);
    return TRUE;
}

/* Spaces may belong to a label, and a label may be "?", so the exact text is tried first. */
static void read_label(answer_reader *reader, char *text)
{
    reader->current = (prediction){ .label = LABEL_ABSTAINED };
    if (!find_class(reader, text) && !find_class(reader, g_strstrip(text)) && !g_str_equal(text, "?"))
        refuse(reader, "gave an unknown label", text, "which is no label of the training rows");
}

static void on_field(void *bytes, size_t size, void *data)
{
    answer_reader *reader = data;
    g_autofree char *text = g_strndup(size ? bytes : "", size);
    if (reader->n_fields++ == 0)
        read_label(reader, text);
    else if (reader->n_fields == 2 && g_str_equal(g_strstrip(text), "tie"))
        reader->current.tie = 1;
    else if (*text)
        refuse(reader, "gave a garbled answer", text, "but only 'tie' may follow the label");
}

static void on_line_end(G_GNUC_UNUSED int terminator, void *data)
{
    answer_reader *reader = data;
    if (reader->n_lines < reader->task->test->n_rows)
        reader->out[reader->n_lines] = reader->current;
    reader->n_lines++;
    reader->n_fields = 0;
}

static int keep_spaces(G_GNUC_UNUSED unsigned char byte)
{
    return 0;
}

gboolean answer_walk(const char *text, size_t size, void (*field)(void *, size_t, void *),
                     void (*line_end)(int, void *), void *data)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const size_t skipped = g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_space_func(&parser, keep_spaces);
    const gboolean parsed =
        g_utf8_validate_len(text, size, NULL) &&
        csv_parse(&parser, text + skipped, size - skipped, field, line_end, data) == size - skipped &&
        csv_fini(&parser, field, line_end, data) == 0;
    csv_free(&parser);
    return parsed;
}

gboolean answer_parse(const char *text, size_t size, const learner_task *task, prediction *out,
                      GError **error)
{
    if (!g_utf8_validate_len(text, size, NULL))
        return FAIL(error, ERROR_SUBJECT, "gave a garbled answer: it is not UTF-8 text");
    g_autoptr(GHashTable) classes = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < task->train->n_classes; i++)
        g_hash_table_insert(classes, (char *)task->train->classes[i], GUINT_TO_POINTER(i));
    answer_reader reader = { .task = task, .classes = classes, .out = out };
    const gboolean parsed = answer_walk(text, size, on_field, on_line_end, &reader);
    if (reader.error) {
        g_propagate_error(error, reader.error);
        return FALSE;
    }
    if (!parsed)
        return FAIL(error, ERROR_SUBJECT, "gave a garbled answer: line %zu has a stray quote",
                    reader.n_lines + 1);
    const size_t n_test = task->test->n_rows;
    return reader.n_lines == n_test ||
           FAIL(error, ERROR_SUBJECT, "gave a %s answer: %zu line%s for %zu test row%s",
                reader.n_lines < n_test ? "short" : "long", reader.n_lines, text_plural(reader.n_lines),
                n_test, text_plural(n_test));
}
