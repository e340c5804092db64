#include "federated/probes/roster.h"

#include <string.h>

static uint32_t *own_rows(probe *self, client *holder)
{
    uint32_t *rows = probe_copy(self, holder->rows, holder->n_rows * sizeof *rows);
    holder->rows = rows;
    return rows;
}

static client client_from(probe *self, unsigned id, uint32_t first_row)
{
    const size_t size = probe_client_sizes[id], n_rows = size * self->row_factor;
    uint32_t *rows = probe_alloc(self, n_rows * sizeof *rows);
    for (size_t i = 0; i < n_rows; i++)
        rows[i] = first_row + i % size;
    return (client){ id, n_rows, rows };
}

roster roster_mixed(probe *self, uint32_t first_row)
{
    roster clients = { .count = N_CLIENTS };
    for (unsigned id = 0; id < N_CLIENTS; first_row += probe_client_sizes[id++])
        clients.at[id] = client_from(self, id, first_row);
    return clients;
}

roster roster_skewed(probe *self, unsigned turn)
{
    roster clients = { .count = N_CLIENTS };
    for (unsigned id = 0; id < N_CLIENTS; id++)
        clients.at[id] = client_from(self, id, ROWS_SKEWED + (id + turn) % N_CLIENTS * MOST_CLIENT_ROWS);
    return clients;
}

roster roster_of_copies(client original, size_t count)
{
    roster clients = { .count = count };
    for (unsigned id = 0; id < count; id++)
        clients.at[id] = (client){ id, original.n_rows, original.rows };
    return clients;
}

roster roster_reversed(roster clients)
{
    roster reversed = clients;
    for (size_t k = 0; k < clients.count; k++)
        reversed.at[k] = clients.at[clients.count - 1 - k];
    return reversed;
}

roster roster_shuffled(probe *self, roster clients)
{
    rng stream = rng_stream(self->data->seed, "probe shuffle", 0, 0);
    for (size_t k = 0; k < clients.count; k++)
        rng_shuffle(&stream, own_rows(self, &clients.at[k]), clients.at[k].n_rows);
    return clients;
}

roster roster_changed(probe *self, roster clients, uint32_t change)
{
    for (size_t k = 0; k < clients.count; k++)
        clients.at[k] = client_changed(self, clients.at[k], change, 0, clients.at[k].n_rows);
    return clients;
}

client roster_pooled(probe *self, roster clients)
{
    size_t n_rows = 0;
    for (size_t k = 0; k < clients.count; k++)
        n_rows += clients.at[k].n_rows;
    uint32_t *rows = probe_alloc(self, n_rows * sizeof *rows);
    for (size_t k = 0, start = 0; k < clients.count; start += clients.at[k++].n_rows)
        memcpy(rows + start, clients.at[k].rows, clients.at[k].n_rows * sizeof *rows);
    return (client){ 0, n_rows, rows };
}

client client_resized(probe *self, client original, size_t n_rows)
{
    uint32_t *rows = probe_alloc(self, n_rows * sizeof *rows);
    for (size_t i = 0; i < n_rows; i++)
        rows[i] = original.rows[i % original.n_rows];
    return (client){ original.id, n_rows, rows };
}

client client_changed(probe *self, client original, uint32_t change, size_t start, size_t end)
{
    uint32_t *rows = own_rows(self, &original);
    for (size_t i = start; i < end; i++)
        rows[i] += change;
    return original;
}

client client_with_neighbours_swapped(probe *self, client original)
{
    const uint32_t *former = original.rows;
    uint32_t *rows = own_rows(self, &original);
    for (size_t i = 0; i < original.n_rows / 2 * 2; i++)
        rows[i] = former[i ^ 1];
    return original;
}
