/* What a subject answers for a row, and what the columns and labels of its table are. */
#pragma once

#include "data/tables/table.h"

typedef enum {
    TASK_CLASSIFICATION, /* A label. */
    TASK_REGRESSION,     /* A number. The table's classes are then its distinct targets. */
    TASK_TRANSFORM,      /* A row of numbers. */
    TASK_UNKNOWN,        /* Until the subject has started. */
} task_kind;

enum { MOST_USUAL_CLASSES = 10 }; /* More distinct numbers than this look like targets. */

const char *task_name(size_t index); /* NULL from TASK_UNKNOWN on. */
task_kind task_find(const char *name);

/* The first class that is no number, or NULL. */
const char *find_text_label(const data_table *table);

static inline gboolean labels_are_numbers(const data_table *table)
{
    return !find_text_label(table);
}

static inline double class_value(const data_table *table, uint32_t label)
{
    return g_ascii_strtod(table->classes[label], NULL);
}

/* Whether a subject that says nothing of its task, and predicts these values for the table, is a regressor.
 */
gboolean predicts_values(const data_table *table, const double *values, size_t n_values);

/* Dates and free text are read as nominal columns, but their values are no categories. */
typedef enum { COLUMN_NUMBERS, COLUMN_CATEGORIES, COLUMN_DATES, COLUMN_TEXT } column_content;
column_content column_content_of(const table_column *column);
