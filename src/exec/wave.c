#include "exec/wave.h"

#include "base/interrupt.h"

/* A quicker run costs less to do again than to store and read back. */
enum { LEAST_MICROSECONDS_TO_JOURNAL = 200 };

void run_report_progress(run_context *context, double cost)
{
    context->reported += cost;
    progress_advance(context->executor->bar, cost);
}

gboolean wave_recall(const run_wave *wave, batch_run *run)
{
    if (!wave->means->log || !(run->result = journal_take(wave->means->log, run->name)))
        return FALSE;
    progress_advance(wave->means->bar, run->cost);
    return TRUE;
}

gboolean wave_do(const run_wave *wave, batch_run *run, unsigned thread)
{
    run_context context = { .subject = wave->subject, .executor = wave->means, .thread = thread };
    const gint64 started_at = g_get_monotonic_time();
    if (interrupt_check(&run->error))
        run->result = wave->function(run->request, &context, &run->error);
    g_assert((run->result == NULL) != (run->error == NULL));
    progress_advance(wave->means->bar, run->cost - context.reported);
    /* The signal that stops us may have reached the subject too, and spoilt its answer. */
    const gboolean worth_keeping = run->result && g_bytes_get_size(run->result) && !context.failed &&
                                   !interrupt_signal() &&
                                   g_get_monotonic_time() - started_at >= LEAST_MICROSECONDS_TO_JOURNAL;
    if (worth_keeping && wave->means->log)
        journal_add(wave->means->log, run->name, run->result);
    return worth_keeping;
}

static void recall_or_do(size_t index, unsigned thread, void *data)
{
    const run_wave *wave = data;
    if (!wave_recall(wave, wave->runs[index]))
        wave_do(wave, wave->runs[index], thread);
}

void wave_execute_alone(const run_wave *wave)
{
    thread_pool_for(wave->means->pool, wave->n_runs, recall_or_do, (void *)wave);
}
