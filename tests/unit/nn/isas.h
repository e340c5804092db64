#pragma once

#include <glib.h>

#include "nn/nn.h"

/* Runs a test once for each instruction set, as /nn/NAME/ISA. */
typedef struct {
    const char *isa;
    void (*body)(void);
} isa_test;

static void run_on_isa(const void *data)
{
    const isa_test *test = data;
    if (nn_use_isa(test->isa))
        test->body();
    else
        g_test_skip("this CPU lacks the instructions");
}

static void add_test_on_each_isa(const char *name, void (*body)(void))
{
#ifdef __aarch64__
    static const char *const isas[] = { "portable", "neon" };
#else
    static const char *const isas[] = { "portable", "avx2", "avx512" };
#endif
    static isa_test tests[64]; /* GLib frees no data of tests that it only lists. */
    static size_t n_tests;
    for (size_t i = 0; i < G_N_ELEMENTS(isas); i++) {
        g_autofree char *path = g_strdup_printf("/nn/%s/%s", name, isas[i]);
        g_assert_cmpuint(n_tests, <, G_N_ELEMENTS(tests));
        tests[n_tests] = (isa_test){ isas[i], body };
        g_test_add_data_func(path, &tests[n_tests++], run_on_isa);
    }
}

static void assert_sha256(GChecksum *checksum, const char *expected)
{
    g_assert_cmpstr(g_checksum_get_string(checksum), ==, expected);
}
