#include "engine/runner.h"

#include <sodium.h>

#include "base/interrupt.h"

#define FIRST_CRASH "first crash"

void subject_run_clear(subject_run *run)
{
    if (run->owns_input)
        input_free(run->input);
    g_bytes_unref(run->output);
    g_clear_error(&run->error);
    *run = (subject_run){ 0 };
}

const char *subject_run_first_crash(const subject_run *run)
{
    return run->output && !subject_can(run->subject, SUBJECT_BUILT_IN) ? output_text(run->output, FIRST_CRASH)
                                                                       : NULL;
}

typedef struct {
    uint64_t name; /* First, as the hash table's key. */
    subject_run result;
} kept_run;

static void kept_run_free(void *kept)
{
    subject_run_clear(&((kept_run *)kept)->result);
    g_free(kept);
}

runner runner_new(const test_options *options)
{
    return (runner){ .means = *options->executor,
                     .retries = TRUE,
                     .fails_fast = options->fails_fast,
                     .kept = g_hash_table_new_full(g_int64_hash, g_int64_equal, kept_run_free, NULL) };
}

runner runner_aside(const runner *self)
{
    return (runner){ .means = { .pool = self->means.pool, .ranks = self->means.ranks },
                     .retries = self->retries,
                     .kept = g_hash_table_ref(self->kept),
                     .read_only = TRUE };
}

void runner_clear(runner *self)
{
    g_clear_pointer(&self->kept, g_hash_table_unref);
}

static gboolean is_annotated(const subject_run *run)
{
    return run->role == RUN_SOURCE && run->input->type->annotate;
}

static uint64_t shared_name(const subject_run *run)
{
    return input_digest(run->input) + is_annotated(run);
}

static void set_result(subject_run *run, GBytes *output, const GError *error)
{
    run->output = output ? g_bytes_ref(output) : NULL;
    run->error = error ? g_error_copy(error) : NULL;
}

void runner_recall(const runner *self, subject_run *run)
{
    if (!run->kept || run->fresh)
        return;
    const kept_run *kept = g_hash_table_lookup(self->kept, &(uint64_t){ shared_name(run) });
    if (kept)
        set_result(run, kept->result.output, kept->result.error);
}

static void keep(runner *self, const subject_run *run)
{
    kept_run *kept = g_new0(kept_run, 1);
    kept->name = shared_name(run);
    set_result(&kept->result, run->output, run->error);
    g_hash_table_add(self->kept, kept);
}

static output_writer *run_once(runner *self, const subject_run *run, run_context *context, GError **error)
{
    const gint64 started_at = g_get_monotonic_time();
    output_writer *output = run->subject->def->run(run->subject, run->input, context, error);
    const gint elapsed = output ? (gint)((g_get_monotonic_time() - started_at) / 1000) : 0;
    for (gint seen; (seen = g_atomic_int_get(&self->slowest_ms)) < elapsed;)
        g_atomic_int_compare_and_exchange(&self->slowest_ms, seen, elapsed);
    return output;
}

static const char *crash_of(output_writer *output, const GError *error)
{
    if (output)
        return output_edit(output, OUTPUT_FAILURE);
    return g_error_matches(error, INSTAR_ERROR, ERROR_SUBJECT) ? error->message : NULL;
}

/* The second try follows at once on the same thread, so a worker that died is replaced by a new one. */
static output_writer *run_with_retry(runner *self, const subject_run *run, run_context *context,
                                     GError **error)
{
    output_writer *output = run_once(self, run, context, error);
    g_autofree char *first_crash = g_strdup(crash_of(output, *error));
    if (first_crash && self->retries && !subject_can(run->subject, SUBJECT_BUILT_IN)) {
        g_clear_pointer(&output, g_byte_array_unref);
        g_clear_error(error);
        output = run_once(self, run, context, error);
        if (output && !crash_of(output, NULL))
            output_add_text(output, FIRST_CRASH, first_crash);
    }
    context->failed = first_crash && crash_of(output, *error);
    return output;
}

static GBytes *run_subject(const void *request, run_context *context, GError **error)
{
    runner *self = context->subject;
    const subject_run *run = request;
    gint *stop_flag = self->fails_fast && !run->may_stall ? &self->stopped : run->stop_flag;
    if (stop_flag && g_atomic_int_get(stop_flag)) {
        g_set_error(error, INSTAR_ERROR, ERROR_INTERRUPTED, "not started, as another run failed");
        return NULL;
    }
    const gint64 started_at = g_get_monotonic_time();
    output_writer *output = run_with_retry(self, run, context, error);
    ((subject_run *)run)->seconds = (double)(g_get_monotonic_time() - started_at) / G_USEC_PER_SEC;
    if (!output) {
        const gboolean hopeless = self->fails_fast && !g_atomic_int_get(&self->any_worked);
        if (stop_flag && (hopeless || g_error_matches(*error, INSTAR_ERROR, ERROR_TIMEOUT)))
            g_atomic_int_set(stop_flag, TRUE);
        return NULL;
    }
    if (self->fails_fast)
        g_atomic_int_set(&self->any_worked, TRUE);
    if (is_annotated(run))
        run->input->type->annotate(run->input, output);
    g_autoptr(GBytes) result = g_byte_array_free_to_bytes(output);
    /* Ctrl-C cuts an annotation short, and the journal must not keep that. */
    return !is_annotated(run) || interrupt_check(error) ? g_steal_pointer(&result) : NULL;
}

static size_t count_trainings(const runner *self, const batch_run *planned)
{
    const subject_run *run = planned->request;
    if (run->trains_nothing)
        return 0;
    if (planned->result)
        return 1 + (subject_run_first_crash(run) != NULL);
    if (planned->error->code == ERROR_SUBJECT)
        return 1 + (self->retries && !subject_can(run->subject, SUBJECT_BUILT_IN));
    return planned->error->code != ERROR_INTERRUPTED;
}

void runner_execute(runner *self, subject_run *const *runs, size_t n_runs)
{
    g_autoptr(run_batch) work = batch_new(run_subject, self, NULL);
    g_autofree const batch_run **planned = g_new(const batch_run *, n_runs);
    for (size_t i = 0; i < n_runs; i++) {
        /* The journal finds runs by these keys across waves, so even a fresh run has one. */
        const uint64_t name = shared_name(runs[i]) + (runs[i]->fresh ? 2 * (i + 1) : 0);
        char key[2 * sizeof name + 1];
        sodium_bin2hex(key, sizeof key, (const unsigned char *)&name, sizeof name);
        /* Costly runs start first, but failing fast needs the first source to. */
        const input_type *type = runs[i]->input->type;
        planned[i] =
            batch_add(work, key, runs[i], type->cost && !self->fails_fast ? type->cost(runs[i]->input) : 1);
    }
    batch_execute(work, &self->means, self->label);
    for (size_t i = 0; i < n_runs; i++) {
        set_result(runs[i], planned[i]->result, planned[i]->error);
        if (runs[i]->kept && !runs[i]->fresh && !self->read_only)
            keep(self, runs[i]);
    }
    for (size_t i = 0; i < batch_size(work); i++)
        self->n_runs += count_trainings(self, batch_at(work, i));
}
