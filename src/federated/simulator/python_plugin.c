#include "federated/simulator/python_plugin.h"

#include <string.h>

#include "federated/simulator/federation.h"

enum { MERGED, WEIGHTS, N_RESULT_BLOCKS };

gboolean python_plugin_read(plugin *self, const run_spec *spec, GError **error)
{
    const config_node *code = node_get(self->node, PYTHON_PLUGIN);
    const char *kind = plugin_kinds[self->kind].name;
    if (node_get(self->node, "name"))
        return FAIL_AT(code, error, "give this %s either a name or python, not both", kind);
    if (code->kind != NODE_SCALAR || !g_regex_match_simple("^.+\\.py:\\w+\\z", code->text, 0, 0))
        return FAIL_AT(code, error, "python needs a file and a function, such as mine.py:%s", kind);
    if (run_spec_can(spec, SUBJECT_OWNS_MODEL))
        return FAIL_AT(code, error,
                       "your own program applies attacks and defenses itself, so Instar cannot put %s into "
                       "it; use framework: reference, pytorch, flwr or nvflare",
                       code->text);
    self->def = self->kind == PLUGIN_ATTACK ? &attack_python : &defense_python;
    self->name = code->text;
    return TRUE;
}

gboolean run_spec_has_python_plugin(const run_spec *spec)
{
    for (size_t i = 0; i < spec->n_plugins; i++)
        if (plugin_is_python(&spec->plugins[i]))
            return TRUE;
    return FALSE;
}

worker_pool *python_plugin_workers_new(const test_subject *framework)
{
    return worker_pool_new(&(worker_pool_options){
        .name = PYTHON_PLUGIN,
        .program.python_adapter = "plugin",
        .folder = framework->folder,
        .memory_limit = framework->options->memory_limit,
        /* A thread that waits within one run may start another, and must not wait for its own worker. */
        .max_workers = G_MAXUINT,
    });
}

static json_int_t seed_for(const plugin *self, const federation *run, unsigned client_id)
{
    rng stream = federation_stream(run, self, self->kind, client_id);
    return (json_int_t)(rng_next(&stream) >> 1);
}

static GString *edit_request(const plugin *self, const federation *run, const upload *all, size_t count)
{
    json_t *clients = json_array();
    for (const upload *sent = all; sent != all + count; sent++)
        json_array_append_new(
            clients, json_pack("{si,sI,sb,sI}", "id", sent->id, "rows", (json_int_t)sent->n_rows, "is_target",
                               plugin_targets(self, sent->id), "seed", seed_for(self, run, sent->id)));
    g_autoptr(json_t) facts = plugin_to_json(self, TRUE);
    json_object_update_new(facts, json_pack("{ss,sI,sb,si,sI,so,sO}", "kind", plugin_kinds[self->kind].name,
                                            "slot", (json_int_t)(self - run->spec->plugins), "is_new_run",
                                            !run->plugin_worker, "round", run->round, "seed",
                                            seed_for(self, run, G_MAXUINT), "clients", clients, "tensors",
                                            run->tensors));
    g_autofree char *text = json_to_text(facts);
    GString *request = protocol_message_new("edit", NULL);
    protocol_add_block(request, text, strlen(text));
    protocol_add_block(request, run->global, run->n_weights * sizeof(float));
    for (const upload *sent = all; sent != all + count; sent++)
        protocol_add_block(request, sent->weights, run->n_weights * sizeof(float));
    return request;
}

static const protocol_reply *ask(const plugin *self, federation *run, const GString *request, GError **error)
{
    const started_framework *framework = (const started_framework *)run->subject;
    if (!run->plugin_worker && !(run->plugin_worker = worker_pool_take(framework->plugin_workers, error)))
        return NULL;
    g_autoptr(GError) cause = NULL;
    const double timeout = subject_timeout(run->subject, run->spec->keys[KEY_TIMEOUT].real);
    const protocol_reply *reply = worker_ask(run->plugin_worker, request, timeout, &cause);
    if (reply)
        return reply;
    if (cause->code == ERROR_INPUT)
        node_set_error(node_get(self->node, PYTHON_PLUGIN), error, "%s", cause->message);
    else
        g_set_error(error, INSTAR_ERROR, cause->code, "%s, in round %u: %s", self->name, run->round,
                    cause->message);
    return NULL;
}

static gboolean edit_all(const plugin *self, federation *run, upload *all, size_t *count, GError **error)
{
    g_autoptr(GString) request = edit_request(self, run, all, *count);
    const protocol_reply *reply = ask(self, run, request, error);
    if (!reply)
        return FALSE;
    if (reply->kind != REPLY_RESULT || reply->n_blocks != N_RESULT_BLOCKS)
        return worker_reject_reply(run->plugin_worker, error);
    if (reply->blocks[MERGED].size)
        uploads_merge(all, count);
    const size_t size = run->n_weights * sizeof(float);
    size_t offset = 0;
    for (upload *sent = all; sent != all + *count; sent++) {
        if (!plugin_targets(self, sent->id))
            continue;
        if (offset + size > reply->blocks[WEIGHTS].size)
            return worker_reject_reply(run->plugin_worker, error);
        memcpy(sent->weights, reply->blocks[WEIGHTS].bytes + offset, size);
        offset += size;
    }
    return TRUE;
}

/* Whoever lists outlier_bound for their own defense says that it should. */
static gboolean withstands_outlier(G_GNUC_UNUSED const plugin *self, G_GNUC_UNUSED const run_spec *spec)
{
    return TRUE;
}

static const param_spec no_params[] = { { 0 } };

const plugin_def attack_python = {
    .name = PYTHON_PLUGIN,
    .summary = "Your own, as {python: mine.py:attack}; attack(update, ...) gives a new update.",
    .params = no_params,
    .no_neutral = PLUGIN_IS_OWN,
    .edit_all = edit_all,
};

const plugin_def defense_python = {
    .name = PYTHON_PLUGIN,
    .summary = "Your own, as {python: mine.py:defense}; defense(updates, ...) gives their aggregate.",
    .params = no_params,
    .no_neutral = PLUGIN_IS_OWN,
    .withstands_outlier = withstands_outlier,
    .edit_all = edit_all,
    .on_server = TRUE,
};
