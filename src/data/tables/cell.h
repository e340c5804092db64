/* What the text of one cell means. */
#pragma once

#include <glib.h>

typedef enum {
    CELL_MISSING,     /* Empty, or a missing mark. */
    CELL_PLACEHOLDER, /* Such as "-" or "None": missing among numbers, a value among texts. */
    CELL_WHOLE,       /* A number without a decimal mark. */
    CELL_POINT,
    CELL_COMMA,
    CELL_TEXT,
    N_CELL_SHAPES
} cell_shape;

static inline gboolean cell_is_number(cell_shape shape)
{
    return shape == CELL_WHOLE || shape == CELL_POINT || shape == CELL_COMMA;
}

/* The shape of numbers with the other decimal mark. */
static inline cell_shape cell_foreign_shape(char decimal)
{
    return decimal == ',' ? CELL_POINT : CELL_COMMA;
}

/* `marks` are the missing marks, or NULL for the usual ones and the placeholders. */
cell_shape cell_classify(const char *text, const char *const *marks);

/* As cell_classify. The value is cell_number's for a number, and otherwise NaN. */
cell_shape cell_read(const char *text, const char *const *marks, double *value);

/* The nearest double to a text that has the shape of a number. */
double cell_number(const char *text);

/* TRUE for "1,234", whose comma may set off thousands. */
gboolean cell_may_be_grouped(const char *text);

/* The mark that may set off thousands in a number such as "1.234,5": a comma, point, apostrophe or space; or
 * 0. */
char cell_thousands_mark(const char *text);

/* Takes the marks out of such a number, and leaves any other text alone. */
void cell_drop_thousands(char *text, char mark);

/* TRUE for "12%", "$5" and "1,234.5": a number in a spreadsheet's display format. */
gboolean cell_is_formatted_number(const char *text);

typedef struct {
    char text[200];
} cell_excerpt;

/* The start of a long text, for a message. */
cell_excerpt cell_shorten(const char *text);
