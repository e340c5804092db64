#include "data/tables/warnings.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "data/tables/cell.h"

enum {
    MOST_VALUES_COMPARED = 1000, /* More means free text, in which near repeats are no surprise. */
    MANY = 10,
    ROWS_IN_A_FILLED_CLASS = 5,
};

/* The same for "Yes", "yes" and "yes.", and for "1", "+1" and "1.0". */
static char *loose_spelling(const char *text)
{
    if (cell_is_number(cell_classify(text, NULL)))
        return g_strdup(text_from_double(cell_number(text)).text);
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    if (g_str_has_suffix(plain, "."))
        plain[strlen(plain) - 1] = '\0';
    return g_utf8_casefold(plain, -1);
}

static void note_near_repeat(const sheet *file, const char *name, const char *const *texts, size_t count)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count && count <= MOST_VALUES_COMPARED; i++) {
        char *spelling = loose_spelling(texts[i]);
        const char *earlier = g_hash_table_lookup(seen, spelling);
        g_hash_table_insert(seen, spelling, (void *)texts[i]);
        if (earlier) {
            sheet_note(file,
                       "'%s' has both '%s' and '%s', which count as different; if they are not, spell "
                       "them alike",
                       name, cell_shorten(earlier).text, cell_shorten(texts[i]).text);
            return;
        }
    }
}

/* Nearly as many classes as rows, or many with fractions: an id or a measurement. */
static gboolean note_unlikely_label(const sheet *file, const data_table *table)
{
    size_t n_fractions = 0;
    for (size_t i = 0; i < table->n_classes; i++)
        n_fractions += cell_is_number(cell_classify(table->classes[i], NULL)) &&
                       fmod(cell_number(table->classes[i]), 1) != 0;
    if (n_fractions < MANY && (table->n_classes < MANY || 2 * table->n_classes <= table->n_rows))
        return FALSE;
    sheet_note(file,
               "the label '%s' has %zu classes in %zu rows; if another column holds the classes, name it in "
               "the option 'label'",
               table->label_name, table->n_classes, table->n_rows);
    return TRUE;
}

/* Among well-filled classes, one with a single row is often a slip, a line of units or a total. */
static void note_lone_classes(const sheet *file, const data_table *table)
{
    g_autofree size_t *counts = table_count_classes(table);
    size_t n_lone = 0, last = 0;
    for (size_t i = 0; i < table->n_classes; i++)
        if (counts[i] == 1) {
            n_lone++;
            last = i;
        }
    if (n_lone && table->n_rows >= ROWS_IN_A_FILLED_CLASS * table->n_classes)
        sheet_note(
            file,
            "the class '%s'%s only one row; if it is a slip, a total or a line of units, correct the file",
            cell_shorten(table->classes[last]).text, n_lone == 1 ? " has" : ", like others, has");
}

void note_column_warnings(const sheet *file, const data_table *table)
{
    for (const table_column *column = table->columns; column < table->columns + table->n_columns; column++)
        if (column->n_values > MOST_VALUES_COMPARED && 2 * column->n_values > table->n_rows)
            sheet_note(
                file,
                "column '%s' has %zu different texts in %zu rows, and one-hot encoding would give each a "
                "column; if it is an id or free text that the model does not use, list it in the option "
                "'ignore'",
                cell_shorten(column->name).text, column->n_values, table->n_rows);
        else if (column->nominal)
            note_near_repeat(file, column->name, column->values, column->n_values);
}

void note_class_warnings(const sheet *file, const data_table *table)
{
    note_near_repeat(file, table->label_name, table->classes, table->n_classes);
    for (size_t i = 0; i < table->n_classes; i++)
        if (cell_classify(table->classes[i], file->options->missing) == CELL_MISSING)
            sheet_note(file,
                       "the label '%s' is read as a class; to leave its rows out, list it in the option "
                       "'missing'",
                       table->classes[i]);
    if (!note_unlikely_label(file, table))
        note_lone_classes(file, table);
}

static void note_new(const sheet *file, const char *name, const char *const *texts, size_t count,
                     size_t n_known)
{
    if (count > n_known)
        sheet_note(file, "'%s' has %zu value%s that the training rows lack, such as '%s'", name,
                   count - n_known, text_plural(count - n_known), cell_shorten(texts[n_known]).text);
}

void note_new_texts(const sheet *file, const data_table *train, const data_table *test)
{
    for (size_t i = 0; i < train->n_columns; i++)
        note_new(file, train->columns[i].name, test->columns[i].values, test->columns[i].n_values,
                 train->columns[i].n_values);
    note_new(file, train->label_name, test->classes, test->n_classes, train->n_classes);
}
