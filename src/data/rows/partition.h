/* Cuts a training set into the clients' shards. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "data/rows/labelled_data.h"

typedef enum { PARTITION_IID, PARTITION_DIRICHLET, PARTITION_PATHOLOGICAL, PARTITION_NATURAL } partition_kind;

typedef struct {
    partition_kind kind;
    size_t n_shards; /* A natural partition has one for each of the data's sites. */
    double dirichlet_alpha;
    size_t classes_per_shard;
    uint64_t seed;
} partition_spec;

typedef struct {
    size_t n_shards;
    size_t *starts; /* Shard i is rows[starts[i]] to rows[starts[i + 1] - 1], and is never empty. */
    uint32_t *rows;
} partition;

/* Fails with ERROR_INPUT and one line that says which config key to change. */
partition *partition_new(const labelled_data *data, const partition_spec *spec, GError **error);
void partition_free(partition *shards);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(partition, partition_free)
