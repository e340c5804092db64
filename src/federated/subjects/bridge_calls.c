#include "federated/subjects/bridge_calls.h"

#include <string.h>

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
        append_number(answer, each->label);
    for (const nn_sample *each = samples; each != end; each++)
        append_number(answer, each->patch ? each->patch->size : 0);
    for (const nn_sample *each = samples; each != end; each++)
        g_string_append_len(answer, (const char *)&(float){ each->patch ? each->patch->value : 0 },
                            sizeof(float));
    for (const nn_sample *each = samples; each != end; each++)
        g_string_append_len(answer, (const char *)each->pixels,
                            (gssize)run->spec->data->channels * NN_PIXELS);
}

static void edit_upload(bridge_calls *calls, size_t place, const char *weights, GString *answer)
{
    const federation *run = calls->run;
    const client *holder = &run->spec->clients[place];
    upload sent = { holder->id, holder->n_rows, .weights = g_memdup2(weights, weight_bytes(run)) };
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

static gboolean edit_all_uploads(bridge_calls *calls, GString *answer, GError **error)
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

static void end_round(bridge_calls *calls, const char *weights)
{
    memcpy(calls->run->global, weights, weight_bytes(calls->run));
    federation_end_round(calls->run);
    run_report_progress(calls->context, federation_round_cost(calls->run->spec));
    bridge_calls_clear(calls);
}

gboolean bridge_calls_answer(bridge_calls *calls, const GString *call, GString *answer, GError **error)
{
    const federation *run = calls->run;
    const char name = call->len && run->round <= run->spec->n_rounds ? call->str[0] : '\0';
    const char *arguments = call->str + 1;
    const size_t size = call->len - 1;
    uint32_t numbers[2] = { 0 };
    if (name)
        memcpy(numbers, arguments, MIN(size, sizeof numbers));
    const size_t place = numbers[0];
    const gboolean names_client = place < run->spec->n_clients;

    g_string_truncate(answer, 0);
    if (name == 'g')
        append_weights(answer, run, run->global);
    else if (name == 'e' && names_client && size == sizeof numbers)
        append_epoch(answer, run, &run->spec->clients[place], numbers[1]);
    else if (name == 'u' && names_client && size == sizeof *numbers + weight_bytes(run))
        edit_upload(calls, place, arguments + sizeof *numbers, answer);
    else if (name == 'a')
        return edit_all_uploads(calls, answer, error);
    else if (name == 'r' && size == weight_bytes(run))
        end_round(calls, arguments);
    else
        return FAIL(error, ERROR_SUBJECT, "'%s' sent a garbled message in round %u",
                    run->spec->framework->name, run->round);
    return TRUE;
}

void bridge_calls_clear(bridge_calls *calls)
{
    for (size_t i = 0; calls->uploads && i < calls->run->spec->n_clients; i++)
        g_free(calls->uploads[i].weights);
    g_clear_pointer(&calls->uploads, g_free);
}
