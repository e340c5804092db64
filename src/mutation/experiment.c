#include "mutation/experiment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/process.h"

/* A mutant gets this many times what the unmutated subject took, and some slack. */
enum { TIME_FACTOR = 5, RUN_SLACK_SECONDS = 1, BUILD_SLACK_SECONDS = 30 };

static double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

/* Limits stretch while other work crowds the machine, or slow mutants would drop out of the score. */
static double stretched(double timeout)
{
    double load = 0;
    getloadavg(&load, 1);
    return timeout * MAX(1, load / (double)sysconf(_SC_NPROCESSORS_ONLN));
}

static gboolean build(const experiment *test, const scratch_folder *copy, GError **error)
{
    const process_options options = { .argv = (const char *const *)test->settings->build,
                                      .folder = copy->path,
                                      .scratch = copy->path };
    return !options.argv || process_run(&options, stretched(test->build_timeout), NULL, error);
}

typedef struct {
    observation *seen;
    const observation *stop_at_kill_of; /* The baseline, if the first kill is enough. */
} observer;

static gboolean observe(const test_case *finished, void *data)
{
    const observer *self = data;
    const check_record *after = observation_add_case(self->seen, finished);
    return !self->stop_at_kill_of || finished->result != CASE_VIOLATED ||
           !case_kills(observation_counterpart(self->stop_at_kill_of, self->seen, after), after,
                       finished->index);
}

/* On one thread, so that where a mutant is given up never depends on timing. A mutant that learns nothing is
 * a survivor like any other, unless a relation kills it: so it gets no controls that only withhold a PASS. */
static observation *run_suite(const experiment *test, const scratch_folder *copy, GError **error)
{
    g_autoptr(thread_pool) alone = thread_pool_new(1);
    g_autoptr(observation) seen = observation_new();
    const test_options options = { .executor = &(executor){ .pool = alone },
                                   .subject_folder = copy->path,
                                   .timeout = stretched(test->run_timeout),
                                   .memory_limit = test->settings->memory_limit,
                                   .fails_fast = test->baseline != NULL,
                                   .trusts_learning = test->baseline != NULL,
                                   .observe = observe,
                                   .observer =
                                       &(observer){ seen, test->first_kill ? test->baseline : NULL } };
    seen->found = test->checked->test(test->checked, &options, error);
    return seen->found ? g_steal_pointer(&seen) : NULL;
}

static gboolean check_unmutated(experiment *test, GError **error)
{
    g_autoptr(scratch_folder) copy = workspace_copy(test->pristine->path, NULL, error);
    if (!copy)
        return FALSE;
    /* Written as a mutant's are, so that a build which goes by file times does the same work. */
    for (guint i = 0; i < test->settings->sources->len; i++) {
        const source_file *source = test->settings->sources->pdata[i];
        if (!workspace_write(copy, source->path, g_bytes_get_data(source->bytes, NULL), error))
            return FALSE;
    }
    gint64 start = g_get_monotonic_time();
    if (!build(test, copy, error)) {
        g_prefix_error(error, "the unmutated subject does not build in a copy of the config's folder: ");
        return node_locate_error(node_get(test->settings->node, "build"), error);
    }
    test->build_timeout = BUILD_SLACK_SECONDS + TIME_FACTOR * seconds_since(start);
    start = g_get_monotonic_time();
    test->baseline = run_suite(test, copy, error);
    if (!test->baseline)
        return FALSE;
    const double slowest =
        test->baseline->found->slowest_run > 0 ? test->baseline->found->slowest_run : seconds_since(start);
    test->run_timeout = RUN_SLACK_SECONDS + TIME_FACTOR * slowest;
    return interrupt_check(error);
}

experiment *experiment_start(const suite *checked, const mutation_settings *settings,
                             const char *output_folder, GError **error)
{
    g_autoptr(experiment) test = g_new(experiment, 1);
    *test = (experiment){ .checked = checked,
                          .settings = settings,
                          .pristine = workspace_copy(settings->folder, output_folder, error) };
    return test->pristine && check_unmutated(test, error) ? g_steal_pointer(&test) : NULL;
}

void experiment_free(experiment *test)
{
    if (!test)
        return;
    scratch_free(test->pristine);
    observation_free(test->baseline);
    g_free(test);
}

static GBytes *run_mutant(const void *request, run_context *context, GError **error)
{
    const experiment *test = context->subject;
    const mutant *fault = request;
    g_autoptr(GString) text = mutant_text(fault);
    g_autoptr(scratch_folder) copy = workspace_copy(test->pristine->path, NULL, error);
    if (!copy || !workspace_write(copy, fault->source->path, text->str, error))
        return NULL;
    g_autoptr(GError) cause = NULL;
    const gboolean built = build(test, copy, &cause);
    g_autoptr(observation) found = built ? run_suite(test, copy, &cause) : NULL;
    if (!interrupt_check(error))
        return NULL;
    if (!found && cause->code == ERROR_SYSTEM) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    GBytes *result =
        found ? mutant_result_judge(test->baseline, found)
              : mutant_result_unchecked(test->baseline, built ? MUTANT_CRASHED : MUTANT_BUILD_FAILED,
                                        cause->message);
    context->failed = !found || mutant_result_of(result)->status == MUTANT_CRASHED;
    return result;
}

/* A result means nothing beside other answers of the unmutated subject. */
static uint64_t digest_baseline(const observation *baseline)
{
    uint64_t digest = 0;
    for (guint i = 0; i < baseline->checks->len; i++) {
        const check_record *each = baseline->checks->pdata[i];
        digest = hash_digest(digest, each->name, strlen(each->name));
        for (guint k = 0; k < each->cases->len; k++)
            digest =
                hash_digest(digest, &g_array_index(each->cases, case_record, k).digests.all, sizeof digest);
    }
    return digest;
}

GPtrArray *experiment_run(const experiment *test, const GPtrArray *mutants, const executor *means,
                          GError **error)
{
    g_autoptr(run_batch) work = batch_new(run_mutant, (void *)test, NULL);
    const uint64_t baseline = digest_baseline(test->baseline);
    for (guint i = 0; i < mutants->len; i++) {
        g_autofree char *key =
            g_strdup_printf("%s %" G_GUINT64_FORMAT, ((const mutant *)mutants->pdata[i])->id, baseline);
        batch_add(work, key, mutants->pdata[i], 1);
    }
    batch_execute(work, means, "Mutants");
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < mutants->len; i++) {
        const batch_run *run = batch_at(work, i);
        if (run->error && run->error->code != ERROR_INTERRUPTED) {
            g_propagate_error(error, g_error_copy(run->error));
            return NULL;
        }
        g_ptr_array_add(results, run->result ? g_bytes_ref(run->result) : NULL);
    }
    return g_steal_pointer(&results);
}
