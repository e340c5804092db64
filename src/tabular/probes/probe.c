#include "tabular/probes/probe.h"

#include "base/hash.h"

gboolean trains_nothing(const test_case *asker, const problem *asked)
{
    const test_subject *subject = asker->plan->subject;
    return subject_can(subject, SUBJECT_IS_TRAINED) ||
           (asked->model == MODEL_REUSE && subject_can(subject, SUBJECT_KEEPS_MODEL));
}

subject_run probe_run(const test_case *asker, problem *asked)
{
    return (subject_run){ .input = &asked->input,
                          .role = RUN_PROBE,
                          .owns_input = TRUE,
                          .kept = TRUE,
                          .trains_nothing = trains_nothing(asker, asked) };
}

void probe_add(test_case *asker, problem *asked)
{
    test_case_add_run(asker, probe_run(asker, asked));
}

void probe_source_model(test_case *asker, problem *asked)
{
    asked->model = MODEL_REUSE;
    probe_add(asker, asked);
}

gboolean probe_answered(const subject_run *run)
{
    return run->output && !output_text(run->output, OUTPUT_DECLINED);
}

gboolean probe_timed_out(test_case *asker)
{
    for (size_t i = 0; i < asker->n_runs; i++)
        if (asker->runs[i].error && asker->runs[i].error->code != ERROR_SUBJECT) {
            asker->error = asker->runs[i].error;
            asker->result = CASE_ERROR;
            return TRUE;
        }
    return FALSE;
}

problem *probe_problem(const problem *like, data_table *train, data_table *test)
{
    problem *asked = problem_new(train, test);
    asked->task = like->task;
    return asked;
}

problem *probe_on_own_rows(const problem *base)
{
    data_table *test = table_copy(base->train);
    test->n_rows = MIN(test->n_rows, PROBE_MOST_ROWS);
    return probe_problem(base, table_copy(base->train), test);
}

data_table *draw_rows(const data_table *table, size_t first, size_t count, size_t n_copies, rng *stream)
{
    const size_t n_rows = table->n_rows - first;
    g_autofree uint32_t *order = g_new(uint32_t, n_rows);
    g_autofree size_t *rows = g_new(size_t, count * n_copies);
    rng_permutation(stream, order, n_rows);
    for (size_t i = 0; i < count * n_copies; i++)
        rows[i] = first + order[i % count];
    return table_take_rows(table, rows, count * n_copies);
}

case_digests digest_probes(const test_case *finished)
{
    case_digests digests = { .decided = 1 };
    /* Later runs differ with what the first showed. */
    const output_array labels = finished->n_runs && finished->runs->output
                                    ? output_find(finished->runs->output, OUTPUT_LABELS)
                                    : (output_array){ 0 };
    digests.all = labels.items ? hash_digest(0, labels.items, output_array_size(&labels)) : 0;
    return digests;
}
