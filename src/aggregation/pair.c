#include "aggregation/pair.h"

#include <math.h>

#include "base/hash.h"

/* Of the largest number in the updates. It allows for sums in float32, and for iterations that stop when they
 * are near enough. */
static const double rounding = 1e-4;

static const aggregator_relation *relation_of(const test_case *self)
{
    return (const aggregator_relation *)self->steps->relation;
}

void pair_free(void *pair)
{
    round_free(((round_pair *)pair)->source);
    round_free(((round_pair *)pair)->followup);
    g_free(pair);
}

static round_pair *make_pair(const test_case *self)
{
    const round_pair *saved = self->check->settings;
    const client_round *source = saved ? saved->source : (const client_round *)self->base;
    const client_round *followup = saved ? saved->followup : source;
    round_pair *pair = g_new(round_pair, 1);
    *pair = saved ? *saved : (round_pair){ .factor = 1 };
    pair->source = round_select(source, NULL, source->n_clients);
    pair->followup = round_select(followup, NULL, followup->n_clients);
    rng stream = rng_stream(self->steps->seed, "change", 0, 0);
    if (!saved && relation_of(self)->change)
        relation_of(self)->change(pair, self->steps->variant, &stream);
    pair->followup->is_second_round = relation_of(self)->is_second_round;
    if (!pair->tolerance)
        pair->tolerance = rounding * fmax(round_magnitude(pair->source), round_magnitude(pair->followup));
    return pair;
}

static void add_runs(test_case *self)
{
    if (self->n_runs)
        return;
    const aggregator_relation *relation = relation_of(self);
    round_pair *pair = self->state = make_pair(self);
    self->free_state = pair_free;
    test_case_add_run(self, (subject_run){ .input = &pair->source->base, .role = RUN_SOURCE, .kept = TRUE });
    test_case_add_run(self, (subject_run){ .input = &pair->followup->base,
                                           .role = RUN_FOLLOWUP,
                                           .fresh = relation->base.control == CONTROL_REPEATS,
                                           .may_stall = relation->may_stall });
}

const double *pair_aggregate(const test_case *self, size_t run)
{
    return output_find(self->runs[run].output, OUTPUT_AGGREGATE).items;
}

double pair_expected(const test_case *self, size_t coordinate)
{
    const round_pair *pair = pair_of(self);
    return pair->offset[coordinate] +
           (pair->factor ? pair->factor * pair_aggregate(self, SOURCE)[coordinate] : 0);
}

gboolean pair_runs_agree(const test_case *self, size_t a, size_t b)
{
    gboolean agree = TRUE;
    for (size_t i = 0; i < pair_of(self)->source->width; i++)
        agree &= fabs(pair_aggregate(self, a)[i] - pair_aggregate(self, b)[i]) <= pair_of(self)->tolerance;
    return agree;
}

void pair_compare(test_case *self)
{
    const round_pair *pair = pair_of(self);
    const gboolean is_repeat = relation_of(self)->base.control == CONTROL_REPEATS;
    gboolean is_finite = TRUE;
    for (size_t i = 0; i < pair->source->width; i++) {
        const double expected = pair_expected(self, i), actual = pair_aggregate(self, FOLLOWUP)[i];
        /* Twice NaN is a fault, but no sign of chance. */
        const gboolean is_excused = is_repeat && !isfinite(expected) && !isfinite(actual);
        is_finite &= isfinite(expected) && isfinite(actual);
        self->rows.excused += is_excused;
        self->rows.compared += !is_excused;
        self->rows.violating += !is_excused && !(fabs(actual - expected) <= pair->tolerance);
    }
    self->result = self->rows.violating ? CASE_VIOLATED : self->rows.compared ? CASE_HELD : CASE_UNCLEAR;
    self->reason = is_finite ? NULL : "an aggregate is not finite";
}

static void compare(test_case *self)
{
    (relation_of(self)->compare ? relation_of(self)->compare : pair_compare)(self);
}

static case_digests digest(const test_case *finished)
{
    uint64_t all = 0;
    for (size_t run = 0; run < MIN(finished->n_runs, N_PAIR_RUNS); run++)
        if (finished->runs[run].output)
            all = hash_digest(all, pair_aggregate(finished, run),
                              pair_of(finished)->source->width * sizeof(double));
    return (case_digests){ .all = all };
}

const case_method aggregator_method = {
    .add_runs = add_runs,
    .compare = compare,
    .summarize = pair_summarize,
    .show = pair_show,
    .save = pair_save,
    .digest = digest,
};
