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

/* How far an error of the joint update's own length could move a fitted weight. */
static double leverage(const client_mix *mix, vector joint)
{
    double largest = 0;
    for (size_t k = 0; k < N_CLIENTS; k++) {
        vector others[N_CLIENTS - 1];
        for (size_t i = 0; i < N_CLIENTS - 1; i++)
            others[i] = mix->parts[i + (i >= k)];
        const double own_share = vector_fit(mix->parts[k], others, N_CLIENTS - 1).residual;
        largest = fmax(largest, vector_norm(joint) / (own_share * vector_norm(mix->parts[k])));
    }
    return largest;
}

/* The closest of the usual ways to weigh any set of clients: by rows or equally, with the right divisor or
 * that of all clients; and the plain sum. The first that is as close as `noise` allows wins. */
static linear_fit fit_usual_weights(const client_mix *mix, vector joint, double noise)
{
    linear_fit best = { .residual = INFINITY };
    for (unsigned chosen = (1 << N_CLIENTS) - 1; chosen > 0 && best.residual > noise; chosen--) {
        double rows[N_CLIENTS], all_rows = 0, chosen_rows = 0;
        for (size_t k = 0; k < N_CLIENTS; k++) {
            all_rows += (double)mix->how.clients.at[k].n_rows;
            chosen_rows += rows[k] = (chosen >> k & 1) * (double)mix->how.clients.at[k].n_rows;
        }
        const struct {
            double by_row, by_client;
        } ways[] = {
            { 1 / chosen_rows, 0 }, { 0, 1.0 / __builtin_popcount(chosen) }, { 1 / all_rows, 0 }, { 0, 1 }
        };
        for (size_t way = 0; way < G_N_ELEMENTS(ways) && best.residual > noise; way++) {
            double weights[N_CLIENTS];
            for (size_t k = 0; k < N_CLIENTS; k++)
                weights[k] = rows[k] * ways[way].by_row + (rows[k] > 0) * ways[way].by_client;
            const linear_fit fit = vector_try_fit(joint, mix->parts, weights, N_CLIENTS);
            best = fit.residual < best.residual ? fit : best;
        }
    }
    return best;
}

static gboolean is_by_all_rows(const client_mix *mix, const linear_fit *fit)
{
    const client *clients = mix->how.clients.at;
    gboolean is_so = TRUE;
    for (size_t k = 1; k < N_CLIENTS; k++)
        is_so &= fit->weights[k] > 0 && is_near(fit->weights[k] / (double)clients[k].n_rows,
                                                fit->weights[0] / (double)clients[0].n_rows, 1e-9);
    return is_so;
}

linear_fit mix_fit(probe *self, const client_mix *mix, vector joint)
{
    const linear_fit fit = vector_fit(joint, mix->parts, N_CLIENTS);
    if (!probe_is_on_rows(self))
        return fit;
    const double rounding = 1e-5 + rounding_length(self) / vector_norm(joint),
                 noise = lone_step_of(self)->noise;
    /* Noise spreads over all the weights, so only a part of it lies along one client's update. */
    const double error =
        rounding + fmax(noise, fit.residual) * 3 / sqrt((double)controls_of(self)->n_trained);
    if (fit.residual < 1 && leverage(mix, joint) * error < (noise > 0.02 ? 0.04 : 0.002))
        return fit;
    const linear_fit usual = fit_usual_weights(mix, joint, 2 * rounding + noise);
    /* Amid noise, other weights than the right ones may fit by chance. */
    const gboolean is_certain = noise < 1e-3 || is_by_all_rows(mix, &usual);
    return usual.residual <= 2 * rounding + noise && is_certain ? usual : (linear_fit){ .residual = 1 };
}

static const client_mix *measure(probe *self, roster clients, unsigned later_seed, size_t per_round)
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
    mix->how.per_round = per_round;
    mix->joint = update_of(self, mix->how);
    mix->fit = mix_fit(self, mix, mix->joint);
    mix->is_exact = mix->fit.residual < 0.01;
    mix->is_mix =
        mix->fit.residual < fmin(0.5, 0.03 + 1.5 * step->noise) && (step->is_linear || mix->is_exact);
    find_used(mix);
    return mix;
}

const client_mix *mix_of(probe *self)
{
    lone_step_of(self);
    return measure(self, roster_skewed(self, 0), 0, 0);
}

const client_mix *sampled_mix_of(probe *self, size_t per_round, unsigned later_seed)
{
    lone_step_of(self);
    return measure(self, roster_skewed(self, 0), later_seed, per_round);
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
    const client_mix *later = measure(self, first->how.clients, 1, 0);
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
    return measure(self, clients, 1, 0);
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
