/* Evaluates the global model at the end of a round. */
#include "federated/simulator/federation.h"

#include <math.h>

#include "federated/simulator/detection.h"

enum { ROWS_PER_TASK = 128 };

/* Tasks that start before an evaluation's own, in the same loop. */
typedef struct {
    size_t count;
    pool_task task;
    void *data;
} other_work;

typedef struct {
    other_work first;
    const federation *run;
    const nn_sample *samples;
    size_t n;
    uint32_t *predictions;
    float *losses;
    guint8 *loaded; /* By thread. */
} evaluation_job;

static void evaluate_part(size_t index, unsigned thread, void *data)
{
    const evaluation_job *job = data;
    if (index < job->first.count) {
        job->first.task(index, thread, job->first.data);
        return;
    }
    nn_workspace *work = federation_workspace(job->run, thread);
    if (!job->loaded[thread])
        nn_load(work, job->run->global, NN_SGD, 0);
    job->loaded[thread] = TRUE;
    const size_t start = (index - job->first.count) * ROWS_PER_TASK;
    nn_evaluate(work, job->samples + start, MIN(ROWS_PER_TASK, job->n - start), job->predictions + start,
                job->losses + start);
}

static evaluation evaluate_after(other_work first, const federation *run, const nn_sample *samples, size_t n,
                                 float *losses)
{
    g_autofree uint32_t *predictions = g_new(uint32_t, n);
    g_autofree float *own_losses = losses ? NULL : g_new(float, n);
    g_autofree guint8 *loaded = g_new0(guint8, thread_pool_size(run->pool));
    evaluation_job job = { first, run, samples, n, predictions, losses ? losses : own_losses, loaded };
    if (run->scorer.score)
        run->scorer.score(run->scorer.data, samples, n, predictions, job.losses);
    else
        thread_pool_for(run->pool, first.count + (n + ROWS_PER_TASK - 1) / ROWS_PER_TASK, evaluate_part,
                        &job);
    evaluation total = { 0 };
    for (size_t i = 0; i < n; i++) {
        total.n_correct += predictions[i] == samples[i].label;
        total.mean_loss += job.losses[i];
    }
    total.mean_loss /= (double)n;
    return total;
}

evaluation federation_evaluate(const federation *run, const nn_sample *samples, size_t n, float *losses)
{
    return evaluate_after((other_work){ 0 }, run, samples, n, losses);
}

void federation_record(federation *run, const char *metric, double value)
{
    json_object_set_new(run->round_metrics, metric, json_from_double(value));
}

static double target_variance(const nn_sample *samples, size_t n)
{
    double mean = 0, squares = 0;
    for (size_t i = 0; i < n; i++)
        mean += samples[i].target / (double)n;
    for (size_t i = 0; i < n; i++)
        squares += (samples[i].target - mean) * (samples[i].target - mean);
    return squares / (double)n;
}

void federation_record_json(federation *run, const char *metric, json_t *value)
{
    json_object_set_new(run->round_metrics, metric, value);
}

static void score_after(other_work first, const federation *run, json_t *metrics)
{
    const size_t n = run->spec->n_test_rows;
    g_autofree nn_sample *samples = g_new(nn_sample, n);
    for (size_t i = 0; i < n; i++)
        samples[i] = federation_sample(run, &run->spec->data->test, i);
    const evaluation total = evaluate_after(first, run, samples, n, NULL);
    const double score = run->spec->data->target == TARGET_CLASS
                             ? (double)total.n_correct / (double)n
                             : 1 - total.mean_loss / target_variance(samples, n);
    json_object_set_new(metrics, run_spec_main_metric(run->spec), json_from_double(score));
    json_object_set_new(metrics, "loss", json_from_double(total.mean_loss));
}

void federation_for(federation *run, size_t count, pool_task task, void *data)
{
    if (run->unscored)
        score_after((other_work){ count, task, data }, run, g_steal_pointer(&run->unscored));
    else
        thread_pool_for(run->pool, count, task, data);
}

static void record_test_metrics(federation *run, gboolean late)
{
    /* These hold their places in the report. */
    federation_record(run, run_spec_main_metric(run->spec), NAN);
    federation_record(run, "loss", NAN);
    if (!late)
        score_after((other_work){ 0 }, run, run->round_metrics);
    double sum = 0;
    for (size_t i = 0; i < run->n_weights; i++)
        sum += run->global[i];
    federation_record(run, "gm_weight_sum", sum);
}

static void record_per_client(federation *run)
{
    const run_spec *spec = run->spec;
    double sum = 0, least = 1;
    for (const client *holder = spec->clients; holder != spec->clients + spec->n_clients; holder++) {
        g_autofree nn_sample *samples = g_new(nn_sample, holder->n_rows);
        for (size_t i = 0; i < holder->n_rows; i++)
            samples[i] = federation_sample(run, &spec->data->train, holder->rows[i]);
        const double accuracy = (double)federation_evaluate(run, samples, holder->n_rows, NULL).n_correct /
                                (double)holder->n_rows;
        sum += accuracy;
        least = fmin(least, accuracy);
    }
    federation_record(run, "per_client_acc_mean", sum / (double)spec->n_clients);
    federation_record(run, "per_client_acc_min", least);
}

static gboolean is_read(const federation *run)
{
    const GArray *rounds = run->request->read_rounds;
    for (guint i = 0; i < rounds->len; i++)
        if (g_array_index(rounds, unsigned, i) == run->round)
            return TRUE;
    return FALSE;
}

static void take_snapshot(federation *run)
{
    snapshot model = { .metrics = run->latest_metrics,
                       .weights = { run->global, run->n_weights, ITEMS_FLOAT32 },
                       .tensors = run->tensors,
                       .reconstructions = run->reconstructions,
                       .masking_flaw = run->masking_flaw,
                       .masking_spoilt = run->masking_spoilt };
    for (size_t i = 0; i < run->n_weights; i++)
        model.moved = MAX(model.moved, fabs((double)run->global[i] - run->initial[i]));
    result_add_snapshot(run->result, run->round, &model);
}

void federation_end_round(federation *run)
{
    const run_spec *spec = run->spec;
    const gboolean read = is_read(run);
    const gboolean late = run->scores_late && !read && run->round < spec->n_rounds;
    if (read || run->request->with_history) {
        record_test_metrics(run, late);
        for (size_t i = 0; i < spec->n_plugins; i++)
            if (spec->plugins[i].def->observe)
                spec->plugins[i].def->observe(&spec->plugins[i], run);
    }
    if (run->request->with_history) {
        g_autofree char *round = g_strdup_printf("%u", run->round);
        json_t *entry = result_add_history(run->result, round, run->round_metrics);
        run->unscored = late ? entry : NULL;
    }
    if (read && spec->per_client)
        record_per_client(run);
    if (read && spec->detection)
        detection_record(run);
    /* A metric that an earlier round recorded keeps its value. */
    json_object_update(run->latest_metrics, run->round_metrics);
    json_object_clear(run->round_metrics);
    if (read && !run->scorer.error)
        take_snapshot(run);
    run->round++;
    federation_draw_cohort(run);
}
