#include "tabular/relations/rules/domain_rule.h"

enum { MOST_NAMES_LISTED = 20 };

size_t domain_rule_column(const domain_rule *rule, const data_table *table)
{
    size_t found = table->n_columns;
    for (size_t column = table->n_columns; column-- > 0;)
        if (g_str_equal(table->columns[column].name, rule->column) ||
            (found == table->n_columns && g_ascii_strcasecmp(table->columns[column].name, rule->column) == 0))
            found = column;
    return found;
}

uint32_t domain_rule_label(const domain_rule *rule, const data_table *table)
{
    if (!rule->label)
        return table->n_classes == 2 && labels_are_numbers(table)
                   ? class_value(table, 1) > class_value(table, 0)
                   : TABLE_NO_LABEL;
    for (uint32_t label = 0; label < table->n_classes; label++)
        if (g_str_equal(table->classes[label], rule->label))
            return label;
    return TABLE_NO_LABEL;
}

static void append_name(GString *list, size_t index, const char *name)
{
    if (index <= MOST_NAMES_LISTED)
        g_string_append_printf(list, "%s%s", index ? ", " : "", index < MOST_NAMES_LISTED ? name : "...");
}

static gboolean check_column(const domain_rule *rule, const data_table *table, GError **error)
{
    const size_t column = domain_rule_column(rule, table);
    g_autoptr(GString) names = g_string_new(NULL);
    if (column == table->n_columns) {
        for (size_t i = 0; i < table->n_columns; i++)
            append_name(names, i, table->columns[i].name);
        return FAIL_AT(rule->node, error, "the table has no column '%s' beside its label; choose from %s",
                       rule->column, names->str);
    }
    return !rule->direction || !table->columns[column].nominal ||
           FAIL_AT(rule->node, error, "'%s' holds no numbers, so it cannot be raised", rule->column);
}

gboolean domain_rule_check(const domain_rule *rule, const data_table *table, task_kind task, GError **error)
{
    if (rule->column && !check_column(rule, table, error))
        return FALSE;
    if (!rule->direction)
        return TRUE;
    if (task == TASK_REGRESSION && rule->label)
        return FAIL_AT(rule->node, error, "a regressor has no label '%s'; %s", rule->label,
                       rule->column ? "give the column alone" : "leave it out");
    if (task != TASK_CLASSIFICATION || domain_rule_label(rule, table) != TABLE_NO_LABEL)
        return TRUE;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < table->n_classes; i++)
        append_name(names, i, table->classes[i]);
    if (!rule->column)
        return FAIL_AT(rule->node, error,
                       "say whose score your relation expects to %s, with label; choose from %s",
                       rule->direction > 0 ? "rise" : "fall", names->str);
    return FAIL_AT(rule->node, error,
                   "say whose score is to follow '%s', with label or as COLUMN:LABEL; choose from %s",
                   rule->column, names->str);
}
