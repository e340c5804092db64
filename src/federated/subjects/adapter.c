#include "federated/subjects/adapter.h"

#include <string.h>

#include "exec/worker_pool.h"
#include "federated/simulator/row_block.h"
#include "federated/subjects/adapter_calls.h"

gboolean framework_adapter_start(test_subject *self, G_GNUC_UNUSED GError **error)
{
    const framework_def *def = (const framework_def *)self->def;
    self->state = worker_pool_new(&(worker_pool_options){
        .name = self->def->name,
        .program.python_adapter = def->python_adapter,
        .folder = self->folder,
        .memory_limit = self->options->memory_limit,
        .max_workers = def->one_worker ? 1 : subject_n_threads(self),
    });
    return TRUE;
}

void framework_adapter_stop(test_subject *self)
{
    worker_pool_free(self->state);
}

static GString *train_request(const federation *run, unsigned n_threads)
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
    json_object_update_new(keys, json_pack("{so,so,sI,sb,sb,si}", "clients", clients, "tensors", tensors,
                                           "client_batch_size", (json_int_t)spec->batch_size, "needs_all",
                                           federation_needs_all(run), "tests_chance",
                                           run->request->tests_chance, "jobs", n_threads));
    json_object_set_new(keys, "is_built_in", json_boolean(spec->model_source == MODEL_BUILT_IN));
    json_object_set_new(keys, "rows", row_block_describe(spec->data));
    g_autofree char *text = json_to_text(keys);
    GString *request = protocol_message_new("train", NULL);
    protocol_add_block(request, text, strlen(text));
    return request;
}

/* Asks the worker to train, and answers its calls until the run ends. One timeout covers them all. */
static gboolean train(adapter_calls *calls, const test_subject *subject, GError **error)
{
    const federation *run = calls->run;
    g_autoptr(GString) message = train_request(run, subject_n_threads(subject));
    g_autoptr(GString) answer = g_string_new(NULL);
    const protocol_reply *reply;
    while ((reply = adapter_calls_ask(calls, message, error))) {
        if (reply->kind == REPLY_RESULT)
            return run->round > run->spec->n_rounds ||
                   worker_fail(calls->trainer, "stopped before its last round", error);
        g_string_truncate(answer, 0);
        if (!adapter_calls_answer(calls, reply, answer, error))
            return FALSE;
        protocol_set_answer(message, answer->str, answer->len);
    }
    return FALSE;
}

output_writer *framework_adapter_run(test_subject *self, const test_input *input, run_context *context,
                                     GError **error)
{
    GError *failure = NULL;
    g_autoptr(worker) trainer = worker_pool_take(self->state, &failure);
    g_autoptr(federation) run = federation_new(self, (const run_request *)input, context->executor->pool);
    g_autoptr(GTimer) clock = g_timer_new();
    g_auto(adapter_calls) calls = { .run = run,
                                    .context = context,
                                    .trainer = trainer,
                                    .timeout = subject_timeout(self, run->spec->keys[KEY_TIMEOUT].real),
                                    .clock = clock };
    if (trainer)
        train(&calls, self, &failure);
    return federation_finish(run, failure, error);
}
