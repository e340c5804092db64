/* {builtin: id3}. Each distinct number is a value of its own, and so is "missing". */
#include <math.h>
#include <pthread.h>

#include "base/interrupt.h"
#include "config/params.h"
#include "tabular/subjects/id3.h"
#include "tabular/subjects/learner.h"

enum { MOST_QUICK_CELLS = 500000, NAP_MICROSECONDS = 50000 };

static const char *builtin_name(size_t index)
{
    return index == 0 ? "id3" : NULL;
}

static gboolean read_builtin(learner_spec *spec, const config_node *value,
                             G_GNUC_UNUSED const config_node *extra, GError **error)
{
    spec->name = g_strdup(builtin_name(0));
    return choose(value, "built-in learner", builtin_name, NULL, error) >= 0;
}

static gboolean start_builtin(test_subject *self, G_GNUC_UNUSED GError **error)
{
    learner *running = (learner *)self;
    running->traits.class_name = running->spec->name;
    return TRUE;
}

static double task_cell(const learner_task *task, size_t row, size_t column)
{
    const size_t n_train = task->train->n_rows;
    return (row < n_train ? table_row(task->train, row) : table_row(task->test, row - n_train))[column];
}

/* A number's code is where a search finds it among the column's sorted numbers. Returns the largest code. */
static size_t encode_numbers(const learner_task *task, size_t column, int *codes)
{
    const size_t n_rows = task->train->n_rows + task->test->n_rows;
    g_autofree double *sorted = g_new(double, n_rows);
    size_t count = 0;
    for (size_t row = 0; row < n_rows; row++)
        if (!isnan(sorted[count] = task_cell(task, row, column)))
            count++;
    qsort(sorted, count, sizeof *sorted, compare_numbers);
    for (size_t row = 0; row < n_rows; row++) {
        const double cell = task_cell(task, row, column);
        const double *found =
            isnan(cell) ? sorted + count : bsearch(&cell, sorted, count, sizeof *sorted, compare_numbers);
        codes[row * task->train->n_columns] = (int)(found - sorted);
    }
    return count;
}

static size_t encode_values(const learner_task *task, size_t column, int *codes)
{
    const size_t missing = task->train->columns[column].n_values;
    for (size_t row = 0; row < task->train->n_rows + task->test->n_rows; row++) {
        const double cell = task_cell(task, row, column);
        codes[row * task->train->n_columns] = isnan(cell) ? (int)missing : (int)cell;
    }
    return missing;
}

/* id3.c knows nothing of Ctrl-C. So a long training gets a thread and arrays of its own, and can be left
 * behind.
 */
typedef struct {
    id3_problem problem;
    id3_answer *replies;
    int is_grown;
    GAsyncQueue *done;
} training;

static void training_clear(void *data)
{
    training *job = data;
    g_free((void *)job->problem.cells);
    g_free((void *)job->problem.labels);
    g_free(job->replies);
    g_async_queue_unref(job->done);
}

static void training_unref(training *job)
{
    g_atomic_rc_box_release_full(job, training_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(training, training_unref)

/* Takes a reference. */
static void *grow_tree(void *data)
{
    g_autoptr(training) job = data;
    job->is_grown = id3_classify(&job->problem, job->replies);
    g_async_queue_push(job->done, job);
    return NULL;
}

static gboolean await_tree(training *job, GError **error)
{
    g_atomic_rc_box_acquire(job);
    pthread_t thread;
    if ((size_t)job->problem.n_train * job->problem.n_columns > MOST_QUICK_CELLS &&
        pthread_create(&thread, NULL, grow_tree, job) == 0)
        pthread_detach(thread);
    else
        grow_tree(job);
    while (!g_async_queue_timeout_pop(job->done, NAP_MICROSECONDS))
        if (!interrupt_check(error))
            return FALSE;
    return TRUE;
}

static gboolean run_builtin(G_GNUC_UNUSED learner *running, G_GNUC_UNUSED unsigned thread,
                            const learner_task *task, prediction *out, GError **error)
{
    const data_table *train = task->train;
    const size_t n_test = task->test->n_rows;
    int *cells = g_try_new(int, (train->n_rows + n_test) * train->n_columns + 1);
    size_t largest = 0;
    for (size_t column = 0; cells && column < train->n_columns && !interrupt_signal(); column++) {
        const size_t code =
            (train->columns[column].nominal ? encode_values : encode_numbers)(task, column, cells + column);
        largest = MAX(largest, code);
    }
    g_autoptr(training) job = g_atomic_rc_box_new(training);
    *job = (training){
        .problem = { .n_train = (int)train->n_rows,
                     .n_test = (int)n_test,
                     .n_columns = (int)train->n_columns,
                     .n_values = (int)largest + 1,
                     .n_classes = (int)train->n_classes,
                     .cells = cells,
                     .labels = g_memdup2(train->labels, train->n_rows * sizeof *train->labels) },
        .replies = g_new(id3_answer, n_test),
        .done = g_async_queue_new(),
    };
    if (!interrupt_check(error) || (cells && !await_tree(job, error)))
        return FALSE;
    if (!job->is_grown)
        return FAIL(error, ERROR_SYSTEM, "not enough memory for ID3 on this table");
    for (size_t row = 0; row < n_test; row++)
        out[row] = (prediction){ .label = (uint32_t)job->replies[row].label,
                                 .tie = (uint32_t)job->replies[row].tie };
    return TRUE;
}

const learner_def learner_builtin = {
    .base.name = "builtin",
    .base.summary = "Instar's own learner",
    .base.capabilities = SUBJECT_BUILT_IN | SUBJECT_GIVES_SCORES | SUBJECT_TAKES_TEXT_LABELS,
    .flag_argument = "id3",
    .read = read_builtin,
    .base.start = start_builtin,
    .base.run = learner_run,
    .fit_predict = run_builtin,
};
