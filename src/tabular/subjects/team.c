#include "tabular/subjects/team.h"

#include <string.h>

#include "base/text.h"

/* Importing a framework takes seconds, however short the runs and their timeout are. */
static const double least_seconds_to_load = 30;

struct worker_team {
    char **argv, **environment;
    GString *source;       /* As a task's blocks. */
    process_worker *spare; /* The first one, until a thread takes it. */
    process_worker **workers;
    unsigned n_workers;
};

static void append_block(GString *request, const void *bytes, uint64_t size)
{
    g_string_append_len(request, (const char *)&size, sizeof size);
    if (size)
        g_string_append_len(request, bytes, (gssize)size);
}

/* One block of `head`, which ends with NULL, and then `rest`. */
static void append_texts(GString *request, const char *const *head, const char *const *rest, size_t n_rest)
{
    g_autoptr(GString) texts = g_string_new(NULL);
    for (; head && *head; head++)
        g_string_append_len(texts, *head, (gssize)strlen(*head) + 1);
    for (size_t i = 0; i < n_rest; i++)
        g_string_append_len(texts, rest[i], (gssize)strlen(rest[i]) + 1);
    append_block(request, texts->str, texts->len);
}

static void append_task(GString *request, const learner_task *task)
{
    const data_table *train = task->train;
    const size_t row_size = train->n_columns * sizeof *train->cells;
    const uint64_t n_test = task->test->n_rows;
    append_texts(request, NULL, train->classes, train->n_classes);
    append_block(request, train->cells, train->n_rows * row_size);
    append_block(request, train->labels, train->n_rows * sizeof *train->labels);
    append_block(request, task->weights, task->weights ? train->n_rows * sizeof *task->weights : 0);
    append_block(request, &n_test, sizeof n_test);
    append_block(request, task->test->cells, n_test * row_size);
    for (const table_column *column = train->columns; column < train->columns + train->n_columns; column++)
        append_texts(request,
                     (const char *const[]){ column->name, column->nominal ? "nominal" : "numeric", NULL },
                     column->values, column->nominal ? column->n_values : 0);
}

static void dismiss(process_worker **worker)
{
    process_worker_stop(g_steal_pointer(worker));
}

static gboolean refuse_reply(process_worker **worker, GError **error)
{
    process_worker_fail(*worker, "sent a garbled reply", error);
    dismiss(worker);
    return FALSE;
}

/* Leaves the result in `reply`. A worker that reports a failure lives on; one that dies is dismissed. */
static gboolean ask(process_worker **worker, const GString *request, GString *reply, double timeout,
                    GError **error)
{
    if (!process_worker_ask(*worker, request, reply, timeout, error)) {
        dismiss(worker);
        return FALSE;
    }
    const char status = reply->str[0];
    if (status != '+' && status != '?' && status != '!')
        return refuse_reply(worker, error);
    g_string_erase(reply, 0, 1);
    if (status == '+')
        return TRUE;
    g_autofree char *cause = text_printable(reply->str);
    return status == '?' ? FAIL(error, ERROR_INPUT, "%s", cause) : process_worker_fail(*worker, cause, error);
}

/* Leaves the learner's description in `reply`. */
static gboolean hire(const learner *running, process_worker **worker, GString *reply, GError **error)
{
    const worker_team *team = running->team;
    const process_options options = {
        .name = running->spec->name,
        .argv = (const char *const *)team->argv,
        .folder = running->folder,
        .environment = (const char *const *)team->environment,
        .scratch = running->scratch->path,
        .memory_limit = running->memory_limit,
    };
    const char *form = json_string_value(json_object_get(running->description, "form"));
    g_autoptr(GString) load = g_string_new(NULL);
    g_autoptr(GString) study = g_string_new(NULL);
    append_texts(load, (const char *const[]){ "load", NULL }, (const char *const *)running->spec->arguments,
                 g_strv_length(running->spec->arguments));
    append_texts(study, (const char *const[]){ "study", form ? form : "", NULL }, NULL, 0);
    g_string_append_len(study, team->source->str, (gssize)team->source->len);

    const double timeout = running->timeout;
    *worker = process_worker_start(&options, error);
    if (*worker && ask(worker, load, reply, timeout > 0 ? MAX(timeout, least_seconds_to_load) : 0, error) &&
        ask(worker, study, reply, timeout, error))
        return TRUE;
    dismiss(worker);
    return FALSE;
}

char *team_unpack(learner *running, const char *adapter, GError **error)
{
    running->scratch = scratch_new(error);
    return running->scratch ? scratch_unpack(running->scratch, adapter, error) : NULL;
}

gboolean team_start(learner *running, const char *const *argv, const char *const *environment,
                    const data_table *source, GError **error)
{
    worker_team *team = running->team = g_new(worker_team, 1);
    *team = (worker_team){
        .argv = g_strdupv((char **)argv),
        .environment = g_strdupv((char **)environment),
        .source = g_string_new(NULL),
        .workers = g_new0(process_worker *, running->n_threads),
        .n_workers = running->n_threads,
    };
    append_task(team->source, &(learner_task){ .train = source, .test = &(data_table){ 0 } });

    g_autoptr(GString) reply = g_string_new(NULL);
    if (!hire(running, &team->spare, reply, error))
        return FALSE;
    json_decref(running->description);
    running->description = json_loadb(reply->str, reply->len, 0, NULL);
    learner_traits *traits = &running->traits;
    return json_unpack(running->description, "{s:s, s:o, s:b, s:b, s:b, s?s}", "class_name",
                       &traits->class_name, "settings", &traits->settings, "takes_weights",
                       &traits->takes_weights, "reports_ties", &traits->reports_ties, "needs_filling",
                       &traits->needs_filling, "remark", &traits->remark) == 0 ||
           refuse_reply(&team->spare, error);
}

static gboolean read_predictions(const GString *reply, const learner_task *task, prediction *out)
{
    if (reply->len != task->test->n_rows * sizeof *out)
        return FALSE;
    for (size_t row = 0; row < task->test->n_rows; row++) {
        memcpy(&out[row], reply->str + row * sizeof *out, sizeof *out);
        if (out[row].label >= task->train->n_classes && out[row].label != PREDICTION_ABSTAINED)
            return FALSE;
    }
    return TRUE;
}

gboolean team_run(learner *running, unsigned thread, const learner_task *task, prediction *out,
                  GError **error)
{
    process_worker **worker = &running->team->workers[thread];
    g_autoptr(GString) request = g_string_new(NULL);
    g_autoptr(GString) reply = g_string_new(NULL);
    append_texts(request, (const char *const[]){ "fit", task->labels_as_text ? "text" : "auto", NULL }, NULL,
                 0);
    append_task(request, task);
    if (!*worker)
        *worker = __atomic_exchange_n(&running->team->spare, NULL, __ATOMIC_ACQ_REL);
    if ((*worker || hire(running, worker, reply, error)) &&
        ask(worker, request, reply, running->timeout, error))
        return read_predictions(reply, task, out) || refuse_reply(worker, error);
    /* The config was good enough to start once, so whatever is refused now is the subject's doing. */
    if (error && (*error)->code == ERROR_INPUT)
        (*error)->code = ERROR_SUBJECT;
    return FALSE;
}

void team_free(worker_team *team)
{
    if (!team)
        return;
    dismiss(&team->spare);
    for (unsigned i = 0; i < team->n_workers; i++)
        dismiss(&team->workers[i]);
    g_free(team->workers);
    g_string_free(team->source, TRUE);
    g_strfreev(team->argv);
    g_strfreev(team->environment);
    g_free(team);
}
