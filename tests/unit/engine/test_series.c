#include <math.h>

#include "base/rng.h"
#include "engine/series.h"
#include "engine/statistics.h"

static void test_critical_values_match_the_printed_tables(void)
{
    const double table[][3] = { { 0.95, 1, 12.7062 }, { 0.95, 2, 4.3027 },  { 0.95, 5, 2.5706 },
                                { 0.99, 10, 3.1693 }, { 0.90, 29, 1.6991 }, { 0.95, 999, 1.9623 } };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        g_assert_cmpfloat_with_epsilon(student_critical_value(table[i][0], (size_t)table[i][1]), table[i][2],
                                       1e-4);
}

enum { N_POINTS = 4, MOST_REPEATS = 100, N_EXPERIMENTS = 1000 };

static test_case *judge(rule_kind rule, double tolerance, size_t n_repeats, const double *metrics)
{
    rule_point points[N_POINTS];
    for (size_t i = 0; i < N_POINTS; i++)
        points[i] =
            (rule_point){ (double)i, (const char *[]){ "a", "b", "c", "d" }[i], metrics + i * n_repeats };
    static const check custom = { .relation = "custom", .name = "custom" };
    test_case *result = g_new0(test_case, 1);
    result->check = &custom;
    compare_series(&(rule_series){ rule, tolerance, n_repeats, N_POINTS, points }, result);
    return result;
}

static void test_each_rule_on_one_seed(void)
{
    const struct {
        double metrics[N_POINTS];
        const char *statuses; /* Under each rule, at a tolerance of 1. */
        guint n_warnings;     /* Under the first. */
    } cases[] = {
        { { 0, 2, 4, 6 }, "PFFP", 0 },         { { 6, 4, 2, 0 }, "FPFP", 0 },
        { { 0, 1, 0, 1 }, "PPPF", 0 },         { { 3, 2, 1, 0 }, "PPFF", 1 },
        { { 2.1, 1.1, 1.1, 1.1 }, "PPPF", 0 }, { { 0, 2, 4, 0.5 }, "FFFF", 0 },
        { { 0, NAN, 4, 6 }, "FFFF", 0 },       { { 0, 0, 0, NAN }, "FFFF", 0 },
        { { 0, 2, 4, INFINITY }, "FFFF", 0 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        for (rule_kind rule = 0; rule_name(rule); rule++) {
            g_autoptr(test_case) result = judge(rule, 1, 1, cases[i].metrics);
            g_assert_cmpint(result->result == CASE_HELD       ? 'P'
                            : result->result == CASE_VIOLATED ? 'F'
                                                              : '?',
                            ==, cases[i].statuses[rule]);
            g_assert_true(rule != RULE_NON_DECREASING ||
                          result->account->warnings->len == cases[i].n_warnings);
        }
}

/* Each seed has a level of its own, which pairing removes, and noise of deviation 1. The last point drops. */
static test_case *simulate(rng *stream, rule_kind rule, double tolerance, size_t n_repeats, double drop)
{
    double metrics[N_POINTS * MOST_REPEATS];
    for (size_t repeat = 0; repeat < n_repeats; repeat++) {
        const double level = 10 * rng_gaussian(stream);
        for (size_t i = 0; i < N_POINTS; i++)
            metrics[i * n_repeats + repeat] = level + rng_gaussian(stream) - (i == N_POINTS - 1 ? drop : 0);
    }
    return judge(rule, tolerance, n_repeats, metrics);
}

static double share(case_result status, rule_kind rule, double tolerance, size_t n_repeats, double drop)
{
    rng stream = rng_stream(1, "experiments", rule, n_repeats);
    double count = 0;
    for (int i = 0; i < N_EXPERIMENTS; i++) {
        g_autoptr(test_case) result = simulate(&stream, rule, tolerance, n_repeats, drop);
        count += result->result == status;
    }
    return count / N_EXPERIMENTS;
}

static void test_noise_alone_rarely_fails(void)
{
    for (size_t n_repeats = 2; n_repeats <= 8; n_repeats *= 2) {
        g_assert_cmpfloat(share(CASE_VIOLATED, RULE_NON_DECREASING, 0, n_repeats, 0), <=, 0.05);
        g_assert_cmpfloat(share(CASE_VIOLATED, RULE_EXACTLY_EQUAL, 0.1, n_repeats, 0), <=, 0.05);
        g_assert_cmpfloat(share(CASE_HELD, RULE_DIFFERS, 0, n_repeats, 0), <=, 0.05);
    }
}

static void test_true_effects_are_found_and_rarely_pass(void)
{
    g_assert_cmpfloat(share(CASE_VIOLATED, RULE_NON_DECREASING, 1, 10, 3), >=, 0.85);
    g_assert_cmpfloat(share(CASE_HELD, RULE_NON_DECREASING, 3, 10, 0), >=, 0.95);
    g_assert_cmpfloat(share(CASE_HELD, RULE_NON_DECREASING, 3, 10, 3.01), <=, 0.025);
}

static void test_estimate_of_repeats_would_settle_it(void)
{
    const size_t needed = values_needed(2, 1, 0.95, RULE_MAX_REPEATS);
    g_assert_cmpuint(needed, ==, 18); /* 2.110 * 2 / sqrt(18) = 0.995, and 2.120 * 2 / sqrt(17) = 1.028. */
    g_assert_cmpuint(values_needed(2, 0.01, 0.95, RULE_MAX_REPEATS), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/statistics/critical-values", test_critical_values_match_the_printed_tables);
    g_test_add_func("/statistics/repeats-needed", test_estimate_of_repeats_would_settle_it);
    g_test_add_func("/series/one-seed", test_each_rule_on_one_seed);
    g_test_add_func("/series/false-alarms", test_noise_alone_rarely_fails);
    g_test_add_func("/series/power", test_true_effects_are_found_and_rarely_pass);
    return g_test_run();
}
