/* The key `dataset`, and those that say who holds its rows. */
#pragma once

#include "engine/suite.h"
#include "federated/config/spec.h"

/* Checks them without reading any data, and sets the defaults that depend on the kind of data. */
gboolean dataset_check(run_spec *spec, GError **error);

/* A table or raw arrays. Only their data can tell whether they have classes. */
gboolean dataset_is_rows(const run_spec *spec);

/* Equal for two specs that load the same data. Free with g_free. */
char *dataset_identity(const run_spec *spec);

/* Users' files are relative to `folder`. */
labelled_data *dataset_load(const run_spec *spec, const char *folder, const suite_options *options,
                            GError **error);

/* For `instar list`. */
void dataset_describe(GString *out);

json_t *dataset_schema(void);
