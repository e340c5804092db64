#include "federated/probes/controls.h"

enum { USUAL_BATCH_SIZE = 16, LARGER_ROW_FACTOR = 6 };

static recipe make_usual(probe *self)
{
    return (recipe){ .clients = roster_mixed(self, ROWS_MIXED),
                     .rounds = 1,
                     .epochs = 1,
                     .batch_size = USUAL_BATCH_SIZE,
                     .rate = 0.01 };
}

typedef enum { RATE_FITS, RATE_SATURATES, RATE_EXPLODES } rate_effect;

/* By whether, up to the usual rate, a round's update grows about as the rate does. */
static rate_effect try_usual_rate(probe *self)
{
    const recipe usual = make_usual(self);
    vector weights[3];
    for (size_t i = 0; i < G_N_ELEMENTS(weights); i++) {
        snapshot model;
        if (recipe_try(self, with_rate(usual, usual.rate / pow(10, (double)i)), &model))
            return RATE_SATURATES; /* It may stop for any reason. */
        if (model.diverged)
            return RATE_EXPLODES;
        weights[i] = vector_from(self->arena, &model.weights);
        if (!weights[i].count || weights[i].count != weights[0].count)
            return RATE_SATURATES;
    }
    const vector far = vector_minus(weights[0], weights[2]);
    const vector expected = vector_times(vector_minus(weights[1], weights[2]), 11);
    return vector_gap(far, expected) < 0.5                 ? RATE_FITS
           : vector_norm(far) > 10 * vector_norm(expected) ? RATE_EXPLODES
                                                           : RATE_SATURATES;
}

/* Rows that are not scaled may need a far lower rate than images do. The config's then stands for 0.01; or,
 * if training explodes there too, the first lower one that fits. */
static void choose_rate_unit(probe *self)
{
    enum { MOST_LOWERINGS = 8 };
    if (!probe_is_on_rows(self) || try_usual_rate(self) == RATE_FITS)
        return;
    const double ratio = self->base->keys[KEY_RATE].real / make_usual(self).rate;
    const double configured = self->rate_unit = ratio > 0 && ratio < 1 ? ratio : 0;
    if (try_usual_rate(self) != RATE_EXPLODES)
        return;
    for (int lowering = 0; lowering < MOST_LOWERINGS; lowering++) {
        self->rate_unit = probe_true_rate(self, 0.1);
        if (try_usual_rate(self) == RATE_FITS)
            return;
    }
    self->rate_unit = configured;
}

const char *usual_recipe_try(probe *self, recipe *usual)
{
    snapshot model;
    self->row_factor = 1;
    self->rate_unit = 0;
    choose_rate_unit(self);
    const char *failure = recipe_try(self, *usual = make_usual(self), &model);
    if (!failure)
        return NULL;
    self->row_factor = LARGER_ROW_FACTOR;
    return recipe_try(self, *usual = make_usual(self), &model) ? failure : NULL;
}

recipe usual_recipe(probe *self)
{
    recipe usual;
    if (self->row_factor)
        return make_usual(self);
    if (usual_recipe_try(self, &usual))
        PROBE_SKIP(self, "the program does not run");
    return usual;
}

static gboolean has_moved(double from, double to)
{
    return !(fabs(from - to) <= 1e-7 + 1e-5 * fabs(from));
}

static vector weights_like(probe *self, recipe how, vector other)
{
    const vector weights = recipe_weights(self, how);
    if (weights.count != other.count)
        PROBE_SKIP(self, "the number of weights changes from run to run");
    return weights;
}

const controls *controls_of(probe *self)
{
    if (self->controls)
        return self->controls;
    controls *found = probe_alloc(self, sizeof *found);
    recipe idle = with_rate(usual_recipe(self), 0);
    snapshot model;
    if (recipe_try(self, with_rounds(idle, 3), &model) || model.diverged)
        idle.rate = found->no_rate = 1e-12;
    found->start = recipe_weights(self, idle);
    found->tensors = recipe_run(self, idle).tensors;
    found->later = weights_like(self, with_rounds(idle, 3), found->start);
    if (!vector_is_finite(found->start))
        PROBE_UNCLEAR(self, "the weights are not finite, even at a rate of 1e-12");
    const vector dimmed =
        weights_like(self, with_clients(idle, roster_changed(self, idle.clients, ROW_DIMMED)), found->start);
    const size_t count = found->start.count;
    found->is_buffer = probe_alloc(self, count);
    found->is_trained = probe_alloc(self, count);
    size_t n_drifting = 0;
    for (size_t i = 0; i < count; i++) {
        found->n_buffers += found->is_buffer[i] = has_moved(found->start.items[i], dimmed.items[i]);
        found->is_trained[i] =
            !found->is_buffer[i] && !has_moved(found->start.items[i], found->later.items[i]);
        n_drifting += !found->is_buffer[i] && !found->is_trained[i];
    }
    /* Fewer are counters, of which even a small model has one beside its buffers. */
    found->drifts =
        50 * n_drifting > count && !(probe_is_on_rows(self) && 4 * n_drifting <= found->n_buffers);
    for (size_t i = 0; i < count; i++)
        found->n_trained += found->is_trained[i] |= found->drifts && !found->is_buffer[i];
    found->rounding = 5e-7 * vector_norm(vector_masked(found->start, found->is_trained)) + 1e-10;
    return self->controls = found;
}

void require_no_drift(probe *self)
{
    if (controls_of(self)->drifts)
        PROBE_SKIP(self, "the program adds noise or decay of its own");
}

/* In one pass, as models are large and a probe is called many times. `less` may be NULL. */
static vector trained_weights_less(probe *self, recipe how, const double *less)
{
    const controls *found = controls_of(self);
    if (controls_ignore_rate(found))
        PROBE_UNCLEAR(self, "the program trains even at rate 0, so its updates cannot be measured");
    const vector weights = weights_like(self, how, found->start);
    for (size_t i = 0; i < weights.count; i++)
        weights.items[i] = found->is_trained[i] ? weights.items[i] - (less ? less[i] : 0) : 0;
    if (recipe_run(self, how).diverged && !vector_is_finite(weights))
        PROBE_UNCLEAR(self, "the weights are not finite (clients: %zu, rounds: %u, rate: %g)",
                      how.clients.count, how.rounds, probe_true_rate(self, how.rate));
    return weights;
}

vector trained_weights(probe *self, recipe how)
{
    return trained_weights_less(self, how, NULL);
}

/* A program that drifts does so in the same way at rate 0, whatever its rows hold. */
static recipe idle_twin(probe *self, recipe how)
{
    const client any = usual_recipe(self).clients.at[0];
    for (client *each = how.clients.at; each < how.clients.at + how.clients.count; each++)
        each->rows = client_resized(self, any, each->n_rows).rows;
    return with_rate(how, controls_of(self)->no_rate);
}

vector update_of(probe *self, recipe how)
{
    const controls *found = controls_of(self);
    if (!found->drifts && !how.later_seed)
        return trained_weights_less(self, how, found->start.items);
    const recipe like = found->drifts ? how : with_later_seed(usual_recipe(self), how.later_seed);
    return trained_weights_less(self, how, trained_weights(self, idle_twin(self, like)).items);
}

gboolean recipe_trains(probe *self, recipe how)
{
    snapshot model;
    return !recipe_try(self, how, &model) && !model.diverged && !is_still(self, update_of(self, how));
}

gboolean next_tensor(const controls *found, size_t *index, tensor_span *span)
{
    const json_t *tensor = json_array_get(found->tensors, (*index)++);
    if (tensor)
        *span = (tensor_span){ json_string_value(json_array_get(tensor, 0)), span->start + span->count,
                               json_integer_value(json_array_get(tensor, 1)) };
    return tensor != NULL;
}
