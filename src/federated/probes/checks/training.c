/* The two controls, and whether each setting of a run takes hold. */
#include "federated/probes/learning.h"
#include "federated/probes/listed.h"
#include "federated/probes/test_error.h"

/* An adaptive server magnifies rounding. The clients in reverse then show by how much. */
static gboolean is_from_order_of_sums(probe *self, recipe how, double gap)
{
    if (!(gap >= 1e-5 && gap < 1e-3))
        return gap < 1e-5;
    const recipe reversed = with_clients(how, roster_reversed(how.clients));
    return gap < 30 * vector_gap(recipe_weights(self, how), recipe_weights(self, reversed));
}

static void repeatable(probe *self)
{
    recipe usual;
    const char *failure = usual_recipe_try(self, &usual);
    if (failure)
        probe_error(self, failure, "");
    recipe first = as_configured(self, with_rounds(usual, 3));
    snapshot model;
    if (recipe_try(self, first, &model)) {
        recipe_require_listed_runs(self, first);
        first = with_rounds(usual, 3);
    }
    recipe second = first;
    second.is_fresh = TRUE;
    if (recipes_agree(self, first, second))
        PROBE_PASS(self, "a second run gives the same bits");
    model = recipe_run(self, second);
    if (!model.weights.items)
        PROBE_FAIL(self, "a second run gives other metrics");
    const vector a = recipe_weights(self, first), b = recipe_weights(self, second);
    const double gap = a.count == b.count ? vector_gap(a, b) : 1;
    /* A framework adds replies up as they arrive. Instar holds their order still in every other run. */
    PROBE_JUDGE(self, !probe_is_of_own_code(self) && is_from_order_of_sums(self, first, gap),
                "a second run gives a model that differs by %.2g of its length", gap);
}

const federated_relation probe_repeatable = {
    PROBED("repeatable", repeatable, "A second run gives the same bits."),
    .base.usual_cause =
        "a generator that ignores the seed, or updates added up in the order in which they arrive",
    .base.control = CONTROL_REPEATS,
};

/* Its accuracy stays near chance. The training loop is ours, and may just not suit it. */
static void doubt_users_model(probe *self, recipe how)
{
    if (recipes_agree(self, how, with_clients(how, roster_changed(self, how.clients, ROW_DIMMED))))
        PROBE_FAIL(self, "other inputs give the same weights, so the model does not read its input");
    if (!isnan(learning_of(self)->accuracy))
        PROBE_UNCLEAR(self,
                      "other labels move the weights, but accuracy stays near chance (%.2f): %.2f at best",
                      self->data->chance, learning_of(self)->accuracy);
}

/* It returns if the program reports nothing to go by. */
static void blame_for_not_learning(probe *self, const learning *found, const char *error)
{
    if (found->accuracy > above_chance(self, 0.6))
        PROBE_FAIL(
            self,
            "its accuracy reaches %.2f, but only by luck: under other seeds it stays near chance (%.2f)",
            found->accuracy, self->data->chance);
    if (!isnan(found->accuracy))
        PROBE_FAIL(
            self,
            "its accuracy stays near chance (%.2f): %.2f at best, over several rates, up to 30 rounds, "
            "and classes made easy",
            self->data->chance, found->accuracy);
    if (error)
        PROBE_FAIL(self,
                   "its %s never ends better than both untrained and trained on wrong targets, over several "
                   "rates, up to 30 rounds, and targets made easy",
                   error);
}

static void learns(probe *self)
{
    const learning *found = learning_of(self);
    const recipe usual = usual_recipe(self), how = with_rounds(usual, 3);
    const gboolean has_weights = recipe_run(self, usual).weights.items != NULL;
    const char *error = found->has_learned ? NULL : test_error_of(self)->metric;
    /* Where Instar trains the model itself, a low accuracy says only that the model is slow. */
    if (!found->has_learned && !found->has_lower_error && probe_is_of_own_code(self))
        blame_for_not_learning(self, found, error);
    if (isnan(found->accuracy) && !error)
        outcome_warn(test_case_account(self->runs->judged), "no_accuracy",
                     "\"final\" has no %s, so evaluation and the direction of training were not checked",
                     self->data->source->target == TARGET_CLASS
                         ? "\"accuracy\""
                         : "finite loss, mse, rmse, mae or r2 of the test rows");
    if (!has_weights)
        PROBE_SKIP(self, "it returns no \"weights\", and its own metrics are no evidence");
    const recipe tried = found->has_learned || found->has_lower_error ? found->how : how;
    const vector a = recipe_weights(self, tried);
    const vector b =
        recipe_weights(self, with_clients(tried, roster_changed(self, tried.clients, ROW_RELABELLED)));
    if (!vector_is_finite(a) || a.count != b.count)
        PROBE_UNCLEAR(self, "the weights are not finite, or their number changes");
    if (vector_gap(a, b) < 1e-6)
        PROBE_FAIL(self, "other labels give the same weights");
    if (found->has_lower_error)
        PROBE_PASS(self, "wrong targets move the weights, and the right ones give a better %s", error);
    if (!found->has_learned && self->base->model_source == MODEL_USERS)
        doubt_users_model(self, tried);
    if (!found->has_learned)
        PROBE_PASS(self, "other labels move the weights");
    PROBE_PASS(self, "other labels move the weights, and accuracy reaches %.2f, against %.2f by chance%s",
               found->accuracy, self->data->chance,
               found->full_marks > 1 ? "; the program gives it in percent" : "");
}

const federated_relation probe_learns = {
    PROBED("learns", learns, "Other labels give another model, and accuracy is above chance."),
    .base.usual_cause =
        "a step in the wrong direction, rows and labels out of step, or training whose result is "
        "dropped",
    .base.control = CONTROL_LEARNS,
    .goes_first = TRUE,
};

/* What two more rounds at rate 0 multiply the model by. */
static double idle_scale(vector start, vector later)
{
    return vector_norm(start) > 0 ? vector_dot(start, later) / vector_dot(start, start) : 1;
}

static gboolean is_only_scaled(vector start, vector later)
{
    return vector_fit(vector_minus(later, start), &start, 1).residual < 0.05;
}

static void zero_rate(probe *self)
{
    const controls *found = controls_of(self);
    const recipe usual = usual_recipe(self), idle = with_rate(usual, found->no_rate);
    if (controls_ignore_rate(found)) {
        if (recipes_agree(self, usual, with_rate(usual, 0.02)) &&
            !recipes_agree(self, usual, with_epochs(usual, 2)))
            PROBE_FAIL(
                self,
                "client_lr is ignored: 0, 0.01 and 0.02 all train, and the last two give the same model");
        const double growth = vector_norm(found->start) / vector_norm(recipe_weights(self, usual));
        if (growth > 1e3)
            PROBE_FAIL(self, "at rate %g the model is %.2g times as long as at rate 0.01", found->no_rate,
                       growth);
        PROBE_UNCLEAR(self, "the program trains even at rate 0, so its updates cannot be measured");
    }
    const vector start = vector_masked(found->start, found->is_trained);
    const vector later = vector_masked(found->later, found->is_trained);
    const double scale = idle_scale(start, later);
    if (!found->drifts)
        PROBE_PASS(self, "at rate 0, rounds leave the model as it is");
    if (!is_only_scaled(start, later))
        PROBE_SKIP(self, "the program adds noise of its own");
    if (!is_near(scale, 1, 0.2))
        PROBE_FAIL(self, "at rate 0, each round multiplies the model by %.3g", sqrt(fabs(scale)));
    const recipe lone = with_clients(idle, roster_of_copies(idle.clients.at[3], 1));
    if (recipes_agree(self, lone, with_rounds(lone, 3)) && recipe_trains(self, with_rate(lone, 0.01)))
        PROBE_FAIL(self,
                   "at rate 0, each round multiplies the model by %.4g with five clients, and by 1 with one",
                   sqrt(scale));
    PROBE_SKIP(self, "the server decays the weights");
}

const federated_relation probe_zero_rate = {
    PROBED("zero_rate", zero_rate, "At a learning rate of 0, rounds do not change the model."),
    .base.usual_cause =
        "a rate that is fixed in the code, shares that do not add up to 1, or whole models that "
        "are added as if they were updates",
};

static void drifts(probe *self, gboolean by_decay)
{
    const controls *found = controls_of(self);
    if (controls_ignore_rate(found))
        PROBE_SKIP(self, "the program trains even at rate 0");
    const vector start = vector_masked(found->start, found->is_trained);
    const vector later = vector_masked(found->later, found->is_trained);
    TRAIT_JUDGE(self, found->drifts && is_only_scaled(start, later) == by_decay,
                "at rate 0, two rounds move the model by %.2g of its length", vector_gap(start, later));
}

static void own_noise(probe *self)
{
    drifts(self, FALSE);
}

const federated_relation trait_own_noise = {
    TRAIT("own_noise", own_noise, "With no defense and at rate 0, rounds still change the model."),
};

static void server_decay(probe *self)
{
    drifts(self, TRUE);
}

const federated_relation trait_server_decay = {
    TRAIT("server_decay", server_decay, "Each round scales the model a little, whatever the rate."),
};

/* A program may do one unit of work when asked for none. It then does the same when asked for one. */
static void check_no_work(probe *self, recipe none, recipe one, const char *unit, size_t *n_checked)
{
    snapshot model;
    if (recipe_try(self, none, &model) || model.diverged ||
        model.weights.count != controls_of(self)->start.count)
        return;
    ++*n_checked;
    const vector idle = update_of(self, none), step = update_of(self, one);
    const double ratio = vector_norm(step) / vector_norm(idle);
    if (!is_still(self, idle) && ratio > 1.3 && vector_correlation(idle, step) > 0.7)
        PROBE_FAIL(self, "0 %ss train the model, and 1 %s moves it %.2f times as far", unit, unit, ratio);
}

static void zero_work(probe *self)
{
    if (!probe_is_of_own_code(self))
        PROBE_SKIP(self, "the loops are not the program's own");
    const recipe one = lone_step_of(self)->how;
    size_t n_checked = 0;
    check_no_work(self, with_rounds(one, 0), one, "round", &n_checked);
    check_no_work(self, with_epochs(one, 0), one, "epoch", &n_checked);
    if (!n_checked)
        PROBE_SKIP(self, "the program accepts neither 0 rounds nor 0 epochs");
    PROBE_PASS(self, "it does no extra round or epoch");
}

const federated_relation probe_zero_work = {
    PROBED("zero_work", zero_work, "No rounds, or no epochs, train nothing."),
    .base.usual_cause = "a loop that runs once too often",
};

static void one_round_trains(probe *self)
{
    const recipe usual = usual_recipe(self), slow = with_rate(usual, 1e-3);
    if (!is_still(self, update_of(self, usual)))
        PROBE_PASS(self, "one round moves the model");
    const double two = vector_norm(update_of(self, with_rounds(slow, 2)));
    const double three = vector_norm(update_of(self, with_rounds(slow, 3)));
    /* A warm-up from 0 gives 0 : 1 : 3. */
    if (two > rounding_length(self) && three / two < 2.3)
        PROBE_FAIL(self, "one round leaves the model as it was; 1, 2 and 3 rounds move it 0 : 1 : %.2f",
                   three / two);
    PROBE_UNCLEAR(self, "one round leaves the model as it was");
}

const federated_relation probe_one_round_trains = {
    PROBED("one_round_trains", one_round_trains, "A single round moves the model."),
    .base.usual_cause = "a loop that stops a round early, or a result taken before the last aggregation",
};

static void batch_size_matters(probe *self)
{
    const recipe usual = usual_recipe(self);
    if (!recipe_trains(self, usual))
        PROBE_UNCLEAR(self, "one round does not move the model");
    if (vector_gap(update_of(self, usual), update_of(self, with_batch_size(usual, SMALL_BATCH_SIZE))) > 1e-4)
        PROBE_PASS(self, "batches of %d and of %zu give different models", SMALL_BATCH_SIZE,
                   usual.batch_size);
    if (recipes_agree(self, usual, with_epochs(usual, 2)))
        PROBE_SKIP(self, "epochs do not matter either, as when clients send one gradient");
    PROBE_FAIL(self, "batches of %d and of %zu give the same model", SMALL_BATCH_SIZE, usual.batch_size);
}

const federated_relation probe_batch_size_matters = {
    PROBED("batch_size_matters", batch_size_matters, "Another batch size gives another model."),
    .base.usual_cause = "a size that is fixed in the code, or a step that is taken once an epoch. If full "
                        "batches are meant, skip batch_size_matters",
};

static void seed_matters(probe *self)
{
    const recipe usual = usual_recipe(self);
    const vector update = update_of(self, usual);
    if (!recipes_agree(self, usual, with_later_seed(usual, 1)))
        PROBE_PASS(self, "another seed gives another model");
    recipe swapped = usual;
    for (size_t k = 0; k < N_CLIENTS; k++)
        swapped.clients.at[k] = client_with_neighbours_swapped(self, usual.clients.at[k]);
    if (vector_norm(vector_minus(update, update_of(self, swapped))) <
        1e-3 * vector_norm(update) + rounding_length(self))
        PROBE_SKIP(self, "the program draws nothing at random");
    PROBE_FAIL(self, "the program shuffles its rows, yet another seed gives the same model");
}

const federated_relation probe_seed_matters = {
    PROBED("seed_matters", seed_matters, "If the program draws anything, another seed gives another model."),
    .base.usual_cause = "a seed that is fixed in the code, so that repeated experiments are copies of one",
};

static void frozen_weights(probe *self)
{
    const controls *found = controls_of(self);
    if (!found->tensors)
        PROBE_SKIP(self, "the weights have no names");
    const recipe how = learning_of(self)->how;
    const vector trained = recipe_weights(self, how);
    if (trained.count != found->start.count || controls_ignore_rate(found) || how.rate == 0)
        PROBE_SKIP(self, "the model's start is not known");
    const char *names = "";
    tensor_span span = { 0 };
    for (size_t i = 0; next_tensor(found, &i, &span);)
        /* Batch normalization cancels the bias before it. */
        if (span.count > 1 && !(found->n_buffers && g_str_has_suffix(span.name, "bias")) &&
            vector_gap(vector_part(found->start, span.start, span.count),
                       vector_part(trained, span.start, span.count)) < 1e-6)
            names = probe_text(self, "%s%s%s", names, *names ? ", " : "", span.name);
    if (*names)
        PROBE_FAIL(self, "training never changes %s", names);
    PROBE_PASS(self, "training changes every tensor");
}

const federated_relation trait_frozen_weights = {
    TRAIT("frozen_weights", frozen_weights, "Some tensors of the global model never change."),
    .base.usual_cause =
        "layers that are frozen or kept local; else a tensor that the optimizer or the mean skips",
};
