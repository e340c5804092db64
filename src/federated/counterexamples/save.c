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

static void add_clients(text_table *grid, const char *label, const run_spec *spec)
{
    for (size_t i = 0; i < MIN(spec->n_clients, MOST_CLIENTS_SHOWN); i++) {
        const client *holder = &spec->clients[i];
        g_autoptr(GString) labels = g_string_new(NULL);
        for (size_t row = 0; row < MIN(holder->n_rows, MOST_LABELS_SHOWN); row++)
            g_string_append_printf(labels, "%u ", spec->data->train.labels[holder->rows[row]]);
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

/* Rows of some image sets, each of them once. */
typedef struct {
    GHashTable *places; /* By a row's pixels, its index plus 1. */
    GByteArray *pixels;
    GArray *labels; /* int64_t */
} row_file;

static row_file row_file_new(void)
{
    return (row_file){ g_hash_table_new(NULL, NULL), g_byte_array_new(),
                       g_array_new(FALSE, FALSE, sizeof(int64_t)) };
}

static void row_file_clear(row_file *file)
{
    g_hash_table_unref(file->places);
    g_byte_array_unref(file->pixels);
    g_array_unref(file->labels);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(row_file, row_file_clear)

static size_t row_file_add(row_file *file, const row_set *set, size_t row, size_t row_size)
{
    const uint8_t *pixels = set->x + row * row_size;
    if (!g_hash_table_contains(file->places, pixels)) {
        g_byte_array_append(file->pixels, pixels, row_size);
        g_array_append_vals(file->labels, &(int64_t){ set->labels[row] }, 1);
        g_hash_table_insert(file->places, (void *)pixels, GSIZE_TO_POINTER(file->labels->len));
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(file->places, pixels)) - 1;
}

static gboolean row_file_write(const row_file *file, const char *folder, const char *prefix,
                               unsigned channels, GError **error)
{
    g_autofree char *x = g_strdup_printf("%s/%sx.npy", folder, prefix),
                    *y = g_strdup_printf("%s/%sy.npy", folder, prefix);
    const size_t shape[] = { file->labels->len, channels, NN_SIDE, NN_SIDE };
    return npy_write_uint8(x, file->pixels->data, shape, 4, error) &&
           npy_write_int64(y, (const int64_t *)file->labels->data, shape, 1, error);
}

static json_t *side_to_json(const federated_case *self, size_t side, row_file *train)
{
    const run_spec *spec = shown_spec(self, side);
    json_t *clients = json_array(), *settings = counterexample_settings(spec->settings);
    for (const client *holder = spec->clients; holder != spec->clients + spec->n_clients; holder++) {
        json_t *rows = json_array();
        for (size_t i = 0; i < holder->n_rows; i++)
            json_array_append_new(
                rows, json_integer((json_int_t)row_file_add(train, &spec->data->train, holder->rows[i],
                                                            spec->data->channels * NN_PIXELS)));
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
        row_file_add(&test, &spec->data->test, row, spec->data->channels * NN_PIXELS);
    return row_file_write(&train, folder, "", spec->data->channels, error) &&
           row_file_write(&test, folder, "test_", spec->data->channels, error);
}
