/* Each client trains alone, and then all together. A fit of the joint update on the single ones shows the
 * weight that the server gives to each client, whatever its model, optimizer and server rate. */
#pragma once

#include "federated/probes/lone_step.h"

typedef struct {
    recipe how; /* The joint run. */
    recipe alone[N_CLIENTS];
    vector parts[N_CLIENTS], joint;
    linear_fit fit;
    gboolean is_one_batch; /* Each client took equally many steps. */
    gboolean is_mix;       /* The fit leaves no more than the program's own noise explains. */
    gboolean is_exact;     /* It leaves next to nothing. */
    gboolean is_used[N_CLIENTS];
    size_t n_used;
    double shares[N_CLIENTS]; /* Of the rows of the clients that were used. */
} client_mix;

/* The joint run with one client only. It keeps its id where it can, and so its random numbers. */
recipe client_alone(probe *self, recipe joint, client holder);

const client_mix *mix_of(probe *self);

/* The same, unless the server happened to sample just the first clients, whose ids and places agree. A later
 * seed's sample then tells them apart. */
const client_mix *scattered_mix_of(probe *self);

/* With other rows, ids and seed, but the same sizes in the same order. Weights that follow the clients'
 * losses or updates, or chance, then change. */
const client_mix *other_mix_of(probe *self);

/* With clients_per_round. */
const client_mix *sampled_mix_of(probe *self, size_t per_round, unsigned later_seed);

/* The fit of an update on the mix's parts. A model of few weights has many such fits, so there only the usual
 * ways to weigh clients are tried, and the residual is 1 if none fits. */
linear_fit mix_fit(probe *self, const client_mix *mix, vector joint);

/* Some clients took part, and their divisor counts the others too, or their sizes are those of others. */
gboolean sample_is_misweighed(const client_mix *mix);

/* The largest difference between two lists of weights, as a share of the second. */
double weights_differ_by(const double *found, const double *wanted);

/* How much of that the fit's own error can explain. */
double mix_tolerance(const client_mix *mix);

/* It is a mix of all five clients, by their rows. */
gboolean mix_is_by_rows(const client_mix *mix);

/* One step of each of the five clients, on all its rows, at the curving rate. */
recipe curving_step(probe *self);

/* The same with all rows on one client. */
recipe pooled(probe *self, recipe how);
