#include "tabular/counterexamples/formulas.h"

#include <string.h>

#include "data/tables/cell.h"

/* Also with apostrophes of its own before it, so that one can be taken off again. The same rule is in
 * python/instar/api/counterexample.py. */
static gboolean is_formula(const char *text)
{
    text += strspn(text, "' \t\r\n");
    return *text && strchr("=+-@", *text) && text[1] && !cell_is_number(cell_classify(text, NULL));
}

typedef const char *(*text_change)(data_table *keeper, const char *text);

static const char *guard(data_table *keeper, const char *text)
{
    return is_formula(text) ? table_keep(keeper, g_strconcat("'", text, NULL)) : text;
}

static const char *unguard(G_GNUC_UNUSED data_table *keeper, const char *text)
{
    return text + (*text == '\'' && is_formula(text));
}

static void change_texts(data_table *table, text_change change)
{
    for (table_column *column = table->columns; column < table->columns + table->n_columns; column++) {
        column->name = column->name ? change(table, column->name) : NULL;
        if (!column->nominal)
            continue;
        const char **values = table_keep(table, g_new0(const char *, column->n_values + 1));
        for (size_t i = 0; i < column->n_values; i++)
            values[i] = change(table, column->values[i]);
        column->values = values;
    }
    for (size_t label = 0; label < table->n_classes; label++)
        table->classes[label] = change(table, table->classes[label]);
    table->label_name = change(table, table->label_name);
}

void formulas_guard(data_table *table)
{
    change_texts(table, guard);
}

void formulas_unguard(data_table *table)
{
    change_texts(table, unguard);
}
