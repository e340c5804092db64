#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/rng.h"
#include "data/rows/partition.h"

enum { MAX_ROWS = 20000, MAX_CLASSES = 12 };
static uint32_t labels[MAX_ROWS];

static labelled_data balanced(size_t n_rows, unsigned classes)
{
    for (size_t row = 0; row < n_rows; row++)
        labels[row] = row % classes;
    return (labelled_data){ .classes = classes, .train = { .n_rows = n_rows, .labels = labels } };
}

static size_t count_label(const partition *shards, size_t shard, uint32_t label)
{
    size_t count = 0;
    for (size_t i = shards->starts[shard]; i < shards->starts[shard + 1]; i++)
        count += labels[shards->rows[i]] == label;
    return count;
}

static void check_each_row_used_at_most_once(const partition *shards, size_t n_rows)
{
    g_autofree char *used = g_malloc0(n_rows);
    for (size_t i = 0; i < shards->starts[shards->n_shards]; i++) {
        g_assert_cmpuint(shards->rows[i], <, n_rows);
        g_assert_false(used[shards->rows[i]]++);
    }
}

static void check_iid(const partition *shards, size_t n_rows)
{
    for (size_t s = 0, n = shards->n_shards; s < n; s++)
        g_assert_cmpuint(shards->starts[s + 1] - shards->starts[s], ==, n_rows / n + (s < n_rows % n));
    for (size_t i = 0; i < n_rows; i++)
        g_assert_cmpuint(shards->rows[i], ==, i);
}

static void check_dirichlet(const partition *shards, size_t n_rows)
{
    g_assert_cmpuint(shards->starts[shards->n_shards], ==, n_rows);
    for (size_t s = 0; s < shards->n_shards; s++)
        g_assert_cmpuint(shards->starts[s + 1] - shards->starts[s], >=, 10);
}

static void check_pathological(const partition *shards, size_t n_rows, size_t classes_per_shard)
{
    g_autofree size_t *n_classes = g_new0(size_t, shards->n_shards);
    for (uint32_t label = 0; label < MAX_CLASSES; label++) {
        size_t largest = 0, dealt = 0, total = 0;
        for (size_t s = 0; s < shards->n_shards; s++) {
            const size_t count = count_label(shards, s, label);
            largest = largest ? largest : count;
            g_assert_true(count == 0 || count == largest || count == largest - 1);
            n_classes[s] += count > 0;
            dealt += count;
        }
        for (size_t row = 0; row < n_rows; row++)
            total += labels[row] == label;
        g_assert_true(dealt == 0 || dealt == total);
    }
    for (size_t s = 0; s < shards->n_shards; s++)
        g_assert_cmpuint(n_classes[s], ==, classes_per_shard);
}

static void test_random_specs_keep_their_promises_or_are_refused(void)
{
    rng stream = rng_stream(1, "test", 0, 0);
    size_t n_made[3] = { 0 };
    for (uint64_t trial = 0; trial < 450; trial++) {
        const size_t n_rows = 1 + rng_below(&stream, 900);
        const labelled_data data = balanced(n_rows, 2 + rng_below(&stream, MAX_CLASSES - 1));
        for (size_t row = 0; row < n_rows; row++) /* Unbalanced, and class 0 is empty in every other trial. */
            labels[row] = MAX(rng_below(&stream, labels[row] + 1), trial % 2);
        const partition_spec spec = { trial % 3, 1 + rng_below(&stream, 20), exp(3 * rng_gaussian(&stream)),
                                      1 + rng_below(&stream, 4), trial };
        g_autoptr(GError) error = NULL;
        g_autoptr(partition) shards = partition_new(&data, &spec, &error);
        if (!shards) {
            g_assert_error(error, INSTAR_ERROR, ERROR_INPUT);
            continue;
        }
        n_made[spec.kind]++;
        g_assert_cmpuint(shards->n_shards, ==, spec.n_shards);
        check_each_row_used_at_most_once(shards, n_rows);
        if (spec.kind == PARTITION_IID)
            check_iid(shards, n_rows);
        else if (spec.kind == PARTITION_DIRICHLET)
            check_dirichlet(shards, n_rows);
        else
            check_pathological(shards, n_rows, spec.classes_per_shard);
    }
    for (size_t kind = 0; kind < G_N_ELEMENTS(n_made); kind++)
        g_assert_cmpuint(n_made[kind], >, 75);
}

/* A share of a symmetric Dirichlet over k parts has the variance (k - 1) / (k^2 (k alpha + 1)). */
static void test_dirichlet_shares_have_the_right_variance(void)
{
    enum { SHARDS = 4, CLASSES = 100, ROWS_EACH = MAX_ROWS / CLASSES, SEEDS = 12 };
    const labelled_data data = balanced(MAX_ROWS, CLASSES);
    const double alphas[] = { 5e-324, 0.01, 0.5, 1, 8 };
    for (size_t a = 0; a < G_N_ELEMENTS(alphas); a++) {
        double squares = 0;
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            const partition_spec spec = { PARTITION_DIRICHLET, SHARDS, alphas[a], 0, seed };
            g_autoptr(partition) shards = partition_new(&data, &spec, NULL);
            for (size_t i = 0; i < SHARDS * CLASSES; i++)
                squares +=
                    pow((double)count_label(shards, i % SHARDS, i / SHARDS) / ROWS_EACH - 1.0 / SHARDS, 2);
        }
        const double expected = (SHARDS - 1.0) / (SHARDS * SHARDS * (SHARDS * alphas[a] + 1));
        g_assert_cmpfloat_with_epsilon(squares / (SEEDS * SHARDS * CLASSES) / expected, 1, 0.07);
    }
}

static void test_a_huge_alpha_deals_evenly(void)
{
    const labelled_data data = balanced(1000, 2);
    g_autoptr(partition) shards =
        partition_new(&data, &(partition_spec){ PARTITION_DIRICHLET, 4, 1e308, 0, 1 }, NULL);
    for (size_t i = 0; i < 8; i++)
        g_assert_cmpuint(count_label(shards, i / 2, i % 2), ==, 125);
}

static uint64_t digest_of(partition_kind kind, uint64_t seed)
{
    const labelled_data data = balanced(6000, 10);
    g_autoptr(partition) shards = partition_new(&data, &(partition_spec){ kind, 20, 0.5, 2, seed }, NULL);
    return hash_digest(0, shards->rows, shards->starts[20] * sizeof *shards->rows);
}

/* Pinned, so that a machine or a change that deals other shards is noticed. */
static void test_the_seed_alone_decides(void)
{
    g_assert_cmphex(digest_of(PARTITION_DIRICHLET, 42), ==, 0x8b40cfabc0adc81f);
    g_assert_cmphex(digest_of(PARTITION_PATHOLOGICAL, 42), ==, 0xc8a38ffbd3cc1732);
    g_assert_cmphex(digest_of(PARTITION_DIRICHLET, 42), !=, digest_of(PARTITION_DIRICHLET, 43));
    g_assert_cmphex(digest_of(PARTITION_PATHOLOGICAL, 42), !=, digest_of(PARTITION_PATHOLOGICAL, 43));
    g_assert_cmphex(digest_of(PARTITION_IID, 42), ==, digest_of(PARTITION_IID, 43));
}

static void test_refusals_name_the_key_to_change(void)
{
    const labelled_data data = balanced(2000, 10);
    const struct {
        partition_spec spec;
        const char *advice;
    } cases[] = {
        { { PARTITION_IID, 2001, 0, 0, 1 }, "dataset_partitions is 2001, but there are 2000 training rows" },
        { { PARTITION_IID, 0, 0, 0, 1 }, "choose from 1 to 2000" },
        { { PARTITION_DIRICHLET, 201, 0.5, 0, 1 }, "cannot fill 201 of them; lower dataset_partitions" },
        { { PARTITION_DIRICHLET, 40, 0.01, 0, 1 }, "raise dirichlet_alpha or lower dataset_partitions" },
        { { PARTITION_DIRICHLET, 4, NAN, 0, 1 }, "dirichlet_alpha must be a number above 0" },
        { { PARTITION_PATHOLOGICAL, 4, 0, 11, 1 }, "classes_per_partition is 11" },
        { { PARTITION_PATHOLOGICAL, 1001, 0, 2, 1 }, "cannot give 2 classes to each of 1001 shards" },
        { { PARTITION_PATHOLOGICAL, 1000, 0, 2, 1 }, "has 200 training rows for the" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(partition_new(&data, &cases[i].spec, &error));
        g_assert_nonnull(strstr(error->message, cases[i].advice));
        g_assert_null(strchr(error->message, '\n'));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/partition/promises", test_random_specs_keep_their_promises_or_are_refused);
    g_test_add_func("/partition/dirichlet_variance", test_dirichlet_shares_have_the_right_variance);
    g_test_add_func("/partition/huge_alpha", test_a_huge_alpha_deals_evenly);
    g_test_add_func("/partition/refusals", test_refusals_name_the_key_to_change);
    g_test_add_func("/partition/seed", test_the_seed_alone_decides);
    return g_test_run();
}
