/* What one client does within a round: its epochs, its batches and its rows. */
#include "federated/probes/lone_step.h"

static const lone_step *single_step(probe *self)
{
    const lone_step *step = lone_step_of(self);
    if (!step->is_one_step)
        PROBE_SKIP(self, "the program does not train on one full batch");
    return step;
}

static double two_epochs(probe *self)
{
    return length_in_steps(self, with_epochs(lone_step_of(self)->how, 2));
}

/* The lone client with its rows repeated, and so with more batches of the same gradient. */
static recipe with_rows_times(probe *self, double factor)
{
    const client holder = single_step(self)->how.clients.at[0];
    return lone_recipe_for(self, client_resized(self, holder, (size_t)(factor * (double)holder.n_rows)));
}

/* Plain SGD takes three steps on two batches and a half. */
static double three_batches(probe *self)
{
    return length_in_steps(self, with_rows_times(self, 2.5));
}

static void epochs_add_up(probe *self)
{
    const double epochs = two_epochs(self), slack = lone_step_slack(self);
    const gboolean epochs_are_lost = is_near(epochs, 1, slack / 2);
    if (epochs_are_lost && three_batches(self) > 1.5)
        PROBE_FAIL(self, "2 epochs go %.2f times as far as 1, though 3 batches go %.2f times as far as 1",
                   epochs, three_batches(self));
    if (epochs_are_lost)
        PROBE_SKIP(self, "neither epochs nor batches add steps");
    if (steps_pile_up(self, with_epochs, with_rounds))
        PROBE_FAIL(self,
                   "2 epochs go %.2f times as far as 1: each step repeats the gradients of all before it",
                   epochs);
    if (lone_step_of(self)->is_one_step && is_near(epochs, 2, slack) && three_batches(self) > 4.5)
        PROBE_FAIL(self, "2 epochs go twice as far as 1, but 3 batches go %.2f times as far as 1",
                   three_batches(self));
    PROBE_PASS(self, "2 epochs go %.2f times as far as 1", epochs);
}

const federated_relation probe_epochs_add_up = {
    PROBED("epochs_add_up", epochs_add_up, "Each epoch and batch builds on the last, and counts once."),
    .base.usual_cause =
        "gradients that are not zeroed, a loader that runs dry after one epoch, or a model or "
        "optimizer that starts anew in each epoch",
};

static void local_momentum(probe *self)
{
    TRAIT_JUDGE(self, two_epochs(self) > 2 * (1 + lone_step_slack(self)),
                "2 epochs go %.2f times as far as 1", two_epochs(self));
}

const federated_relation trait_local_momentum = {
    TRAIT("local_momentum", local_momentum, "A client's later steps are longer."),
    .base.usual_cause = "momentum or a warm-up; else gradients that are not zeroed",
};

static void local_decay(probe *self)
{
    const lone_step *step = single_step(self);
    if (!step->is_linear || step->how.rate > 1e-3)
        PROBE_SKIP(self, "no step is small enough to tell");
    const double slack = lone_step_slack(self), epochs = two_epochs(self);
    TRAIT_JUDGE(self, epochs < 2 * (1 - slack) && epochs > 1 + slack, "2 epochs go %.2f times as far as 1",
                epochs);
}

const federated_relation trait_local_decay = {
    TRAIT("local_decay", local_decay, "A client's later steps are shorter."),
    .base.usual_cause = "Adam, or a schedule within the round; else one that steps too often",
};

static void fixed_steps(probe *self)
{
    TRAIT_JUDGE(self, three_batches(self) < 1.3, "3 batches go %.2f times as far as 1", three_batches(self));
}

const federated_relation trait_fixed_steps = {
    TRAIT("fixed_steps", fixed_steps, "A client with more batches goes no further."),
    .base.usual_cause = "a set number of steps, or an averaged update; else a step outside the batch loop",
};

static double larger_batch(probe *self)
{
    const recipe how = single_step(self)->how;
    return length_in_steps(self, with_batch_size(how, 2 * how.batch_size));
}

static void rows_twice(probe *self)
{
    const recipe doubled = with_batch_size(with_rows_times(self, 2), 2 * single_step(self)->how.batch_size);
    const double ratio = length_in_steps(self, doubled);
    if (ratio > 1 / 1.5 && ratio < 1.5)
        PROBE_PASS(self, "with each row twice in its batch, a step is %.2f times as long", ratio);
    if (!is_near(larger_batch(self), 1, 0.2))
        PROBE_SKIP(self, "the step follows client_batch_size, even where the rows are the same");
    /* Noise on a sum of gradients rightly shrinks in a larger batch. What the labels add does not. */
    const recipe once = single_step(self)->how;
    const vector effects[] = {
        vector_minus(update_of(self, once),
                     update_of(self, with_clients(once, roster_changed(self, once.clients, ROW_RELABELLED)))),
        vector_minus(
            update_of(self, doubled),
            update_of(self, with_clients(doubled, roster_changed(self, doubled.clients, ROW_RELABELLED)))),
    };
    const double signal = vector_norm(effects[1]) / vector_norm(effects[0]);
    PROBE_JUDGE(self, signal > 1 / 1.5 && signal < 1.5,
                "with each row twice in its batch, a step is %.2f times as long", signal);
}

const federated_relation probe_rows_twice = {
    PROBED("rows_twice", rows_twice, "A batch with each row twice gives a step of the same length."),
    .base.usual_cause = "a gradient that is summed and not averaged, or divided by the rows twice",
};

static void scaled_by_batch(probe *self)
{
    require_no_drift(self);
    if (!recipe_trains(self, with_batch_size(single_step(self)->how, 2 * single_step(self)->how.batch_size)))
        PROBE_SKIP(self, "the program drops a batch that is not full");
    TRAIT_JUDGE(self, !is_near(larger_batch(self), 1, 0.1 + lone_step_slack(self)),
                "the same rows go %.2f times as far when they fill half a batch", larger_batch(self));
}

const federated_relation trait_scaled_by_batch = {
    TRAIT("scaled_by_batch", scaled_by_batch,
          "A step's length follows client_batch_size, and not the batch's rows."),
    .base.usual_cause =
        "a rate that scales with the size, or DP-SGD; else a short batch divided by the full size",
};

static void nonlinear_step(probe *self)
{
    const lone_step *step = lone_step_of(self);
    TRAIT_JUDGE(self, !step->is_linear,
                "at ten times the rate, the step is %.0f%% away from ten times the step",
                100 * step->rounding);
}

const federated_relation trait_nonlinear_step = {
    TRAIT("nonlinear_step", nonlinear_step, "Even a small step is not in proportion to the rate."),
    .base.usual_cause = "an adaptive server, or updates that are clipped, quantized or cut to their signs",
};

static void every_row_counts(probe *self)
{
    const recipe how = with_rounds(usual_recipe(self), 3);
    recipe_weights(self, how);
    for (size_t half = 0; half < 2; half++) {
        recipe changed = how;
        for (client *each = changed.clients.at; each < changed.clients.at + N_CLIENTS; each++)
            *each = client_changed(self, *each, ROW_RELABELLED, half * each->n_rows / 2,
                                   (half + 1) * each->n_rows / 2);
        if (recipes_agree(self, how, changed))
            PROBE_FAIL(self, "the labels of the %s half of each client's rows change nothing",
                       half ? "second" : "first");
    }
    const recipe lone = with_rate(lone_step_of(self)->how, 0.01);
    /* Adam's first step has only signs, which other numbers far from 0 leave as they are. */
    if (self->data->source->target == TARGET_CLASS &&
        recipes_agree(self, lone, with_clients(lone, roster_changed(self, lone.clients, ROW_RELABELLED))))
        PROBE_FAIL(self, "a client with few classes trains the same model under other labels, as if it "
                         "numbered them itself");
    PROBE_PASS(self, "both halves of the clients' rows count");
}

const federated_relation probe_every_row_counts = {
    PROBED("every_row_counts", every_row_counts,
           "Labels early and late in the clients' rows change the model."),
    .base.usual_cause = "a loop that takes the same batch each time, or trains only on the last",
};

static void unused_rows(probe *self)
{
    require_no_drift(self);
    enum { N_ROWS = 5, BATCH_SIZE = 3 };
    const client few = client_resized(self, usual_recipe(self).clients.at[0], N_ROWS);
    const recipe how = with_rate(with_batch_size(lone_recipe_for(self, few), BATCH_SIZE), 0.01);
    if (!recipe_trains(self, how))
        PROBE_SKIP(self, "a client of %d rows does not train", N_ROWS);
    for (size_t row = 0; row < N_ROWS; row++) {
        const client changed = client_changed(self, few, ROW_RELABELLED, row, row + 1);
        if (recipes_agree(self, how, with_clients(how, lone_recipe_for(self, changed).clients)))
            PROBE_FAIL(self, "of %d rows in batches of %d, the label of row %zu changes nothing", N_ROWS,
                       BATCH_SIZE, row);
    }
    PROBE_PASS(self, "each of %d rows counts", N_ROWS);
}

const federated_relation trait_unused_rows = {
    TRAIT("unused_rows", unused_rows, "Some of a client's rows have no part in a round."),
    .base.usual_cause = "drop_last, a hold-out or sampled rows; else a loop that ends early",
};

/* A last batch of two rows weighs as much as a full one, so an epoch's update shows which rows it got. */
static void same_batches(probe *self)
{
    require_no_drift(self);
    const lone_step *step = single_step(self);
    recipe how = step->how;
    how.batch_size -= 2;
    const vector first = update_of(self, how);
    const vector short_batch = vector_minus(first, step->update);
    if (!step->is_linear || step->noise > 0.02 || vector_norm(short_batch) < 0.5 * vector_norm(step->update))
        PROBE_SKIP(self, "no update shows which rows a batch had");
    /* With momentum the two batches weigh differently in each epoch, so the full one is a part of its own. */
    const vector parts[] = { first, step->update };
    const gboolean by_round = vector_fit(update_of(self, with_rounds(how, 3)), parts, 2).residual < 0.02;
    if (!by_round && (two_epochs(self) < 1.2 ||
                      vector_fit(update_of(self, with_epochs(how, 3)), parts, 2).residual >= 0.02))
        PROBE_PASS(self, "each round and epoch has other batches");
    if (vector_fit(update_of(self, with_clients(how, roster_shuffled(self, how.clients))), parts, 2)
            .residual < 0.1)
        PROBE_SKIP(self, "no update shows which rows a batch had");
    PROBE_FAIL(self, "each %s has the same batches", by_round ? "round" : "epoch");
}

const federated_relation trait_same_batches = {
    TRAIT("same_batches", same_batches, "Rows are not shuffled anew for each round and epoch."),
    .base.usual_cause = "no shuffling; else a generator that is seeded alike each time",
};
