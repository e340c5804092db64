#include "federated/result.h"

#include <math.h>

#include "base/hash.h"
#include "engine/compare.h"

struct result_writer {
    gboolean with_weights;
    gint64 started_at;
    output_writer *output;
    json_t *history;
};

result_writer *result_writer_new(gboolean with_weights)
{
    result_writer *writer = g_new(result_writer, 1);
    *writer = (result_writer){ with_weights, g_get_monotonic_time(), output_new(0, 0), json_object() };
    return writer;
}

void result_writer_free(result_writer *writer)
{
    if (!writer)
        return;
    g_clear_pointer(&writer->output, g_byte_array_unref);
    json_decref(writer->history);
    g_free(writer);
}

typedef struct {
    char text[OUTPUT_NAME_SIZE];
} array_name;

static array_name name_for(const char *what, unsigned round)
{
    array_name name;
    g_snprintf(name.text, sizeof name.text, "%s %u", what, round);
    return name;
}

static void add_json(output_writer *output, const char *name, const json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_COMPACT);
    output_add_text(output, name, text);
}

static void add_array(output_writer *output, const char *name, const output_array *array)
{
    if (array->items)
        output_add(output, name, array->type, array->items, array->count);
}

void result_add_snapshot(result_writer *writer, unsigned round, const snapshot *model)
{
    const output_array *weights = &model->weights;
    json_t *metrics = json_deep_copy(model->metrics);
    if (weights->items)
        json_object_set_new(metrics, "model_sha256",
                            json_string(hash_sha256(weights->items, output_array_size(weights)).hex));
    g_autoptr(json_t) stored =
        json_pack("{so,sb,so,so,sb}", "metrics", metrics, "diverged", !array_is_finite(weights), "moved",
                  json_from_double(model->moved), "flaw", json_from_text(model->masking_flaw), "spoilt",
                  model->masking_spoilt);
    if (json_array_size(model->reconstructions))
        json_object_set(stored, "reconstructions", model->reconstructions);
    if (writer->with_weights)
        json_object_update_new(stored, json_pack("{sO*,sI}", "tensors", model->tensors, "n_uploads",
                                                 (json_int_t)model->n_uploads));
    add_json(writer->output, name_for("metrics", round).text, stored);
    if (writer->with_weights) {
        add_array(writer->output, name_for("weights", round).text, weights);
        add_array(writer->output, name_for("uploads", round).text, &model->uploads);
    }
}

json_t *result_add_history(result_writer *writer, const char *round, json_t *metrics)
{
    json_object_set_new(writer->history, round, json_deep_copy(metrics));
    return json_object_get(writer->history, round);
}

output_writer *result_writer_finish(result_writer *writer, const char *failure)
{
    const double seconds = (double)(g_get_monotonic_time() - writer->started_at) / G_USEC_PER_SEC;
    add_json(writer->output, "history", writer->history);
    output_add(writer->output, "seconds", ITEMS_FLOAT64, &seconds, 1);
    if (failure)
        output_add_text(writer->output, OUTPUT_FAILURE, failure);
    return g_steal_pointer(&writer->output);
}

static double number_or_nan(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

gboolean result_snapshot(GBytes *output, unsigned round, snapshot *out)
{
    const char *text = output_text(output, name_for("metrics", round).text);
    json_t *stored = text ? json_loads(text, 0, NULL) : NULL;
    *out = (snapshot){
        .metrics = json_object_get(stored, "metrics"),
        .weights = output_find(output, name_for("weights", round).text),
        .tensors = json_object_get(stored, "tensors"),
        .uploads = output_find(output, name_for("uploads", round).text),
        .n_uploads = json_integer_value(json_object_get(stored, "n_uploads")),
        .diverged = json_is_true(json_object_get(stored, "diverged")),
        .moved = number_or_nan(json_object_get(stored, "moved")),
        .masking_flaw = json_string_value(json_object_get(stored, "flaw")),
        .masking_spoilt = json_is_true(json_object_get(stored, "spoilt")),
        .reconstructions = json_object_get(stored, "reconstructions"),
        .storage = stored,
    };
    return stored != NULL;
}

void snapshot_clear(snapshot *model)
{
    json_decref(model->storage);
}

json_t *result_history(GBytes *output)
{
    return json_loads(output_text(output, "history"), 0, NULL);
}

double result_seconds(GBytes *output)
{
    return *(const double *)output_find(output, "seconds").items;
}

const char *snapshot_sha256(const snapshot *model)
{
    return json_string_value(json_object_get(model->metrics, "model_sha256"));
}

double snapshot_metric(const snapshot *model, const char *name)
{
    return number_or_nan(json_object_get(model->metrics, name));
}

gboolean snapshots_are_equal(const snapshot *a, const snapshot *b)
{
    if (snapshot_sha256(a) && snapshot_sha256(b))
        return g_str_equal(snapshot_sha256(a), snapshot_sha256(b));
    return json_equal(a->metrics, b->metrics);
}
