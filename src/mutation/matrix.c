#include "mutation/matrix.h"

#include <math.h>

/* Killed or survived: only these count in a score or a rate. */
static gboolean is_judged(const kill_matrix *matrix, guint column)
{
    const mutant_status status = matrix_result(matrix, column)->status;
    return status == MUTANT_KILLED || status == MUTANT_SURVIVED;
}

gboolean matrix_kills(const kill_matrix *matrix, guint row, guint column)
{
    return is_judged(matrix, column) && matrix_result(matrix, column)->cells[row].violated_cases > 0;
}

guint matrix_count_killers(const kill_matrix *matrix, guint column, gboolean advisory)
{
    guint count = 0;
    for (guint row = 0; row < matrix->relations->len; row++)
        count += !matrix_relation(matrix, row)->advisory == !advisory && matrix_kills(matrix, row, column);
    return count;
}

mutant_counts matrix_count(const kill_matrix *matrix, const mutation_operator *made_by)
{
    mutant_counts counts = { 0 };
    for (guint column = 0; column < matrix->mutants->len; column++) {
        if (made_by && matrix_mutant(matrix, column)->made_by != made_by)
            continue;
        const mutant_result *result = matrix_result(matrix, column);
        counts.total++;
        counts.judged += is_judged(matrix, column);
        counts.by_status[result->status]++;
        if (result->status == MUTANT_SURVIVED) {
            counts.advisory_kills += matrix_count_killers(matrix, column, TRUE) > 0;
            counts.tie_survivors += !result->wrong;
        }
    }
    counts.score = counts.judged ? (double)counts.by_status[MUTANT_KILLED] / counts.judged : NAN;
    return counts;
}

relation_figures matrix_count_row(const kill_matrix *matrix, guint row)
{
    const outcome *relation = matrix_relation(matrix, row);
    const GArray *cases = matrix->cases->pdata[row];
    relation_figures counts = { 0 };
    for (guint i = 0; i < cases->len; i++)
        counts.cases += g_array_index(cases, case_record, i).state == RECORD_HELD;
    for (guint column = 0; column < matrix->mutants->len; column++) {
        if (!matrix_kills(matrix, row, column))
            continue;
        counts.kills++;
        counts.sole_kills += matrix_count_killers(matrix, column, FALSE) == (relation->advisory ? 0 : 1);
        counts.violations += matrix_result(matrix, column)->cells[row].violations;
    }
    return counts;
}

static gboolean is_in_group(const outcome *relation, relation_group group)
{
    return !relation->composite == !group.composite && (group.with_advisory || !relation->advisory);
}

/* A case costs its runs whether or not the unmutated subject passes it. */
guint group_cases(const kill_matrix *matrix, relation_group group)
{
    guint count = 0;
    for (guint row = 0; row < matrix->relations->len; row++)
        if (is_in_group(matrix_relation(matrix, row), group) &&
            matrix_relation(matrix, row)->status != STATUS_SKIP)
            count += ((const GArray *)matrix->cases->pdata[row])->len;
    return count;
}

double group_expected_kills(const kill_matrix *matrix, relation_group group, guint budget)
{
    const guint n_cases = group_cases(matrix, group);
    double kills = 0;
    for (guint column = 0; column < matrix->mutants->len; column++) {
        guint n_killing = 0;
        for (guint row = 0; row < matrix->relations->len; row++)
            if (is_in_group(matrix_relation(matrix, row), group) && matrix_kills(matrix, row, column))
                n_killing += matrix_result(matrix, column)->cells[row].violated_cases;
        /* The chance that every draw, without replacement, misses the killing cases. */
        double escapes = 1;
        for (guint drawn = 0; drawn < MIN(budget, n_cases) && escapes > 0; drawn++)
            escapes *= (double)(n_cases - n_killing - drawn) / (n_cases - drawn);
        kills += 1 - escapes;
    }
    return kills;
}
