/* A federated run's output. For each round that is read it has the text "metrics N" and perhaps the arrays
 * "weights N" and "uploads N"; and once, "history" and "seconds". */
#pragma once

#include "base/json.h"
#include "engine/output.h"

/* The model after one round. */
typedef struct {
    json_t *metrics; /* A null is a number that is not finite. Holds model_sha256 if there were weights. */
    /* The next four are kept only when the weights are asked for. */
    output_array weights;
    json_t *tensors;      /* [[name, size], ...] in order, or NULL */
    output_array uploads; /* Of the last round, as the server received them; no items if none are shown. */
    size_t n_uploads;     /* Rows, each of uploads.count / n_uploads items. */

    gboolean diverged;        /* Some weight is not finite. */
    double moved;             /* The largest change of a weight since the start; G_MAXDOUBLE if unknown. */
    const char *masking_flaw; /* What a masking defense saw go wrong, or NULL. */
    gboolean masking_spoilt;  /* That flaw made the aggregate wrong, beyond rounding. */
    json_t *reconstructions;  /* [{caption, png}, ...] of attacks, or NULL. A PNG is in base64, or null. */
    json_t *storage;          /* Of a snapshot that was read. */
} snapshot;

typedef struct result_writer result_writer;

result_writer *result_writer_new(gboolean with_weights);
void result_writer_free(result_writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(result_writer, result_writer_free)

/* Copies the model, and works out `diverged` and model_sha256 from the weights. */
void result_add_snapshot(result_writer *writer, unsigned round, const snapshot *model);
/* Returns the writer's own copy of the metrics. */
json_t *result_add_history(result_writer *writer, const char *round, json_t *metrics);

/* `failure` is why the rounds after the last snapshot could not run, or NULL. Call it once. */
output_writer *result_writer_finish(result_writer *writer, const char *failure);

/* FALSE if the run failed before that round. The output must outlive the snapshot. */
gboolean result_snapshot(GBytes *output, unsigned round, snapshot *out);
void snapshot_clear(snapshot *model);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(snapshot, snapshot_clear)

json_t *result_history(GBytes *output); /* A new reference. */
double result_seconds(GBytes *output);

/* NULL without weights. */
const char *snapshot_sha256(const snapshot *model);

/* NaN for one that is absent, or no finite number. */
double snapshot_metric(const snapshot *model, const char *name);

/* By their weights; without those, by their metrics. */
gboolean snapshots_are_equal(const snapshot *a, const snapshot *b);
