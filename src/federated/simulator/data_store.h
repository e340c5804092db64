/* The images and shards of a config's runs, each loaded or cut once. */
#pragma once

#include "engine/suite.h"
#include "federated/config/spec.h"

typedef struct data_store data_store;

/* Users' files are relative to `folder`, which must outlive the store. */
data_store *data_store_new(const char *folder, const suite_options *options);
void data_store_free(data_store *store);

/* Gives the spec its data, clients and model, unless it has them. The store must outlive it. Threads may call
 * it at once. */
gboolean data_store_bind(data_store *store, run_spec *spec, GError **error);
