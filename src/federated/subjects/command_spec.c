#include "federated/subjects/command_spec.h"

char *command_spec_text(const run_spec *spec, array_files *files, GError **error)
{
    g_autoptr(json_t) description = run_spec_to_json(spec);
    json_t *clients = json_array();
    json_object_set_new(description, "clients", clients);
    for (const client *holder = spec->clients; holder != spec->clients + spec->n_clients; holder++) {
        json_t *entry =
            array_files_get(files, spec->data, &spec->data->train, holder->rows, holder->n_rows, error);
        if (!entry)
            return NULL;
        json_object_set_new(entry, "id", json_integer(holder->id));
        json_array_append_new(clients, entry);
    }
    json_t *test = array_files_get(files, spec->data, &spec->data->test, NULL, spec->n_test_rows, error);
    if (!test)
        return NULL;
    json_object_set_new(description, "test", test);
    json_object_set_new(description, "num_classes", json_integer(data_n_outputs(spec->data)));
    if (spec->data->form != FORM_IMAGES)
        json_object_set_new(description, "task", json_string(data_task_name(spec->data)));
    if (!spec->keys[KEY_PARAMS].set)
        json_object_set_new(description, "params", json_object());
    g_autofree char *text = json_to_text(description);
    g_auto(GStrv) parts = g_strsplit(text, G_STRINGIFY(PARAM_INFINITY), -1);
    return g_strjoinv("1e999", parts);
}
