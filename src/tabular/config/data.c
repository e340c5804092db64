#include "tabular/config/data.h"

#include <string.h>

#include "base/files.h"
#include "data/tables/cell.h"
#include "tabular/sample.h"

enum { DEFAULT_SAMPLE = 2000, MOST_TRAINED_TEST_ROWS = 300 };

static gboolean read_test(tabular_settings *settings, const param_value *values, const table_options *how,
                          GError **error)
{
    const config_node *node = values[KEY_TEST].node;
    const config_node fallback = { .kind = NODE_SCALAR, .text = values[KEY_TEST].text };
    settings->n_splits = 1;
    settings->has_own_splits = values[KEY_SPLITS].node != NULL;
    if (node_to_real(&fallback, &settings->test_share)) {
        settings->n_splits = values[KEY_SPLITS].integer;
        return (settings->test_share > 0 && settings->test_share < 1) ||
               FAIL_AT(node, error,
                       "test must be a share above 0 and below 1, such as 0.25, or train, or a file");
    }
    if (g_str_equal(node->text, "train"))
        return TRUE;
    g_autofree char *path = files_resolve(settings->file->folder, node->text);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return FAIL_AT(node, error,
                       "there is no file '%s'; test must be a share such as 0.25, or train, or a file", path);
    settings->test_table = table_read_test(path, settings->table, how, &settings->reading, error);
    return settings->test_table != NULL;
}

gboolean tabular_data_check_classes(const tabular_settings *settings, GError **error)
{
    const config_node *node = node_get(settings->file->root, "dataset");
    const data_table *table = settings->table;
    g_autofree size_t *counts = g_new0(size_t, table->n_classes);
    size_t n_present = 0;
    for (size_t row = 0; row < table->n_rows; row++)
        n_present += counts[table->labels[row]]++ == 0;
    if (settings->task == TASK_TRANSFORM || subject_is_trained(settings->spec))
        return TRUE;
    if (settings->task == TASK_REGRESSION && !labels_are_numbers(table))
        return FAIL_AT(node, error,
                       "the target '%s' holds '%.60s', which is no number; list it in the option 'missing', "
                       "or name another column with label",
                       table->label_name, find_text_label(table));
    if (n_present < 2)
        return FAIL_AT(
            node, error,
            "every row has the same '%s', so there is nothing to learn; name the class column with label",
            table->label_name);
    const char *text = find_text_label(table);
    g_autofree char *advice =
        text ? g_strdup_printf("; if it is a target, list '%.60s' in the option 'missing'", text)
             : g_strdup(", or set task to regression");
    const gboolean may_be_targets = settings->task != TASK_CLASSIFICATION && labels_are_numbers(table);
    return !settings->test_share || n_present < table->n_rows || may_be_targets ||
           FAIL_AT(
               node, error,
               "no two rows have the same '%s', so none can be held out; name the class column with label%s",
               table->label_name, advice);
}

/* Labels are kept as text, but a target must reach the subject as a number. "1,234" alone could be either. */
static void use_decimal_points(data_table *table, gboolean has_decimal_commas)
{
    for (size_t label = 0; label < table->n_classes; label++)
        has_decimal_commas |= cell_classify(table->classes[label], NULL) == CELL_COMMA &&
                              !cell_may_be_grouped(table->classes[label]);
    for (size_t label = 0; has_decimal_commas && label < table->n_classes; label++)
        if (cell_classify(table->classes[label], NULL) == CELL_COMMA)
            table->classes[label] =
                table_keep(table, g_strdelimit(g_strdup(table->classes[label]), ",", '.'));
}

/* Returns the rows that it kept, or NULL if that is all of them. */
static size_t *cut_to_sample(data_table **table, size_t n_rows, uint64_t seed, gboolean stands_alone)
{
    if (!*table || !n_rows || (*table)->n_rows <= n_rows)
        return NULL;
    g_autoptr(data_table) whole = *table;
    size_t *rows = sample_choose_rows(whole, n_rows, seed);
    *table = table_take_rows(whole, rows, n_rows);
    if (stands_alone)
        sample_drop_unused_texts(*table);
    return rows;
}

static void take_samples(tabular_settings *settings, const param_value *asked)
{
    const size_t usual = subject_is_trained(settings->spec) ? MOST_TRAINED_TEST_ROWS : DEFAULT_SAMPLE;
    const size_t n_rows = asked->set ? (size_t)asked->integer
                          : settings_are_default(settings) && !settings->testing.is_thorough ? usual
                                                                                             : 0;
    settings->n_file_rows = settings->table->n_rows;
    settings->file_rows = cut_to_sample(&settings->table, n_rows, settings->seed, !settings->test_table);
    g_free(cut_to_sample(&settings->unlabelled, n_rows, settings->seed, TRUE));
    if (n_rows && settings->test_table)
        settings->test_table->n_rows = MIN(settings->test_table->n_rows, n_rows);
}

gboolean tabular_data_read(tabular_settings *settings, const param_value *values, GError **error)
{
    g_auto(GStrv) ignore = NULL;
    g_auto(GStrv) nominal = NULL;
    g_auto(GStrv) missing = NULL;
    if (!node_to_optional_strings(values[KEY_IGNORE].node, "ignore", &ignore, error) ||
        !node_to_optional_strings(values[KEY_NOMINAL].node, "nominal", &nominal, error) ||
        !node_to_optional_strings(values[KEY_MISSING].node, "missing", &missing, error))
        return FALSE;
    const char *label = values[KEY_LABEL].text;
    const gboolean has_none = subject_is_trained(settings->spec) && label && !*label;
    table_options how = { .unlabelled = has_none || (settings->task == TASK_TRANSFORM && !label),
                          .label = has_none ? NULL : label,
                          .ignore = (const char *const *)ignore,
                          .nominal = (const char *const *)nominal,
                          .missing = (const char *const *)missing,
                          .separator = values[KEY_SEPARATOR].text,
                          .decimal = values[KEY_DECIMAL].text,
                          .encoding = values[KEY_ENCODING].text,
                          .header = !values[KEY_HEADER].set      ? TABLE_HEADER_GUESS
                                    : values[KEY_HEADER].integer ? TABLE_HEADER_YES
                                                                 : TABLE_HEADER_NO };
    const char *dataset = settings->dataset = values[KEY_TABLE].text;
    g_autofree char *path =
        table_is_builtin(dataset) ? g_strdup(dataset) : files_resolve(settings->file->folder, dataset);
    if (!table_is_builtin(dataset) && !g_file_test(path, G_FILE_TEST_EXISTS))
        return FAIL_AT(values[KEY_TABLE].node, error,
                       "there is no file '%s'; name one, or lenses, iris or digits", path);
    settings->table = table_read(path, &how, &settings->reading, error);
    if (!settings->table || !read_test(settings, values, &how, error))
        return FALSE;
    if (subject_is_trained(settings->spec) && !values[KEY_TEST].node) {
        settings->test_share = 0;
        settings->n_splits = 1;
    }
    if (subject_is_trained(settings->spec) && !how.label && !how.unlabelled && !settings->test_table) {
        how.unlabelled = TRUE;
        settings->unlabelled = table_read(path, &how, NULL, NULL);
    }
    if (values[KEY_SAMPLE].set && values[KEY_SAMPLE].integer == 1)
        return FAIL_AT(values[KEY_SAMPLE].node, error, "rows must be 0, for all of them, or at least 2");
    take_samples(settings, &values[KEY_SAMPLE]);
    if (settings->task == TASK_REGRESSION ||
        (settings->task == TASK_UNKNOWN && settings->table->n_classes > MOST_USUAL_CLASSES))
        use_decimal_points(settings->table, settings->reading.decimal == ',');
    return tabular_data_check_classes(settings, error);
}
