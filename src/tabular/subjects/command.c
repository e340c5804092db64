/* {command: [./learner, "{train}", "{test}", "{out}"]}: one process a run. */
#include <string.h>

#include "base/files.h"
#include "base/process.h"
#include "base/scratch.h"
#include "tabular/subjects/answer.h"
#include "tabular/subjects/number_rows.h"

static gboolean read_command(learner_spec *spec, const config_node *value, const config_node *params,
                             GError **error)
{
    if (value->kind != NODE_LIST || value->count == 0)
        return FAIL_AT(
            value, error,
            "command must be a list of words, such as [./learner, \"{train}\", \"{test}\", \"{out}\"]");
    spec->arguments = node_to_strings(value, "command", error);
    if (!spec->arguments)
        return FALSE;
    spec->name = g_strjoinv(" ", spec->arguments);
    return learner_spec_read_declared(spec, params, error);
}

static gboolean mentions(const learner *running, const char *placeholder)
{
    return process_has_placeholder((const char *const *)running->spec->arguments, placeholder);
}

static void stop_command(test_subject *self)
{
    scratch_free(self->state);
}

static gboolean write_weights(const char *path, const learner_task *task, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t row = 0; row < task->train->n_rows; row++)
        g_string_append_printf(text, "%s\n",
                               g_ascii_dtostr(number, sizeof number, task->weights ? task->weights[row] : 1));
    return files_write_scratch(path, text->str, text->len, error);
}

static gboolean write_table(const char *path, const data_table *table, gboolean with_label, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    table_append_csv(text, table, with_label);
    return files_write_scratch(path, text->str, text->len, error);
}

/* Far more than any answer needs, so that a merely long one is reported as that. */
static size_t answer_limit(const learner_task *task)
{
    size_t longest = 0;
    for (size_t i = 0; i < task->train->n_classes; i++)
        longest = MAX(longest, strlen(task->train->classes[i]));
    return (1 << 20) + task->test->n_rows * (2 * longest + 64 + (task->kind == TASK_TRANSFORM ? 1 << 16 : 0));
}

static gboolean read_answer(const learner *running, const process_options *options, const learner_task *task,
                            prediction *out, GError **error)
{
    if (!g_file_test(options->answer_file, G_FILE_TEST_IS_REGULAR))
        return FAIL(error, ERROR_SUBJECT, "gave no answer: %s",
                    mentions(running, "{out}")
                        ? "it did not write the {out} file"
                        : "add \"{out}\" to the command, and write the labels to that file");
    g_autoptr(GBytes) bytes = files_read(options->answer_file, options->answer_limit, NULL);
    if (!bytes)
        return FAIL(error, ERROR_SUBJECT, "gave an answer file that cannot be read");
    const size_t size = g_bytes_get_size(bytes);
    return (task->kind == TASK_CLASSIFICATION ? answer_parse : number_rows_read_answers)(
        size ? g_bytes_get_data(bytes, NULL) : "", size, task, out, error);
}

static gboolean read_probabilities(const learner *running, const char *path, const learner_task *task,
                                   prediction *out, GError **error)
{
    if (!subject_can(&running->base, SUBJECT_GIVES_PROBABILITIES))
        return TRUE;
    g_autoptr(GBytes) bytes = files_read(path, answer_limit(task) * (task->train->n_classes + 1), NULL);
    if (!bytes || !g_bytes_get_size(bytes))
        return FAIL(error, ERROR_SUBJECT, "gave no answer: it did not write the {probabilities} file");
    if (number_rows_read_probabilities(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), task, out,
                                       error))
        return TRUE;
    g_prefix_error(error, "in {probabilities} ");
    return FALSE;
}

static gboolean run_in(const learner *running, const char *folder, const learner_task *task, prediction *out,
                       GError **error)
{
    g_autofree char *train = g_build_filename(folder, "train.csv", NULL);
    g_autofree char *test = g_build_filename(folder, "test.csv", NULL);
    g_autofree char *weights = g_build_filename(folder, "weights.txt", NULL);
    g_autofree char *answer = g_build_filename(folder, "out.csv", NULL);
    g_autofree char *probabilities = g_build_filename(folder, "probabilities.csv", NULL);
    g_auto(GStrv) argv = process_fill_placeholders(
        (const char *const *)running->spec->arguments,
        (const char *const[]){ "{train}", train, "{test}", test, "{weights}", weights, "{out}", answer,
                               "{probabilities}", probabilities, NULL });
    g_autoptr(GString) last_words = g_string_new(NULL);
    const process_options options = {
        .argv = (const char *const *)argv,
        .folder = running->base.folder,
        .scratch = folder,
        .memory_limit = running->base.options->memory_limit,
        .answer_file = answer,
        .answer_limit = answer_limit(task),
        .last_words = last_words,
    };
    if (!files_make_folder(folder, error) ||
        !write_table(train, task->train, *task->train->classes[0] != 0, error) ||
        !write_table(test, task->test, FALSE, error) ||
        (subject_can(&running->base, SUBJECT_WEIGHS_ROWS) && !write_weights(weights, task, error)) ||
        !process_run(&options, running->timeout, NULL, error))
        return FALSE;
    g_autoptr(GError) cause = NULL;
    g_autofree char *program = g_path_get_basename(argv[0]);
    return (read_answer(running, &options, task, out, &cause) &&
            read_probabilities(running, probabilities, task, out, &cause)) ||
           FAIL(error, ERROR_SUBJECT, "'%s' %s%s", program, cause->message, last_words->str);
}

/* Each run has an empty folder, so that no answer or cache of an earlier one can be taken for its own. */
static gboolean run_command(learner *running, unsigned thread, const learner_task *task, prediction *out,
                            GError **error)
{
    g_autofree char *folder =
        g_strdup_printf("%s/%u", ((const scratch_folder *)running->base.state)->path, thread);
    const gboolean answered = run_in(running, folder, task, out, error);
    scratch_remove(folder);
    return answered;
}

/* A command says nothing of itself, so a first run on the whole table has to show its task. */
static gboolean find_task(learner *running, GError **error)
{
    enum { MOST_TEST_ROWS = 30 };
    const data_table *table = running->table;
    if (running->spec->task != TASK_UNKNOWN || table->n_classes <= 2 || !labels_are_numbers(table) ||
        mentions(running, "{probabilities}"))
        return TRUE;
    data_table test = *table;
    test.n_rows = MIN(test.n_rows, MOST_TEST_ROWS);
    prediction out[MOST_TEST_ROWS];
    g_autoptr(GByteArray) output = output_new(1, 0);
    g_autoptr(GError) cause = NULL;
    if (!run_command(running, 0, &(learner_task){ table, &test, .kind = TASK_REGRESSION, .output = output },
                     out, &cause))
        return cause->code == ERROR_SUBJECT || FAIL(error, cause->code, "%s", cause->message);
    g_autoptr(GBytes) answered = g_byte_array_free_to_bytes(g_steal_pointer(&output));
    const scores got = scores_of(answered, test.n_rows);
    if (predicts_values(table, got.items, test.n_rows * got.width))
        running->traits.task = TASK_REGRESSION;
    return TRUE;
}

static gboolean start_command(test_subject *self, GError **error)
{
    learner *running = (learner *)self;
    self->capabilities |= mentions(running, "{weights}") ? SUBJECT_WEIGHS_ROWS : 0;
    if (!(self->state = scratch_new(error)) || !find_task(running, error))
        return FALSE;
    if (running->traits.task != TASK_CLASSIFICATION)
        self->capabilities |= SUBJECT_GIVES_SCORES;
    else if (mentions(running, "{probabilities}"))
        self->capabilities |= SUBJECT_GIVES_SCORES | SUBJECT_GIVES_PROBABILITIES;
    return TRUE;
}

const learner_def learner_command = {
    .base.name = "command",
    .base.capabilities = SUBJECT_TAKES_NEW_VALUES,
    .base.stop = stop_command,
    .takes_list = TRUE,
    .extra_key = "params",
    .read = read_command,
    .base.start = start_command,
    .base.run = learner_run,
    .fit_predict = run_command,
};
