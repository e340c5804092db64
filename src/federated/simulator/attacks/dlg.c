/* Deep leakage from gradients, after Zhu et al. (2019). It needs second derivatives, so PyTorch does it, in
 * one of the workers for plugins.
 *
 * The request (see exec/protocol.h) is `dlg`, with a block of JSON, the victim's rows, the global weights
 * and, for shared_update, its upload. The result is three doubles for the metrics, and a PNG, which is empty
 * unless the rows are images. python/instar/adapters/pytorch/dlg.py is the other end. */
#include <string.h>

#include "base/files.h"
#include "base/text.h"
#include "federated/simulator/federation.h"
#include "federated/simulator/row_block.h"

enum { FROM_GRADIENT, FROM_UPLOAD };

static const char *source_name(size_t index)
{
    return NAMES("gradient", "shared_update")[index];
}

enum { VICTIM, ROUND, N_IMAGES, ITERATIONS, RATE, SOURCE, SAVE_FOLDER };
static const param_spec params[] = {
    [VICTIM] = { "target_client", PARAM_INTEGER, "0", .summary = "The client whose rows are sought." },
    [ROUND] = { "target_round", PARAM_INTEGER, "1", 1, .summary = "The one round in which it acts." },
    [N_IMAGES] = { "num_images", PARAM_INTEGER, "1", 1, 1024,
                   .summary = "The first rows of the first batch." },
    [ITERATIONS] = { "iters", PARAM_INTEGER, "300", 1, 1e6, .summary = "Calls of L-BFGS, at most." },
    [RATE] = { "lr", PARAM_REAL, "1.0", .above_min = TRUE, .summary = "The rate of L-BFGS." },
    [SOURCE] = { "source", PARAM_CHOICE, "gradient", .choices = source_name,
                 .summary = "Their gradient, which no defense reaches, or shared_update: the upload." },
    [SAVE_FOLDER] = { "save_dir", PARAM_TEXT, .summary = "A folder for the picture, as a PNG file." },
    { 0 },
};

enum { MSE, PSNR, LABELS, N_METRICS };
static const char *const metrics[] = { "reconstruction_mse", "reconstruction_psnr", "label_recovery", NULL };

enum { NUMBERS, PICTURE, N_RESULT_BLOCKS };

static gboolean prepare(plugin *self, const run_spec *spec, GError **error)
{
    if (spec->data->form != FORM_IMAGES && spec->data->x_row.kind != 'f')
        return FAIL_AT(self->node, error, "dlg adjusts real numbers, and x has the type %s",
                       npy_type_text(&spec->data->x_row).text);
    for (size_t i = 0; self->args[SOURCE].integer == FROM_UPLOAD && i < spec->n_plugins; i++)
        if (plugin_is_masking(&spec->plugins[i]) && spec->plugins[i].def->on_server)
            return FAIL_AT(
                self->node, error,
                "%s gives the server only a sum, so dlg has no upload to invert; secure_aggregation "
                "shows it a masked one",
                spec->plugins[i].name);
    return TRUE;
}

static const char *idle(const plugin *self, const run_spec *spec)
{
    if (!run_spec_find_client(spec, self->args[VICTIM].integer))
        return "records nothing, as its target_client does not exist";
    return self->args[ROUND].integer > spec->n_rounds ? "records nothing, as its target_round never comes"
                                                      : NULL;
}

static GString *dlg_request(const plugin *self, const federation *run, const client *victim, size_t n_rows,
                            const upload *sent)
{
    const run_spec *spec = run->spec;
    g_autoptr(json_t) settings = run_spec_to_json(spec);
    rng stream = federation_stream(run, self, 0, victim->id);
    json_object_update_new(settings,
                           json_pack("{so,sb,sI,sI,sf,sI}", "rows", row_block_describe(spec->data),
                                     "is_built_in", spec->model_source == MODEL_BUILT_IN, "guess_seed",
                                     (json_int_t)(rng_next(&stream) >> 1), "iters",
                                     (json_int_t)self->args[ITERATIONS].integer, "lr", self->args[RATE].real,
                                     "upload_factor", (json_int_t)(sent->times_rows ? sent->n_rows : 1)));
    g_autofree char *text = json_to_text(settings);
    g_autofree nn_sample *samples = g_new(nn_sample, victim->n_rows);
    g_autoptr(GString) rows = g_string_new(NULL);
    federation_epoch(run, victim, 0, samples);
    row_block_append(rows, spec->data, samples, n_rows);

    GString *request = protocol_message_new("dlg", NULL);
    protocol_add_block(request, text, strlen(text));
    protocol_add_block(request, rows->str, rows->len);
    protocol_add_block(request, run->global, run->n_weights * sizeof(float));
    if (self->args[SOURCE].integer == FROM_UPLOAD)
        protocol_add_block(request, sent->weights, run->n_weights * sizeof(float));
    return request;
}

static char *describe_attempt(const plugin *self, const federation *run, const client *victim, size_t n_rows)
{
    const run_spec *spec = run->spec;
    const gboolean from_upload = self->args[SOURCE].integer == FROM_UPLOAD;
    const gboolean is_one_step = victim->n_rows == n_rows && spec->keys[KEY_EPOCHS].integer == 1 &&
                                 spec->keys[KEY_OPTIMIZER].integer == NN_SGD;
    return g_strdup_printf("dlg sought %zu row%s of client %u in round %u, from %s.%s", n_rows,
                           text_plural(n_rows), victim->id, run->round,
                           from_upload ? "its upload" : "the gradient before any defense",
                           from_upload && !is_one_step
                               ? " The upload is not one step of SGD on just those, so a failed attack is no "
                                 "evidence for a defense."
                               : "");
}

static gboolean save_picture(const plugin *self, const federation *run, protocol_block png, GError **error)
{
    if (!self->args[SAVE_FOLDER].set || !png.size)
        return TRUE;
    g_autofree char *folder = files_resolve(run->subject->folder, self->args[SAVE_FOLDER].text);
    g_autofree char *path =
        g_strdup_printf("%s/dlg_%s_%zu.png", folder, run_spec_id(run->spec).text, self->position);
    return files_write_atomically(path, png.bytes, png.size, error);
}

static gboolean fail_in_worker(const plugin *self, const GError *cause, GError **error)
{
    return cause->code == ERROR_INPUT ? FAIL_AT(self->node, error, "%s", cause->message)
                                      : FAIL(error, cause->code, "dlg: %s", cause->message);
}

static gboolean attack(const plugin *self, federation *run, const upload *sent, GError **error)
{
    const run_spec *spec = run->spec;
    g_autoptr(worker) inverter =
        worker_pool_take(((const started_framework *)run->subject)->plugin_workers, error);
    if (!inverter)
        return FALSE;
    const client *victim = run_spec_find_client(spec, sent->id);
    const size_t n_rows = MIN((size_t)self->args[N_IMAGES].integer, MIN(spec->batch_size, victim->n_rows));
    g_autoptr(GString) request = dlg_request(self, run, victim, n_rows, sent);
    g_autoptr(GError) cause = NULL;
    const protocol_reply *reply =
        worker_ask(inverter, request, subject_timeout(run->subject, spec->keys[KEY_TIMEOUT].real), &cause);
    if (!reply)
        return fail_in_worker(self, cause, error);
    double values[N_METRICS];
    if (reply->kind != REPLY_RESULT || reply->n_blocks != N_RESULT_BLOCKS ||
        reply->blocks[NUMBERS].size != sizeof values)
        return worker_reject_reply(inverter, error);
    memcpy(values, reply->blocks[NUMBERS].bytes, sizeof values);
    for (size_t i = 0; i < N_METRICS; i++)
        federation_record(run, metrics[i], values[i]);

    const protocol_block png = reply->blocks[PICTURE];
    g_autofree char *caption = describe_attempt(self, run, victim, n_rows);
    g_autofree char *encoded = png.size ? g_base64_encode((const guchar *)png.bytes, png.size) : NULL;
    json_array_append_new(run->reconstructions, json_pack("{ss,ss?}", "caption", caption, "png", encoded));
    return save_picture(self, run, png, error);
}

static gboolean edit_all(const plugin *self, federation *run, upload *all, size_t *count, GError **error)
{
    for (size_t i = 0; run->round == self->args[ROUND].integer && i < *count; i++)
        if (all[i].id == self->args[VICTIM].integer)
            return attack(self, run, &all[i], error);
    return TRUE;
}

const plugin_def attack_dlg = {
    .name = "dlg",
    .summary = "Rebuild a client's rows from their gradient, with PyTorch; training is untouched.",
    .params = params,
    .metrics = metrics,
    .neutral = (const char *const[]){ NULL },
    .passive = TRUE,
    .prepare = prepare,
    .idle = idle,
    .edit_all = edit_all,
    .on_server = TRUE,
};
