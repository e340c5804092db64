#include "federated/trials.h"

#include <stdatomic.h>

#include "base/text.h"
#include "federated/run_table.h"
#include "federated/simulator/federation.h"

struct trials {
    plan *work;
    GPtrArray *list;
    GHashTable *results; /* By planned_run. */
    framework_setting common;
    GHashTable *states; /* By framework. */
    gboolean give_up_early;
    atomic_bool gave_up;
    atomic_int cause; /* The error_code of the run that made it give up. */
};

static const run_request *first_request(const trials *wanted)
{
    return plan_run(wanted->work, 0)->request;
}

static GBytes *run_request_now(const void *data, run_context *context, GError **error)
{
    const run_request *request = data;
    trials *wanted = context->subject;
    if (wanted->gave_up) {
        g_set_error(error, INSTAR_ERROR, wanted->cause, "not started, as another run failed");
        return NULL;
    }
    framework_setting setting = wanted->common;
    setting.state = g_hash_table_lookup(wanted->states, request->spec->framework);
    GBytes *bytes = request->spec->framework->run(request, &setting, context, error);
    if (bytes) {
        run_result *result = result_open(bytes);
        context->failed = result->failure != NULL;
        result_free(result);
    } else if (wanted->give_up_early &&
               ((*error)->code == ERROR_TIMEOUT || request == first_request(wanted))) {
        wanted->cause = (*error)->code;
        wanted->gave_up = TRUE;
    }
    return bytes;
}

static void request_free(void *request)
{
    g_array_unref(((run_request *)request)->read_rounds);
    g_free(request);
}

trials *trials_new(void)
{
    trials *wanted = g_new(trials, 1);
    *wanted = (trials){ .work = plan_new(run_request_now, wanted, request_free),
                        .list = g_ptr_array_new_with_free_func(g_free),
                        .results = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)result_free),
                        .states = g_hash_table_new(NULL, NULL) };
    return wanted;
}

void trials_free(trials *wanted)
{
    if (!wanted)
        return;
    g_hash_table_unref(wanted->results);
    g_hash_table_unref(wanted->states);
    g_ptr_array_unref(wanted->list);
    plan_free(wanted->work);
    g_free(wanted);
}

static int ascending(const void *left, const void *right)
{
    return (int)*(const unsigned *)left - (int)*(const unsigned *)right;
}

const trial *trials_add(trials *wanted, const run_spec *spec, trial_flags flags)
{
    /* Only our own simulator is known to pass through a shorter run's model on its way to a longer one's. */
    const gboolean shares_prefix = spec->framework->in_process && !(flags & TRIAL_HISTORY);
    g_autofree char *key = flags & TRIAL_FRESH ? NULL : run_spec_identity(spec, !shares_prefix);
    run_request *request = g_new(run_request, 1);
    *request = (run_request){ .spec = spec, .read_rounds = g_array_new(FALSE, FALSE, sizeof(unsigned)) };
    planned_run *run = plan_add(wanted->work, key, request, 0);

    request = run->request;
    if (spec->n_rounds > request->spec->n_rounds)
        request->spec = spec;
    if (!g_array_binary_search(request->read_rounds, &spec->n_rounds, ascending, NULL))
        g_array_sort(g_array_append_val(request->read_rounds, spec->n_rounds), ascending);
    request->with_weights |= (flags & TRIAL_WEIGHTS) != 0;
    request->tests_chance = (flags & TRIAL_FRESH) != 0;
    request->with_history |= (flags & TRIAL_HISTORY) != 0;
    run->cost = federation_round_cost(spec) * request->spec->n_rounds;

    trial *added = g_new(trial, 1);
    *added = (trial){ .spec = spec, .run = run };
    g_ptr_array_add(wanted->list, added);
    return added;
}

static gboolean open_frameworks(trials *wanted, unsigned n_threads, GError **error)
{
    for (guint i = 0; i < wanted->list->len; i++) {
        const framework_def *framework = ((const trial *)wanted->list->pdata[i])->spec->framework;
        if (!framework->open || g_hash_table_contains(wanted->states, framework))
            continue;
        void *state = framework->open(n_threads, error);
        if (!state)
            return FALSE;
        g_hash_table_insert(wanted->states, (void *)framework, state);
    }
    return TRUE;
}

static gboolean close_framework(void *framework, void *state, void *data)
{
    (void)data;
    ((const framework_def *)framework)->close(state);
    return TRUE;
}

static void collect(trials *wanted, trial *each)
{
    if (each->run->error) {
        each->failure = each->run->error->message;
        each->failure_kind = each->run->error->code;
        return;
    }
    if (!g_hash_table_contains(wanted->results, each->run))
        g_hash_table_insert(wanted->results, each->run, result_open(each->run->result));
    each->result = g_hash_table_lookup(wanted->results, each->run);
    if (!result_snapshot(each->result, each->spec->n_rounds, &each->model)) {
        each->failure = each->result->failure;
        each->failure_kind = ERROR_SUBJECT;
    }
}

gboolean trials_execute(trials *wanted, const char *folder, const check_options *options, GError **error)
{
    wanted->common =
        (framework_setting){ .folder = options->subject_folder ? options->subject_folder : folder,
                             .timeout = options->timeout,
                             .memory_limit = options->memory_limit };
    wanted->give_up_early = options->give_up_early;
    /* Costly runs start first, and a mutant that crashes on the first source is worth no others. */
    if (options->give_up_early && plan_size(wanted->work))
        plan_run(wanted->work, 0)->cost = G_MAXFLOAT;
    const gboolean opened = open_frameworks(wanted, thread_pool_size(options->executor->pool), error);
    if (opened)
        plan_execute(wanted->work, options->executor, "Training");
    g_hash_table_foreach_remove(wanted->states, close_framework, NULL);
    for (guint i = 0; opened && i < wanted->list->len; i++) {
        trial *each = wanted->list->pdata[i];
        collect(wanted, each);
        if (each->failure && each->failure_kind == ERROR_INPUT)
            return FAIL(error, ERROR_INPUT, "%s", each->failure);
    }
    return opened;
}

void trials_describe(const trials *wanted, GString *out)
{
    const size_t n_runs = plan_size(wanted->work);
    g_string_append_printf(out, "%u training%s, done as %zu run%s:\n", wanted->list->len,
                           text_plural(wanted->list->len), n_runs, text_plural(n_runs));
    g_autoptr(json_t) rows = json_array();
    for (size_t i = 0; i < n_runs; i++) {
        const planned_run *run = plan_run(wanted->work, i);
        const run_request *request = run->request;
        const client_layout layout = request->spec->layout;
        g_autoptr(GString) rounds = g_string_new(NULL);
        for (guint k = 0; k < request->read_rounds->len; k++)
            g_string_append_printf(rounds, "%s%u", k ? "," : "",
                                   g_array_index(request->read_rounds, unsigned, k));
        json_t *row = run_spec_to_json(request->spec);
        json_object_update_new(
            row, json_pack("{sI,sb,sb,ss,sI}", "num_clients", (json_int_t)request->spec->n_clients,
                           "regrouped", layout.regrouped > 0, "reversed", layout.reversed, "rounds_read",
                           rounds->str, "shared_by", (json_int_t)run->n_users));
        json_array_append_new(rows, row);
    }
    run_table_print(rows, NULL, out);
}

double trials_slowest_run(const trials *wanted)
{
    double slowest = 0;
    for (guint i = 0; i < wanted->list->len; i++) {
        const run_result *result = ((const trial *)wanted->list->pdata[i])->result;
        slowest = fmax(slowest, result ? result->seconds : 0);
    }
    return slowest;
}
