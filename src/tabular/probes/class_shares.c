#include "tabular/probes/class_shares.h"

#include "tabular/cases/pair.h"

uint32_t later_class(const problem *base)
{
    g_autofree size_t *order = order_by_label(base->train);
    return base->train->labels[order[base->train->n_rows - 1]];
}

problem *with_class_shares(const test_case *asker, size_t one_in, gboolean is_rare)
{
    const problem *base = (const problem *)asker->base;
    const size_t n_rows = MIN(base->train->n_rows, PROBE_MOST_ROWS / USUAL_ONE_IN);
    g_autofree size_t *order = order_by_label(base->train);
    const uint32_t ends[] = { base->train->labels[order[0]], later_class(base) };
    const uint64_t seed = ((const tabular_context *)asker->plan->context)->settings->seed;
    rng stream = rng_stream(seed, "class shares", 0, 0);
    data_table *rows = draw_rows(base->train, 0, n_rows, one_in, &stream);
    for (size_t row = 0; row < rows->n_rows; row++)
        rows->labels[row] = ends[(row < n_rows) == is_rare];
    data_table *train = draw_rows(rows, 0, rows->n_rows, 1, &stream);
    rows->n_rows = n_rows;
    return probe_problem(base, train, rows);
}

double later_class_probability(const test_case *asker, size_t run)
{
    return run < asker->n_runs ? mean_answer(&asker->runs[run], later_class((const problem *)asker->base))
                               : NAN;
}
