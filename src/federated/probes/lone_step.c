#include "federated/probes/lone_step.h"

static recipe find_recipe(probe *self)
{
    recipe how = usual_recipe(self);
    const client holder = roster_skewed(self, 0).at[LONE_CLIENT];
    for (size_t copies = 1; copies <= N_CLIENTS; copies += N_CLIENTS - 1) {
        how.clients = roster_of_copies(holder, copies);
        if (recipe_trains(self, with_batch_size(how, holder.n_rows)))
            return with_batch_size(how, holder.n_rows);
        if (recipe_trains(self, with_batch_size(how, SMALL_BATCH_SIZE)))
            return with_batch_size(how, SMALL_BATCH_SIZE);
    }
    PROBE_UNCLEAR(self, "one round does not move the model");
}

/* The smallest rate whose update rounding does not drown. */
static void find_rate(probe *self, lone_step *step)
{
    static const double rates[] = { 1e-5, 1e-4, 1e-3, 1e-2, 1e-1 };
    const double length_per_rate = vector_norm(update_of(self, step->how)) / step->how.rate;
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(rates) && !step->is_linear; i++) {
        if (length_per_rate * rates[i] < 50 * rounding_length(self))
            continue;
        const vector update = update_of(self, with_rate(step->how, rates[i]));
        step->rounding =
            vector_gap(vector_times(update, 10), update_of(self, with_rate(step->how, rates[i + 1])));
        step->is_linear = step->rounding < (step->is_one_step ? 0.02 : 0.05) && !is_still(self, update);
        if (step->is_linear)
            step->how.rate = rates[i];
    }
    if (!step->is_linear && recipe_trains(self, with_rate(step->how, 1e-3)))
        step->how.rate = 1e-3;
}

const lone_step *lone_step_of(probe *self)
{
    if (self->lone)
        return self->lone;
    lone_step *step = probe_alloc(self, sizeof *step);
    step->how = find_recipe(self);
    step->is_one_step = step->how.batch_size != SMALL_BATCH_SIZE;
    find_rate(self, step);
    step->update = update_of(self, step->how);
    step->noise = vector_gap(
        step->update, update_of(self, with_clients(step->how, roster_shuffled(self, step->how.clients))));
    return self->lone = step;
}

recipe lone_recipe_for(probe *self, client holder)
{
    const recipe how = lone_step_of(self)->how;
    return with_clients(how, roster_of_copies(holder, how.clients.count));
}

double length_in_steps(probe *self, recipe how)
{
    return vector_norm(update_of(self, how)) / vector_norm(lone_step_of(self)->update);
}

double lone_step_slack(probe *self)
{
    return 0.02 + lone_step_of(self)->noise / 2;
}

gboolean rounds_are_steady(probe *self)
{
    return is_near(length_in_steps(self, with_rounds(lone_step_of(self)->how, 2)), 2, lone_step_slack(self));
}

double curving_rate(probe *self)
{
    const lone_step *step = lone_step_of(self);
    const double wanted_length = 0.1;
    return CLAMP(step->how.rate * wanted_length / vector_norm(step->update), 1e-3, 0.1);
}

/* A linear warm-up also gives steps of 1, 2, 3 and so on. But its second step takes the new gradient twice,
 * and a sum takes the old one and the new, so the gradient's change counts twice or once. */
gboolean steps_pile_up(probe *self, recipe (*repeated)(recipe, unsigned), recipe (*other)(recipe, unsigned))
{
    const lone_step *step = lone_step_of(self);
    if (!step->is_linear || !step->is_one_step || step->noise > 0.02 ||
        !is_near(length_in_steps(self, repeated(step->how, 2)), 3, 0.01) ||
        !is_near(length_in_steps(self, other(step->how, 2)), 2, 0.02) ||
        !is_near(length_in_steps(self, repeated(step->how, 8)), 36, 0.05))
        return FALSE;
    const recipe how = with_rate(step->how, curving_rate(self));
    const vector first = update_of(self, how);
    const vector change = vector_add(update_of(self, other(how, 2)), -2, first);
    const linear_fit fit = vector_fit(vector_add(update_of(self, repeated(how, 2)), -3, first), &change, 1);
    return fit.residual < 0.2 && is_near(fit.weights[0], 1, 0.2);
}
