#include "federated/subjects/adapter_calls.h"

#include <string.h>

#include "federated/simulator/row_block.h"

/* The blocks of a call. */
enum { NUMBERS, WEIGHTS };

/* Adds the round that timed out, or the config's line that is wrong. */
const protocol_reply *adapter_calls_ask(const adapter_calls *calls, const GString *message, GError **error)
{
    const federation *run = calls->run;
    const double left = calls->timeout - g_timer_elapsed(calls->clock, NULL);
    g_autoptr(GError) cause = NULL;
    const protocol_reply *reply = left > 0 ? worker_ask(calls->trainer, message, left, &cause) : NULL;
    if (reply)
        return reply;
    if (!cause || cause->code == ERROR_TIMEOUT) {
        g_set_error(error, INSTAR_ERROR, ERROR_TIMEOUT,
                    "'%s' timed out in round %u: the run did not end within %g s",
                    run->spec->framework->base.name, run->round, calls->timeout);
    } else if (cause->code == ERROR_INPUT) {
        const run_key key = g_str_has_prefix(cause->message, "device ")  ? KEY_DEVICE
                            : g_str_has_prefix(cause->message, "model ") ? KEY_MODEL
                                                                         : KEY_STRATEGY;
        node_set_error(run_spec_where(run->spec, key), error, "%s", cause->message);
    } else {
        g_propagate_error(error, g_steal_pointer(&cause));
    }
    return NULL;
}

static gboolean refuse_call(const federation *run, GError **error)
{
    return FAIL(error, ERROR_SUBJECT, "'%s' sent a garbled message in round %u",
                run->spec->framework->base.name, run->round);
}

static size_t weight_bytes(const federation *run)
{
    return run->n_weights * sizeof(float);
}

static void append_number(GString *answer, size_t number)
{
    g_string_append_len(answer, (const char *)&(uint32_t){ (uint32_t)number }, sizeof(uint32_t));
}

static void append_weights(GString *answer, const federation *run, const float *weights)
{
    g_string_append_len(answer, (const char *)weights, (gssize)weight_bytes(run));
}

static void append_epoch(GString *answer, const federation *run, const client *holder, unsigned epoch)
{
    g_autofree nn_sample *samples = g_new(nn_sample, holder->n_rows);
    federation_epoch(run, holder, epoch, samples);
    row_block_append(answer, run->spec->data, samples, holder->n_rows);
}

static void score_in_adapter(void *data, const nn_sample *samples, size_t n, uint32_t *predictions,
                             float *losses)
{
    const adapter_calls *calls = data;
    GError **error = &calls->run->scorer.error;
    memset(predictions, 0, n * sizeof *predictions);
    memset(losses, 0, n * sizeof *losses);
    if (*error || !n)
        return;
    g_autoptr(GString) rows = g_string_new(NULL);
    g_autoptr(GString) message = g_string_new(NULL);
    row_block_append(rows, calls->run->spec->data, samples, n);
    protocol_set_answer(message, rows->str, rows->len);
    const protocol_reply *call = adapter_calls_ask(calls, message, error);
    if (!call)
        return;
    if (call->kind == REPLY_RESULT) {
        worker_fail(calls->trainer, "stopped as it evaluated the model", error);
    } else if (!g_str_equal(call->text, "scores") || call->n_blocks != 2 ||
               call->blocks[0].size != n * sizeof *predictions ||
               call->blocks[1].size != n * sizeof *losses) {
        refuse_call(calls->run, error);
    } else {
        memcpy(predictions, call->blocks[0].bytes, call->blocks[0].size);
        memcpy(losses, call->blocks[1].bytes, call->blocks[1].size);
    }
}

/* The weights that a list of tensors adds up to; 0 if it is no such list. */
static size_t count_weights(json_t *tensors)
{
    size_t total = 0;
    for (size_t i = 0; i < json_array_size(tensors); i++) {
        const char *name;
        json_int_t size;
        if (json_unpack(json_array_get(tensors, i), "[sI!]", &name, &size) || size < 1 || size > G_MAXINT32)
            return 0;
        total += (size_t)size;
    }
    return total;
}

static gboolean take_model(adapter_calls *calls, const protocol_reply *call, GError **error)
{
    if (!g_str_equal(call->text, "model") || call->n_blocks != 2)
        return refuse_call(calls->run, error);
    g_autoptr(json_t) tensors = json_loadb(call->blocks[0].bytes, call->blocks[0].size, 0, NULL);
    const protocol_block weights = call->blocks[WEIGHTS];
    const size_t n_weights = count_weights(tensors);
    if (!n_weights || weights.size != n_weights * sizeof(float))
        return refuse_call(calls->run, error);
    federation_set_model(calls->run, g_steal_pointer(&tensors), g_memdup2(weights.bytes, weights.size),
                         n_weights);
    calls->run->scorer = (outside_scorer){ .score = score_in_adapter, .data = calls };
    return TRUE;
}

static void edit_upload(adapter_calls *calls, size_t place, const char *weights, GString *answer)
{
    const federation *run = calls->run;
    const client *holder = &run->spec->clients[place];
    upload sent = { holder->id, holder->n_rows, .weights = g_memdup2(weights, weight_bytes(run)) };
    calls->has_upload = TRUE;
    federation_edit(run, &sent);
    append_weights(answer, run, sent.weights);
    if (!federation_needs_all(run)) {
        g_free(sent.weights);
        return;
    }
    if (!calls->uploads)
        calls->uploads = g_new0(upload, run->spec->n_clients);
    g_free(calls->uploads[place].weights);
    calls->uploads[place] = sent;
}

/* Masks cancel only in a sum as wide as ours, and no framework expects weights multiplied by rows. */
static void merge_masked(const federation *run, upload *all, size_t *count)
{
    g_auto(upload_mean) mean = upload_mean_new(run->n_weights);
    for (size_t i = 0; i < *count; i++)
        upload_mean_add(&mean, &all[i]);
    upload_mean_take(&mean, all[0].weights);
    uploads_merge(all, count);
}

static gboolean edit_all_uploads(adapter_calls *calls, GString *answer, GError **error)
{
    federation *run = calls->run;
    const run_spec *spec = run->spec;
    size_t count = 0;
    g_autofree upload *all = g_new(upload, spec->n_per_round);
    for (size_t i = 0; count < spec->n_per_round; i++) {
        if (spec->clients[i].id != run->cohort[count].id)
            continue;
        if (!calls->uploads || !calls->uploads[i].weights)
            return FAIL_AT(
                run_spec_where(spec, KEY_STRATEGY), error,
                "client %u did not train in round %u, but the run's attacks or defenses need every "
                "client's upload; let the strategy choose all clients",
                spec->clients[i].id, run->round);
        all[count++] = calls->uploads[i];
    }
    if (!federation_edit_all(run, all, &count, error))
        return FALSE;
    if (all[0].times_rows)
        merge_masked(run, all, &count);
    for (size_t i = 0; i < count; i++) {
        size_t place = 0;
        while (spec->clients[place].id != all[i].id)
            place++;
        append_number(answer, place);
        append_number(answer, all[i].n_rows);
        append_weights(answer, run, all[i].weights);
    }
    return TRUE;
}

static gboolean end_round(adapter_calls *calls, const char *weights, GError **error)
{
    /* Either nothing trained, or the uploads went past the attacks and defenses. One upload is enough, since
     * a strategy may sample its clients. */
    if (!calls->has_upload)
        return FAIL(
            error, ERROR_SUBJECT,
            "'%s' ended round %u without any client's upload; every round must train at least one client",
            calls->run->spec->framework->base.name, calls->run->round);
    calls->has_upload = FALSE;
    memcpy(calls->run->global, weights, weight_bytes(calls->run));
    federation_end_round(calls->run);
    if (calls->run->scorer.error) {
        g_propagate_error(error, g_steal_pointer(&calls->run->scorer.error));
        return FALSE;
    }
    run_report_progress(calls->context, federation_round_cost(calls->run->spec));
    adapter_calls_clear(calls);
    return TRUE;
}

/* Whether the call has this name, this many numbers, and a model's weights if and only if `with_weights`. */
static gboolean is_call(const federation *run, const protocol_reply *call, const char *name, size_t n_numbers,
                        gboolean with_weights)
{
    return g_str_equal(call->text, name) && call->n_blocks == 2 &&
           call->blocks[NUMBERS].size == n_numbers * sizeof(uint32_t) &&
           call->blocks[WEIGHTS].size == (with_weights ? weight_bytes(run) : 0);
}

static uint32_t read_number(const protocol_reply *call, size_t index)
{
    uint32_t number;
    memcpy(&number, call->blocks[NUMBERS].bytes + index * sizeof number, sizeof number);
    return number;
}

gboolean adapter_calls_answer(adapter_calls *calls, const protocol_reply *call, GString *answer,
                              GError **error)
{
    const federation *run = calls->run;
    const run_spec *spec = run->spec;
    if (run->round > spec->n_rounds)
        return refuse_call(run, error);
    if (!run->global)
        return take_model(calls, call, error);
    if (is_call(run, call, "global_weights", 0, FALSE))
        append_weights(answer, run, run->global);
    else if (is_call(run, call, "cohort", 0, FALSE))
        for (size_t i = 0; i < spec->n_per_round; i++)
            append_number(answer, run->cohort[i].id);
    else if (is_call(run, call, "epoch", 2, FALSE) && read_number(call, 0) < spec->n_clients)
        append_epoch(answer, run, &spec->clients[read_number(call, 0)], read_number(call, 1));
    else if (is_call(run, call, "upload", 1, TRUE) && read_number(call, 0) < spec->n_clients)
        edit_upload(calls, read_number(call, 0), call->blocks[WEIGHTS].bytes, answer);
    else if (is_call(run, call, "all_uploads", 0, FALSE))
        return edit_all_uploads(calls, answer, error);
    else if (is_call(run, call, "end_round", 0, TRUE))
        return end_round(calls, call->blocks[WEIGHTS].bytes, error);
    else
        return refuse_call(run, error);
    return TRUE;
}

void adapter_calls_clear(adapter_calls *calls)
{
    for (size_t i = 0; calls->uploads && i < calls->run->spec->n_clients; i++)
        g_free(calls->uploads[i].weights);
    g_clear_pointer(&calls->uploads, g_free);
}
