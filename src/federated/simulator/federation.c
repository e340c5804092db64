#include "federated/simulator/federation.h"

#include <string.h>

#include "nn/vector.h"

static void order_steps(federation *run)
{
    const run_spec *spec = run->spec;
    run->steps = g_new(const plugin *, spec->n_plugins);
    for (gboolean on_server = FALSE; on_server <= TRUE; on_server++)
        for (size_t i = 0; i < spec->n_plugins; i++) {
            const plugin_def *def = spec->plugins[i].def;
            if (def->edit && !on_server && run->n_early_steps == run->n_steps)
                run->n_early_steps++;
            if ((def->edit || def->edit_all) && def->on_server == on_server)
                run->steps[run->n_steps++] = &spec->plugins[i];
        }
}

void federation_set_model(federation *run, json_t *tensors, float *weights, size_t n_weights)
{
    run->tensors = tensors;
    run->n_weights = n_weights;
    run->global = weights;
    run->initial = g_memdup2(weights, n_weights * sizeof *weights);
}

static void start_built_in_model(federation *run)
{
    const nn_model *model = &run->spec->model;
    json_t *tensors = json_array();
    for (const nn_tensor *each = model->tensors; each != model->tensors + model->n_tensors; each++)
        json_array_append_new(tensors, json_pack("[sI]", each->name, (json_int_t)each->size));
    float *weights = g_new(float, model->n_weights);
    nn_model_initialize(model, weights, run->spec->keys[KEY_SEED].integer);
    federation_set_model(run, tensors, weights, model->n_weights);
}

federation *federation_new(const test_subject *subject, const run_request *request, thread_pool *pool)
{
    const run_spec *spec = request->spec;
    federation *run = g_new(federation, 1);
    *run = (federation){ .spec = spec,
                         .round = 1,
                         .pool = pool,
                         .request = request,
                         .subject = subject,
                         .workspaces = g_new0(nn_workspace *, thread_pool_size(pool)),
                         .notebooks = g_new0(void *, spec->n_plugins),
                         .reconstructions = json_array(),
                         .round_metrics = json_object(),
                         .latest_metrics = json_object(),
                         .result = result_writer_new(request->with_weights) };
    if (spec->model_source == MODEL_BUILT_IN)
        start_built_in_model(run);
    order_steps(run);
    federation_draw_cohort(run);
    return run;
}

void federation_free(federation *run)
{
    if (!run)
        return;
    for (unsigned i = 0; i < thread_pool_size(run->pool); i++)
        if (run->workspaces[i])
            nn_workspace_free(run->workspaces[i]);
    for (size_t i = 0; i < run->spec->n_plugins; i++)
        g_free(run->notebooks[i]);
    g_clear_pointer(&run->plugin_worker, worker_release);
    g_free(run->workspaces);
    g_free(run->notebooks);
    g_free(run->cohort);
    g_free(run->steps);
    g_free(run->global);
    g_free(run->initial);
    g_free(run->masking_flaw);
    json_decref(run->tensors);
    json_decref(run->reconstructions);
    json_decref(run->round_metrics);
    json_decref(run->latest_metrics);
    result_writer_free(run->result);
    g_free(run);
}

/* By id, so that the clients' order does not change who is drawn. */
void federation_draw_cohort(federation *run)
{
    const run_spec *spec = run->spec;
    if (!run->cohort)
        run->cohort = g_memdup2(spec->clients, spec->n_clients * sizeof *spec->clients);
    if (spec->n_per_round == spec->n_clients)
        return;
    g_autofree uint32_t *turns = g_new(uint32_t, spec->n_clients);
    rng stream = rng_stream(spec->keys[KEY_SEED].integer, "cohort", run->round, 0);
    rng_permutation(&stream, turns, spec->n_clients);
    for (size_t k = 0, count = 0; k < spec->n_clients; k++)
        if (turns[spec->clients[k].id] < spec->n_per_round)
            run->cohort[count++] = spec->clients[k];
}

nn_workspace *federation_workspace(const federation *run, unsigned thread)
{
    if (!run->workspaces[thread] && !(run->workspaces[thread] = nn_workspace_new(&run->spec->model)))
        g_error("no memory for a training workspace");
    return run->workspaces[thread];
}

double federation_round_cost(const run_spec *spec)
{
    const double per_row = spec->model.architecture ? 3 * spec->model.multiply_adds : 1e6;
    return per_row * (double)spec->n_training_rows * spec->keys[KEY_EPOCHS].real;
}

/* The first loop is short, so that its many misses of the cache overlap. */
static void take_samples(const labelled_data *data, const row_set *set, const uint32_t *rows, size_t n,
                         nn_sample *out)
{
    const size_t x_size = data_x_size(data);
    for (size_t i = 0; i < n; i++)
        out[i] = (nn_sample){ .pixels = set->x + rows[i] * x_size, .label = set->labels[rows[i]] };
    for (size_t i = 0; data->target == TARGET_NUMBER && i < n; i++)
        out[i].target = data_scaled_target(data, set, rows[i]);
}

nn_sample federation_sample(const federation *run, const row_set *set, size_t row)
{
    nn_sample sample;
    take_samples(run->spec->data, set, &(uint32_t){ row }, 1, &sample);
    return sample;
}

void federation_epoch(const federation *run, const client *holder, unsigned epoch, nn_sample *out)
{
    const run_spec *spec = run->spec;
    g_autofree uint32_t *rows = g_memdup2(holder->rows, holder->n_rows * sizeof *rows);
    rng stream =
        rng_stream(spec->keys[KEY_SEED].integer, "batches", (uint64_t)run->round << 32 | epoch, holder->id);
    rng_shuffle(&stream, rows, holder->n_rows);
    take_samples(spec->data, &spec->data->train, rows, holder->n_rows, out);

    for (const plugin *attack = spec->plugins; attack != spec->plugins + spec->n_plugins; attack++)
        if (attack->def->poison && plugin_targets(attack, holder->id))
            for (size_t start = 0; start < holder->n_rows; start += spec->batch_size)
                attack->def->poison(attack, out + start, MIN(spec->batch_size, holder->n_rows - start));
}

static void edit_one(const federation *run, const plugin *step, upload *sent)
{
    if (plugin_targets(step, sent->id))
        step->def->edit(step, run, sent);
}

void federation_edit(const federation *run, upload *sent)
{
    for (size_t i = 0; i < run->n_early_steps; i++)
        edit_one(run, run->steps[i], sent);
}

gboolean federation_needs_all(const federation *run)
{
    return run->n_steps > run->n_early_steps;
}

static void divide_by_rows(upload *sent, size_t n_weights)
{
    for (size_t i = 0; sent->times_rows && i < n_weights; i++)
        sent->weights[i] /= (float)sent->n_rows;
    sent->times_rows = FALSE;
}

gboolean federation_edit_all(federation *run, upload *all, size_t *count, GError **error)
{
    for (size_t i = run->n_early_steps; i < run->n_steps; i++) {
        const plugin *step = run->steps[i];
        /* Dividing would round masked uploads, and an attack that only watches must change nothing. */
        for (size_t k = 0; !step->def->passive && k < *count; k++) {
            divide_by_rows(&all[k], run->n_weights);
            if (step->def->edit)
                edit_one(run, step, &all[k]);
        }
        if (step->def->edit_all && !step->def->edit_all(step, run, all, count, error))
            return FALSE;
    }
    return TRUE;
}

void uploads_merge(upload *all, size_t *count)
{
    for (; *count > 1; --*count)
        all[0].n_rows += all[*count - 1].n_rows;
}

upload_mean upload_mean_new(size_t n_weights)
{
    return (upload_mean){ g_new0(double, n_weights), n_weights, 0 };
}

void upload_mean_add(upload_mean *mean, const upload *sent)
{
    vector_accumulate(mean->sum, sent->weights, sent->times_rows ? 1 : (double)sent->n_rows, mean->n_weights);
    mean->n_rows += sent->n_rows;
}

void upload_mean_take(upload_mean *mean, float *out)
{
    for (size_t i = 0; i < mean->n_weights; i++)
        out[i] = (float)(mean->sum[i] / (double)mean->n_rows);
    memset(mean->sum, 0, mean->n_weights * sizeof *mean->sum);
    mean->n_rows = 0;
}

void upload_mean_clear(upload_mean *mean)
{
    g_free(mean->sum);
}

rng federation_stream(const federation *run, const plugin *user, uint64_t plugin_seed, unsigned client_id)
{
    /* Two plugins of one kind must not draw the same noise; other plugins must not shift it. */
    uint64_t twins_before = 0;
    for (const plugin *other = run->spec->plugins; other != user; other++)
        twins_before += other->def == user->def;
    rng seeds = rng_stream(run->spec->keys[KEY_SEED].integer, "plugin", plugin_seed, twins_before);
    return rng_stream(rng_next(&seeds), user->def->name, run->round, client_id);
}

void *federation_notebook(federation *run, const plugin *user, size_t size)
{
    void **notebook = &run->notebooks[user - run->spec->plugins];
    return *notebook ? *notebook : (*notebook = g_malloc0(size));
}

void federation_note_masking_flaw(federation *run, gboolean spoils, const char *format, ...)
{
    if (run->masking_flaw && (run->masking_spoilt || !spoils))
        return;
    g_free(run->masking_flaw);
    va_list arguments;
    va_start(arguments, format);
    run->masking_flaw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    run->masking_spoilt = spoils;
}

output_writer *federation_finish(federation *run, GError *failure, GError **error)
{
    if (failure && !g_error_matches(failure, INSTAR_ERROR, ERROR_SUBJECT)) {
        g_propagate_error(error, failure);
        return NULL;
    }
    output_writer *output = result_writer_finish(run->result, failure ? failure->message : NULL);
    g_clear_error(&failure);
    return output;
}
