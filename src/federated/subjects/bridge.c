#include "federated/subjects/bridge.h"

#include <pthread.h>

#include "base/process.h"
#include "base/scratch.h"
#include "base/text.h"
#include "federated/subjects/bridge_calls.h"

/* The first byte of the adapter's last message in a run. The other two go on with the cause. */
enum { FINISHED = '.', CONFIG_MISTAKE = '?', FAILED = '!' };

typedef struct {
    pthread_mutex_t turn;
    process_worker *worker;
    scratch_folder *scratch; /* Holds the adapter, and whatever its framework writes. */
} seat;

typedef struct {
    const bridge_kind *kind;
    unsigned n_threads;
    seat seats[]; /* One a thread. */
} bridge;

void *bridge_open(const bridge_kind *kind, unsigned n_threads)
{
    bridge *self = g_malloc0(sizeof *self + n_threads * sizeof *self->seats);
    self->kind = kind;
    self->n_threads = n_threads;
    for (unsigned i = 0; i < n_threads; i++)
        pthread_mutex_init(&self->seats[i].turn, NULL);
    return self;
}

static void vacate(seat *place)
{
    g_clear_pointer(&place->worker, process_worker_stop);
    g_clear_pointer(&place->scratch, scratch_free);
}

void bridge_close(void *state)
{
    bridge *self = state;
    for (unsigned i = 0; i < self->n_threads; i++)
        vacate(&self->seats[i]);
    g_free(self);
}

static gboolean start_worker(seat *place, const run_spec *spec, const framework_setting *setting,
                             GError **error)
{
    const bridge *self = setting->state;
    g_autofree char *python = process_find_python(error);
    place->scratch = python ? scratch_new(error) : NULL;
    g_autofree char *script =
        place->scratch ? scratch_unpack(place->scratch, "adapters/federated_worker.py", error) : NULL;
    if (!script)
        return FALSE;
    g_auto(GStrv) environment = process_python_environment();
    const process_options options = { .argv = NAMES(python, script, self->kind->adapter),
                                      .folder = setting->folder,
                                      .environment = (const char *const *)environment,
                                      .scratch = place->scratch->path,
                                      .memory_limit = setting->memory_limit,
                                      .name = spec->framework->name };
    place->worker = process_worker_start(&options, error);
    return place->worker != NULL;
}

static GString *describe_run(const federation *run, const bridge *self)
{
    const run_spec *spec = run->spec;
    json_t *clients = json_array(), *tensors = json_object();
    for (const client *holder = spec->clients; holder != spec->clients + spec->n_clients; holder++)
        json_array_append_new(clients,
                              json_pack("{si,sI}", "id", holder->id, "rows", (json_int_t)holder->n_rows));
    for (const nn_tensor *each = spec->model.tensors; each != spec->model.tensors + spec->model.n_tensors;
         each++)
        json_object_set_new(tensors, each->name, json_integer((json_int_t)each->size));
    g_autoptr(json_t) keys = run_spec_to_json(spec);
    json_object_update_new(
        keys, json_pack("{so,so,si,si,sI,sb,sb,si}", "clients", clients, "tensors", tensors, "channels",
                        spec->model.channels, "classes", spec->model.classes, "client_batch_size",
                        (json_int_t)spec->batch_size, "needs_all", federation_needs_all(run), "tests_chance",
                        run->request->tests_chance, "jobs", self->n_threads));
    g_autofree char *text = json_to_text(keys);
    return g_string_new(text);
}

static gboolean read_ending(process_worker *worker, const federation *run, const GString *ending,
                            GError **error)
{
    g_autofree char *cause = text_printable(ending->str + 1);
    if (ending->str[0] == CONFIG_MISTAKE)
        return FAIL_AT(
            run_spec_where(run->spec, g_str_has_prefix(cause, "device ") ? KEY_DEVICE : KEY_STRATEGY), error,
            "%s", cause);
    if (ending->str[0] == FAILED)
        return process_worker_fail(worker, cause, error);
    return run->round > run->spec->n_rounds ||
           process_worker_fail(worker, "stopped before its last round", error);
}

/* Answers the adapter's calls until it ends the run. Sets *ended if it did, and so can take another. */
static gboolean converse(process_worker *worker, bridge_calls *calls, const framework_setting *setting,
                         gboolean *ended, GError **error)
{
    const double timeout = framework_timeout(setting, calls->run->spec);
    g_autoptr(GTimer) clock = g_timer_new();
    g_autoptr(GString) answer = describe_run(calls->run, setting->state);
    g_autoptr(GString) call = g_string_new(NULL);
    double left;
    while ((left = timeout - g_timer_elapsed(clock, NULL)) > 0) {
        if (!process_worker_ask(worker, answer, call, left, error)) {
            if (!g_error_matches(*error, INSTAR_ERROR, ERROR_TIMEOUT))
                return FALSE;
            g_clear_error(error);
            break;
        }
        *ended = call->str[0] == FINISHED || call->str[0] == CONFIG_MISTAKE || call->str[0] == FAILED;
        if (*ended)
            return read_ending(worker, calls->run, call, error);
        if (!bridge_calls_answer(calls, call, answer, error))
            return FALSE;
    }
    return FAIL(error, ERROR_TIMEOUT, "'%s' timed out in round %u: the run did not end within %g s",
                calls->run->spec->framework->name, calls->run->round, timeout);
}

GBytes *bridge_run(const run_request *request, const framework_setting *setting, run_context *context,
                   GError **error)
{
    bridge *self = setting->state;
    seat *place = &self->seats[self->kind->spreads ? 0 : context->thread];
    pthread_mutex_lock(&place->turn);
    g_autoptr(federation) run = federation_new(request, context->executor->pool);
    g_auto(bridge_calls) calls = { .run = run, .context = context };
    GError *failure = NULL;
    gboolean ended = FALSE;
    if (place->worker || start_worker(place, request->spec, setting, &failure))
        converse(place->worker, &calls, setting, &ended, &failure);
    if (!ended)
        vacate(place);
    pthread_mutex_unlock(&place->turn);
    return federation_finish(run, failure, error);
}
