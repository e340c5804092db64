/* The keys of a config that tests an aggregation function. */
#pragma once

#include "config/params.h"

typedef enum { KIND_MEAN, KIND_ROBUST } aggregator_kind;

/* It points into the config. */
typedef struct {
    const config_node *root, *params;
    const char *name; /* NULL if the config gives none. */
    const char *function;
    aggregator_kind kind;
    size_t n_byzantine; /* 0 for a mean. */
    size_t n_clients;   /* 0 if it varies. */
    gint64 seed;
    double timeout;
} aggregator_settings;

gboolean aggregator_settings_read(aggregator_settings *settings, const config_node *root, GError **error);

/* As a config that gives these settings again. */
json_t *aggregator_settings_to_json(const aggregator_settings *settings);
