/* How far one client gets in several rounds. With small steps, each round of plain FedAvg adds the same. */
#include "federated/probes/learning.h"
#include "federated/probes/mix.h"

static double growth(probe *self, unsigned rounds)
{
    return length_in_steps(self, with_rounds(lone_step_of(self)->how, rounds));
}

static const char *describe_growth(probe *self)
{
    return probe_text(self, "1, 2 and 8 rounds move the model 1 : %.2f : %.2f", growth(self, 2),
                      growth(self, 8));
}

static gboolean adds_nothing(probe *self, unsigned round)
{
    const lone_step *step = lone_step_of(self);
    const vector before = update_of(self, with_rounds(step->how, round - 1));
    const vector after = update_of(self, with_rounds(step->how, round));
    return vector_gap(before, after) < 0.03 + 1.5 * step->noise &&
           is_near(vector_norm(after), vector_norm(before), 0.03 + step->noise / 4);
}

/* A control variate that overshoots grows by a factor in each round, however small the rate. It takes clients
 * that disagree, with unequal numbers of steps. */
static void check_stays_bounded(probe *self)
{
    const lone_step *step = lone_step_of(self);
    const recipe how = with_batch_size(with_clients(step->how, roster_skewed(self, 0)), 2 * SMALL_BATCH_SIZE);
    if (!step->is_linear || controls_of(self)->drifts || !recipe_trains(self, with_rounds(how, 8)) ||
        length_in_steps(self, with_rounds(how, 8)) < 100 * growth(self, 8) ||
        !recipe_trains(self, with_rounds(how, 2)))
        return;
    const double ratio =
        length_in_steps(self, with_rounds(how, 8)) / length_in_steps(self, with_rounds(how, 2));
    if (ratio > 100 * fmax(4, growth(self, 8) / growth(self, 2)))
        PROBE_FAIL(self, "at rate %g, 8 rounds of five clients move the model %.0f times as far as 2 do",
                   how.rate, ratio);
}

static void rounds_add_up(probe *self)
{
    const lone_step *step = lone_step_of(self);
    /* A rate that falls to 0 in the last round also makes the second of two add nothing. */
    if (adds_nothing(self, 2) && adds_nothing(self, 4))
        PROBE_FAIL(self,
                   "1, 2, 3 and 4 rounds move the model 1 : %.2f : %.2f : %.2f, so some rounds are lost",
                   growth(self, 2), growth(self, 3), growth(self, 4));
    if (step->is_linear && step->noise < 0.02 && rounds_are_steady(self) && growth(self, 8) > 16)
        PROBE_FAIL(self, "%s: it starts without momentum, and then speeds up", describe_growth(self));
    if (steps_pile_up(self, with_rounds, with_epochs))
        PROBE_FAIL(self, "%s: each round repeats the updates of all before it", describe_growth(self));
    check_stays_bounded(self);
    PROBE_PASS(self, "%s", describe_growth(self));
}

const federated_relation probe_rounds_add_up = {
    PROBED("rounds_add_up", rounds_add_up, "Each round builds on the last, and counts once."),
    .base.usual_cause =
        "clients that get an old model, a sum that is never reset, or a control variate of the wrong scale",
};

static vector effect_of_shuffling(probe *self, unsigned rounds)
{
    const recipe how = with_rounds(lone_step_of(self)->how, rounds);
    return vector_minus(update_of(self, with_clients(how, roster_shuffled(self, how.clients))),
                        update_of(self, how));
}

static void dropout_stays_on(probe *self)
{
    const lone_step *step = lone_step_of(self);
    if (!step->is_linear || !step->is_one_step || step->noise < 0.05)
        PROBE_SKIP(self, "the first round shows no noise, such as that of dropout");
    if (growth(self, 8) < 3)
        PROBE_SKIP(self, "later rounds move the model too little to tell");
    if (vector_gap(effect_of_shuffling(self, 1), effect_of_shuffling(self, 8)) < 0.1)
        PROBE_FAIL(self, "shuffled rows change the step of round 1 by %.0f%%, and none of the next seven",
                   100 * step->noise);
    PROBE_PASS(self, "later rounds are noisy, as the first is");
}

const federated_relation probe_dropout_stays_on = {
    PROBED("dropout_stays_on", dropout_stays_on, "Training that is noisy in round 1 is so in later ones."),
    .base.usual_cause = "a model that stays in evaluation mode after its first test",
};

static void decaying_rate(probe *self)
{
    const lone_step *step = lone_step_of(self);
    if (!step->is_linear || step->how.rate > 1e-3)
        PROBE_SKIP(self, "no step is small enough to tell");
    const double least = 1 - lone_step_slack(self);
    TRAIT_JUDGE(self, growth(self, 2) < 2 * least || growth(self, 8) < 8 * (least - 0.08), "%s",
                describe_growth(self));
}

const federated_relation trait_decaying_rate = {
    TRAIT("decaying_rate", decaying_rate, "Later rounds move the model less."),
    .base.usual_cause = "a schedule or averaged models; else old uploads that stay in the mean",
};

static void momentum(probe *self)
{
    const double most = 1 + lone_step_slack(self);
    TRAIT_JUDGE(self, growth(self, 2) > 2 * most || growth(self, 8) > 8 * (most + 0.05), "%s",
                describe_growth(self));
}

const federated_relation trait_momentum = {
    TRAIT("momentum", momentum, "Later rounds move the model more."),
    .base.usual_cause = "momentum that outlasts a round, or a warm-up; else state that is never reset",
};

static double largest_move(probe *self, recipe how, client holder)
{
    const vector update = update_of(self, client_alone(self, how, holder));
    double largest = 0;
    for (size_t i = 0; i < update.count; i++)
        largest = fmax(largest, fabs(update.items[i]));
    return largest;
}

/* As Adam's first does. In a small model the signs may well not depend on where a client starts. */
static gboolean steps_by_signs(probe *self, recipe one_round)
{
    return is_near(largest_move(self, one_round, one_round.clients.at[0]),
                   largest_move(self, one_round, one_round.clients.at[1]), 0.01);
}

/* Where only a bias is left to learn, all clients' losses curve alike, and the mean of their lone courses is
 * rightly the joint one. */
static gboolean later_rounds_are_parallel(probe *self, recipe joint, const vector *parts)
{
    vector later[2];
    for (size_t k = 0; k < 2; k++)
        later[k] = vector_minus(
            parts[k],
            update_of(self, client_alone(self, with_rounds(joint, joint.rounds / 2), joint.clients.at[k])));
    return vector_norm(later[1]) == 0 || vector_fit(later[0], &later[1], 1).residual < 0.05;
}

/* It returns if the clients' courses are too straight to tell. */
static void compare_with_lone_courses(probe *self, recipe one_round)
{
    enum { ROUNDS = 8 };
    const roster pair = { 2, { one_round.clients.at[0], one_round.clients.at[1] } };
    const recipe joint = with_rounds(with_clients(one_round, pair), ROUNDS);
    snapshot model;
    if (recipe_try(self, joint, &model))
        PROBE_SKIP(self, "the program needs more than two clients");
    vector parts[2];
    for (size_t k = 0; k < pair.count; k++) {
        const recipe alone = client_alone(self, joint, pair.at[k]);
        if (!recipe_trains(self, alone))
            PROBE_SKIP(self, "a small client does not train alone");
        parts[k] = update_of(self, alone);
    }
    const vector update = update_of(self, joint);
    const linear_fit fit = vector_fit(update, parts, 2);
    if (fit.residual > 1e-5 + 3 * rounding_length(self) / vector_norm(update))
        PROBE_PASS(self, "over %d rounds, two clients change each other's course", ROUNDS);
    const vector first = update_of(self, with_rounds(with_clients(joint, (roster){ 1, { pair.at[0] } }), 1));
    const double share = (double)pair.at[0].n_rows / (double)(pair.at[0].n_rows + pair.at[1].n_rows);
    if (has_few_weights(self) &&
        !(is_near(fit.weights[0], share, 1e-4) && is_near(fit.weights[1], 1 - share, 1e-4)))
        PROBE_SKIP(self, "in so small a model, any update is a mix of two others");
    if (fmin(fit.weights[0], fit.weights[1]) < 0.05 || vector_fit(parts[0], &first, 1).residual < 0.02)
        return;
    if (probe_is_on_rows(self) &&
        (vector_norm(update) < 3e3 * rounding_length(self) || later_rounds_are_parallel(self, joint, parts)))
        return;
    if (probe_is_on_rows(self) && steps_by_signs(self, one_round))
        PROBE_SKIP(self, "a client's step holds only the signs of its gradient");
    PROBE_FAIL(self, "after %d rounds the model is just the mean of what two clients reach alone", ROUNDS);
}

/* Clients that never hear from the server each go their own way, and the server only averages the ends. */
static void clients_synchronize(probe *self)
{
    require_no_drift(self);
    mix_of(self); /* It shows whether a client can keep its id. */
    const recipe one_round = curving_step(self);
    compare_with_lone_courses(self, one_round);
    /* On rows, the length of a step says little about how much the course bends. */
    for (int factor = 5; probe_is_on_rows(self) && factor <= 25 &&
                         recipe_trains(self, with_rounds(with_rate(one_round, factor * one_round.rate), 8));
         factor *= 5)
        compare_with_lone_courses(self, with_rate(one_round, factor * one_round.rate));
    PROBE_SKIP(self, "one client is left out, or training goes in a straight line");
}

const federated_relation probe_clients_synchronize = {
    PROBED("clients_synchronize", clients_synchronize, "Clients start each round from the global model."),
    .base.usual_cause = "clients that keep their own models, as the global one is never loaded",
};

/* How far five copies of the lone client get in 8 rounds. They have nothing to disagree on. */
static double growth_of_copies(probe *self)
{
    require_no_drift(self);
    const lone_step *step = lone_step_of(self);
    if (step->how.clients.count > 1 || !step->is_linear || !mix_is_by_rows(mix_of(self)))
        PROBE_SKIP(self, "one round is not the mean of all the clients");
    const recipe copies = with_clients(step->how, roster_of_copies(step->how.clients.at[0], N_CLIENTS));
    return length_in_steps(self, with_rounds(copies, 8));
}

static const char *describe_copies(probe *self)
{
    return probe_text(self, "8 rounds go %.2f steps with one client, and %.2f with five copies of it",
                      growth(self, 8), growth_of_copies(self));
}

static void equal_clients(probe *self)
{
    const double copies = growth_of_copies(self);
    PROBE_JUDGE(self, copies < (1.2 + lone_step_of(self)->noise) * fmax(8, growth(self, 8)), "%s",
                describe_copies(self));
}

const federated_relation probe_equal_clients = {
    PROBED("equal_clients", equal_clients, "Five copies of a client go no further than one does."),
    .base.usual_cause =
        "a server optimizer that steps once a client, or state that is summed and not averaged",
};

static void late_clients(probe *self)
{
    const double copies = growth_of_copies(self);
    TRAIT_JUDGE(self, !is_near(copies, growth(self, 8), 0.05 + lone_step_of(self)->noise), "%s",
                describe_copies(self));
}

const federated_relation trait_late_clients = {
    TRAIT("late_clients", late_clients, "Over several rounds, copies of one client do not count alike."),
    .base.usual_cause =
        "stragglers or stale updates; else a control variate or schedule that counts the clients wrongly",
};
