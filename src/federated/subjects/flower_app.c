/* An unmodified Flower app, which owns its model and its data. A worker forks a child for each run.
 *
 * There is one request (see exec/protocol.h), and python/instar/adapters/flower_app is the other end:
 *
 *   run FOLDER PLAN   PLAN is an app_run as JSON. The result is the text and the numbers of app/trace.h. */
#include "exec/worker_pool.h"
#include "federated/app/run.h"
#include "federated/app/trace.h"
#include "federated/subjects/adapter.h"

enum { MESSAGES, NUMBERS, N_BLOCKS };

static gboolean check_app(const run_spec *spec, GError **error)
{
    if (spec->keys[KEY_STRATEGY].node)
        return FAIL_AT(spec->keys[KEY_STRATEGY].node, error, "an app has its own strategy; remove this one");
    return !spec->n_plugins ||
           FAIL_AT(spec->plugins[0].node, error,
                   "an app runs as it is, so Instar cannot add %s to it; remove attacks and defenses",
                   spec->plugins[0].name);
}

static const config_node *users_code(const run_spec *spec)
{
    return spec->keys[KEY_APP].node;
}

static output_writer *read_trace(worker *forker, const protocol_reply *reply, GError **error)
{
    const protocol_block *blocks = reply->blocks;
    if (reply->kind != REPLY_RESULT || reply->n_blocks != N_BLOCKS || blocks[NUMBERS].size % sizeof(double)) {
        worker_reject_reply(forker, error);
        return NULL;
    }
    g_autofree char *text = g_strndup(blocks[MESSAGES].bytes, blocks[MESSAGES].size);
    output_writer *output = output_new(N_BLOCKS, blocks[MESSAGES].size + blocks[NUMBERS].size);
    output_add(output, APP_NUMBERS, ITEMS_FLOAT64, blocks[NUMBERS].bytes,
               blocks[NUMBERS].size / sizeof(double));
    output_add_text(output, APP_MESSAGES, text);
    return output;
}

static output_writer *run(test_subject *self, const test_input *input, G_GNUC_UNUSED run_context *context,
                          GError **error)
{
    const run_spec *spec = ((const app_run *)input)->spec;
    g_autoptr(worker) forker = worker_pool_take(self->state, error);
    if (!forker)
        return NULL;
    g_autofree char *plan = app_run_to_text((const app_run *)input);
    g_autoptr(GString) message = protocol_message_new("run", NAMES(spec->keys[KEY_APP].text, plan));
    const protocol_reply *reply =
        worker_ask(forker, message, subject_timeout(self, spec->keys[KEY_TIMEOUT].real), error);
    if (!reply && g_error_matches(*error, INSTAR_ERROR, ERROR_INPUT))
        node_locate_error(users_code(spec), error);
    return reply ? read_trace(forker, reply, error) : NULL;
}

const framework_def framework_flower_app = {
    .base.name = "flwr",
    .base.capabilities = SUBJECT_OWNS_MODEL | SUBJECT_OWNS_DATA,
    .takes_params = TRUE,
    .takes_strategy = TRUE, /* To refuse it in its own words. */
    .check = check_app,
    .users_code = users_code,
    .python_adapter = "flower_app",
    .base.uses_python = TRUE,
    .base.start = framework_adapter_start,
    .base.stop = framework_adapter_stop,
    .base.run = run,
};
