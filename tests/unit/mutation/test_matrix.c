#include "base/rng.h"
#include "mutation/matrix.h"

enum { N_ROWS = 7, N_COLUMNS = 9, N_CASES = 2 };

static void add_case(check_record *relation, record_state state, guint64 digest, guint64 decided)
{
    const case_record record = { state, state == RECORD_VIOLATED ? 3 : 0, { digest, decided } };
    g_array_append_val(relation->cases, record);
}

static observation *observe_nothing(void)
{
    observation *seen = observation_new();
    seen->found = findings_new("metamorphic", "a");
    return seen;
}

static check_record *add_relation(observation *seen, const char *name, gboolean advisory)
{
    outcome *relation = findings_add(seen->found, name, name);
    check_record *record = observation_add_check(seen, name, 0);
    relation->status = STATUS_PASS;
    relation->advisory = advisory;
    record->can_kill = !advisory;
    return record;
}

static void test_each_pair_of_cases_gives_its_status(void)
{
    static const struct {
        record_state was, is;
        guint64 digest, decided; /* Both are 1 for the unmutated subject. */
        gboolean advisory;
        mutant_status status;
        gboolean wrong;
        guint violations;
    } rows[] = {
        { RECORD_HELD, RECORD_HELD, 1, 1, FALSE, MUTANT_UNCHANGED, FALSE, 0 },
        { RECORD_HELD, RECORD_HELD, 2, 1, FALSE, MUTANT_SURVIVED, FALSE, 0 },
        { RECORD_HELD, RECORD_HELD, 2, 2, FALSE, MUTANT_SURVIVED, TRUE, 0 },
        { RECORD_HELD, RECORD_NOT_JUDGED, 2, 2, FALSE, MUTANT_SURVIVED, FALSE, 0 },
        { RECORD_HELD, RECORD_VIOLATED, 2, 2, FALSE, MUTANT_KILLED, TRUE, 3 },
        { RECORD_HELD, RECORD_VIOLATED, 2, 2, TRUE, MUTANT_SURVIVED, TRUE, 3 },
        { RECORD_VIOLATED, RECORD_VIOLATED, 2, 2, TRUE, MUTANT_SURVIVED, TRUE, 0 },
        { RECORD_NOT_JUDGED, RECORD_VIOLATED, 2, 2, FALSE, MUTANT_SURVIVED, FALSE, 0 },
        { RECORD_HELD, RECORD_CRASHED, 2, 2, FALSE, MUTANT_CRASHED, FALSE, 0 },
        { RECORD_CRASHED, RECORD_CRASHED, 1, 1, TRUE, MUTANT_UNCHANGED, FALSE, 0 },
        { RECORD_HELD, RECORD_TIMED_OUT, 0, 0, FALSE, MUTANT_TIMEOUT, FALSE, 0 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(observation) baseline = observe_nothing();
        g_autoptr(observation) found = observe_nothing();
        add_case(add_relation(baseline, "relation", rows[i].advisory), rows[i].was, 1, 1);
        add_case(add_relation(found, "unlisted", FALSE), RECORD_HELD, 5, 5);
        add_case(add_relation(found, "relation", FALSE), rows[i].is, rows[i].digest, rows[i].decided);
        g_autoptr(GBytes) judged = mutant_result_judge(baseline, found);
        g_assert_cmpstr(mutant_status_name(mutant_result_of(judged)->status), ==,
                        mutant_status_name(rows[i].status));
        g_assert_cmpint(mutant_result_of(judged)->wrong, ==, rows[i].wrong);
        g_assert_cmpuint(mutant_result_of(judged)->cells[0].violations, ==, rows[i].violations);
    }
}

/* Bit `row * N_CASES + case` of `killing` says whether that case is violated. The last row is advisory. */
static observation *observe_kills(guint killing)
{
    observation *found = observe_nothing();
    for (guint row = 0; row < N_ROWS; row++) {
        check_record *relation =
            add_relation(found, (const char[]){ (char)('a' + row), 0 }, row == N_ROWS - 1);
        for (guint i = 0; i < N_CASES; i++)
            add_case(relation, killing >> (row * N_CASES + i) & 1 ? RECORD_VIOLATED : RECORD_HELD,
                     1 + killing, 0);
    }
    return found;
}

static guint count_kills(const guint *killing, guint cases)
{
    guint kills = 0;
    for (guint column = 0; column < N_COLUMNS; column++)
        kills += (killing[column] & cases) != 0;
    return kills;
}

static guint cases_of_rows(guint rows)
{
    guint cases = 0;
    for (guint i = 0; i < N_ROWS * N_CASES; i++)
        cases |= (rows >> i / N_CASES & 1) << i;
    return cases;
}

static void check_against_brute_force(const kill_matrix *matrix, const guint *killing, guint budget)
{
    const guint required_rows = (1U << (N_ROWS - 1)) - 1, required = cases_of_rows(required_rows);
    double kills = 0, n_choices = 0;
    for (guint cases = 0; cases <= required; cases++)
        if ((guint)__builtin_popcount(cases) == budget) {
            kills += count_kills(killing, cases);
            n_choices++;
        }
    g_assert_cmpfloat_with_epsilon(group_expected_kills(matrix, (relation_group){ 0 }, budget),
                                   kills / n_choices, 1e-9);
    guint fewest = N_ROWS, chosen = 0;
    for (guint rows = 0; rows <= required_rows; rows++)
        if (count_kills(killing, cases_of_rows(rows)) == count_kills(killing, required))
            fewest = MIN(fewest, (guint)__builtin_popcount(rows));
    gboolean proven;
    g_autoptr(GArray) smallest = matrix_smallest_set(matrix, &proven);
    for (guint i = 0; i < smallest->len; i++)
        chosen |= 1U << g_array_index(smallest, guint, i);
    g_assert_true(proven);
    g_assert_cmpuint(smallest->len, ==, fewest);
    g_assert_cmpuint(count_kills(killing, cases_of_rows(chosen) & required), ==,
                     count_kills(killing, required));
}

static void test_figures_agree_with_brute_force(void)
{
    g_autoptr(observation) baseline = observe_kills(0);
    g_autoptr(GPtrArray) cases = observation_cases_by_outcome(baseline);
    for (uint64_t seed = 0; seed < 200; seed++) {
        rng stream = rng_stream(seed, "matrix", 0, 0);
        g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        guint killing[N_COLUMNS] = { 0 };
        for (guint column = 0; column < N_COLUMNS; column++) {
            for (uint64_t n = rng_below(&stream, 5); n > 0; n--)
                killing[column] |= 1U << rng_below(&stream, N_ROWS * N_CASES);
            g_autoptr(observation) found = observe_kills(killing[column]);
            g_ptr_array_add(results, mutant_result_judge(baseline, found));
        }
        const kill_matrix matrix = { baseline->found->outcomes, cases, &(GPtrArray){ .len = N_COLUMNS },
                                     results, FALSE };
        check_against_brute_force(&matrix, killing, 1 + seed % ((N_ROWS - 1) * N_CASES));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mutation/statuses", test_each_pair_of_cases_gives_its_status);
    g_test_add_func("/mutation/brute-force", test_figures_agree_with_brute_force);
    return g_test_run();
}
