/* Reads YAML, and so JSON too, into a tree of config_node. */
#pragma once

#include "base/hash.h"
#include "config/node.h"

enum {
    CONFIG_MAX_BYTES = 1 << 20,
    CONFIG_MAX_EXPANDED_BYTES = 8 << 20, /* Of its texts. */
    CONFIG_MAX_DEPTH = 32,
    CONFIG_MAX_NODES = 100000, /* With aliases expanded. */
};

typedef struct {
    const config_node *root; /* Always a map; empty for an empty file. */
    char *name;              /* The file, as messages show it. */
    char *folder;            /* Paths in the config are relative to it. */
    sha256_text sha256;
    GPtrArray *storage;
} config;

config *config_load(const char *path, GError **error);

/* Its paths are relative to the working folder. */
config *config_from_text(const char *text, const char *name, GError **error);

/* For a config that a program composed. Messages then start with `name`, without a line. Texts made
 * by json_from_bytes get their bytes back. */
config *config_from_json(const json_t *json, const char *name, const char *folder, GError **error);

void config_free(config *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(config, config_free)
