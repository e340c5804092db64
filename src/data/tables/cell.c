#include "data/tables/cell.h"

#include <stdint.h>
#include <string.h>

enum { EXACT_DIGITS = 15, EXCERPT_LETTERS = 48 };

static const char *const usual_marks[] = { "?",    "NA",   "N/A",  "n/a",  "NaN", "nan",
                                           "NULL", "null", "#N/A", "<NA>", "\\N", NULL };
static const char *const placeholders[] = { "-",    "--",   ".",    "na",      "NAN",     "-nan", "N.A.",
                                            "n.a.", "None", "none", "missing", "Missing", NULL };

static const char *skip_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

static const char *skip_digits(const char *text)
{
    while (*text >= '0' && *text <= '9')
        text++;
    return text;
}

/* Stricter than strtod, which also takes "0x1A" and "infinity". */
static cell_shape number_shape(const char *text)
{
    const char *start = skip_sign(text), *end = skip_digits(start);
    const cell_shape shape = *end == '.' ? CELL_POINT : *end == ',' ? CELL_COMMA : CELL_WHOLE;
    const char *fraction = end + (shape != CELL_WHOLE);
    const gboolean has_whole_part = end > start;
    end = skip_digits(fraction);
    if (end == fraction && (!has_whole_part || shape == CELL_COMMA))
        return CELL_TEXT;
    if (*end == 'e' || *end == 'E') {
        const char *exponent = skip_sign(end + 1);
        end = skip_digits(exponent);
        if (end == exponent)
            return CELL_TEXT;
    }
    return *end ? CELL_TEXT : shape;
}

cell_shape cell_classify(const char *text, const char *const *marks)
{
    if (!*text || (marks && g_strv_contains(marks, text)))
        return CELL_MISSING;
    const cell_shape shape = number_shape(text);
    if (shape != CELL_TEXT || marks)
        return shape;
    if (g_strv_contains(usual_marks, text))
        return CELL_MISSING;
    return g_strv_contains(placeholders, text) ? CELL_PLACEHOLDER : CELL_TEXT;
}

/* With up to 15 digits, both sides of the division are exact, so it rounds as strtod does. */
double cell_number(const char *text)
{
    uint64_t digits = 0, scale = 0;
    const char *at = skip_sign(text);
    for (int count = 0; *at && *at != 'e' && *at != 'E' && count < EXACT_DIGITS; at++) {
        if (*at == '.' || *at == ',') {
            scale = 1;
            continue;
        }
        digits = digits * 10 + (*at - '0');
        scale *= 10;
        count++;
    }
    if (!*at)
        return (*text == '-' ? -1.0 : 1.0) * (double)digits / (double)MAX(scale, 1);
    g_autofree char *with_point = strchr(text, ',') ? g_strdelimit(g_strdup(text), ",", '.') : NULL;
    return g_ascii_strtod(with_point ? with_point : text, NULL);
}

gboolean cell_may_be_grouped(const char *text)
{
    const char *start = skip_sign(text), *comma = skip_digits(start);
    return *start != '0' && comma > start && comma - start <= 3 && *comma == ',' && strlen(comma + 1) == 3;
}

/* In bytes, or 0. Spreadsheets write no-break spaces and curled apostrophes. */
static size_t mark_length(const char *text, char mark)
{
    const gunichar letter = g_utf8_get_char(text);
    const gboolean is_mark = *text == mark || (mark == ' ' && (letter == 0xA0 || letter == 0x202F)) ||
                             (mark == '\'' && letter == 0x2019);
    return is_mark ? (size_t)(g_utf8_next_char(text) - text) : 0;
}

/* The last group has three digits. In India, those before it have two. */
static gboolean is_grouped(const char *text, char mark)
{
    const char *start = skip_sign(text), *end = skip_digits(start);
    if (*start == '0' || end == start || end - start > 3 || !mark_length(end, mark))
        return FALSE;
    while (mark_length(end, mark)) {
        start = end + mark_length(end, mark);
        end = skip_digits(start);
        if (end - start != 3 && (end - start != 2 || mark != ',' || *end != ','))
            return FALSE;
    }
    return !*end || (strchr(".,", *end) && end[1] && !*skip_digits(end + 1));
}

char cell_thousands_mark(const char *text)
{
    const char *mark = ",.' ";
    while (*mark && !is_grouped(text, *mark))
        mark++;
    return *mark;
}

void cell_drop_thousands(char *text, char mark)
{
    if (!is_grouped(text, mark))
        return;
    for (const char *from = text; *from; *text++ = *from++)
        from += mark_length(from, mark);
    *text = '\0';
}

gboolean cell_is_formatted_number(const char *text)
{
    gboolean has_digit = FALSE;
    for (text = skip_sign(text); *text; text = g_utf8_next_char(text)) {
        const gunichar letter = g_utf8_get_char(text);
        has_digit |= g_unichar_isdigit(letter);
        if (!g_unichar_isdigit(letter) && !g_unichar_isspace(letter) && !strchr(".,'%()", *text) &&
            g_unichar_type(letter) != G_UNICODE_CURRENCY_SYMBOL && !g_str_has_prefix(text, "−"))
            return FALSE;
    }
    return has_digit;
}

cell_excerpt cell_shorten(const char *text)
{
    cell_excerpt out;
    g_utf8_strncpy(out.text, text, EXCERPT_LETTERS);
    if (text[strlen(out.text)])
        g_strlcat(out.text, "...", sizeof out.text);
    g_strdelimit(out.text, "\r\n", ' ');
    return out;
}
