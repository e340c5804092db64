#include "federated/app/trace.h"

/* A mean of many terms, in any order, stays well within this many times epsilon. */
enum { ROUNDING_STEPS = 8 };

static gboolean read_model(json_t *model, const output_array *numbers, GPtrArray *arena, vector *out)
{
    json_int_t start = 0, count = 0;
    if (model && json_unpack(model, "{sI,sI}", "start", &start, "count", &count) != 0)
        return FALSE;
    if (start < 0 || count < 0 || (size_t)start + (size_t)count > numbers->count)
        return FALSE;
    *out = (vector){ arena, (size_t)count, count ? (double *)numbers->items + start : NULL };
    return TRUE;
}

static gboolean read_exchange(json_t *entry, const output_array *numbers, GPtrArray *arena, app_exchange *out)
{
    const char *kind;
    json_t *sent, *reply = NULL;
    if (json_unpack(entry, "{ss,si,si,so,s?o,s?o,s?b,s?s}", "kind", &kind, "round", &out->round, "node",
                    &out->node, "sent", &sent, "reply", &reply, "metrics", &out->metrics, "keeps_arrays",
                    &out->keeps_arrays, "error", &out->error) != 0)
        return FALSE;
    out->is_train = g_str_equal(kind, "train");
    out->is_evaluate = g_str_equal(kind, "evaluate");
    out->arrays = json_object_get(sent, "arrays");
    return read_model(sent, numbers, arena, &out->sent) && read_model(reply, numbers, arena, &out->reply);
}

app_trace *app_trace_read(GBytes *output, GPtrArray *arena)
{
    const output_array numbers = output_find(output, APP_NUMBERS);
    json_t *document = json_loads(output_text(output, APP_MESSAGES), 0, NULL);
    const json_t *entries = json_object_get(document, "exchanges");
    app_trace *trace = g_malloc0(sizeof *trace + json_array_size(entries) * sizeof(app_exchange));
    trace->document = document;
    trace->epsilon = json_number_value(json_object_get(document, "epsilon"));
    trace->n_reversed = (size_t)json_integer_value(json_object_get(document, "n_reversed"));
    trace->count = json_array_size(entries);
    gboolean is_sound = entries != NULL;
    for (size_t i = 0; is_sound && i < trace->count; i++)
        is_sound = read_exchange(json_array_get(entries, i), &numbers, arena, &trace->exchanges[i]);
    if (!is_sound)
        g_clear_pointer(&trace, app_trace_free);
    return trace;
}

void app_trace_free(app_trace *trace)
{
    if (trace)
        json_decref(trace->document);
    g_free(trace);
}

const app_exchange *app_trace_training(const app_trace *trace, unsigned round, unsigned node)
{
    FOR_EXCHANGES (each, trace)
        if (app_exchange_trained(each, round) && (!node || each->node == node))
            return each;
    return NULL;
}

unsigned app_trace_n_rounds(const app_trace *trace)
{
    unsigned last = 0;
    FOR_EXCHANGES (each, trace)
        if (app_exchange_trained(each, each->round))
            last = each->round;
    return last;
}

vector app_trace_model_after(const app_trace *trace, unsigned round)
{
    vector evaluated = { 0 };
    FOR_EXCHANGES (each, trace) {
        if (each->is_train && each->round == round + 1)
            return each->sent;
        if (each->round == round && (each->is_train || each->is_evaluate))
            evaluated = each->is_train ? (vector){ 0 } : each->sent;
    }
    return evaluated;
}

double model_distance(vector a, vector b)
{
    if (a.count != b.count)
        return INFINITY;
    double sum = 0;
    for (size_t i = 0; i < a.count; i++)
        if (a.items[i] != b.items[i] && !(isnan(a.items[i]) && isnan(b.items[i])))
            sum += (a.items[i] - b.items[i]) * (a.items[i] - b.items[i]);
    return isnan(sum) ? INFINITY : sqrt(sum);
}

double app_trace_distance(const app_trace *a, const app_trace *b)
{
    if (a->count != b->count)
        return INFINITY;
    double greatest = 0;
    for (size_t i = 0; i < a->count; i++)
        greatest = fmax(greatest, model_distance(a->exchanges[i].sent, b->exchanges[i].sent));
    return greatest;
}

double app_trace_rounding(const app_trace *trace, vector model)
{
    return ROUNDING_STEPS * trace->epsilon * vector_norm(model);
}

gboolean app_exchange_next_array(const app_exchange *exchange, size_t index, app_array *array)
{
    const json_t *entry = json_array_get(exchange->arrays, index);
    *array =
        (app_array){ json_string_value(json_array_get(entry, 0)), index ? array->start + array->count : 0,
                     (size_t)json_integer_value(json_array_get(entry, 1)) };
    return array->name && array->count <= exchange->sent.count - array->start;
}

double app_exchange_metric(const app_exchange *exchange, const char *name)
{
    const json_t *value = json_object_get(exchange->metrics, name);
    return value ? json_number_value(value) : NAN;
}

double app_exchange_size(const app_exchange *exchange)
{
    const double size = app_exchange_metric(exchange, "num-examples");
    return isnan(size) ? app_exchange_metric(exchange, "num_examples") : size;
}
