#include "federated/subjects/adapter_calls.h"

#include <string.h>

/* The blocks of a call. */
enum { NUMBERS, WEIGHTS };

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
    const nn_sample *end = samples + holder->n_rows;
    federation_epoch(run, holder, epoch, samples);
    for (const nn_sample *each = samples; each != end; each++)
        if (run->spec->data->target == TARGET_NUMBER)
            g_string_append_len(answer, (const char *)&each->target, sizeof each->target);
        else
            append_number(answer, each->label);
    for (const nn_sample *each = samples; each != end; each++)
        append_number(answer, each->patch ? each->patch->size : 0);
    for (const nn_sample *each = samples; each != end; each++)
        g_string_append_len(answer, (const char *)&(float){ each->patch ? each->patch->value : 0 },
                            sizeof(float));
    for (const nn_sample *each = samples; each != end; each++)
        g_string_append_len(answer, (const char *)each->pixels, (gssize)data_x_size(run->spec->data));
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
    for (size_t i = 0; i < spec->n_clients; i++)
        if (!calls->uploads || !calls->uploads[i].weights)
            return FAIL_AT(
                run_spec_where(spec, KEY_STRATEGY), error,
                "client %u did not train in round %u, but the run's attacks or defenses need every "
                "client's upload; let the strategy choose all clients",
                spec->clients[i].id, run->round);
    size_t count = spec->n_clients;
    g_autofree upload *all = g_memdup2(calls->uploads, count * sizeof *all);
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

static gboolean refuse_call(const federation *run, GError **error)
{
    return FAIL(error, ERROR_SUBJECT, "'%s' sent a garbled message in round %u",
                run->spec->framework->base.name, run->round);
}

gboolean adapter_calls_answer(adapter_calls *calls, const protocol_reply *call, GString *answer,
                              GError **error)
{
    const federation *run = calls->run;
    const run_spec *spec = run->spec;
    if (run->round > spec->n_rounds)
        return refuse_call(run, error);
    if (is_call(run, call, "global_weights", 0, FALSE))
        append_weights(answer, run, run->global);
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
