/* Builds the tree from libfyaml's events, not its documents, to bound nesting and alias expansion. */
#include "config/config.h"

#include <libfyaml.h>
#include <string.h>

#include "base/files.h"
#include "config/suggest.h"

typedef struct {
    config_node node;
    size_t expanded_size, expanded_bytes;
    unsigned height;
} measured_node;

typedef struct {
    config *file;
    gboolean with_positions;
    struct fy_diag *diagnostics;
    struct fy_parser *parser;
    struct fy_event *event; /* The current one; NULL after a syntax error. */
    GHashTable *anchors;
    config_node position; /* Of the latest event that had one. */
    size_t n_read;
} reader;

static void reader_clear(reader *in)
{
    if (in->event)
        fy_parser_event_free(in->parser, in->event);
    fy_parser_destroy(in->parser);
    fy_diag_destroy(in->diagnostics);
    g_hash_table_unref(in->anchors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, reader_clear)

static void *keep(reader *in, void *block)
{
    g_ptr_array_add(in->file->storage, block);
    return block;
}

static void move_to(reader *in, int line, int column)
{
    in->position.line = in->with_positions ? line : 0;
    in->position.column = column;
}

static gboolean advance(reader *in, GError **error)
{
    if (in->event)
        fy_parser_event_free(in->parser, in->event);
    in->event = fy_parser_parse(in->parser);
    if (!in->event) {
        void *iterator = NULL;
        const struct fy_diag_error *cause = fy_diag_errors_iterate(in->diagnostics, &iterator);
        if (cause)
            move_to(in, cause->line, cause->column);
        return FAIL_AT(&in->position, error,
                       "not valid YAML: %s; check the brackets, quotes, indentation and the plain space "
                       "after each colon",
                       cause ? cause->msg : "it cannot be read");
    }
    const struct fy_mark *mark = fy_event_start_mark(in->event);
    if (mark)
        move_to(in, mark->line + 1, mark->column + 1);
    return TRUE;
}

static char *token_text(struct fy_token *token)
{
    return g_strdup(token ? fy_token_get_text0(token) : "");
}

static gboolean read_scalar(reader *in, config_node *node, GError **error)
{
    struct fy_token *token = in->event->scalar.value;
    char *text = keep(in, token_text(token));
    node->text = text;
    if (token && fy_token_get_text_length(token) != strlen(node->text))
        return FAIL_AT(node, error, "this text holds a NUL character; remove it");
    if (!in->with_positions)
        json_restore_bytes(text);
    node->quoted = token && fy_token_scalar_style(token) != FYSS_PLAIN;
    if (in->event->scalar.tag)
        node->quoted = g_str_has_suffix(fy_token_get_text0(in->event->scalar.tag), ":str");
    const gboolean null = find_name(node->text, (const char *const[]){ "", "~", "null", NULL }) >= 0;
    node->kind = null && !node->quoted ? NODE_NULL : NODE_SCALAR;
    return TRUE;
}

typedef struct {
    GPtrArray *keys, *items;
    GHashTable *key_by_text;
} entries;

static void entries_clear(entries *list)
{
    g_ptr_array_unref(list->keys);
    g_ptr_array_unref(list->items);
    g_hash_table_unref(list->key_by_text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(entries, entries_clear)

static void add_entry(entries *list, const config_node *key, const config_node *value)
{
    g_hash_table_insert(list->key_by_text, (void *)key->text, (void *)key);
    g_ptr_array_add(list->keys, (void *)key);
    g_ptr_array_add(list->items, (void *)value);
}

/* `<<: *anchor` supplies the keys that the map does not set itself. */
static gboolean merge(entries *list, const config_node *source, GError **error)
{
    if (source->kind != NODE_MAP && source->kind != NODE_LIST)
        return FAIL_AT(source, error, "'<<' needs a mapping, or a list of them");
    for (size_t i = 0; i < source->count; i++) {
        if (source->kind == NODE_LIST && !merge(list, source->items[i], error))
            return FALSE;
        if (source->kind == NODE_MAP && !g_hash_table_contains(list->key_by_text, source->keys[i]->text))
            add_entry(list, source->keys[i], source->items[i]);
    }
    return TRUE;
}

static const measured_node *read_node(reader *in, unsigned depth, GError **error);

static const config_node *read_child(reader *in, measured_node *parent, unsigned depth, GError **error)
{
    const measured_node *child = read_node(in, depth + 1, error);
    if (!child)
        return NULL;
    parent->expanded_size += child->expanded_size;
    parent->expanded_bytes += child->expanded_bytes;
    parent->height = MAX(parent->height, child->height + 1);
    if (parent->expanded_size > CONFIG_MAX_NODES || parent->height > CONFIG_MAX_DEPTH) {
        node_set_error(&parent->node, error,
                       "with its aliases expanded, this passes the limit of %d values or %d levels",
                       CONFIG_MAX_NODES, CONFIG_MAX_DEPTH);
        return NULL;
    }
    if (parent->expanded_bytes > CONFIG_MAX_EXPANDED_BYTES) {
        node_set_error(&parent->node, error, "with its aliases expanded, this passes the limit of %d MiB",
                       CONFIG_MAX_EXPANDED_BYTES >> 20);
        return NULL;
    }
    return advance(in, error) ? &child->node : NULL;
}

static gboolean check_key(const entries *list, const config_node *key, const config_node *merged,
                          GError **error)
{
    if (!key->text)
        return FAIL_AT(key, error, "a key must be a plain name");
    const config_node *earlier = g_hash_table_lookup(list->key_by_text, key->text);
    if (!earlier && g_str_equal(key->text, "<<"))
        earlier = merged;
    return !earlier || FAIL_AT(key, error, "the key '%s' is repeated (first on line %u); keep one of them",
                               key->text, earlier->line);
}

static gboolean read_collection(reader *in, measured_node *out, unsigned depth, GError **error)
{
    g_auto(entries)
        list = { g_ptr_array_new(), g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal) };
    const config_node *merged = NULL;
    if (!advance(in, error))
        return FALSE;
    while (in->event->type != FYET_MAPPING_END && in->event->type != FYET_SEQUENCE_END) {
        const config_node *key = NULL;
        if (out->node.kind == NODE_MAP &&
            !((key = read_child(in, out, depth, error)) && check_key(&list, key, merged, error)))
            return FALSE;
        const config_node *value = read_child(in, out, depth, error);
        if (!value)
            return FALSE;
        if (!key)
            g_ptr_array_add(list.items, (void *)value);
        else if (g_str_equal(key->text, "<<") && !key->quoted)
            merged = value;
        else
            add_entry(&list, key, value);
    }
    if (merged && !merge(&list, merged, error))
        return FALSE;
    out->node.count = list.items->len;
    out->node.keys = keep(in, g_ptr_array_steal(list.keys, NULL));
    out->node.items = keep(in, g_ptr_array_steal(list.items, NULL));
    return TRUE;
}

static const measured_node *read_node(reader *in, unsigned depth, GError **error)
{
    if (depth > CONFIG_MAX_DEPTH || ++in->n_read > CONFIG_MAX_NODES) {
        node_set_error(&in->position, error, "the config passes the limit of %d values or %d levels",
                       CONFIG_MAX_NODES, CONFIG_MAX_DEPTH);
        return NULL;
    }
    const struct fy_event *event = in->event;
    if (event->type == FYET_ALIAS) {
        const char *name = fy_token_get_text0(event->alias.anchor);
        const measured_node *target = g_hash_table_lookup(in->anchors, name);
        if (!target)
            node_set_error(&in->position, error, "no anchor '&%s' ends before this alias; define it first",
                           name);
        return target;
    }
    measured_node *out = keep(in, g_new0(measured_node, 1));
    *out = (measured_node){ .node = in->position, .expanded_size = 1 };
    const gboolean scalar = event->type == FYET_SCALAR, map = event->type == FYET_MAPPING_START;
    g_autofree char *anchor = token_text(scalar ? event->scalar.anchor
                                         : map  ? event->mapping_start.anchor
                                                : event->sequence_start.anchor);
    out->node.kind = map ? NODE_MAP : NODE_LIST;
    if (!(scalar ? read_scalar(in, &out->node, error) : read_collection(in, out, depth, error)))
        return NULL;
    if (scalar)
        out->expanded_bytes = strlen(out->node.text);
    if (*anchor)
        g_hash_table_insert(in->anchors, g_steal_pointer(&anchor), out);
    return out;
}

static gboolean read_documents(reader *in, GError **error)
{
    config_node *empty = keep(in, g_memdup2(&in->position, sizeof in->position));
    empty->kind = NODE_MAP;
    in->file->root = empty;
    while (advance(in, error)) {
        if (in->event->type == FYET_STREAM_END)
            return TRUE;
        if (in->event->type != FYET_DOCUMENT_START)
            continue;
        const measured_node *root = advance(in, error) ? read_node(in, 0, error) : NULL;
        if (!root || !node_expect_map(&root->node, "a config", error))
            return FALSE;
        if (root->node.kind == NODE_NULL)
            continue;
        if (in->file->root != empty)
            return FAIL_AT(&root->node, error,
                           "a second YAML document starts here; remove the '---' above it");
        in->file->root = &root->node;
    }
    return FALSE;
}

static gboolean check_encoding(reader *in, const char *text, size_t size, GError **error)
{
    const char *bad;
    if (g_utf8_validate_len(text, size, &bad))
        return TRUE;
    int line = 1;
    for (const char *letter = text; letter < bad; letter++)
        line += *letter == '\n';
    move_to(in, line, 1);
    return FAIL_AT(&in->position, error, "this line is not UTF-8 text; save the config as UTF-8");
}

static config *parse(const char *text, size_t size, const char *name, const char *folder,
                     gboolean with_positions, GError **error)
{
    g_autoptr(config) file = g_new0(config, 1);
    *file = (config){ .name = g_strdup(name),
                      .folder = g_strdup(folder),
                      .sha256 = hash_sha256(text, size),
                      .storage = g_ptr_array_new_with_free_func(g_free) };
    struct fy_diag_cfg silent;
    fy_diag_cfg_default(&silent);
    silent.fp = NULL;
    g_auto(reader) in = { .file = file,
                          .with_positions = with_positions,
                          .diagnostics = fy_diag_create(&silent),
                          .anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          .position.file = file->name };
    move_to(&in, 1, 1);
    fy_diag_set_collect_errors(in.diagnostics, true);
    /* PyYAML, which reads FLTest's configs, lets a bracket continue at any indentation. */
    in.parser = fy_parser_create(&(struct fy_parse_cfg){ .flags = FYPCF_QUIET | FYPCF_SLOPPY_FLOW_INDENTATION,
                                                         .diag = in.diagnostics });
    fy_parser_set_string(in.parser, text, size);
    return check_encoding(&in, text, size, error) && read_documents(&in, error) ? g_steal_pointer(&file)
                                                                                : NULL;
}

config *config_load(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = files_read(path, CONFIG_MAX_BYTES, error);
    g_autofree char *folder = g_path_get_dirname(path);
    return bytes ? parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), path, folder, TRUE, error)
                 : NULL;
}

config *config_from_text(const char *text, const char *name, GError **error)
{
    if (strlen(text) <= CONFIG_MAX_BYTES)
        return parse(text, strlen(text), name, ".", TRUE, error);
    g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: larger than the limit of %d MiB", name,
                CONFIG_MAX_BYTES >> 20);
    return NULL;
}

config *config_from_json(const json_t *json, const char *name, const char *folder, GError **error)
{
    g_autofree char *text = json_to_text(json);
    return parse(text, strlen(text), name, folder, FALSE, error);
}

void config_free(config *file)
{
    if (!file)
        return;
    g_ptr_array_unref(file->storage);
    g_free(file->name);
    g_free(file->folder);
    g_free(file);
}
