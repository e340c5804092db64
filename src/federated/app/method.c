#include <string.h>

#include "base/hash.h"
#include "engine/evidence.h"
#include "federated/app/relation.h"

enum { DEFAULT_ROUNDS = 3 };

unsigned app_rounds_watched(const run_spec *spec)
{
    return spec->keys[KEY_ROUNDS].node ? spec->n_rounds : DEFAULT_ROUNDS;
}

void app_conclude(app_probe *self, case_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(self->arena, detail);
    test_case_conclude(self->judged, result, "%s", detail);
    longjmp(self->exit, 1);
}

static size_t find_or_add_run(app_probe *self, app_change change)
{
    test_case *judged = self->judged;
    test_input *input = &app_run_new(self->spec, change)->input;
    for (size_t i = 0; i < judged->n_runs; i++)
        if (input_digest(judged->runs[i].input) == input_digest(input)) {
            input_free(input);
            return i;
        }
    test_case_add_run(judged,
                      (subject_run){ .input = input, .role = RUN_PROBE, .owns_input = TRUE, .kept = TRUE });
    g_ptr_array_add(self->traces, NULL);
    return judged->n_runs - 1;
}

static gboolean is_first_reported(const test_case *judged)
{
    const check *const *first = (const check *const *)judged->plan->checks->pdata;
    while (*first != judged->check && (*first)->hidden)
        first++;
    return *first == judged->check;
}

static const app_trace *read_run(app_probe *self, app_change change, gboolean may_crash, const char **failure)
{
    const size_t index = find_or_add_run(self, change);
    const subject_run *run = &self->judged->runs[index];
    if (!subject_run_is_done(run))
        longjmp(self->exit, 1);
    if (run->error && may_crash && run->error->code == ERROR_SUBJECT) {
        *failure = run->error->message;
        return NULL;
    }
    if (run->error) {
        self->judged->error = run->error;
        /* Every check starts with the unchanged run, whose traceback is worth reading once. */
        const char *message = run->error->message;
        const int length = (int)strcspn(message, index || is_first_reported(self->judged) ? "" : "\n");
        app_conclude(self, CASE_ERROR, "run failed: %.*s", length, message);
    }
    void **trace = &self->traces->pdata[index];
    if (!*trace && !(*trace = app_trace_read(run->output, self->arena)))
        app_conclude(self, CASE_ERROR, "the record of the app's messages is garbled");
    return *trace;
}

const app_trace *app_try(app_probe *self, app_change change, const char **failure)
{
    return read_run(self, change, TRUE, failure);
}

const app_trace *app_watch(app_probe *self, app_change change)
{
    return read_run(self, change, FALSE, NULL);
}

app_change app_source_change(const run_spec *spec)
{
    return (app_change){ .n_rounds = app_rounds_watched(spec), .with_replies = TRUE };
}

const app_trace *app_source(app_probe *self)
{
    const app_trace *source = app_watch(self, app_source_change(self->spec));
    if (!app_trace_training(source, 1, 0))
        app_conclude(self, CASE_ERROR, "no node trained in round 1");
    return source;
}

vector app_model_after(app_probe *self, unsigned round)
{
    const vector model = app_trace_model_after(app_source(self), round);
    if (!model.count)
        APP_UNCLEAR(self, "no message shows a model after round %u; let the app run a further round", round);
    return model;
}

static void free_probe(void *state)
{
    app_probe *self = state;
    g_ptr_array_unref(self->traces);
    g_ptr_array_unref(self->arena);
    g_free(self);
}

static void start(test_case *judged)
{
    if (judged->state)
        return;
    app_probe *self = judged->state = g_new(app_probe, 1);
    *self = (app_probe){ judged, judged->check->settings, app_rounds_watched(judged->check->settings),
                         .traces = g_ptr_array_new_with_free_func((GDestroyNotify)app_trace_free),
                         .arena = g_ptr_array_new_with_free_func(g_free) };
    judged->free_state = free_probe;
}

static const app_relation *relation_of(const check *each)
{
    return (const app_relation *)check_step(each, 0);
}

static void call_until_left(app_probe *self, const app_relation *relation)
{
    if (setjmp(self->exit) == 0)
        relation->probe(self);
}

static void compare(test_case *judged)
{
    app_probe *self = judged->state;
    const app_relation *relation = relation_of(judged->check);
    call_until_left(self, relation);
    g_ptr_array_set_size(self->arena, 0);
    if (judged->result == CASE_PENDING)
        return;
    if (judged->result == CASE_UNCLEAR && relation->is_trait)
        judged->result = CASE_SKIPPED;
    if (judged->excuse)
        g_string_append_printf(judged->account->detail, "\nOnly a warning: %s.", judged->excuse);
    else if (judged->result == CASE_VIOLATED && relation->base.usual_cause)
        g_string_append_printf(judged->account->detail, "\nUsual cause: %s.", relation->base.usual_cause);
    json_t *runs = json_array();
    for (size_t i = 0; i < judged->n_runs; i++)
        json_array_append_new(runs, app_change_to_json(&((const app_run *)judged->runs[i].input)->change));
    json_object_set_new(judged->account->evidence, "changes", runs);
}

static void summarize(const evidence *gathered, outcome *result)
{
    result->is_trait = relation_of(gathered->check)->is_trait;
    if (result->is_trait && result->status == STATUS_WARN)
        g_string_append_printf(result->detail, "\nOnly a warning: %s.", gathered->check->advisory);
    else if (result->is_trait && result->status == STATUS_FAIL)
        g_string_append(result->detail, "\nThis trait is not among those that you intend.");
}

static case_digests digest(const test_case *finished)
{
    case_digests digests = { 0 };
    for (const subject_run *run = finished->runs; run < finished->runs + finished->n_runs; run++)
        if (run->output) {
            const output_array numbers = output_find(run->output, APP_NUMBERS);
            digests.all = hash_digest(digests.all, numbers.items, output_array_size(&numbers));
        }
    return digests;
}

const case_method app_method = {
    .has_one_case = TRUE,
    .add_runs = start,
    .compare = compare,
    .summarize = summarize,
    .digest = digest,
};
