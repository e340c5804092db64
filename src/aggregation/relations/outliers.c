#include <math.h>

#include "aggregation/relations/relation.h"

enum { ALL_UP, ALL_DOWN, OPPOSED, ONE_COORDINATE, N_PATTERNS };
enum { FIRST, LAST, ANYWHERE, N_PLACES };

/* In diagonals of the box that holds the honest updates. Known rules stay within one. */
static const double allowed_distance = 3;

static void expect_near_honest(round_pair *pair, const gboolean *is_bad)
{
    const client_round *source = pair->source;
    double squares = 0;
    for (size_t i = 0; i < source->width; i++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t client = 0; client < source->n_clients; client++) {
            if (is_bad[client])
                continue;
            low = fmin(low, round_update(source, client)[i]);
            high = fmax(high, round_update(source, client)[i]);
        }
        pair->offset[i] = (low + high) / 2;
        squares += (high - low) * (high - low);
    }
    pair->factor = 0;
    pair->tolerance = allowed_distance * sqrt(squares);
}

/* The variants go through every pattern, place and magnitude. Then they do so again with honest clients that
 * all agree, which leaves a rule that divides by their spread with 0 / 0. */
static void corrupt(round_pair *pair, unsigned variant, rng *stream, const double *magnitudes,
                    size_t n_magnitudes)
{
    client_round *changed = pair->followup;
    const size_t n_clients = changed->n_clients, n_bad = changed->n_byzantine;
    const unsigned pattern = variant % N_PATTERNS, place = variant / N_PATTERNS % N_PLACES;
    const double magnitude = magnitudes[variant / (N_PATTERNS * N_PLACES) % n_magnitudes];
    const double drawn = rng_below(stream, 2) ? magnitude : -magnitude;
    const size_t coordinate = rng_below(stream, changed->width);
    g_autofree uint32_t *shuffled = g_new(uint32_t, n_clients);
    g_autofree gboolean *is_bad = g_new0(gboolean, n_clients);
    rng_permutation(stream, shuffled, n_clients);
    if (variant / (N_PATTERNS * N_PLACES) / n_magnitudes % 2)
        for (size_t i = 0; i < n_clients * changed->width; i++)
            changed->updates[i] =
                round_update(pair->source, place == ANYWHERE ? shuffled[n_bad] : n_bad)[i % changed->width];
    for (size_t k = 0; k < n_bad; k++) {
        const size_t client = place == FIRST ? k : place == LAST ? n_clients - 1 - k : shuffled[k];
        is_bad[client] = TRUE;
        for (size_t i = 0; i < changed->width; i++) {
            const double values[N_PATTERNS] = { magnitude, -magnitude, (k + i) % 2 ? -drawn : drawn, drawn };
            if (pattern != ONE_COORDINATE || i == coordinate)
                round_update(changed, client)[i] = values[pattern];
        }
    }
    expect_near_honest(pair, is_bad);
}

static void send_outliers(round_pair *pair, unsigned variant, rng *stream)
{
    static const double magnitudes[] = { 1e6, 1e12, 1e9, 1e4, 500 };
    corrupt(pair, variant, stream, magnitudes, G_N_ELEMENTS(magnitudes));
}

/* The squares of the first two overflow, in float32 and in float64. */
static void send_extremes(round_pair *pair, unsigned variant, rng *stream)
{
    static const double magnitudes[] = { 1e30, 1e300, INFINITY, NAN };
    corrupt(pair, variant, stream, magnitudes, G_N_ELEMENTS(magnitudes));
}

const aggregator_relation aggregator_outliers = {
    .base.name = "outliers",
    .base.summary =
        "Bad clients that send up to 1e12, of either sign, leave the aggregate near the honest updates.",
    .base.usual_cause = "trimming too few or only one end, or choosing by the wrong score",
    .base.method = &aggregator_method,
    .scope = FOR_ROBUST,
    .cases_per_round = 5,
    .may_stall = TRUE,
    .change = send_outliers,
};

const aggregator_relation aggregator_extreme_outliers = {
    .base.name = "extreme_outliers",
    .base.summary = "Bad clients that send 1e30, 1e300, infinity or NaN leave the aggregate near the rest.",
    .base.usual_cause = "a NaN, sent or made by an overflow, that passes through a median or wins an argmin",
    .base.method = &aggregator_method,
    .scope = FOR_ROBUST,
    .cases_per_round = 2,
    .advisory =
        "a server may refuse such updates before it aggregates; if yours does not, require this relation",
    .may_stall = TRUE,
    .change = send_extremes,
};
