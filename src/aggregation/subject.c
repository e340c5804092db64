#include "aggregation/subject.h"

#include "aggregation/suite.h"

/* Importing a framework takes seconds, however short the calls and their timeout are. */
static const double least_seconds_to_load = 120;

static const protocol_reply *ask(worker *taken, GString *request, const client_round *sent, size_t n_blocks,
                                 double timeout, GError **error)
{
    protocol_add_block(request, sent->sizes, sent->n_clients * sizeof(double));
    protocol_add_block(request, sent->updates, sent->n_clients * sent->width * sizeof(double));
    const protocol_reply *reply = worker_ask(taken, request, timeout, error);
    if (!reply || (reply->kind == REPLY_RESULT && reply->n_blocks == n_blocks))
        return reply;
    worker_reject_reply(taken, error);
    return NULL;
}

static gboolean prepare_worker(worker *fresh, void *data, GError **error)
{
    aggregator *self = data;
    const aggregator_settings *settings = self->settings;
    g_autoptr(json_t) params = settings->params ? node_to_json(settings->params) : json_object();
    g_autofree char *params_text = json_to_text(params);
    g_autofree char *seed = g_strdup_printf("%u", (unsigned)(settings->seed % G_MAXINT32));
    g_autoptr(GString) request =
        protocol_message_new("load", (const char *const[]){ settings->function, params_text, seed, NULL });
    const protocol_reply *reply =
        ask(fresh, request, self->example, 2, MAX(settings->timeout, least_seconds_to_load), error);
    /* Only the first worker starts alone. */
    if (reply && !self->form) {
        self->form = g_strndup(reply->blocks[0].bytes, reply->blocks[0].size);
        self->base.capabilities |= reply->blocks[1].size ? SUBJECT_WEIGHS_ROWS : 0;
    }
    return reply != NULL;
}

static gboolean start(test_subject *base, GError **error)
{
    aggregator *self = (aggregator *)base;
    self->workers = worker_pool_new(&(worker_pool_options){
        .name = self->settings->function,
        .program.python_adapter = "aggregator",
        .folder = base->folder,
        .memory_limit = base->options->memory_limit,
        .max_workers = 1, /* All the calls together take less time than a second worker's imports. */
        .prepare = prepare_worker,
        .data = self,
    });
    g_autoptr(worker) first = worker_pool_take(self->workers, error);
    return first != NULL;
}

static void stop(test_subject *base)
{
    aggregator *self = (aggregator *)base;
    g_clear_pointer(&self->workers, worker_pool_free);
    g_clear_pointer(&self->form, g_free);
}

static output_writer *run(test_subject *base, const test_input *input, G_GNUC_UNUSED run_context *context,
                          GError **error)
{
    const aggregator *self = (const aggregator *)base;
    const client_round *sent = (const client_round *)input;
    const double timeout = subject_timeout(base, self->settings->timeout);
    g_autoptr(GString) request = protocol_message_new(sent->is_second_round ? "second" : "aggregate", NULL);
    g_autoptr(worker) taken = worker_pool_take(self->workers, error);
    const protocol_reply *reply = taken ? ask(taken, request, sent, 3, timeout, error) : NULL;
    if (!reply)
        return NULL;
    const protocol_block *result = &reply->blocks[0], *after = &reply->blocks[1];
    if (result->size != sent->width * sizeof(double)) {
        worker_reject_reply(taken, error);
        return NULL;
    }
    output_writer *output = output_new(3, result->size + after->size);
    output_add(output, OUTPUT_AGGREGATE, ITEMS_FLOAT64, result->bytes, sent->width);
    if (after->size)
        output_add(output, OUTPUT_INPUTS_AFTER, ITEMS_FLOAT64, after->bytes, after->size / sizeof(double));
    if (reply->blocks[2].size)
        output_add_text(output, OUTPUT_DREW_RANDOMLY, "yes");
    return output;
}

const subject_def aggregator_subject = {
    .name = AGGREGATOR_KEY,
    .summary = "Your own aggregation function",
    .uses_python = TRUE,
    .start = start,
    .stop = stop,
    .run = run,
};
