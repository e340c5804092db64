/* An aggregator's input: what the clients of one round sent. */
#pragma once

#include "base/json.h"
#include "engine/input.h"

enum { ROUND_MAX_CLIENTS = 1000, ROUND_MAX_WIDTH = 8 };

typedef struct {
    test_input base;
    size_t n_clients, width;
    size_t fewest_clients;    /* Shrinking leaves so many. */
    size_t n_byzantine;       /* How many of the clients the subject claims to withstand. */
    double *updates;          /* (n_clients, width) */
    double *sizes;            /* Whole numbers. */
    gboolean is_second_round; /* The function first gets the same round with all updates negated. */
} client_round;

/* All zeros, and with the limits of `like`, which may be NULL. */
client_round *round_new(const client_round *like, size_t n_clients, size_t width);

/* A round of these clients, in this order. NULL takes all. */
client_round *round_select(const client_round *from, const size_t *clients, size_t n_clients);

/* A copy in which `client` comes a second time, at `place`. */
client_round *round_repeat_client(const client_round *from, size_t client, size_t place);

void round_free(client_round *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(client_round, round_free)

static inline double *round_update(const client_round *self, size_t client)
{
    return self->updates + client * self->width;
}

/* The largest magnitude in the updates. */
double round_magnitude(const client_round *self);
