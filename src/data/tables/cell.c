#include "data/tables/cell.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { EXCERPT_LETTERS = 48, MOST_EXPONENT_DIGITS = 9 };
enum { EXACT_DIGITS = 15 };                       /* A double holds any that many. */
enum { LONG_DIGITS = 19, MOST_LONG_PLACES = 27 }; /* 64 bits hold any that many, and 5 to that power. */

static const char *const usual_marks[] = { "?",    "NA",   "N/A",  "n/a",  "NaN", "nan",
                                           "NULL", "null", "#N/A", "<NA>", "\\N", NULL };
static const char *const placeholders[] = { "-",    "--",   ".",    "na",      "NAN",     "-nan", "N.A.",
                                            "n.a.", "None", "none", "missing", "Missing", NULL };

static const char *skip_sign(const char *text)
{
    return text + ((*text == '-') | (*text == '+'));
}

static const char *skip_digits(const char *text)
{
    while (*text >= '0' && *text <= '9')
        text++;
    return text;
}

/* A number is `digits` times ten to the `exponent`, if those are few enough. */
typedef struct {
    cell_shape shape;
    uint64_t digits;
    size_t n_digits;
    int64_t exponent;
} decimal;

static inline const char *take_digits(const char *text, uint64_t *value)
{
    for (unsigned digit; (digit = (unsigned)*text - '0') <= 9; text++)
        *value = *value * 10 + digit;
    return text;
}

/* Stricter than strtod, which also takes "0x1A" and "infinity". */
static inline __attribute__((always_inline)) decimal scan_number(const char *text)
{
    const decimal no_number = { .shape = CELL_TEXT };
    decimal number = { .shape = CELL_WHOLE };
    const char *start = skip_sign(text), *end = take_digits(start, &number.digits);
    number.n_digits = end - start;
    if (*end == '.' || *end == ',') {
        number.shape = *end == '.' ? CELL_POINT : CELL_COMMA;
        start = end + 1;
        end = take_digits(start, &number.digits);
        number.n_digits += end - start;
        number.exponent = start - end;
    }
    if (!number.n_digits || (number.shape == CELL_COMMA && end == start))
        return no_number;
    if (!*end)
        return number;
    if (*end != 'e' && *end != 'E')
        return no_number;
    const char *sign = end + 1;
    uint64_t power = 0;
    end = take_digits(start = skip_sign(sign), &power);
    if (end - start > MOST_EXPONENT_DIGITS)
        power = INT32_MAX;
    number.exponent += *sign == '-' ? -(int64_t)power : (int64_t)power;
    return end == start || *end ? no_number : number;
}

/* The nearest double to digits / 10^n, which is digits / 5^n / 2^n. The quotient has 63 or 64 bits, and a
 * remainder sets the last, so that the conversion is the only rounding. */
static double divide_long(uint64_t digits, int n)
{
    uint64_t divisor = 1;
    for (int i = 0; i < n; i++)
        divisor *= 5;
    const int shift = 63 + __builtin_clzll(digits) - __builtin_clzll(divisor);
    const unsigned __int128 dividend = (unsigned __int128)digits << shift;
    const uint64_t quotient = (uint64_t)(dividend / divisor);
    return ldexp((double)(quotient | ((unsigned __int128)quotient * divisor != dividend)), -shift - n);
}

static double read_with_strtod(const char *text)
{
    g_autofree char *with_point = strchr(text, ',') ? g_strdelimit(g_strdup(text), ",", '.') : NULL;
    return g_ascii_strtod(with_point ? with_point : text, NULL);
}

/* Zeros before the first other digit do not make `digits` overflow. */
static gboolean fits_64_bits(decimal number, const char *text)
{
    size_t n_zeros = 0;
    for (text = skip_sign(text); *text == '0' || *text == '.' || *text == ','; text++)
        n_zeros += *text == '0';
    return number.n_digits - n_zeros <= LONG_DIGITS;
}

/* With few digits, both sides of the division are exact, so it rounds as strtod does. */
static inline __attribute__((always_inline)) double value_of(decimal number, const char *text)
{
    static const double tens[] = { 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                   1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };
    static const double signs[] = { 1, -1 }; /* A branch on the sign would be mispredicted half the time. */
    const uint64_t places = -(uint64_t)number.exponent;
    if (number.n_digits <= EXACT_DIGITS && places < G_N_ELEMENTS(tens))
        return signs[*text == '-'] * (double)(int64_t)number.digits / tens[places];
    if (places <= MOST_LONG_PLACES && fits_64_bits(number, text))
        return signs[*text == '-'] * (number.digits ? divide_long(number.digits, (int)places) : 0);
    return read_with_strtod(text);
}

static cell_shape classify_text(const char *text, const char *const *marks)
{
    if (!*text || g_strv_contains(marks ? marks : usual_marks, text))
        return CELL_MISSING;
    return !marks && g_strv_contains(placeholders, text) ? CELL_PLACEHOLDER : CELL_TEXT;
}

/* A missing mark may be a number, such as -999. */
static inline cell_shape apply_marks(cell_shape shape, const char *text, const char *const *marks)
{
    if (shape == CELL_TEXT)
        return classify_text(text, marks);
    return marks && g_strv_contains(marks, text) ? CELL_MISSING : shape;
}

cell_shape cell_classify(const char *text, const char *const *marks)
{
    return apply_marks(scan_number(text).shape, text, marks);
}

cell_shape cell_read(const char *text, const char *const *marks, double *value)
{
    const decimal number = scan_number(text);
    const cell_shape shape = apply_marks(number.shape, text, marks);
    *value = cell_is_number(shape) ? value_of(number, text) : NAN;
    return shape;
}

double cell_number(const char *text)
{
    double value;
    cell_read(text, NULL, &value);
    return value;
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
