/* Who holds which rows in a probe's run. Each function returns a changed copy, with its rows in the arena. */
#pragma once

#include "federated/probes/probe.h"

typedef struct {
    size_t count;
    client at[N_CLIENTS];
} roster;

/* Five unequal clients. `first_row` is ROWS_MIXED or ROWS_PLANTED. */
roster roster_mixed(probe *self, uint32_t first_row);

/* The same sizes, and each client has other classes, so that their updates can be told apart. Client 0 has
 * the group `turn`. */
roster roster_skewed(probe *self, unsigned turn);

/* Their ids count from 0. */
roster roster_of_copies(client original, size_t count);

roster roster_reversed(roster clients);
roster roster_shuffled(probe *self, roster clients);                 /* Each client's rows. */
roster roster_changed(probe *self, roster clients, uint32_t change); /* ROW_RELABELLED or ROW_DIMMED. */
client roster_pooled(probe *self, roster clients);

/* Its rows are cut short, or repeated. */
client client_resized(probe *self, client original, size_t n_rows);

/* The change is made to the rows from `start` up to `end`. */
client client_changed(probe *self, client original, uint32_t change, size_t start, size_t end);

/* Rows 0 and 1 change places, 2 and 3, and so on. Batches of an even size keep their rows unless shuffled. */
client client_with_neighbours_swapped(probe *self, client original);
