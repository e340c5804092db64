/* A pair in case.json. JSON has no NaN and no infinity, so those are the texts that Python's float() reads.
 */
#include <math.h>

#include "aggregation/pair.h"
#include "aggregation/suite.h"
#include "base/text.h"

static json_t *numbers_to_json(const double *numbers, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, isfinite(numbers[i]) ? json_real(numbers[i])
                                                         : json_string(text_from_double(numbers[i]).text));
    return list;
}

static gboolean numbers_from_json(const json_t *list, double *numbers, size_t count)
{
    if (json_array_size(list) != count)
        return FALSE;
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, i);
        const char *text = json_string_value(item);
        numbers[i] = text ? g_ascii_strtod(text, NULL) : json_number_value(item);
        if (text ? isfinite(numbers[i]) : !json_is_number(item))
            return FALSE;
    }
    return TRUE;
}

static json_t *run_to_json(const test_case *failure, size_t run)
{
    const client_round *sent = (const client_round *)failure->runs[run].input;
    json_t *updates = json_array();
    for (size_t client = 0; client < sent->n_clients; client++)
        json_array_append_new(updates, numbers_to_json(round_update(sent, client), sent->width));
    return json_pack("{so,so,so?}", "updates", updates, "sizes",
                     numbers_to_json(sent->sizes, sent->n_clients), "aggregate",
                     failure->runs[run].output ? numbers_to_json(pair_aggregate(failure, run), sent->width)
                                               : NULL);
}

gboolean pair_save(const test_case *failure, G_GNUC_UNUSED const char *folder, json_t *description,
                   G_GNUC_UNUSED GError **error)
{
    const round_pair *pair = pair_of(failure);
    const aggregator *subject = (const aggregator *)failure->plan->subject;
    json_object_update_new(
        description,
        json_pack("{ss,so,so,so,s{sf,so,sf}}", "kind", AGGREGATOR_KEY, "config",
                  aggregator_settings_to_json(subject->settings), "source", run_to_json(failure, SOURCE),
                  "followup", run_to_json(failure, FOLLOWUP), "expected", "factor", pair->factor, "offset",
                  numbers_to_json(pair->offset, pair->source->width), "tolerance", pair->tolerance));
    return TRUE;
}

static client_round *load_round(const json_t *run, size_t width)
{
    const json_t *updates = json_object_get(run, "updates");
    const size_t n_clients = json_array_size(updates);
    if (!n_clients || n_clients > ROUND_MAX_CLIENTS + 1)
        return NULL;
    g_autoptr(client_round) loaded = round_new(NULL, n_clients, width);
    gboolean ok = numbers_from_json(json_object_get(run, "sizes"), loaded->sizes, n_clients);
    for (size_t client = 0; ok && client < n_clients; client++)
        ok = isfinite(loaded->sizes[client]) &&
             numbers_from_json(json_array_get(updates, client), round_update(loaded, client), width);
    return ok ? g_steal_pointer(&loaded) : NULL;
}

round_pair *pair_load(const json_t *description)
{
    round_pair *pair = g_new0(round_pair, 1);
    json_t *offset = NULL;
    const gboolean has_keys = !json_unpack(json_object_get(description, "expected"), "{sF,so,sF}", "factor",
                                           &pair->factor, "offset", &offset, "tolerance", &pair->tolerance);
    const size_t width = json_array_size(offset);
    if (has_keys && width && width <= ROUND_MAX_WIDTH && numbers_from_json(offset, pair->offset, width)) {
        pair->source = load_round(json_object_get(description, "source"), width);
        pair->followup = load_round(json_object_get(description, "followup"), width);
    }
    if (pair->source && pair->followup)
        return pair;
    pair_free(pair);
    return NULL;
}
