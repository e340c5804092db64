#include "aggregation/round.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"

static void free_input(test_input *input)
{
    round_free((client_round *)input);
}

static uint64_t digest(const test_input *input)
{
    const client_round *self = (const client_round *)input;
    const size_t size = self->n_clients * sizeof(double);
    return hash_digest(hash_digest(2 * self->width + self->is_second_round, self->sizes, size), self->updates,
                       size * self->width);
}

static size_t count_clients(const test_input *input)
{
    return ((const client_round *)input)->n_clients;
}

static test_input *keep_clients(const test_input *input, const size_t *parts, size_t n_parts)
{
    const client_round *self = (const client_round *)input;
    return n_parts < self->fewest_clients ? NULL : &round_select(self, parts, n_parts)->base;
}

static size_t count_coordinates(const test_input *input)
{
    return ((const client_round *)input)->width;
}

static test_input *keep_coordinates(const test_input *input, const size_t *parts, size_t n_parts)
{
    const client_round *self = (const client_round *)input;
    client_round *kept = round_new(self, self->n_clients, n_parts);
    for (size_t client = 0; client < self->n_clients; client++) {
        kept->sizes[client] = self->sizes[client];
        for (size_t i = 0; i < n_parts; i++)
            round_update(kept, client)[i] = round_update(self, client)[parts[i]];
    }
    return &kept->base;
}

static const input_type round_type = {
    .free = free_input,
    .digest = digest,
    .dimensions =
        (const input_dimension[]){ { "client", count_clients, keep_clients, .fewest = 1 },
                                   { "coordinate", count_coordinates, keep_coordinates, .fewest = 1 },
                                   { 0 } },
    .shrink_budget = 300,
};

client_round *round_new(const client_round *like, size_t n_clients, size_t width)
{
    client_round *self = g_new(client_round, 1);
    *self = (client_round){ .base.type = &round_type,
                            .n_clients = n_clients,
                            .width = width,
                            .fewest_clients = like ? like->fewest_clients : 1,
                            .n_byzantine = like ? like->n_byzantine : 0,
                            .updates = g_new0(double, n_clients *width),
                            .sizes = g_new0(double, n_clients) };
    return self;
}

client_round *round_select(const client_round *from, const size_t *clients, size_t n_clients)
{
    client_round *self = round_new(from, n_clients, from->width);
    for (size_t i = 0; i < n_clients; i++) {
        const size_t client = clients ? clients[i] : i;
        self->sizes[i] = from->sizes[client];
        memcpy(round_update(self, i), round_update(from, client), from->width * sizeof(double));
    }
    return self;
}

client_round *round_repeat_client(const client_round *from, size_t client, size_t place)
{
    g_autofree size_t *clients = g_new(size_t, from->n_clients + 1);
    for (size_t i = 0; i <= from->n_clients; i++)
        clients[i] = i == place ? client : i - (i > place);
    return round_select(from, clients, from->n_clients + 1);
}

void round_free(client_round *self)
{
    if (!self)
        return;
    g_free(self->updates);
    g_free(self->sizes);
    g_free(self);
}

double round_magnitude(const client_round *self)
{
    double largest = 0;
    for (size_t i = 0; i < self->n_clients * self->width; i++)
        largest = fmax(largest, fabs(self->updates[i]));
    return largest;
}
