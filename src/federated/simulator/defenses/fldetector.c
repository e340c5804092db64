/* Zhang, Cao, Jia and Gong, "FLDetector" (2022). An honest client's update follows from its last one and the
 * curvature of the loss. Clients whose updates do not are left out. */
#include <string.h>

#include "federated/simulator/defenses/bfgs.h"
#include "federated/simulator/defenses/clusters.h"
#include "federated/simulator/detection.h"

enum { MAX_WINDOW = 100 };
enum { WINDOW, START, MAX_CLUSTERS, GAP_SAMPLES };
static const param_spec params[] = {
    [WINDOW] = { "window_size", PARAM_INTEGER, "10", 1, MAX_WINDOW,
                 .summary = "Rounds that a score looks back on." },
    [START] = { "start_round", PARAM_INTEGER, "50", 1, .summary = "The first round that may flag clients." },
    [MAX_CLUSTERS] = { "max_clusters", PARAM_INTEGER, "10", 2, .summary = "Any value gives the same flags." },
    [GAP_SAMPLES] = { "gap_samples", PARAM_INTEGER, "20", 2, 1e4,
                      .summary = "Uniform samples that the scores are compared with." },
    { 0 },
};

/* The first round with a pair of steps behind it, and so with errors. */
enum { FIRST_SCORED_ROUND = 3 };

/* What it keeps between rounds. Clients go by id, so that their order has no part in any sum. */
typedef struct {
    size_t window, n_clients, n_weights;
    double *errors;  /* [round % window][client], each round's as shares of their sum */
    float *models;   /* [round % (window + 2)][weight], at the start of that round */
    float *uploads;  /* [client][weight], of the last round */
    guint8 *flagged; /* [client] */
} history;

static history history_of(const plugin *self, federation *run)
{
    history kept = { MAX(self->args[WINDOW].integer, 1), run->spec->n_clients, .n_weights = run->n_weights };
    const size_t n_errors = kept.window * kept.n_clients;
    const size_t n_floats = (kept.window + 2 + kept.n_clients) * kept.n_weights;
    kept.errors =
        federation_notebook(run, self, n_errors * sizeof(double) + n_floats * sizeof(float) + kept.n_clients);
    kept.models = (float *)(kept.errors + n_errors);
    kept.uploads = kept.models + (kept.window + 2) * kept.n_weights;
    kept.flagged = (guint8 *)(kept.models + n_floats);
    return kept;
}

static float *model_at(const history *kept, size_t round)
{
    return kept->models + round % (kept->window + 2) * kept->n_weights;
}

static gint64 first_tested_round(const plugin *self)
{
    return MAX(self->args[START].integer, FIRST_SCORED_ROUND + self->args[WINDOW].integer - 1);
}

/* Errors that are not finite have the whole sum between them, so that a NaN cannot hide its sender. */
static void turn_into_shares(double *errors, size_t count)
{
    gboolean all_finite = TRUE;
    for (size_t id = 0; id < count; id++)
        all_finite &= isfinite(errors[id]) != 0;
    double sum = 0;
    for (size_t id = 0; id < count; id++)
        sum += errors[id] = all_finite ? errors[id] : !isfinite(errors[id]);
    for (size_t id = 0; sum > 0 && id < count; id++)
        errors[id] /= sum;
}

static gboolean measure_errors(const history *kept, size_t round, const upload *all, GError **error)
{
    const size_t n_models = MIN(round, kept->window + 2), n = kept->n_weights;
    const float *models[MAX_WINDOW + 2];
    for (size_t i = 0; i < n_models; i++)
        models[i] = model_at(kept, round + 1 - n_models + i);
    g_autofree double *expected = g_new(double, n);
    if (!bfgs_times_last_step(models, n_models, n, expected))
        return FAIL(error, ERROR_SYSTEM, "no memory for fldetector's window of %zu rounds", kept->window);
    const float *now = model_at(kept, round), *before = model_at(kept, round - 1);
    double *errors = kept->errors + round % kept->window * kept->n_clients;
    for (const upload *sent = all; sent != all + kept->n_clients; sent++) {
        const float *last = kept->uploads + sent->id * n;
        double squares = 0;
        for (size_t i = 0; i < n; i++) {
            const double miss =
                ((double)now[i] - sent->weights[i]) - ((double)before[i] - last[i]) - expected[i];
            squares += miss * miss;
        }
        errors[sent->id] = sqrt(squares);
    }
    turn_into_shares(errors, kept->n_clients);
    return TRUE;
}

static void flag_clients(const plugin *self, federation *run, const history *kept)
{
    g_autofree double *scores = g_new0(double, kept->n_clients);
    for (size_t i = 0; i < kept->window * kept->n_clients; i++)
        scores[i % kept->n_clients] += kept->errors[i] / (double)kept->window;
    rng stream = federation_stream(run, self, 0, 0);
    const double bound =
        clusters_upper_start(scores, kept->n_clients, self->args[GAP_SAMPLES].integer, &stream);
    json_t *by_id = json_object(), *flagged = json_array();
    for (size_t id = 0; id < kept->n_clients; id++) {
        g_autofree char *key = g_strdup_printf("%zu", id);
        json_object_set_new(by_id, key, json_from_double(scores[id]));
        if ((kept->flagged[id] = scores[id] >= bound))
            json_array_append_new(flagged, json_integer((json_int_t)id));
    }
    federation_record(run, "fldetector_detected_count", (double)json_array_size(flagged));
    federation_record_json(run, DETECTED_CLIENTS, flagged);
    federation_record_json(run, "fldetector_scores", by_id);
}

static gboolean watch_round(const plugin *self, federation *run, const history *kept, const upload *all,
                            GError **error)
{
    const size_t size = kept->n_weights * sizeof(float);
    memcpy(model_at(kept, run->round), run->global, size);
    /* Errors that leave the window before the first test are never read. */
    const gboolean is_read = run->round + (gint64)kept->window > first_tested_round(self);
    if (is_read && !measure_errors(kept, run->round, all, error))
        return FALSE;
    for (const upload *sent = all; sent != all + kept->n_clients; sent++)
        memcpy(kept->uploads + sent->id * kept->n_weights, sent->weights, size);
    if (run->round >= first_tested_round(self))
        flag_clients(self, run, kept);
    return TRUE;
}

static gboolean edit_all(const plugin *self, federation *run, upload *all, size_t *count, GError **error)
{
    const history kept = history_of(self, run);
    if (*count != kept.n_clients)
        return FAIL_AT(
            self->node, error,
            "fldetector needs each client's own upload; list it before any defense that merges them");
    const gboolean has_flagged = memchr(kept.flagged, TRUE, kept.n_clients) != NULL;
    if (!has_flagged && !watch_round(self, run, &kept, all, error))
        return FALSE;
    *count = 0;
    for (size_t k = 0; k < kept.n_clients; k++)
        if (!kept.flagged[all[k].id])
            all[(*count)++] = all[k];
    return TRUE;
}

static gboolean prepare(plugin *self, const run_spec *spec, GError **error)
{
    return spec->n_per_round == spec->n_clients ||
           FAIL_AT(self->node, error,
                   "fldetector follows each client from round to round, so remove clients_per_round");
}

static const char *idle(const plugin *self, const run_spec *spec)
{
    if (spec->n_clients < 3)
        return "flags nobody among fewer than 3 clients";
    return spec->n_rounds < first_tested_round(self)
               ? "tests nobody, as the run ends before start_round or round window_size + 2"
               : NULL;
}

const plugin_def defense_fldetector = {
    .name = "fldetector",
    .summary = "Leave out, for good, the clients whose updates do not follow from their earlier ones.",
    .params = params,
    .metrics = NAMES("fldetector_detected_count"),
    .breaks = { [PROPERTY_SPLIT_FREE] = "judges each client apart" },
    .neutral = NAMES("start_round", "1000000"),
    .prepare = prepare,
    .idle = idle,
    .edit_all = edit_all,
    .on_server = TRUE,
    .only_drops = TRUE,
};
