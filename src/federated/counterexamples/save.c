#include "base/text_table.h"
#include "data/npy.h"
#include "federated/cases/compared_runs.h"
#include "federated/counterexamples/saved_runs.h"

enum { MOST_CLIENTS_SHOWN = 8, MOST_LABELS_SHOWN = 12 };

static const char *const side_names[] = { "source", "followup" };

static const run_spec *shown_spec(const federated_case *self, size_t side)
{
    return training_of_run(self, self->shown[side])->spec;
}

static const char *shown_label(const federated_case *self, size_t side)
{
    return case_point_at(self->planned, self->shown[side] / self->planned->n_repeats)->label;
}

static void append_target(GString *out, const labelled_data *data, size_t row)
{
    if (data->form != FORM_IMAGES && data->y_row.n_items == 1 && npy_holds_numbers(&data->y_row))
        g_string_append_printf(out, "%g ",
                               npy_item_to_double(&data->y_row, data->train.y + row * data_y_size(data)));
    else if (data->target == TARGET_CLASS)
        g_string_append_printf(out, "%u ", data->train.labels[row]);
}

static void add_clients(text_table *grid, const char *label, const run_spec *spec)
{
    for (size_t i = 0; i < MIN(spec->n_clients, MOST_CLIENTS_SHOWN); i++) {
        const client *holder = &spec->clients[i];
        g_autoptr(GString) labels = g_string_new(NULL);
        for (size_t row = 0; row < MIN(holder->n_rows, MOST_LABELS_SHOWN); row++)
            append_target(labels, spec->data, holder->rows[row]);
        text_table_cell(grid, "%s", i ? "" : label);
        text_table_cell(grid, "%u", holder->id);
        text_table_cell(grid, "%zu", holder->n_rows);
        text_table_cell(grid, "%s%s", labels->str, holder->n_rows > MOST_LABELS_SHOWN ? "..." : "");
        text_table_end_row(grid);
    }
}

void show_compared_runs(const test_case *failure, outcome *result)
{
    const federated_case *self = failure->state;
    if (MAX(shown_spec(self, 0)->n_clients, shown_spec(self, 1)->n_clients) > MOST_CLIENTS_SHOWN)
        return;
    g_autoptr(text_table) grid = text_table_new();
    for (const char *const *heading = NAMES("run", "client", "rows", "their labels"); *heading; heading++)
        text_table_cell(grid, "%s", *heading);
    text_table_end_row(grid);
    for (size_t side = 0; side < 2; side++)
        add_clients(grid, shown_label(self, side), shown_spec(self, side));
    text_table_print(grid, "  ", result->display);
}

/* Rows of some sets, each of them once. */
typedef struct {
    GHashTable *places; /* By a row's x, its index plus 1. */
    GByteArray *x, *y;
    GArray *labels; /* int64_t */
} row_file;

static row_file row_file_new(void)
{
    return (row_file){ g_hash_table_new(NULL, NULL), g_byte_array_new(), g_byte_array_new(),
                       g_array_new(FALSE, FALSE, sizeof(int64_t)) };
}

static void row_file_clear(row_file *file)
{
    g_hash_table_unref(file->places);
    g_byte_array_unref(file->x);
    g_byte_array_unref(file->y);
    g_array_unref(file->labels);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(row_file, row_file_clear)

static size_t row_file_add(row_file *file, const labelled_data *data, const row_set *set, size_t row)
{
    const uint8_t *x = set->x + row * data_x_size(data);
    if (!g_hash_table_contains(file->places, x)) {
        g_byte_array_append(file->x, x, data_x_size(data));
        if (set->y)
            g_byte_array_append(file->y, set->y + row * data_y_size(data), data_y_size(data));
        g_array_append_vals(file->labels, &(int64_t){ set->labels[row] }, 1);
        g_hash_table_insert(file->places, (void *)x, GSIZE_TO_POINTER(file->labels->len));
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(file->places, x)) - 1;
}

static gboolean row_file_write(const row_file *file, const char *folder, const char *prefix,
                               const labelled_data *data, GError **error)
{
    g_autofree char *x = g_strdup_printf("%s/%sx.npy", folder, prefix),
                    *y = g_strdup_printf("%s/%sy.npy", folder, prefix),
                    *labels = g_strdup_printf("%s/%slabels.npy", folder, prefix);
    const size_t shape[] = { file->labels->len, data->channels, NN_SIDE, NN_SIDE };
    if (data->form == FORM_IMAGES)
        return npy_write_uint8(x, file->x->data, shape, 4, error) &&
               npy_write_int64(y, (const int64_t *)file->labels->data, shape, 1, error);
    return npy_write_rows(x, &data->x_row, file->x->data, shape[0], error) &&
           npy_write_rows(y, &data->y_row, file->y->data, shape[0], error) &&
           npy_write_int64(labels, (const int64_t *)file->labels->data, shape, 1, error);
}

/* What the whole data set said of its targets, and the rows that are left would not. */
static gboolean save_targets(const labelled_data *data, const char *folder, json_t *description,
                             GError **error)
{
    if (data->form == FORM_IMAGES)
        return TRUE;
    json_object_set_new(description, "rows",
                        json_pack("{ss,ss,si,sf,sf}", "form", data_form_name(data->form), "target",
                                  data_target_name(data->target), "outputs", data->n_outputs, "target_mean",
                                  data->target_mean, "target_scale", data->target_scale));
    g_autofree char *path = g_build_filename(folder, "typical_y.npy", NULL);
    return npy_write_rows(path, &data->y_row, data->typical_y, data->classes, error);
}

static json_t *side_to_json(const federated_case *self, size_t side, row_file *train)
{
    const run_spec *spec = shown_spec(self, side);
    json_t *clients = json_array(), *settings = counterexample_settings(spec->settings);
    for (const client *holder = spec->clients; holder != spec->clients + spec->n_clients; holder++) {
        json_t *rows = json_array();
        for (size_t i = 0; i < holder->n_rows; i++)
            json_array_append_new(rows, json_integer((json_int_t)row_file_add(
                                            train, spec->data, &spec->data->train, holder->rows[i])));
        json_array_append_new(clients, json_pack("{si,so}", "id", holder->id, "rows", rows));
    }
    /* A later version may have other defaults. */
    g_autoptr(json_t) resolved = run_spec_to_json(spec);
    json_object_update_missing(settings, resolved);
    return json_pack("{so,so,so}", "label", json_from_text(shown_label(self, side)), "settings", settings,
                     "clients", clients);
}

gboolean save_compared_runs(const test_case *failure, const char *folder, json_t *description, GError **error)
{
    const federated_case *self = failure->state;
    const run_spec *spec = shown_spec(self, 0);
    if (spec->data != shown_spec(self, 1)->data)
        return FAIL(error, ERROR_INPUT, "its two runs have different data sets");
    g_auto(row_file) train = row_file_new(), test = row_file_new();
    json_t *steps = json_array();
    for (size_t i = 0; i < failure->n_steps; i++)
        json_array_append_new(steps, json_string(failure->steps[i].relation->name));
    json_object_update_new(description, json_pack("{ss,so,ss,so,si}", "kind", FEDERATED_KIND, "steps", steps,
                                                  "expect", rule_name(self->planned->rule), "tolerance",
                                                  json_from_double(self->planned->tolerance), "num_classes",
                                                  spec->data->classes));
    for (size_t side = 0; side < 2; side++)
        json_object_set_new(description, side_names[side], side_to_json(self, side, &train));
    for (size_t row = 0; row < MAX(spec->n_test_rows, shown_spec(self, 1)->n_test_rows); row++)
        row_file_add(&test, spec->data, &spec->data->test, row);
    return save_targets(spec->data, folder, description, error) &&
           row_file_write(&train, folder, "", spec->data, error) &&
           row_file_write(&test, folder, "test_", spec->data, error);
}
