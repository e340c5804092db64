#include "configs.h"

#include "base/scratch.h"
#include "input.h"
#include "library/open_suite.h"
#include "outside.h"

/* In the order of their names, as test_fuzz.py counts them. */
static const char *const names[] = { "aggregator", "app",    "classifier", "framework",
                                     "own_model",  "plugin", "regressor",  "relation" };

static suite *open_config(size_t index, GError **error)
{
    static config *files[G_N_ELEMENTS(names)];
    if (!files[index]) {
        g_autofree char *path = g_strdup_printf("%s/%s.yaml", WORKERS_DIR, names[index]);
        files[index] = config_load(path, NULL);
        g_assert_nonnull(files[index]);
    }
    return open_suite(files[index], &(suite_options){ 0 }, error);
}

static void test(const suite *tested)
{
    g_autoptr(thread_pool) pool = thread_pool_new(1);
    GError *error = NULL;
    const test_options options = { .executor = &(executor){ .pool = pool }, .fails_fast = TRUE };
    g_autoptr(findings) found = tested->test(tested, &options, &error);
    if (input_accepted(found != NULL, &error))
        g_assert_cmpuint(found->outcomes->len, >, 0);
}

void configs_test(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return;
    outside_set_replies(bytes + 1, size - 1);
    const size_t index = bytes[0] % G_N_ELEMENTS(names);
    GError *error = NULL;
    /* This one asks its worker as it opens, so no input may inherit it from another. */
    if (g_str_equal(names[index], "relation")) {
        g_autoptr(suite) fresh = open_config(index, &error);
        if (input_accepted(fresh != NULL, &error))
            test(fresh);
        return;
    }
    static suite *kept[G_N_ELEMENTS(names)];
    if (!kept[index])
        kept[index] = open_config(index, &error);
    g_assert_no_error(error);
    test(kept[index]);
}

/* These workers write no files, and a real folder for each would take half of the time. */
__typeof__(scratch_new) __wrap_scratch_new;   /* NOLINT(bugprone-reserved-identifier) */
__typeof__(scratch_free) __wrap_scratch_free; /* NOLINT(bugprone-reserved-identifier) */

scratch_folder *__wrap_scratch_new(G_GNUC_UNUSED GError **error)
{
    static scratch_folder nowhere = { "/dev/null", -1 };
    return &nowhere;
}

void __wrap_scratch_free(G_GNUC_UNUSED scratch_folder *scratch)
{
}
