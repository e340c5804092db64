#include "tabular/task.h"

#include <math.h>
#include <string.h>

#include "config/node.h"

enum { VALUES_READ = 20, LEAST_TEXTS = 13, LEAST_WORDS = 3 };

const char *task_name(size_t index)
{
    static const char *const names[] = { "classification", "regression", "transform" };
    return index < G_N_ELEMENTS(names) ? names[index] : NULL;
}

task_kind task_find(const char *name)
{
    task_kind task = 0;
    while (task_name(task) && g_strcmp0(task_name(task), name) != 0)
        task++;
    return task;
}

const char *find_text_label(const data_table *table)
{
    double number;
    for (size_t label = 0; label < table->n_classes; label++)
        if (!node_to_real(&(config_node){ .kind = NODE_SCALAR, .text = table->classes[label] }, &number))
            return table->classes[label];
    return NULL;
}

/* A classifier that answers with the positions of its few classes is wrong, and no regressor. */
gboolean predicts_values(const data_table *table, const double *values, size_t n_values)
{
    for (const double *value = values; value < values + n_values; value++) {
        uint32_t label = 0;
        while (label < table->n_classes && class_value(table, label) != *value)
            label++;
        if (label == table->n_classes && !isnan(*value) &&
            (table->n_classes > MOST_USUAL_CLASSES || *value != round(*value)))
            return TRUE;
    }
    return FALSE;
}

/* Such as 2024-10-31 or 31/10/2024, perhaps with a time after it. */
static gboolean is_date(const char *text)
{
    size_t lengths[3];
    for (size_t part = 0; part < 3; text += lengths[part++] + 1)
        if (!(lengths[part] = strspn(text, "0123456789")) ||
            (part < 2 && !(text[lengths[part]] && strchr("-/.", text[lengths[part]]))))
            return FALSE;
    return lengths[1] <= 2 && MAX(lengths[0], lengths[2]) == 4 && MIN(lengths[0], lengths[2]) <= 2;
}

column_content column_content_of(const table_column *column)
{
    if (!column->nominal)
        return COLUMN_NUMBERS;
    const size_t n_read = MIN(column->n_values, VALUES_READ);
    size_t n_dates = 0, n_words = n_read;
    while (n_dates < n_read && is_date(column->values[n_dates]))
        n_dates++;
    if (n_read && n_dates == n_read)
        return COLUMN_DATES;
    for (size_t i = 0; column->n_values >= LEAST_TEXTS && i < n_read; i++)
        for (const char *space = column->values[i]; (space = strchr(space, ' ')); space++)
            n_words++;
    return n_read && n_words >= LEAST_WORDS * n_read ? COLUMN_TEXT : COLUMN_CATEGORIES;
}
