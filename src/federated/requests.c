#include "federated/requests.h"

#include "base/text.h"
#include "federated/run_table.h"
#include "federated/simulator/python_plugin.h"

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

run_request *request_new(const run_spec *spec, request_flags flags)
{
    run_request *request = g_new(run_request, 1);
    *request = (run_request){ .input.type = &request_type,
                              .spec = spec,
                              .read_rounds = g_array_new(FALSE, FALSE, sizeof(unsigned)),
                              .tests_chance = (flags & WANTS_FRESH) != 0 };
    add_user(request, spec, flags);
    return request;
}

run_request *request_add(scenario *setup, const run_spec *spec, request_flags flags)
{
    /* Only our own simulator is known to pass through a shorter run's model on its way to a longer one's. */
    const gboolean shares_prefix = run_spec_can(spec, SUBJECT_BUILT_IN) && !(flags & WANTS_HISTORY);
    g_autofree char *identity = flags & WANTS_FRESH ? NULL : run_spec_identity(spec, !shares_prefix);
    run_request *request = identity ? g_hash_table_lookup(setup->shared_requests, identity) : NULL;
    if (request)
        add_user(request, spec, flags);
    else
        g_ptr_array_add(setup->requests, request = request_new(spec, flags));
    if (identity)
        g_hash_table_insert(setup->shared_requests, g_steal_pointer(&identity), request);
    request->input.digest = request_type.digest(&request->input); /* Threads may then only read it. */
    return request;
}

void requests_describe(const scenario *setup, GString *out)
{
    const size_t n_runs = setup->requests->len;
    size_t n_trainings = 0;
    g_autoptr(json_t) rows = json_array();
    for (size_t i = 0; i < n_runs; i++) {
        const run_request *request = setup->requests->pdata[i];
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
        n_trainings += request->n_users;
    }
    g_string_append_printf(out, "%zu training%s, done as %zu run%s:\n", n_trainings, text_plural(n_trainings),
                           n_runs, text_plural(n_runs));
    run_table_print(rows, NULL, out);
}

static void stop_and_free(void *data)
{
    started_framework *framework = data;
    subject_stop(&framework->base);
    worker_pool_free(framework->plugin_workers);
    g_free(framework);
}

GHashTable *requests_start_frameworks(const scenario *setup, const framework_def *also,
                                      const test_options *options, GError **error)
{
    g_autoptr(GHashTable) started = g_hash_table_new_full(NULL, NULL, NULL, stop_and_free);
    for (guint i = 0; i <= setup->requests->len; i++) {
        const run_request *request = i < setup->requests->len ? setup->requests->pdata[i] : NULL;
        const framework_def *def = request ? request->spec->framework : also;
        if (!def || g_hash_table_contains(started, def))
            continue;
        started_framework *framework = g_new0(started_framework, 1);
        g_hash_table_insert(started, (void *)def, framework);
        if (!subject_start(&framework->base, &def->base, setup->folder, options, error))
            return NULL;
        framework->plugin_workers = python_plugin_workers_new(&framework->base);
        for (guint k = 0; k < setup->specs->len; k++)
            if (run_spec_has_python_plugin(setup->specs->pdata[k]))
                framework->base.capabilities &= ~SUBJECT_BUILT_IN;
    }
    return g_steal_pointer(&started);
}

subject_run request_run(run_request *request, GHashTable *frameworks)
{
    return (subject_run){ .subject = g_hash_table_lookup(frameworks, request->spec->framework),
                          .input = &request->input,
                          .fresh = request->tests_chance,
                          .kept = TRUE };
}
