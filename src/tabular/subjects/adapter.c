#include "tabular/subjects/adapter.h"

#include <string.h>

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
    texts[1] = (const char *const[]){ "numeric", "nominal", "date", "text" }[column_content_of(column)];
    for (size_t i = 0; i < n_values; i++)
        texts[2 + i] = column->values[i];
    protocol_add_texts(request, texts, 2 + n_values);
}

void learner_adapter_add_task(GString *request, const learner_task *task)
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

/* These adapters make no calls. */
static const protocol_reply *ask(worker *taken, const GString *request, double timeout, GError **error)
{
    const protocol_reply *reply = worker_ask(taken, request, timeout, error);
    return reply && (reply->kind == REPLY_RESULT || worker_reject_reply(taken, error)) ? reply : NULL;
}

static gboolean read_traits(learner *running, const protocol_block *description)
{
    json_decref(running->description);
    running->description = json_loadb(description->bytes, description->size, 0, NULL);
    learner_traits *traits = &running->traits;
    static const struct {
        const char *field;
        subject_capability capability;
    } flags[] = { { "takes_weights", SUBJECT_WEIGHS_ROWS },
                  { "reports_ties", SUBJECT_GIVES_SCORES },
                  { "gives_probabilities", SUBJECT_GIVES_PROBABILITIES },
                  { "takes_frames", SUBJECT_TAKES_FRAMES },
                  { "is_spared", SUBJECT_IS_SPARED },
                  { "takes_new_values", SUBJECT_TAKES_NEW_VALUES } };
    const char *task;
    if (json_unpack(running->description, "{ss,so,s?o,s?b,s?o,ss,s?o,s?b,s?b,s?s}", "class_name",
                    &traits->class_name, "settings", &traits->settings, "changed_settings",
                    &traits->changed_settings, "has_earlier_steps", &traits->has_earlier_steps, "steps",
                    &traits->steps, "task", &task, "classes", &traits->classes, "needs_filling",
                    &traits->needs_filling, "gets_category_dtype", &traits->gets_category_dtype, "remark",
                    &traits->remark))
        return FALSE;
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (json_is_true(json_object_get(running->description, flags[i].field)))
            running->base.capabilities |= flags[i].capability;
    return (traits->task = task_find(task)) != TASK_UNKNOWN;
}

/* Has a new worker load the learner and study the table. */
static gboolean prepare_worker(worker *fresh, void *data, GError **error)
{
    learner *running = data;
    learner_adapter *adapter = running->base.state;
    const double timeout = running->timeout;
    g_autoptr(GString) load = protocol_message_new("load", (const char *const *)running->spec->arguments);
    if (!ask(fresh, load, timeout > 0 ? MAX(timeout, LEAST_SECONDS_TO_LOAD) : 0, error))
        return FALSE;

    const char *form = json_string_value(json_object_get(running->description, "form"));
    const char *task = task_name(adapter->described ? running->traits.task : running->spec->task);
    g_autoptr(GString) study = protocol_message_new(
        "study", (const char *const[]){ form ? form : "", task ? task : "auto",
                                        running->spec->is_default_suite ? "default" : "list", NULL });
    g_string_append_len(study, adapter->source->str, (gssize)adapter->source->len);
    const protocol_reply *description = ask(fresh, study, timeout, error);
    if (!description)
        return FALSE;
    if (!adapter->described)
        adapter->described = read_traits(running, description->blocks);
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
    learner_adapter_add_task(adapter->source,
                             &(learner_task){ .train = running->table, .test = &(data_table){ 0 } });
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

/* Whoever reads scores trusts their shape. */
static gboolean fits_task(const char *name, const json_t *content, const learner_task *task)
{
    const size_t n_rows = task->test->n_rows, count = (size_t)json_integer_value(content);
    if (!g_str_equal(name, OUTPUT_SCORES) && !g_str_equal(name, OUTPUT_PROBABILITIES))
        return strlen(name) < OUTPUT_NAME_SIZE && !g_str_equal(name, OUTPUT_LABELS) &&
               !g_str_equal(name, OUTPUT_TIES);
    return task->kind == TASK_CLASSIFICATION ? count == n_rows * task->train->n_classes
                                             : count && count % n_rows == 0;
}

static gboolean read_extras(const protocol_block *blocks, const learner_task *task)
{
    g_autoptr(json_t) contents = json_loadb(blocks[0].bytes, blocks[0].size, 0, NULL);
    size_t n_read = 0;
    const char *name;
    json_t *content;
    json_object_foreach (contents, name, content) {
        const size_t count = (size_t)json_integer_value(content);
        if (!fits_task(name, content, task) || count > (blocks[1].size - n_read) / sizeof(double))
            return FALSE;
        if (json_is_string(content))
            output_add_text(task->output, name, json_string_value(content));
        else
            output_add(task->output, name, ITEMS_FLOAT64, blocks[1].bytes + n_read, count);
        n_read += count * sizeof(double);
    }
    return json_is_object(contents) &&
           (task->kind == TASK_CLASSIFICATION || json_object_get(contents, OUTPUT_SCORES) ||
            json_object_get(contents, OUTPUT_DECLINED));
}

gboolean learner_adapter_run(learner *running, G_GNUC_UNUSED unsigned thread, const learner_task *task,
                             prediction *out, GError **error)
{
    static const char *const model_uses[] = {
        [MODEL_FRESH] = "fresh", [MODEL_KEEP] = "keep", [MODEL_REUSE] = "reuse"
    };
    g_autoptr(GString) request = protocol_message_new(
        "fit", (const char *const[]){ task->labels_as_text ? "text" : "auto", task->usage ? task->usage : "",
                                      model_uses[task->model], NULL });
    learner_adapter_add_task(request, task);
    g_autoptr(worker) taken = worker_pool_take(((learner_adapter *)running->base.state)->workers, error);
    const protocol_reply *result = taken ? ask(taken, request, running->timeout, error) : NULL;
    if (result)
        return (result->n_blocks == 3 && read_predictions(result->blocks, task, out) &&
                read_extras(result->blocks + 1, task)) ||
               worker_reject_reply(taken, error);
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
