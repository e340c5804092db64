#include "federated/probes/mix.h"

recipe client_alone(probe *self, recipe joint, client holder)
{
    const roster renumbered = lone_recipe_for(self, holder).clients;
    if (renumbered.count > 1 || !probe_is_of_own_code(self) || self->needs_client_zero)
        return with_clients(joint, renumbered);
    const recipe with_own_id = with_clients(joint, (roster){ 1, { holder } });
    snapshot model;
    self->needs_client_zero = holder.id && recipe_try(self, with_own_id, &model);
    return recipe_trains(self, with_own_id) ? with_own_id : with_clients(joint, renumbered);
}

static void find_used(client_mix *mix)
{
    const roster *clients = &mix->how.clients;
    double all_rows = 0, used_rows = 0;
    for (size_t k = 0; k < N_CLIENTS; k++)
        all_rows += (double)clients->at[k].n_rows;
    for (size_t k = 0; k < N_CLIENTS; k++) {
        const double n_rows = (double)clients->at[k].n_rows;
        const double least = mix->is_exact ? 0.002 + mix->fit.residual
                                           : fmax(0.25 * n_rows / all_rows, 0.1 * mix->fit.residual);
        mix->n_used += mix->is_used[k] = fabs(mix->fit.weights[k]) > least;
        used_rows += mix->shares[k] = mix->is_used[k] ? n_rows : 0;
    }
    for (size_t k = 0; k < N_CLIENTS && mix->n_used; k++)
        mix->shares[k] /= used_rows;
}

static const client_mix *measure(probe *self, roster clients, unsigned later_seed)
{
    const lone_step *step = lone_step_of(self);
    client_mix *mix = probe_alloc(self, sizeof *mix);
    mix->how = with_later_seed(with_clients(step->how, clients), later_seed);
    mix->how.epochs = step->noise > 0.02 ? 8 : 2; /* Epochs average dropout out. */
    mix->how.batch_size = clients.at[N_CLIENTS - 1].n_rows;
    mix->is_one_batch = step->is_one_step && recipe_trains(self, client_alone(self, mix->how, clients.at[0]));
    if (!mix->is_one_batch)
        mix->how.batch_size = SMALL_BATCH_SIZE;
    for (size_t k = 0; k < N_CLIENTS; k++) {
        mix->alone[k] = client_alone(self, mix->how, clients.at[k]);
        if (!recipe_trains(self, mix->alone[k]))
            PROBE_SKIP(self, "a client of %zu rows does not train alone", clients.at[k].n_rows);
        mix->parts[k] = update_of(self, mix->alone[k]);
    }
    mix->joint = update_of(self, mix->how);
    mix->fit = vector_fit(mix->joint, mix->parts, N_CLIENTS);
    mix->is_exact = mix->fit.residual < 0.01;
    mix->is_mix =
        mix->fit.residual < fmin(0.5, 0.03 + 1.5 * step->noise) && (step->is_linear || mix->is_exact);
    find_used(mix);
    return mix;
}

const client_mix *mix_of(probe *self)
{
    lone_step_of(self);
    return measure(self, roster_skewed(self, 0), 0);
}

static gboolean skips_a_client(const client_mix *mix)
{
    for (size_t k = 0; k < mix->n_used; k++)
        if (!mix->is_used[k])
            return TRUE;
    return FALSE;
}

const client_mix *scattered_mix_of(probe *self)
{
    const client_mix *first = mix_of(self);
    if (!first->is_exact || first->n_used == N_CLIENTS || skips_a_client(first))
        return first;
    const client_mix *later = measure(self, first->how.clients, 1);
    return later->is_exact && skips_a_client(later) ? later : first;
}

const client_mix *other_mix_of(probe *self)
{
    lone_step_of(self);
    roster clients = roster_skewed(self, 2);
    for (unsigned k = 0; k < N_CLIENTS; k++) {
        clients.at[k] = client_changed(self, clients.at[k], ROW_DIMMED, 0, k % 2 * clients.at[k].n_rows);
        clients.at[k].id = (k + 1) % N_CLIENTS;
    }
    return measure(self, clients, 1);
}

double weights_differ_by(const double *found, const double *wanted)
{
    double largest = 0;
    for (size_t k = 0; k < N_CLIENTS; k++)
        largest = fmax(largest, fabs(found[k] - wanted[k]) / fmax(fabs(wanted[k]), 0.15));
    return largest;
}

double mix_tolerance(const client_mix *mix)
{
    return mix->is_exact ? 0.02 + 3 * mix->fit.residual : 0.15 + mix->fit.residual;
}

gboolean mix_is_by_rows(const client_mix *mix)
{
    return mix->is_mix && mix->n_used == N_CLIENTS &&
           weights_differ_by(mix->fit.weights, mix->shares) <= mix_tolerance(mix);
}

recipe curving_step(probe *self)
{
    const recipe how = with_rate(lone_step_of(self)->how, curving_rate(self));
    const roster clients = roster_skewed(self, 0);
    return with_batch_size(with_clients(how, clients), roster_pooled(self, clients).n_rows);
}

recipe pooled(probe *self, recipe how)
{
    return with_clients(how, lone_recipe_for(self, roster_pooled(self, how.clients)).clients);
}
