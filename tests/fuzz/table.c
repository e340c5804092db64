/* A byte that picks the options, then a table and a file of test rows. */
#include "data/tables/table.h"

#include <math.h>

#include "input.h"

/* Subjects and counterexamples get a table as CSV, so whatever was read must survive that. */
static void check_round_trip(const data_table *table)
{
    g_autoptr(GString) text = g_string_new(NULL);
    table_append_csv(text, table, TRUE);
    INPUT_WRITE((const uint8_t *)text->str, text->len, "copy.csv");
    GError *error = NULL;
    g_autoptr(data_table) copy = table_read_exact(input_path("copy.csv"), table, &error);
    g_assert_no_error(error);
    g_assert_cmpmem(copy->labels, copy->n_rows * sizeof *copy->labels, table->labels,
                    table->n_rows * sizeof *table->labels);
    for (size_t i = 0; i < table->n_rows * table->n_columns; i++)
        g_assert_true(copy->cells[i] == table->cells[i] || (isnan(copy->cells[i]) && isnan(table->cells[i])));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const second[] = { "2", NULL }, *const none[] = { NULL };
    static const table_options choices[] = {
        { 0 },
        { .label = "1" },
        { .label = "class", .ignore = none },
        { .ignore = second, .header = TABLE_HEADER_YES },
        { .nominal = second, .header = TABLE_HEADER_NO },
        { .separator = ";", .decimal = ",", .missing = second },
        { .separator = "space", .encoding = "windows-1252" },
        { .encoding = "UTF-16" },
        { .thousands = "," },
        { .thousands = "space" },
    };
    if (size == 0)
        return 0;
    const table_options *options = &choices[bytes[0] % G_N_ELEMENTS(choices)];
    INPUT_WRITE(bytes + 1, size - 1, "train", "test");
    GError *error = NULL;
    g_auto(table_reading) reading = { 0 };
    g_autoptr(data_table) train = table_read(input_path("train"), options, &reading, &error);
    if (!input_accepted(train != NULL, &error))
        return 0;
    g_assert_true(train->n_rows && train->n_columns);
    check_round_trip(train);
    g_autoptr(data_table) test = table_read_test(input_path("test"), train, options, &reading, &error);
    if (input_accepted(test != NULL, &error))
        g_assert_cmpuint(test->n_columns, ==, train->n_columns);
    return 0;
}
