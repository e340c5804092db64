/* A run in progress, apart from the clients' training: initial weights, batches, attacks, defenses and
 * metrics. The simulator and the outside frameworks share it, so they differ only in what they do themselves.
 *
 * In each round: federation_epoch and federation_edit for every client; federation_edit_all, if
 * federation_needs_all; the mean; federation_end_round. */
#pragma once

#include "base/rng.h"
#include "federated/result.h"
#include "federated/subjects/framework.h"

/* What a client sends. */
struct upload {
    unsigned id;
    size_t n_rows;
    float *weights;
    gboolean times_rows; /* The weights were multiplied by n_rows, as masked ones are. */
};

/* Evaluates the global model as nn_evaluate would. Once `error` is set, the round gives no result. */
typedef struct {
    void (*score)(void *data, const nn_sample *samples, size_t n, uint32_t *predictions, float *losses);
    void *data;
    GError *error;
} outside_scorer;

struct federation {
    const run_spec *spec;
    size_t n_weights;
    unsigned round; /* The one under way, from 1. */
    float *global;  /* The model at its start or, for `observe`, at its end. */
    client *cohort; /* The spec->n_per_round clients that train in it, in the spec's order. */
    thread_pool *pool;
    gboolean scores_late;    /* Set by a framework that starts every round with federation_for. */
    json_t *tensors;         /* [[name, size], ...], in the order of the weights. */
    json_t *reconstructions; /* As a snapshot has them; for attacks to add to. */
    outside_scorer scorer;   /* Set by a framework whose model is not built in. */

    /* The rest is for federation*.c. */
    const run_request *request;
    const plugin **steps; /* The plugins that edit uploads, in the order in which they act. */
    size_t n_steps, n_early_steps;
    nn_workspace **workspaces; /* One a thread. */
    void **notebooks;          /* One a plugin. */
    float *initial;
    json_t *round_metrics, *latest_metrics;
    json_t *unscored; /* The last round's history, while it lacks accuracy and loss. */
    char *masking_flaw;
    gboolean masking_spoilt;
    result_writer *result;
    const test_subject *subject;
    worker *plugin_worker; /* Held from the first call of a plugin in Python to the end of the run. */
};

/* `subject` is a started_framework. */
federation *federation_new(const test_subject *subject, const run_request *request, thread_pool *pool);
void federation_free(federation *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(federation, federation_free)

/* ---- For frameworks ---- */

/* Starts a model that is not built in. Takes both, and the weights are from g_malloc. */
void federation_set_model(federation *run, json_t *tensors, float *weights, size_t n_weights);

/* thread_pool_for, for tasks that leave run->global alone. With scores_late, threads that run out of them
 * evaluate the last round's model, where they would otherwise wait for the slowest client. */
void federation_for(federation *run, size_t count, pool_task task, void *data);

/* The client's rows for one local epoch, shuffled and poisoned. Each spec->batch_size of them is a batch.
 * Threads may call this and the next at once. */
void federation_epoch(const federation *run, const client *holder, unsigned epoch, nn_sample *out);

/* Applies what a client does to its own upload. */
void federation_edit(const federation *run, upload *sent);

/* Whether some plugin has to see all uploads together. */
gboolean federation_needs_all(const federation *run);

/* Applies those plugins. They may leave fewer uploads, at the front of the array; the buffers stay the
 * caller's. */
gboolean federation_edit_all(federation *run, upload *all, size_t *count, GError **error);

/* FedAvg's weighted mean, added up in double in the order of the calls. */
typedef struct {
    double *sum;
    size_t n_weights, n_rows;
} upload_mean;

upload_mean upload_mean_new(size_t n_weights);
void upload_mean_add(upload_mean *mean, const upload *sent);
void upload_mean_take(upload_mean *mean, float *out); /* And starts anew. */
void upload_mean_clear(upload_mean *mean);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(upload_mean, upload_mean_clear)

/* Call it once run->global holds the new model. Evaluates that, if anyone reads this round. */
void federation_end_round(federation *run);

/* The run's result. `failure` may be NULL; it is taken. One of ERROR_SUBJECT goes into the result, which
 * keeps the earlier rounds; any other is passed on. */
output_writer *federation_finish(federation *run, GError *failure, GError **error);

/* Sets run->cohort for run->round. */
void federation_draw_cohort(federation *run);

/* The thread's scratch space. Hold it only within one task of the pool. */
nn_workspace *federation_workspace(const federation *run, unsigned thread);

/* Multiply-adds in one round's training: the unit of a run's cost. */
double federation_round_cost(const run_spec *spec);

/* ---- For plugins ---- */

/* The stream for one client in this round. It follows the plugin's own seed and the run's. */
rng federation_stream(const federation *run, const plugin *user, uint64_t plugin_seed, unsigned client_id);

/* The next five are for edit_all and observe. */

void federation_record(federation *run, const char *metric, double value);
void federation_record_json(federation *run, const char *metric, json_t *value); /* Takes the value. */

/* Zeroed memory that the plugin keeps for the run; always ask for the same size. */
void *federation_notebook(federation *run, const plugin *user, size_t size);

/* Keeps the first flaw of masking, or the first that spoils the aggregate. */
void federation_note_masking_flaw(federation *run, gboolean spoils, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The global model's answers on some samples. */
typedef struct {
    size_t n_correct;
    double mean_loss;
} evaluation;
/* `losses`, one a sample, may be NULL. */
evaluation federation_evaluate(const federation *run, const nn_sample *samples, size_t n, float *losses);

nn_sample federation_sample(const federation *run, const row_set *set, size_t row);

/* Leaves one upload, all[0], that stands for the rows of them all. */
void uploads_merge(upload *all, size_t *count);
