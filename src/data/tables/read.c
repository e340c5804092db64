/* Reading a table: open the file as a sheet, select columns, survey the rows, then fill the cells. */
#include <string.h>

#include "data/tables/selection.h"
#include "data/tables/vocabulary.h"
#include "data/tables/warnings.h"

static const table_options no_options;

void table_reading_clear(table_reading *reading)
{
    g_clear_pointer(&reading->file_columns, g_ptr_array_unref);
    g_clear_pointer(&reading->notes, g_ptr_array_unref);
}

static data_table *read_rows(sheet *file, selection *chosen, const data_table *schema, GError **error)
{
    return survey_rows(file, chosen, error) ? fill_table(file, chosen, schema, error) : NULL;
}

data_table *table_read(const char *path, const table_options *options, table_reading *reading, GError **error)
{
    g_autoptr(sheet) file = sheet_open(path, NULL, options ? options : &no_options, NULL, error);
    g_auto(selection) chosen = { 0 };
    data_table *table =
        file && select_by_options(file, &chosen, error) ? read_rows(file, &chosen, NULL, error) : NULL;
    if (table && file->options->unlabelled) {
        table_set_classes(table, (const char *const[]){ "" }, 1);
        memset(table->labels, 0, table->n_rows * sizeof *table->labels);
        table->label_name = "(none)";
    }
    if (!table || !reading)
        return table;
    note_column_warnings(file, table);
    const size_t n_other_notes = file->notes->len;
    if (!file->options->unlabelled)
        note_class_warnings(file, table);
    table_reading_clear(reading);
    *reading = (table_reading){
        .format = file->converted ? file->converted->name : file->format->name,
        .separator = file->converted ? '\0' : file->separator,
        .decimal = file->decimal,
        .header = file->header,
        .file_columns = g_ptr_array_new_with_free_func(g_free),
        .notes = g_ptr_array_ref(file->notes),
        .first_class_note = n_other_notes,
        .n_class_notes = file->notes->len - n_other_notes,
    };
    for (size_t column = 0; column < sheet_width(file); column++)
        g_ptr_array_add(reading->file_columns, g_strdup(sheet_column_at(file, column)->name));
    return table;
}

/* The test table's values and classes start with the training table's, so only longer lists differ. */
static void share_texts(data_table *train, data_table *test)
{
    for (size_t i = 0; i < train->n_columns; i++) {
        table_column *known = &train->columns[i], *found = &test->columns[i];
        found->name = table_keep(test, g_strdup(known->name));
        if (found->n_values > known->n_values) {
            known->values = table_keep_texts(train, found->values, found->n_values);
            known->n_values = found->n_values;
        }
    }
    test->label_name = table_keep(test, g_strdup(train->label_name));
    if (test->n_classes > train->n_classes)
        table_set_classes(train, test->classes, test->n_classes);
}

data_table *table_read_test(const char *path, data_table *train, const table_options *options,
                            table_reading *reading, GError **error)
{
    g_autoptr(sheet) file = sheet_open(path, NULL, options ? options : &no_options, reading, error);
    g_auto(selection) chosen = { 0 };
    data_table *test = file && select_like_training(file, train, &chosen, error)
                           ? read_rows(file, &chosen, train, error)
                           : NULL;
    if (!test)
        return NULL;
    note_new_texts(file, train, test);
    share_texts(train, test);
    for (size_t i = 0; i < file->notes->len; i++)
        g_ptr_array_add(reading->notes, g_strdup(file->notes->pdata[i]));
    return test;
}

data_table *table_read_exact(const char *path, const data_table *schema, GError **error)
{
    g_autoptr(sheet) file = sheet_open(path, &format_exact_csv, &no_options, NULL, error);
    g_auto(selection) chosen = { 0 };
    return file && select_in_order(file, schema, &chosen, error) ? read_rows(file, &chosen, schema, error)
                                                                 : NULL;
}
