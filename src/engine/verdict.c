#include "engine/verdict.h"

gboolean verdict_compared_enough(const row_counts *rows)
{
    const size_t n_rows = rows->compared + rows->excused + rows->abstained;
    return 5 * rows->compared >= n_rows - rows->open && 20 * rows->compared >= n_rows;
}

outcome_status verdict_of(const evidence *gathered)
{
    if (gathered->n_failing)
        return STATUS_FAIL;
    if (evidence_finished(gathered) < gathered->n_planned)
        return STATUS_ERROR;
    if (evidence_violations(gathered))
        return gathered->is_expected ? STATUS_SKIP : STATUS_WARN;
    if (!gathered->n_cases[CASE_HELD])
        return gathered->n_cases[CASE_UNCLEAR] ? STATUS_INCONCLUSIVE : STATUS_SKIP;
    return verdict_compared_enough(&gathered->rows) && !gathered->may_not_learn ? STATUS_PASS
                                                                                : STATUS_INCONCLUSIVE;
}
