#include "federated/counterexamples/saved_data.h"
#include "federated/counterexamples/saved_runs.h"

enum { MOST_CLIENTS = 100000 };

/* NULL unless the clients have rows, and the ids from 0 in some order. */
static client_choice *read_clients(const json_t *clients, const labelled_data *data)
{
    const size_t n_clients = json_array_size(clients);
    size_t n_rows = 0;
    for (size_t i = 0; i < n_clients; i++)
        n_rows += json_array_size(json_object_get(json_array_get(clients, i), "rows"));
    g_autofree client_choice *chosen = client_choice_new(data, n_clients, n_rows);
    g_autofree guint8 *is_taken = g_new0(guint8, n_clients + 1);
    g_autofree uint32_t *rows = g_new(uint32_t, n_rows + 1);
    for (size_t i = 0; i < n_clients; i++) {
        json_int_t id;
        json_t *listed;
        if (json_unpack(json_array_get(clients, i), "{sI,so}", "id", &id, "rows", &listed) ||
            (size_t)id >= n_clients || is_taken[id]++ || !json_array_size(listed))
            return NULL;
        for (size_t k = 0; k < json_array_size(listed); k++) {
            const json_t *row = json_array_get(listed, k);
            if (!json_is_integer(row) || (size_t)json_integer_value(row) >= data->train.n_rows)
                return NULL;
            rows[k] = (uint32_t)json_integer_value(row);
        }
        client_choice_add(chosen, (unsigned)id, rows, json_array_size(listed));
    }
    return n_clients && n_clients <= MOST_CLIENTS ? g_steal_pointer(&chosen) : NULL;
}

static gboolean read_side(saved_runs *runs, const counterexample *saved, const char *name, GError **error)
{
    const json_t *side = json_object_get(saved->json, name);
    const client_choice *chosen =
        scenario_keep(runs->setup, read_clients(json_object_get(side, "clients"), runs->data));
    case_point point = { .label = json_string_value(json_object_get(side, "label")) };
    const config_node *settings = node_get(runs->file->root, name);
    if (!chosen || !point.label || !settings)
        return DAMAGED(error, saved->path, "a run lacks its label, settings or clients");
    return run_design_add_point(runs->planned, point, (variant){ settings, { .chosen = chosen } }, error);
}

static gboolean read_expectation(run_design *planned, const counterexample *saved, GError **error)
{
    const char *expect;
    json_t *steps;
    json_error_t cause;
    if (json_unpack_ex(saved->json, &cause, 0, "{ss,sF,so}", "expect", &expect, "tolerance",
                       &planned->tolerance, "steps", &steps))
        return DAMAGED(error, saved->path, cause.text);
    planned->rule = g_str_equal(expect, rule_name(RULE_DIFFERS)) ? RULE_DIFFERS : RULE_EXACTLY_EQUAL;
    for (size_t i = 0; i < json_array_size(steps); i++)
        for (const federated_relation *const *each = all_federated_relations; *each; each++)
            if (!(*each)->base.control &&
                g_strcmp0(json_string_value(json_array_get(steps, i)), (*each)->base.name) == 0)
                run_design_add_step(planned, *each);
    planned->about_masks &= planned->rule == RULE_EXACTLY_EQUAL;
    return (g_str_equal(expect, rule_name(planned->rule)) && planned->tolerance >= 0 &&
            planned->steps->len) ||
           DAMAGED(error, saved->path, "its steps, its rule or its tolerance are wrong");
}

gboolean saved_runs_load(saved_runs *runs, const counterexample *saved, GError **error)
{
    json_t *source, *followup;
    int classes;
    json_error_t cause;
    if (json_unpack_ex(saved->json, &cause, 0, "{s{so},s{so},si}", "source", "settings", &source, "followup",
                       "settings", &followup, "num_classes", &classes))
        return DAMAGED(error, saved->path, cause.text);
    if (!(runs->data = saved_data_load(saved, classes, error)))
        return FALSE;
    g_autoptr(json_t) both = json_pack("{sO,sO}", "source", source, "followup", followup);
    if (!(runs->file = config_from_json(both, saved->path, saved->subject_folder, error)))
        return FALSE;
    runs->setup = scenario_new(runs->file, &(suite_options){ 0 });
    run_design *planned = runs->planned = run_design_new(runs->setup, runs->file->root);
    if (!read_expectation(planned, saved, error) || !read_side(runs, saved, "source", error) ||
        !read_side(runs, saved, "followup", error) || !scenario_load(runs->setup, error))
        return FALSE;
    run_design_finish_pairs(planned);
    run_design_add_chance(planned);
    return TRUE;
}
