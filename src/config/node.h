/* A config as a tree whose nodes remember where they were written. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef enum { NODE_NULL, NODE_SCALAR, NODE_LIST, NODE_MAP } node_kind;

typedef struct config_node {
    node_kind kind;
    const char *file;
    unsigned line, column; /* 0 for a node that no file holds. */
    const char *text;      /* Of a scalar, and "null", "~" or "" for a null. */
    gboolean quoted;
    size_t count;
    const struct config_node **items; /* A list's items, or a map's values. */
    const struct config_node **keys;  /* A map's keys, each a scalar. */
} config_node;

/* "FILE:LINE:COLUMN: message", as ERROR_INPUT. */
void node_set_error(const config_node *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define FAIL_AT(node, error, ...) (node_set_error(node, error, __VA_ARGS__), FALSE)

/* Puts the node's position in front of an error from a layer that knows no config. Returns FALSE. */
gboolean node_locate_error(const config_node *node, GError **error);

/* The key's value, or NULL when the key is absent or null, or `map` is NULL or no map. */
const config_node *node_get(const config_node *map, const char *key);

/* These two accept NULL and null, which have no items. `what` names the node in the message. */
gboolean node_expect_list(const config_node *node, const char *what, GError **error);
gboolean node_expect_map(const config_node *node, const char *what, GError **error);
size_t node_count(const config_node *node);

/* Refuses a key outside the NULL-terminated list, naming the nearest one. */
gboolean node_check_keys(const config_node *map, const char *const *known, const char *what, GError **error);

/* A list of scalars as a NULL-terminated vector, such as a command. Free with g_strfreev. */
char **node_to_strings(const config_node *list, const char *what, GError **error);

/* The same, where one text stands for a list of one, and no node leaves *out as it is. */
gboolean node_to_optional_strings(const config_node *node, const char *what, char ***out, GError **error);

/* Each is FALSE when the node is not a scalar of that type. 1e-4 is a number, and 4.0 an integer. */
gboolean node_to_real(const config_node *node, double *out);
gboolean node_to_integer(const config_node *node, gint64 *out);
gboolean node_to_bool(const config_node *node, gboolean *out);

/* Unquoted numbers and booleans keep their types; other scalars are strings. NULL gives null. */
json_t *node_to_json(const config_node *node);

/* The node on one line, as it could be typed. */
char *node_to_text(const config_node *node);
