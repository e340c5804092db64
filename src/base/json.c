#include "base/json.h"

#include <math.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"

json_t *json_from_double(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_from_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_from_texts(const char *const *texts, size_t n_texts)
{
    json_t *list = json_array();
    for (size_t i = 0; i < n_texts; i++)
        json_array_append_new(list, json_from_text(texts[i]));
    return list;
}

enum { FIRST_BYTE_LETTER = 0x10FE00 }; /* Plus the byte. */

json_t *json_from_bytes(const char *text)
{
    g_autoptr(GString) valid = g_string_new(NULL);
    for (const char *bad; !g_utf8_validate(text, -1, &bad); text = bad + 1)
        g_string_append_unichar(g_string_append_len(valid, text, bad - text),
                                FIRST_BYTE_LETTER + (guchar)*bad);
    return json_string(g_string_append(valid, text)->str);
}

json_t *json_from_arguments(const char *const *texts)
{
    json_t *list = json_array();
    for (; *texts; texts++)
        json_array_append_new(list, json_from_bytes(*texts));
    return list;
}

char *json_restore_bytes(char *text)
{
    char *to = text;
    for (const char *from = text; *from;) {
        const gunichar byte = g_utf8_get_char_validated(from, -1) - FIRST_BYTE_LETTER;
        const gboolean stands_for_byte = byte >= 0x80 && byte <= 0xFF;
        const char *next = stands_for_byte ? g_utf8_next_char(from) : from + 1;
        *to++ = stands_for_byte ? (char)byte : *from;
        from = next;
    }
    *to = '\0';
    return text;
}

typedef struct {
    GString *text;
    gboolean in_string;
} json_printer;

/* Jansson hands over one token at a time, and prints 0.1 as 0.10000000000000001. */
static int append_token(const char *token, size_t size, void *data)
{
    json_printer *out = data;
    if (size == 1 && *token == '"')
        out->in_string = !out->in_string;
    if (!out->in_string && memchr(token, '.', size)) {
        g_autofree char *number = g_strndup(token, size);
        g_string_append(out->text, text_from_double(g_ascii_strtod(number, NULL)).text);
    } else {
        g_string_append_len(out->text, token, (gssize)size);
    }
    return 0;
}

char *json_to_text(const json_t *value)
{
    json_printer out = { g_string_new(NULL), FALSE };
    json_dump_callback(value, append_token, &out, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
    g_string_append_c(out.text, '\n');
    return g_string_free(out.text, FALSE);
}

gboolean json_write_file(const char *path, const json_t *value, GError **error)
{
    g_autofree char *text = json_to_text(value);
    return files_write_atomically(path, text, strlen(text), error);
}
