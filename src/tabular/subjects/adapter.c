#include "tabular/subjects/adapter.h"

#include <string.h>

/* Importing a framework takes seconds, however short the runs and their timeout are. */
static const double least_seconds_to_load = 30;

typedef struct {
    worker_pool *workers;
    GString *source;    /* The user's whole table, as the blocks of a task. */
    gboolean described; /* Whether the first worker has set the learner's traits. */
} learner_adapter;

static void add_column(GString *request, const table_column *column)
{
    const size_t n_values = column->nominal ? column->n_values : 0;
    g_autofree const char **texts = g_new(const char *, 2 + n_values);
    texts[0] = column->name;
    texts[1] = column->nominal ? "nominal" : "numeric";
    for (size_t i = 0; i < n_values; i++)
        texts[2 + i] = column->values[i];
    protocol_add_texts(request, texts, 2 + n_values);
}

static void add_task(GString *request, const learner_task *task)
{
    const data_table *train = task->train;
    const size_t row_size = train->n_columns * sizeof *train->cells;
    const uint64_t n_test = task->test->n_rows;
    protocol_add_texts(request, train->classes, train->n_classes);
    protocol_add_block(request, train->cells, train->n_rows * row_size);
    protocol_add_block(request, train->labels, train->n_rows * sizeof *train->labels);
    protocol_add_block(request, task->weights, task->weights ? train->n_rows * sizeof *task->weights : 0);
    protocol_add_block(request, &n_test, sizeof n_test);
    protocol_add_block(request, task->test->cells, n_test * row_size);
    for (size_t column = 0; column < train->n_columns; column++)
        add_column(request, &train->columns[column]);
}

/* Returns the result's first block, which is empty if it has none. These adapters make no calls. */
static const protocol_block *ask(worker *taken, const GString *request, double timeout, GError **error)
{
    const protocol_reply *reply = worker_ask(taken, request, timeout, error);
    return reply && (reply->kind == REPLY_RESULT || worker_reject_reply(taken, error)) ? reply->blocks : NULL;
}

static gboolean read_traits(learner *running, const protocol_block *description)
{
    json_decref(running->description);
    running->description = json_loadb(description->bytes, description->size, 0, NULL);
    learner_traits *traits = &running->traits;
    int takes_weights, has_scores;
    if (json_unpack(running->description, "{s:s, s:o, s?o, s?b, s:b, s:b, s:b, s?s}", "class_name",
                    &traits->class_name, "settings", &traits->settings, "changed_settings",
                    &traits->changed_settings, "has_earlier_steps", &traits->has_earlier_steps,
                    "takes_weights", &takes_weights, "reports_ties", &has_scores, "needs_filling",
                    &traits->needs_filling, "remark", &traits->remark))
        return FALSE;
    running->base.capabilities |=
        (takes_weights ? SUBJECT_WEIGHS_ROWS : 0) | (has_scores ? SUBJECT_GIVES_SCORES : 0);
    return TRUE;
}

/* Has a new worker load the learner and study the table. */
static gboolean prepare_worker(worker *fresh, void *data, GError **error)
{
    learner *running = data;
    learner_adapter *adapter = running->base.state;
    const double timeout = running->timeout;
    g_autoptr(GString) load = protocol_message_new("load", (const char *const *)running->spec->arguments);
    if (!ask(fresh, load, timeout > 0 ? MAX(timeout, least_seconds_to_load) : 0, error))
        return FALSE;

    const char *form = json_string_value(json_object_get(running->description, "form"));
    g_autoptr(GString) study = protocol_message_new("study", (const char *const[]){ form ? form : "", NULL });
    g_string_append_len(study, adapter->source->str, (gssize)adapter->source->len);
    const protocol_block *description = ask(fresh, study, timeout, error);
    if (!description)
        return FALSE;
    if (!adapter->described)
        adapter->described = read_traits(running, description);
    return adapter->described || worker_reject_reply(fresh, error);
}

gboolean learner_adapter_start(learner *running, const worker_program *program, GError **error)
{
    const worker_pool_options options = {
        .name = running->spec->name,
        .program = *program,
        .folder = running->base.folder,
        .memory_limit = running->base.options->memory_limit,
        .max_workers = subject_n_threads(&running->base),
        .prepare = prepare_worker,
        .data = running,
    };
    learner_adapter *adapter = running->base.state = g_new(learner_adapter, 1);
    *adapter = (learner_adapter){ .workers = worker_pool_new(&options), .source = g_string_new(NULL) };
    add_task(adapter->source, &(learner_task){ .train = running->table, .test = &(data_table){ 0 } });
    g_autoptr(worker) first = worker_pool_take(adapter->workers, error);
    return first != NULL;
}

static gboolean read_predictions(const protocol_block *result, const learner_task *task, prediction *out)
{
    if (result->size != task->test->n_rows * sizeof *out)
        return FALSE;
    for (size_t row = 0; row < task->test->n_rows; row++) {
        memcpy(&out[row], result->bytes + row * sizeof *out, sizeof *out);
        if (out[row].label >= task->train->n_classes && out[row].label != LABEL_ABSTAINED)
            return FALSE;
    }
    return TRUE;
}

gboolean learner_adapter_run(learner *running, G_GNUC_UNUSED unsigned thread, const learner_task *task,
                             prediction *out, GError **error)
{
    g_autoptr(GString) request =
        protocol_message_new("fit", (const char *const[]){ task->labels_as_text ? "text" : "auto", NULL });
    add_task(request, task);
    g_autoptr(worker) taken = worker_pool_take(((learner_adapter *)running->base.state)->workers, error);
    const protocol_block *result = taken ? ask(taken, request, running->timeout, error) : NULL;
    if (result)
        return read_predictions(result, task, out) || worker_reject_reply(taken, error);
    /* The config was good enough to start once, so whatever is refused now is the subject's doing. */
    if (error && (*error)->code == ERROR_INPUT)
        (*error)->code = ERROR_SUBJECT;
    return FALSE;
}

void learner_adapter_stop(test_subject *self)
{
    learner_adapter *adapter = self->state;
    if (!adapter)
        return;
    worker_pool_free(adapter->workers);
    g_string_free(adapter->source, TRUE);
    g_free(adapter);
}
