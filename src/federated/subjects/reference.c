/* Instar's own simulator. */
#include "base/interrupt.h"
#include "federated/simulator/federation.h"

/* Plain FedAvg holds this many uploads a thread, however many clients there are. */
enum { UPLOADS_PER_THREAD = 16 };

typedef struct {
    federation *run;
    size_t capacity; /* Of the next two, in uploads. */
    upload *uploads;
    float *buffers;
    const client *first; /* Of those that train now. */
} window;

static void train_client(size_t index, unsigned thread, void *data)
{
    const window *batch = data;
    const federation *run = batch->run;
    const run_spec *spec = run->spec;
    const client *holder = &batch->first[index];
    nn_workspace *work = federation_workspace(run, thread);
    g_autofree nn_sample *samples = g_new(nn_sample, holder->n_rows);
    nn_load(work, run->global, (nn_optimizer)spec->keys[KEY_OPTIMIZER].integer, spec->keys[KEY_RATE].real);
    for (unsigned epoch = 0; epoch < spec->keys[KEY_EPOCHS].integer && !interrupt_signal(); epoch++) {
        federation_epoch(run, holder, epoch, samples);
        nn_train(work, samples, holder->n_rows, spec->batch_size);
    }
    upload *sent = &batch->uploads[index];
    *sent = (upload){ .id = holder->id,
                      .n_rows = holder->n_rows,
                      .weights = batch->buffers + index * run->n_weights };
    nn_store(work, sent->weights);
    federation_edit(run, sent);
}

static gboolean run_round(window *batch, upload_mean *mean, GError **error)
{
    federation *run = batch->run;
    for (size_t done = 0; done < run->spec->n_per_round; done += batch->capacity) {
        size_t count = MIN(batch->capacity, run->spec->n_per_round - done);
        batch->first = &run->cohort[done];
        federation_for(run, count, train_client, batch);
        if (!interrupt_check(error) || !federation_edit_all(run, batch->uploads, &count, error))
            return FALSE;
        /* In the clients' order, not the order in which threads finish: float addition is not associative. */
        for (size_t i = 0; i < count; i++)
            upload_mean_add(mean, &batch->uploads[i]);
    }
    upload_mean_take(mean, run->global);
    federation_end_round(run);
    return TRUE;
}

static size_t window_capacity(const federation *run)
{
    const size_t n_threads = thread_pool_size(run->pool);
    if (federation_needs_all(run))
        return run->spec->n_clients;
    return n_threads == 1 ? 1 : MIN(run->spec->n_clients, n_threads * UPLOADS_PER_THREAD);
}

static output_writer *simulate(test_subject *self, const test_input *input, run_context *context,
                               GError **error)
{
    g_autoptr(federation) run = federation_new(self, (const run_request *)input, context->executor->pool);
    run->scores_late = TRUE;
    const size_t capacity = window_capacity(run);
    g_autofree upload *uploads = g_new(upload, capacity);
    g_autofree float *buffers = g_try_new(float, capacity * run->n_weights);
    g_auto(upload_mean) mean = upload_mean_new(run->n_weights);
    window batch = { .run = run, .capacity = capacity, .uploads = uploads, .buffers = buffers };
    GError *failure = NULL;
    if (!buffers)
        g_set_error(&failure, INSTAR_ERROR, ERROR_SYSTEM, "no memory to hold %zu clients' models at once",
                    capacity);
    while (!failure && run->round <= run->spec->n_rounds && run_round(&batch, &mean, &failure))
        run_report_progress(context, federation_round_cost(run->spec));
    return federation_finish(run, failure, error);
}

static gboolean check_run(const run_spec *spec, GError **error)
{
    const char *device = spec->keys[KEY_DEVICE].text;
    return g_ascii_strcasecmp(device, "cpu") == 0 ||
           FAIL_AT(run_spec_where(spec, KEY_DEVICE), error,
                   "device '%s' is not supported by the reference simulator; use cpu, or framework: pytorch",
                   device);
}

const framework_def framework_reference = {
    .base.name = "reference",
    .base.summary = "Instar's own simulator, in C.",
    .base.capabilities = SUBJECT_BUILT_IN,
    .check = check_run,
    .base.run = simulate,
};
