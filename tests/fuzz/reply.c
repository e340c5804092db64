/* What users' programs write: a classifier's {out}, or a federated {result} and its weights. */
#include <string.h>

#include "federated/subjects/command_result.h"
#include "input.h"
#include "tabular/subjects/answer.h"

static void try_as_labels(const uint8_t *bytes, size_t size)
{
    enum { N_TEST = 3 };
    const char *classes[] = { "a", "b c", "\"1,0\"", "?" };
    const data_table train = { .n_classes = G_N_ELEMENTS(classes), .classes = classes };
    const learner_task task = { .train = &train, .test = &(data_table){ .n_rows = N_TEST } };
    prediction out[N_TEST];
    memset(out, 0x55, sizeof out);
    g_autoptr(GString) text = g_string_new_len((const char *)bytes, (gssize)size);
    GError *error = NULL;
    if (input_accepted(answer_parse(text->str, size, &task, out, &error), &error))
        for (size_t row = 0; row < N_TEST; row++)
            g_assert_true(out[row].label < train.n_classes || out[row].label == LABEL_ABSTAINED);
}

static void try_as_result(const uint8_t *bytes, size_t size)
{
    INPUT_WRITE(bytes, size, "result.json", "w.npy");
    GError *error = NULL;
    g_autoptr(json_t) answer = command_result_read(input_path("result.json"), &error);
    const char *weights = json_string_value(json_object_get(answer, "weights"));
    const char *uploads = json_string_value(json_object_get(answer, "uploads"));
    /* The fuzzer is to read no file outside its folder. */
    if (!input_accepted(answer != NULL, &error) || (weights && strchr(weights, '/')) ||
        (uploads && strchr(uploads, '/')))
        return;
    g_autoptr(result_writer) writer = result_writer_new(TRUE);
    if (!input_accepted(command_result_collect(answer, input_folder(), 1, writer, &error), &error))
        return;
    g_autoptr(GBytes) stored = g_byte_array_free_to_bytes(result_writer_finish(writer, NULL));
    g_auto(snapshot) model = { 0 };
    g_assert_true(result_snapshot(stored, 1, &model));
    g_assert_true((model.weights.count > 0) == (weights != NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    try_as_labels(bytes, size);
    try_as_result(bytes, size);
    return 0;
}
