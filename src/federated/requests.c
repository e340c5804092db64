#include "federated/requests.h"

#include "base/text.h"
#include "federated/run_table.h"

struct request_list {
    GPtrArray *requests;
    GHashTable *by_identity;
    size_t n_trainings;
};

request_list *request_list_new(void)
{
    request_list *list = g_new(request_list, 1);
    *list = (request_list){ .requests = g_ptr_array_new_with_free_func((GDestroyNotify)input_free),
                            .by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    return list;
}

void request_list_free(request_list *list)
{
    if (!list)
        return;
    g_hash_table_unref(list->by_identity);
    g_ptr_array_unref(list->requests);
    g_free(list);
}

static int ascending(const void *left, const void *right)
{
    return (int)*(const unsigned *)left - (int)*(const unsigned *)right;
}

static void add_user(run_request *request, const run_spec *spec, request_flags flags)
{
    if (spec->n_rounds > request->spec->n_rounds)
        request->spec = spec;
    if (!g_array_binary_search(request->read_rounds, &spec->n_rounds, ascending, NULL))
        g_array_sort(g_array_append_val(request->read_rounds, spec->n_rounds), ascending);
    request->with_weights |= (flags & WANTS_WEIGHTS) != 0;
    request->with_history |= (flags & WANTS_HISTORY) != 0;
    request->n_users++;
}

run_request *request_new(const run_spec *spec, request_flags flags, scenario *owner)
{
    run_request *request = g_new(run_request, 1);
    *request = (run_request){ .input.type = &request_type,
                              .spec = spec,
                              .owner = owner,
                              .read_rounds = g_array_new(FALSE, FALSE, sizeof(unsigned)),
                              .tests_chance = (flags & WANTS_FRESH) != 0 };
    add_user(request, spec, flags);
    return request;
}

run_request *request_list_add(request_list *list, const run_spec *spec, request_flags flags)
{
    /* Only our own simulator is known to pass through a shorter run's model on its way to a longer one's. */
    const gboolean shares_prefix = run_spec_can(spec, SUBJECT_BUILT_IN) && !(flags & WANTS_HISTORY);
    g_autofree char *identity = flags & WANTS_FRESH ? NULL : run_spec_identity(spec, !shares_prefix);
    run_request *request = identity ? g_hash_table_lookup(list->by_identity, identity) : NULL;
    list->n_trainings++;
    if (request) {
        add_user(request, spec, flags);
        return request;
    }
    g_ptr_array_add(list->requests, request = request_new(spec, flags, NULL));
    if (identity)
        g_hash_table_insert(list->by_identity, g_steal_pointer(&identity), request);
    return request;
}

void request_list_finish(request_list *list)
{
    for (guint i = 0; i < list->requests->len; i++)
        input_digest(list->requests->pdata[i]);
}

void request_list_describe(const request_list *list, GString *out)
{
    const size_t n_runs = list->requests->len;
    g_string_append_printf(out, "%zu training%s, done as %zu run%s:\n", list->n_trainings,
                           text_plural(list->n_trainings), n_runs, text_plural(n_runs));
    g_autoptr(json_t) rows = json_array();
    for (size_t i = 0; i < n_runs; i++) {
        const run_request *request = list->requests->pdata[i];
        const client_layout layout = request->spec->layout;
        g_autoptr(GString) rounds = g_string_new(NULL);
        for (guint k = 0; k < request->read_rounds->len; k++)
            g_string_append_printf(rounds, "%s%u", k ? "," : "",
                                   g_array_index(request->read_rounds, unsigned, k));
        json_t *row = run_spec_to_json(request->spec);
        json_object_update_new(
            row, json_pack("{sI,sb,sb,ss,sI}", "num_clients", (json_int_t)request->spec->n_clients,
                           "regrouped", layout.regrouped > 0, "reversed", layout.reversed, "rounds_read",
                           rounds->str, "shared_by", (json_int_t)request->n_users));
        json_array_append_new(rows, row);
    }
    run_table_print(rows, NULL, out);
}

framework_set *request_list_start(const request_list *list, const char *folder, const test_options *options,
                                  GError **error)
{
    g_autoptr(framework_set) started = framework_set_new();
    for (guint i = 0; i < list->requests->len; i++)
        if (!framework_set_start(started, ((const run_request *)list->requests->pdata[i])->spec->framework,
                                 folder, options, error))
            return NULL;
    return g_steal_pointer(&started);
}

subject_run request_run(run_request *request, framework_set *frameworks)
{
    return (subject_run){ .subject = framework_set_find(frameworks, request->spec->framework),
                          .input = &request->input,
                          .fresh = request->tests_chance,
                          .kept = TRUE };
}
