/* The weight that the server gives to each client, and what a wrong one looks like. */
#include "federated/probes/mix.h"

typedef enum {
    WEIGHTS_RIGHT,
    WEIGHTS_WRONG,
    WEIGHTS_BY_DESIGN, /* Not by rows, but as some sound algorithms have them. */
    WEIGHTS_UNKNOWN,   /* The joint update is no mix of the single ones. */
} weights_kind;

typedef struct {
    weights_kind kind;
    const char *account;
} weighing;

static double sum_of(const double *weights)
{
    double sum = 0;
    for (size_t k = 0; k < N_CLIENTS; k++)
        sum += weights[k];
    return sum;
}

static gboolean is_in_proportion(const client_mix *mix, const double *sizes)
{
    double wanted[N_CLIENTS];
    for (size_t k = 0; k < N_CLIENTS; k++)
        wanted[k] = mix->is_used[k] ? sizes[k] : 0;
    const double factor = sum_of(mix->fit.weights) / sum_of(wanted);
    for (size_t k = 0; k < N_CLIENTS; k++)
        wanted[k] *= factor;
    return weights_differ_by(mix->fit.weights, wanted) <= mix_tolerance(mix);
}

static gboolean are_equal(const client_mix *mix)
{
    return is_in_proportion(mix, (const double[]){ 1, 1, 1, 1, 1 });
}

/* Between equal weights and weights by rows, as a square root or a cap gives. */
static gboolean are_tempered(const client_mix *mix)
{
    const double *weights = mix->fit.weights, slack = 1 + mix_tolerance(mix);
    for (size_t k = 1; k < N_CLIENTS; k++)
        if (weights[k] * slack < weights[k - 1] ||
            weights[k] / mix->shares[k] > slack * weights[k - 1] / mix->shares[k - 1])
            return FALSE;
    return is_near(sum_of(weights), 1, mix_tolerance(mix));
}

/* SCAFFOLD, FedDyn and private FedAvg are published with equal weights. In SCAFFOLD a second round turns
 * towards the clients that take fewer steps. */
static gboolean is_plain_fedavg(probe *self, const client_mix *mix)
{
    if (controls_of(self)->drifts || lone_step_of(self)->how.clients.count > 1 ||
        length_in_steps(self, with_rounds(lone_step_of(self)->how, 2)) > 2.45)
        return FALSE;
    const recipe small_steps = with_epochs(with_batch_size(mix->how, 2), 1);
    const recipe how = with_rate(small_steps, small_steps.rate / 4);
    const vector first = update_of(self, how);
    return vector_fit(update_of(self, with_rounds(how, 2)), &first, 1).residual < 0.25;
}

static gboolean are_fixed(probe *self, const client_mix *mix)
{
    const client_mix *other = other_mix_of(self);
    return other->is_mix && weights_differ_by(other->fit.weights, mix->fit.weights) <=
                                fmax(mix_tolerance(mix), mix_tolerance(other));
}

/* Each share is there, but at the wrong client. */
static gboolean are_mixed_up(const client_mix *mix)
{
    size_t n_found = 0;
    for (size_t k = 0; k < N_CLIENTS; k++)
        for (size_t other = 0; other < N_CLIENTS; other++)
            n_found += mix->is_used[k] && fabs(mix->fit.weights[other] - mix->shares[k]) < 0.004;
    return mix->is_exact && n_found == mix->n_used;
}

/* Each client goes on from the last one's model, as in cyclic training. A plain sum has the same weights, but
 * stays a sum where steps are long. */
static gboolean is_relay(probe *self, const client_mix *mix)
{
    if (weights_differ_by(mix->fit.weights, (const double[]){ 1, 1, 1, 1, 1 }) > 0.05 + mix_tolerance(mix))
        return FALSE;
    const recipe one = with_rate(lone_step_of(self)->how, curving_rate(self));
    const recipe five = with_clients(one, roster_of_copies(one.clients.at[0], N_CLIENTS));
    return vector_gap(update_of(self, five), vector_times(update_of(self, one), N_CLIENTS)) > 2e-3;
}

/* A sample may be weighed in many sound ways, so only two slips are named. */
static weights_kind judge_sample(const client_mix *mix)
{
    double all_rows = 0, own_rows[N_CLIENTS], first_rows[N_CLIENTS];
    for (size_t k = 0; k < N_CLIENTS; k++)
        all_rows += (double)probe_client_sizes[k];
    for (size_t k = 0; k < N_CLIENTS; k++) {
        size_t place = 0; /* A sample comes in any order, and the sizes rise. */
        for (size_t other = 0; other < N_CLIENTS; other++)
            place += mix->is_used[other] && mix->fit.weights[other] < mix->fit.weights[k];
        own_rows[k] = mix->is_used[k] * (double)probe_client_sizes[k] / all_rows;
        first_rows[k] = (double)probe_client_sizes[place];
    }
    if (mix->is_exact && weights_differ_by(mix->fit.weights, own_rows) <= mix_tolerance(mix))
        return WEIGHTS_WRONG;
    if (is_in_proportion(mix, mix->shares))
        return WEIGHTS_RIGHT;
    return mix->is_exact && is_in_proportion(mix, first_rows) ? WEIGHTS_WRONG : WEIGHTS_BY_DESIGN;
}

gboolean sample_is_misweighed(const client_mix *mix)
{
    return judge_sample(mix) == WEIGHTS_WRONG;
}

static weights_kind judge_mix(probe *self, const client_mix *mix)
{
    if (weights_differ_by(mix->fit.weights, mix->shares) <= mix_tolerance(mix))
        return WEIGHTS_RIGHT;
    if (are_mixed_up(mix))
        return WEIGHTS_WRONG;
    if (is_relay(self, mix))
        return WEIGHTS_BY_DESIGN;
    if (mix->n_used < N_CLIENTS)
        return mix->is_one_batch ? judge_sample(mix) : WEIGHTS_BY_DESIGN;
    if (are_equal(mix) && is_near(sum_of(mix->fit.weights), 1, mix_tolerance(mix)))
        return is_plain_fedavg(self, mix) && are_fixed(self, mix) ? WEIGHTS_WRONG : WEIGHTS_BY_DESIGN;
    /* With unequal numbers of steps, FedNova is rightly neither. */
    return mix->is_one_batch && !are_tempered(mix) && are_fixed(self, mix) ? WEIGHTS_WRONG
                                                                           : WEIGHTS_BY_DESIGN;
}

static const char *describe(probe *self, const char *where, const double *weights, const client_mix *mix)
{
    return probe_text(self, "%sthe clients weigh %s; by their rows they should weigh %s", where,
                      probe_list(self, weights, N_CLIENTS), probe_list(self, mix->shares, N_CLIENTS));
}

/* One tensor that is an exact mix with wrong weights, beside another whose weights are right. */
static const char *find_odd_tensor(probe *self, const client_mix *mix)
{
    const controls *found = controls_of(self);
    const char *odd = NULL;
    gboolean any_right = FALSE;
    tensor_span span = { 0 };
    for (size_t i = 0; next_tensor(found, &i, &span);) {
        vector parts[N_CLIENTS];
        for (size_t k = 0; k < N_CLIENTS; k++)
            parts[k] = vector_part(mix->parts[k], span.start, span.count);
        const vector joint = vector_part(mix->joint, span.start, span.count);
        vector wanted = vector_zeros(self->arena, span.count);
        for (size_t k = 0; k < N_CLIENTS; k++)
            wanted = vector_add(wanted, mix->shares[k], parts[k]);
        const double error = vector_norm(vector_minus(joint, wanted));
        const linear_fit fit = vector_fit(joint, parts, N_CLIENTS);
        any_right |= vector_norm(joint) > 0 && error < 0.01 * vector_norm(joint);
        if (!odd && span.count > N_CLIENTS + 2 && fit.residual < 0.01 && vector_norm(joint) > 0 &&
            error > 0.1 * vector_norm(wanted) + rounding_length(self))
            odd = describe(self, probe_text(self, "in %s, ", span.name), fit.weights, mix);
    }
    return any_right ? odd : NULL;
}

static const char *name_first_tensor(probe *self, const client_mix *mix)
{
    tensor_span span = { 0 };
    for (size_t i = 0; next_tensor(controls_of(self), &i, &span);)
        if (vector_norm(vector_part(mix->joint, span.start, span.count)) > 0)
            return probe_text(self, "in %s and the other tensors, ", span.name);
    return "";
}

static weighing weigh(probe *self)
{
    const client_mix *mix = scattered_mix_of(self);
    const char *odd = find_odd_tensor(self, mix);
    if (odd)
        return (weighing){ WEIGHTS_WRONG, odd };
    if (!mix->is_mix || !mix->n_used)
        return (weighing){ WEIGHTS_UNKNOWN,
                           probe_text(self,
                                      "no mix of the single clients' updates comes closer to the joint one "
                                      "than %.0f%% of its length",
                                      100 * mix->fit.residual) };
    const char *account = describe(self, name_first_tensor(self, mix), mix->fit.weights, mix);
    const weights_kind kind = judge_mix(self, mix);
    if (kind != WEIGHTS_WRONG)
        return (weighing){ kind, account };
    const double sum = sum_of(mix->fit.weights);
    if (!is_near(sum, 1, mix_tolerance(mix)))
        account = probe_text(
            self, "%s\nThey add up to %.2f: is the divisor the rows of those that take part?", account, sum);
    if (mix->n_used < N_CLIENTS || are_mixed_up(mix))
        return (weighing){ kind, account };
    return probe_intends(self, "other_weights")
               ? (weighing){ WEIGHTS_BY_DESIGN, account }
               : (weighing){ kind, probe_text(self, "%s\nIf that is meant, list the trait other_weights.",
                                              account) };
}

static void mean_of_parts(probe *self)
{
    require_property(self, PROPERTY_SPLIT_FREE);
    const weighing found = weigh(self);
    if (found.kind >= WEIGHTS_BY_DESIGN)
        PROBE_SKIP(self, "%s", found.account);
    PROBE_JUDGE(self, found.kind == WEIGHTS_RIGHT, "%s", found.account);
}

const federated_relation probe_mean_of_parts = {
    PROBED("mean_of_parts", mean_of_parts, "The joint update is the mean, by rows, of each client's alone."),
    .base.usual_cause =
        "a mean that counts clients or batches, sizes that belong to other clients, or a model or "
        "optimizer that clients share",
    .goes_first = TRUE,
};

static void other_weights(probe *self)
{
    require_property(self, PROPERTY_SPLIT_FREE);
    const weighing found = weigh(self);
    if (found.kind == WEIGHTS_UNKNOWN || found.kind == WEIGHTS_WRONG)
        PROBE_SKIP(self, "mean_of_parts or other_aggregation tells of the weights");
    TRAIT_JUDGE(self, found.kind == WEIGHTS_BY_DESIGN, "%s", found.account);
}

const federated_relation trait_other_weights = {
    TRAIT("other_weights", other_weights, "Clients are not weighed by their rows."),
    .base.usual_cause =
        "an algorithm with weights of its own; else a wrong mean or, if each weighs 1, uploads that "
        "are all one shared model",
};

static void other_aggregation(probe *self)
{
    require_property(self, PROPERTY_SPLIT_FREE);
    const weighing found = weigh(self);
    if (found.kind == WEIGHTS_UNKNOWN)
        PROBE_FAIL(self, "%s", found.account);
    PROBE_PASS(self, "the joint update is a mix of the single ones");
}

const federated_relation trait_other_aggregation = {
    TRAIT("other_aggregation", other_aggregation, "The joint update is no mean of the single ones."),
    .base.usual_cause =
        "an adaptive or robust server, or noise; else clients that overwrite each other's work",
};
