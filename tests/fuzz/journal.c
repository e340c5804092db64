/* No fuzzer guesses a checksum, so the input is also taken as results to journal, and as damage to do. */
#include "exec/journal.h"

#include <string.h>

#include "base/files.h"
#include "input.h"

enum { N_RESULTS = 4 };

static void ignore(G_GNUC_UNUSED const char *format, ...)
{
}

static GBytes *result_at(size_t index, const uint8_t *bytes, size_t size)
{
    return g_bytes_new(bytes, 1 + (size - 1) * index / N_RESULTS);
}

static void write_results(const char *path, fingerprint *inputs, const uint8_t *bytes, size_t size)
{
    remove(path);
    journal *log = journal_open(path, inputs, FALSE, ignore, NULL);
    for (size_t i = 0; i < N_RESULTS; i++) {
        g_autoptr(GBytes) result = result_at(i, bytes, size);
        journal_add(log, i, result);
    }
    g_assert_true(journal_close(log, TRUE));
}

/* The first two bytes say where, the third how many bytes are overwritten, and the fourth how many go. */
static void damage(const char *path, const uint8_t *bytes, size_t size)
{
    g_autoptr(GByteArray) file = g_bytes_unref_to_array(files_read(path, G_MAXINT, NULL));
    const size_t at = (bytes[0] | bytes[1] << 8) % file->len;
    const size_t count = MIN(bytes[2], size - 4);
    memcpy(file->data + at, bytes + 4, MIN(count, file->len - at));
    INPUT_WRITE(file->data, file->len - MIN(bytes[3], file->len), "journal");
}

static void resume(const char *path, fingerprint *inputs, const uint8_t *bytes, size_t size)
{
    GError *error = NULL;
    journal *log = journal_open(path, inputs, TRUE, ignore, &error);
    if (!input_accepted(log != NULL, &error))
        return;
    for (size_t i = 0; i < N_RESULTS; i++) {
        g_autoptr(GBytes) written = result_at(i, bytes, size);
        g_autoptr(GBytes) taken = journal_take(log, i);
        g_assert_true(!taken || g_bytes_equal(taken, written));
    }
    journal_close(log, FALSE);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < 4)
        return 0;
    const char *path = input_path("journal");
    g_autoptr(json_t) inputs = json_object();
    fingerprint_add_text(inputs, "the config", "text");
    INPUT_WRITE(bytes, size, "journal");
    resume(path, inputs, bytes, size);

    g_autoptr(json_t) other_inputs = json_loadb((const char *)bytes + 4, size - 4, 0, NULL);
    write_results(path, other_inputs ? other_inputs : inputs, bytes, size);
    damage(path, bytes, size);
    resume(path, inputs, bytes, size);
    return 0;
}
