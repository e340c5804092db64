/* What the clients' sizes must do to a mean. */
#include "aggregation/relations/relation.h"

static void split_client(round_pair *pair, G_GNUC_UNUSED unsigned variant, rng *stream)
{
    const client_round *source = pair->source;
    const size_t client = rng_below(stream, source->n_clients);
    const double part = 1 + (double)rng_below(stream, (uint64_t)source->sizes[client] - 1);
    round_free(pair->followup);
    pair->followup = round_repeat_client(source, client, source->n_clients);
    pair->followup->sizes[client] -= part;
    pair->followup->sizes[source->n_clients] = part;
}

static void add_empty_client(round_pair *pair, unsigned variant, rng *stream)
{
    const client_round *source = pair->source;
    const size_t places[] = { source->n_clients, 0, rng_below(stream, source->n_clients) };
    const size_t place = places[variant % G_N_ELEMENTS(places)];
    round_free(pair->followup);
    pair->followup = round_repeat_client(source, 0, place);
    pair->followup->sizes[place] = 0;
    for (size_t i = 0; i < source->width; i++)
        round_update(pair->followup, place)[i] = variant % 2 ? -100 : 100;
}

static void expect_mean(round_pair *pair, G_GNUC_UNUSED unsigned variant, G_GNUC_UNUSED rng *stream)
{
    const client_round *source = pair->source;
    pair->factor = 0;
    for (size_t i = 0; i < source->width; i++) {
        double sum = 0, total = 0;
        for (size_t client = 0; client < source->n_clients; client++) {
            sum += source->sizes[client] * round_update(source, client)[i];
            total += source->sizes[client];
        }
        pair->offset[i] = sum / total;
    }
}

const aggregator_relation aggregator_client_split = {
    .base.name = "client_split",
    .base.summary = "Two clients with one update count as one client with the sum of their sizes.",
    .base.usual_cause = "sizes that are ignored, or paired with the wrong updates",
    .base.method = &aggregator_method,
    .base.needs = SUBJECT_WEIGHS_ROWS,
    .scope = FOR_MEAN,
    .change = split_client,
};

const aggregator_relation aggregator_zero_size = {
    .base.name = "zero_size",
    .base.summary = "A client of size 0 changes nothing.",
    .base.usual_cause = "sizes that are ignored, or a size of 0 that is replaced by a default",
    .base.method = &aggregator_method,
    .base.needs = SUBJECT_WEIGHS_ROWS,
    .scope = FOR_MEAN,
    .change = add_empty_client,
};

/* A weighted median keeps all the other relations of a mean. */
const aggregator_relation aggregator_weighted_mean = {
    .base.name = "weighted_mean",
    .base.summary =
        "The aggregate is the mean of the updates, weighted by any sizes that the function takes.",
    .base.method = &aggregator_method,
    .scope = FOR_MEAN,
    .change = expect_mean,
};
