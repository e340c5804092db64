#include <math.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/commands.h"
#include "cli/table_flags.h"
#include "data/tables/cell.h"

enum { VALUES_SHOWN = 6 };

typedef struct {
    size_t n_missing;
    double least, greatest; /* NaN when every cell is missing. */
} column_range;

static column_range *measure_columns(const data_table *table)
{
    column_range *ranges = g_new(column_range, table->n_columns);
    for (size_t column = 0; column < table->n_columns; column++)
        ranges[column] = (column_range){ 0, NAN, NAN };
    for (size_t row = 0; row < table->n_rows; row++)
        for (size_t column = 0; column < table->n_columns; column++) {
            const double cell = table_row(table, row)[column];
            ranges[column].n_missing += isnan(cell) != 0;
            ranges[column].least = fmin(ranges[column].least, cell);
            ranges[column].greatest = fmax(ranges[column].greatest, cell);
        }
    return ranges;
}

/* The rows of each class that has any, in the table's order. */
static json_t *count_classes(const data_table *table)
{
    g_autofree size_t *counts = table_count_classes(table);
    json_t *classes = json_object();
    for (size_t i = 0; i < table->n_classes; i++)
        if (counts[i])
            json_object_set_new(classes, table->classes[i], json_integer((json_int_t)counts[i]));
    return classes;
}

static json_t *list_texts(const char *const *texts, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_from_text(texts[i]));
    return list;
}

static json_t *describe_column(const table_column *column, const column_range *range)
{
    json_t *entry =
        json_pack("{ss ss sI}", "name", column->name, "type", column->nominal ? "nominal" : "numeric",
                  "missing", (json_int_t)range->n_missing);
    if (column->nominal) {
        json_object_set_new(entry, "values", list_texts(column->values, column->n_values));
    } else {
        json_object_set_new(entry, "min", json_from_double(range->least));
        json_object_set_new(entry, "max", json_from_double(range->greatest));
    }
    return entry;
}

static void print_json(const data_table *table, const table_reading *reading)
{
    g_autofree column_range *ranges = measure_columns(table);
    json_t *columns = json_array(), *classes = count_classes(table);
    for (size_t i = 0; i < table->n_columns; i++)
        json_array_append_new(columns, describe_column(&table->columns[i], &ranges[i]));
    const char separator[] = { reading->separator, '\0' }, decimal[] = { reading->decimal, '\0' };
    g_autoptr(json_t) summary =
        json_pack("{sI sI sI sI ss ss ss? ss sb so so so}", "rows", (json_int_t)table->n_rows, "attributes",
                  (json_int_t)table->n_columns, "classes", (json_int_t)json_object_size(classes), "missing",
                  (json_int_t)table_count_missing(table), "label", table->label_name, "format",
                  reading->format, "separator", *separator ? separator : NULL, "decimal", decimal, "header",
                  reading->header, "class_counts", classes, "columns", columns, "notes",
                  list_texts((const char *const *)reading->notes->pdata, reading->notes->len));
    g_autofree char *text = json_to_text(summary);
    puts(g_strchomp(text));
}

static void append_format(GString *out, const table_reading *reading)
{
    g_autofree char *format = g_ascii_strup(reading->format, -1);
    g_string_append_printf(out, "Read as %s", format);
    if (reading->separator == '\t' || reading->separator == ' ')
        g_string_append(out, reading->separator == '\t' ? ", separated by tabs" : ", separated by spaces");
    else if (reading->separator)
        g_string_append_printf(out, ", separated by '%c'", reading->separator);
    if (reading->separator)
        g_string_append_printf(out, ", with %s header%s", reading->header ? "a" : "no",
                               reading->decimal == ',' ? " and decimal commas" : "");
    g_string_append(out, ".\n");
}

static char *describe_values(const table_column *column, const column_range *range)
{
    if (!column->nominal)
        return isnan(range->least) ? g_strdup("none")
                                   : g_strdup_printf("%.10g to %.10g", range->least, range->greatest);
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < MIN(column->n_values, VALUES_SHOWN); i++)
        g_string_append_printf(out, strchr(column->values[i], ',') ? "%s'%s'" : "%s%s", i ? ", " : "",
                               cell_shorten(column->values[i]).text);
    if (column->n_values > VALUES_SHOWN)
        g_string_append_printf(out, " and %zu more", column->n_values - VALUES_SHOWN);
    return g_string_free(out, FALSE);
}

static void append_columns(GString *out, const data_table *table)
{
    g_autofree column_range *ranges = measure_columns(table);
    g_autoptr(text_table) grid = text_table_new();
    for (const char *const *title = (const char *const[]){ "Attribute", "Type", "Missing", "Values", NULL };
         *title; title++)
        text_table_cell(grid, "%s", *title);
    text_table_end_row(grid);
    for (size_t i = 0; i < table->n_columns; i++) {
        g_autofree char *values = describe_values(&table->columns[i], &ranges[i]);
        text_table_cell(grid, "%s", cell_shorten(table->columns[i].name).text);
        text_table_cell(grid, "%s", table->columns[i].nominal ? "nominal" : "numeric");
        text_table_cell(grid, "%zu", ranges[i].n_missing);
        text_table_cell(grid, "%s", values);
        text_table_end_row(grid);
    }
    text_table_print(grid, "  ", g_string_append_c(out, '\n'));
}

static void append_classes(GString *out, json_t *classes)
{
    enum { CLASSES_SHOWN = 30 };
    g_autoptr(text_table) grid = text_table_new();
    text_table_cell(grid, "Class");
    text_table_cell(grid, "Rows");
    text_table_end_row(grid);
    void *entry = json_object_iter(classes);
    for (size_t i = 0; entry && i < CLASSES_SHOWN; i++, entry = json_object_iter_next(classes, entry)) {
        text_table_cell(grid, "%s", cell_shorten(json_object_iter_key(entry)).text);
        text_table_cell(grid, "%" JSON_INTEGER_FORMAT, json_integer_value(json_object_iter_value(entry)));
        text_table_end_row(grid);
    }
    text_table_print(grid, "  ", g_string_append_c(out, '\n'));
    if (entry)
        g_string_append_printf(out, "  and %zu more\n", json_object_size(classes) - CLASSES_SHOWN);
}

static void print_text(const char *path, const data_table *table, const table_reading *reading)
{
    g_autoptr(json_t) classes = count_classes(table);
    const size_t n_classes = json_object_size(classes), n_missing = table_count_missing(table);
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(
        out, "%s: %zu row%s, %zu attribute%s, %zu class%s, %zu missing cell%s; the label is '%s'.\n", path,
        table->n_rows, text_plural(table->n_rows), table->n_columns, text_plural(table->n_columns), n_classes,
        n_classes == 1 ? "" : "es", n_missing, text_plural(n_missing), table->label_name);
    append_format(out, reading);
    append_columns(out, table);
    append_classes(out, classes);
    for (size_t i = 0; i < reading->notes->len; i++)
        g_string_append_printf(out, "%s%s\n", i ? "" : "\n", (const char *)reading->notes->pdata[i]);
    cli_print(out->str);
}

static int run(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_auto(table_flags) flags = { 0 };
    g_auto(table_reading) reading = { 0 };
    table_options options;
    gboolean as_json = FALSE;
    const GOptionEntry own[] = { { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL }, { 0 } };
    if (!cli_parse(&command_inspect, table_flags_entries(&flags, own), NULL, 1, &argc, &argv, &error) ||
        !table_flags_finish(&flags, &options, &error))
        return cli_fail(error);
    g_autoptr(data_table) table = table_read(argv[1], &options, &reading, &error);
    if (!table)
        return cli_fail(error);
    if (as_json)
        print_json(table, &reading);
    else
        print_text(argv[1], table, &reading);
    return EXIT_PASSED;
}

const command_def command_inspect = {
    .name = "inspect",
    .arguments = "DATA",
    .summary = "Show how a table is read: CSV, ARFF, LIBSVM, Parquet, Excel or JSON Lines.",
    .run = run,
};
