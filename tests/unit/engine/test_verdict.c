#include "engine/verdict.h"

static evidence draw_evidence(rng *stream)
{
    evidence drawn = { .may_not_learn = rng_below(stream, 4) == 0 };
    for (case_result result = CASE_HELD; result < N_CASE_RESULTS; result++)
        drawn.n_planned += drawn.n_cases[result] = rng_below(stream, 3) ? 0 : 1 + rng_below(stream, 4);
    drawn.n_failing = rng_below(stream, evidence_violations(&drawn) + 1);
    drawn.rows = (row_counts){ .compared = rng_below(stream, 50), .excused = rng_below(stream, 400) };
    drawn.rows.open = rng_below(stream, drawn.rows.excused + 1);
    return drawn;
}

static void test_a_pass_needs_evidence(void)
{
    rng stream = rng_stream(1, "verdict", 0, 0);
    size_t seen[N_STATUSES] = { 0 };
    for (int i = 0; i < 10000; i++) {
        const evidence drawn = draw_evidence(&stream);
        const outcome_status status = verdict_of(&drawn);
        seen[status]++;
        g_assert_cmpint(status == STATUS_FAIL, ==, drawn.n_failing > 0);
        if (status != STATUS_PASS)
            continue;
        g_assert_cmpuint(drawn.n_cases[CASE_HELD], >, 0);
        g_assert_cmpuint(evidence_violations(&drawn) + drawn.n_cases[CASE_ERROR], ==, 0);
        g_assert_cmpuint(drawn.rows.excused, <=, 19 * drawn.rows.compared);
        g_assert_false(drawn.may_not_learn);
    }
    for (outcome_status status = 0; status < N_STATUSES; status++)
        g_assert_cmpuint(seen[status], >, 0);
}

static void test_ties_of_the_data_count_less_than_the_subjects(void)
{
    g_assert_true(verdict_compared_enough(&(row_counts){ .compared = 20, .excused = 80 }));
    g_assert_false(verdict_compared_enough(&(row_counts){ .compared = 19, .excused = 81 }));
    g_assert_true(verdict_compared_enough(&(row_counts){ .compared = 5, .excused = 95, .open = 95 }));
    g_assert_false(verdict_compared_enough(&(row_counts){ .compared = 4, .excused = 96, .open = 96 }));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/verdict/pass-needs-evidence", test_a_pass_needs_evidence);
    g_test_add_func("/verdict/ceiling-on-ties", test_ties_of_the_data_count_less_than_the_subjects);
    return g_test_run();
}
