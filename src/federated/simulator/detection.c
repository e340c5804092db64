#include "federated/simulator/detection.h"

enum { PRECISION, RECALL, F1, FALSE_POSITIVES, MISSED, ACCURACY, FPR, FNR, N_METRICS };

const char *const detection_metrics[N_METRICS + 1] = {
    [PRECISION] = "detection_precision",
    [RECALL] = "detection_recall",
    [F1] = "detection_f1",
    [FALSE_POSITIVES] = "detection_false_positives",
    [MISSED] = "detection_missed",
    [ACCURACY] = "detection_accuracy",
    [FPR] = "detection_fpr",
    [FNR] = "detection_fnr",
};

/* A flag for each id; NULL without an attack, or with one that every client makes. */
static guint8 *find_attackers(const run_spec *spec)
{
    g_autofree guint8 *attacks = NULL;
    for (const plugin *each = spec->plugins; each != spec->plugins + spec->n_plugins; each++) {
        if (each->kind != PLUGIN_ATTACK || each->def->passive)
            continue;
        if (!each->targets)
            return NULL;
        attacks = attacks ? attacks : g_new0(guint8, spec->n_clients);
        for (size_t id = 0; id < spec->n_clients; id++)
            attacks[id] |= each->is_target[id];
    }
    return g_steal_pointer(&attacks);
}

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

void detection_record(federation *run)
{
    const json_t *flagged = json_object_get(run->round_metrics, DETECTED_CLIENTS);
    flagged = flagged ? flagged : json_object_get(run->latest_metrics, DETECTED_CLIENTS);
    g_autofree guint8 *attacks = flagged ? find_attackers(run->spec) : NULL;
    if (!attacks)
        return;
    double n_attackers = 0, caught = 0;
    for (size_t id = 0; id < run->spec->n_clients; id++)
        n_attackers += attacks[id];
    for (size_t i = 0; i < json_array_size(flagged); i++)
        caught += attacks[json_integer_value(json_array_get(flagged, i))];
    const double n_clients = (double)run->spec->n_clients, n_flagged = (double)json_array_size(flagged);
    const double wronged = n_flagged - caught, missed = n_attackers - caught;
    const double values[N_METRICS] = {
        [PRECISION] = share(caught, n_flagged),
        [RECALL] = share(caught, n_attackers),
        [F1] = share(2 * caught, n_flagged + n_attackers),
        [FALSE_POSITIVES] = wronged,
        [MISSED] = missed,
        [ACCURACY] = share(n_clients - wronged - missed, n_clients),
        [FPR] = share(wronged, n_clients - n_attackers),
        [FNR] = share(missed, n_attackers),
    };
    for (size_t i = 0; i < N_METRICS; i++)
        federation_record(run, detection_metrics[i], values[i]);
}
