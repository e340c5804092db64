/* The data and shards of a config's runs, each loaded or cut once. */
#pragma once

#include "engine/suite.h"
#include "federated/config/spec.h"

typedef struct data_store data_store;

/* Users' files are relative to `folder`, which must outlive the store. */
data_store *data_store_new(const char *folder, const suite_options *options);
void data_store_free(data_store *store);

/* The data set that the spec names. */
const labelled_data *data_store_load(data_store *store, const run_spec *spec, GError **error);

/* On how the data sets were read. */
void data_store_add_notes(const data_store *store, findings *found);

/* Gives the spec its data, clients and model, unless it has them. The store must outlive it. Threads may call
 * it at once. */
gboolean data_store_bind(data_store *store, run_spec *spec, GError **error);
