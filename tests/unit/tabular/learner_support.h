/* Starts subjects and runs them on small tables written as text. */
#pragma once

#include <math.h>
#include <string.h>

#include "base/files.h"
#include "tabular/subjects/learner.h"

typedef struct {
    thread_pool *pool;
    learner_spec *spec;
    learner *running;
    test_options *options;
} started;

static inline void started_clear(started *subject)
{
    learner_stop(subject->running);
    learner_spec_free(subject->spec);
    thread_pool_free(subject->pool);
    g_free((void *)subject->options->executor);
    g_free(subject->options);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(started, started_clear)

/* `json` is what follows `subject:`, with ' for ". Files are looked for in tests/learners. */
static inline started try_start(const char *json, const data_table *source, test_options options,
                                GError **error)
{
    g_autofree char *text = g_strdelimit(g_strdup(json), "'", '"');
    g_autoptr(json_t) parsed = json_loads(text, 0, NULL);
    g_assert_nonnull(parsed);
    g_autoptr(config) file = config_from_json(parsed, "test", SOURCE_DIR "/tests/learners", NULL);
    started subject = { .pool = thread_pool_new(2) };
    options.executor = g_memdup2(&(executor){ .pool = subject.pool }, sizeof(executor));
    subject.options = g_memdup2(&options, sizeof options);
    subject.spec = learner_spec_read(file->root, file->folder, 120, 7, error);
    subject.running = subject.spec ? learner_start(subject.spec, source, subject.options, error) : NULL;
    return subject;
}

static inline started start(const char *json, const data_table *source)
{
    g_autoptr(GError) error = NULL;
    const started subject = try_start(json, source, (test_options){ 0 }, &error);
    g_assert_no_error(error);
    g_assert(subject.running);
    return subject;
}

static inline data_table *read_table(const char *path)
{
    g_auto(table_reading) reading = { 0 };
    g_autoptr(GError) error = NULL;
    data_table *table = table_read(path, &(table_options){ .header = TABLE_HEADER_YES }, &reading, &error);
    g_assert_no_error(error);
    return table;
}

static inline gboolean fit_predict(learner *running, unsigned thread, const learner_task *task,
                                   prediction *out, GError **error)
{
    g_assert(running);
    g_autoptr(GByteArray) output = output_new(0, 0);
    learner_task own = *task;
    own.output = output;
    return running->spec->def->fit_predict(running, thread, &own, out, error);
}

/* Each label on a line, "?" for none, and with ",tie" where it is marked. */
static inline char *run_to_text(const started *subject, const learner_task *task)
{
    g_autofree prediction *out = g_new(prediction, task->test->n_rows);
    g_autoptr(GError) error = NULL;
    fit_predict(subject->running, 0, task, out, &error);
    g_assert_no_error(error);
    GString *text = g_string_new(NULL);
    for (size_t row = 0; row < task->test->n_rows; row++)
        g_string_append_printf(text, "%s%s\n",
                               out[row].label == LABEL_ABSTAINED ? "?" : task->train->classes[out[row].label],
                               out[row].tie & TIE_MARKED ? ",tie" : "");
    return g_string_free(text, FALSE);
}

/* Skips the test without Weka; in CI that is a failure. */
static inline gboolean have_weka(void)
{
    if (g_file_test("/usr/share/java/weka.jar", G_FILE_TEST_EXISTS))
        return TRUE;
    g_assert_null(g_getenv("CI"));
    g_test_skip("Weka is not installed");
    return FALSE;
}
