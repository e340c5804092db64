#include "federated/subjects/command_result.h"

#include "base/error.h"
#include "base/files.h"
#include "federated/subjects/command_arrays.h"

/* Python's json module writes NaN and Infinity bare. They are what a diverged run gives, and no garbage. */
static char *with_nulls_for_non_finite(const char *text)
{
    g_autoptr(GRegex) bare =
        g_regex_new("\"(?:[^\"\\\\]++|\\\\.)*+\"(*SKIP)(*FAIL)|NaN|-?Infinity", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(bare, text, -1, 0, "null", 0, NULL);
}

json_t *command_result_read(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, INSTAR_ERROR, ERROR_SUBJECT, "the command ended without writing {result}");
        return NULL;
    }
    g_autoptr(GBytes) bytes = files_read(path, COMMAND_RESULT_MAX_BYTES, error);
    if (!bytes)
        return NULL;
    g_autofree char *text = with_nulls_for_non_finite(g_bytes_get_data(bytes, NULL));
    json_error_t cause = { .text = "it cannot be scanned" };
    g_autoptr(json_t) answer = text ? json_loads(text, JSON_DECODE_INT_AS_REAL, &cause) : NULL;
    if (!answer)
        g_set_error(error, INSTAR_ERROR, ERROR_SUBJECT, "{result} is not JSON: line %d: %s", cause.line,
                    cause.text);
    else if (!json_is_object(json_object_get(answer, "final")))
        g_set_error(error, INSTAR_ERROR, ERROR_SUBJECT,
                    "{result} needs a \"final\" object, as in {\"final\": {\"accuracy\": 0.9}}");
    else
        return g_steal_pointer(&answer);
    return NULL;
}

char *command_result_path(const json_t *answer, const char *key, const char *folder)
{
    const char *written = json_string_value(json_object_get(answer, key));
    return written ? files_resolve(folder, written) : NULL;
}

/* By round, as FLTest has it, or as a list from round 1. */
static void copy_history(json_t *history, result_writer *writer)
{
    const char *key;
    size_t index;
    json_t *metrics;
    json_object_foreach (history, key, metrics)
        result_add_history(writer, key, metrics);
    json_array_foreach (history, index, metrics) {
        g_autofree char *round = g_strdup_printf("%zu", index + 1);
        result_add_history(writer, round, metrics);
    }
}

gboolean command_result_collect(const json_t *answer, const char *folder, unsigned round,
                                result_writer *writer, GError **error)
{
    snapshot model = { .metrics = json_object_get(answer, "final") };
    json_object_del(model.metrics, "model_sha256");
    const json_t *weights = json_object_get(answer, "weights");
    g_autofree char *weights_path = command_result_path(answer, "weights", folder);
    g_autofree char *uploads_path = command_result_path(answer, "uploads", folder);
    g_autofree void *values = NULL;
    if (weights && !json_is_null(weights) && !(values = command_weights_read(weights_path, &model, error)))
        return FALSE;
    void *uploads = command_uploads_read(uploads_path, &model);
    /* We do not know its initial weights, but a model of zeros has not been trained. */
    size_t n_zeros = 0;
    while (n_zeros < model.weights.count && output_array_at(&model.weights, n_zeros) == 0)
        n_zeros++;
    model.moved = n_zeros == model.weights.count ? 0 : G_MAXDOUBLE;
    result_add_snapshot(writer, round, &model);
    json_decref(model.tensors);
    g_free(uploads);
    copy_history(json_object_get(answer, "history"), writer);
    return TRUE;
}
