#include "mutation/mutant.h"

enum { CONTEXT_LINES = 3 };

/* Each keeps its line end. */
static GPtrArray *split_lines(const char *text, const char *end)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t length; text < end; text += length) {
        length = MIN(strcspn(text, "\n") + 1, (size_t)(end - text));
        g_ptr_array_add(lines, g_strndup(text, length));
    }
    return lines;
}

static void write_line(char mark, const char *line, GString *out)
{
    g_string_append_printf(out, "%c%s%s", mark, line,
                           g_str_has_suffix(line, "\n") ? "" : "\n\\ No newline at end of file\n");
}

/* A change that keeps the number of lines, such as a wrapped loop body, is compared line by line. */
static void write_lines(char **old_lines, guint n_old, char **new_lines, guint n_new, GString *out)
{
    guint tail = 0;
    while (tail < MIN(n_old, n_new) && g_str_equal(old_lines[n_old - 1 - tail], new_lines[n_new - 1 - tail]))
        tail++;
    guint at = 0;
    for (; at + tail < MIN(n_old, n_new) && (n_old == n_new || g_str_equal(old_lines[at], new_lines[at]));
         at++) {
        const gboolean same = g_str_equal(old_lines[at], new_lines[at]);
        write_line(same ? ' ' : '-', old_lines[at], out);
        if (!same)
            write_line('+', new_lines[at], out);
    }
    for (guint i = at; i + tail < n_old; i++)
        write_line('-', old_lines[i], out);
    for (guint i = at; i < n_new; i++)
        write_line(i + tail < n_new ? '+' : ' ', new_lines[i], out);
}

/* The lines of the change, and `context` whole lines on either side. */
static char *hunk(const mutant *fault, guint context)
{
    size_t size, start = fault->start, end = fault->end;
    const char *text = g_bytes_get_data(fault->source->bytes, &size);
    for (guint passed = 0; start > 0 && (text[start - 1] != '\n' || passed++ < context);)
        start--;
    for (guint passed = 0; end < size && passed <= context;)
        passed += text[end++] == '\n';
    guint first_line = 1;
    for (size_t i = 0; i < start; i++)
        first_line += text[i] == '\n';
    g_autoptr(GString) mutated = mutant_text(fault);
    g_autoptr(GPtrArray) before = split_lines(text + start, text + end);
    g_autoptr(GPtrArray) after =
        split_lines(mutated->str + start, mutated->str + mutated->len - (size - end));
    GString *out = g_string_new(NULL);
    g_string_printf(out, "@@ -%u,%u +%u,%u @@\n", first_line, before->len, first_line, after->len);
    write_lines((char **)before->pdata, before->len, (char **)after->pdata, after->len, out);
    return g_string_free(out, FALSE);
}

char *mutant_diff(const mutant *fault)
{
    g_autofree char *change = hunk(fault, CONTEXT_LINES);
    /* The tab tells patch where a name with spaces ends. */
    return g_strdup_printf("--- a/%s\n+++ b/%s\t%s\n%s", fault->source->path, fault->source->path, fault->id,
                           change);
}

void mutant_append_change(const mutant *fault, const char *indent, GString *out)
{
    g_autofree char *change = hunk(fault, 0);
    g_auto(GStrv) lines = g_strsplit(change, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line == '-' || **line == '+')
            g_string_append_printf(out, "%s%c %s\n", indent, **line,
                                   g_strdelimit(g_strstrip(*line + 1), "\t", ' '));
}
