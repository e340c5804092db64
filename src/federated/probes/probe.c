#include "federated/probes/probe.h"

#include <string.h>

#include "base/hash.h"
#include "engine/evidence.h"
#include "federated/subjects/framework.h"

void *probe_alloc(probe *self, size_t size)
{
    void *block = g_malloc0(size + 1);
    g_ptr_array_add(self->arena, block);
    return block;
}

void *probe_copy(probe *self, const void *block, size_t size)
{
    return memcpy(probe_alloc(self, size), block, size);
}

const char *probe_text(probe *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(self->arena, text);
    return text;
}

const char *probe_list(probe *self, const double *numbers, size_t count)
{
    const char *text = "";
    for (size_t i = 0; i < count; i++)
        text = probe_text(self, "%s%s%.2f", text, i ? ", " : "", fabs(numbers[i]) < 0.005 ? 0 : numbers[i]);
    return text;
}

gboolean probe_intends(const probe *self, const char *trait)
{
    const char *const *intended = self->runs->planned->intended_traits;
    return intended && g_strv_contains(intended, trait);
}

void require_property(probe *self, run_property property)
{
    const framework_def *framework = self->base->framework;
    run_spec five = *self->base;
    five.n_clients = five.n_per_round = N_CLIENTS;
    five.n_plugins = 0;
    char *reason = framework->lacks ? framework->lacks(&five, property) : NULL;
    g_ptr_array_add(self->arena, reason);
    if (reason)
        PROBE_SKIP(self, "%s", reason);
}

void probe_conclude(probe *self, case_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(self->arena, detail);
    test_case_conclude(self->runs->judged, result, "%s", detail);
    longjmp(self->exit, 1);
}

void probe_error(probe *self, const char *failure, const char *advice)
{
    test_case *judged = self->runs->judged;
    for (size_t i = 0; i < judged->n_runs; i++)
        if (judged->runs[i].error && judged->runs[i].error->message == failure)
            judged->error = judged->runs[i].error;
    probe_conclude(self, CASE_ERROR, "run failed: %s%s", failure, advice);
}

static size_t find_or_add_run(federated_case *runs, const run_spec *spec, gboolean is_fresh)
{
    const test_case *judged = runs->judged;
    run_request *request = request_new(spec, WANTS_WEIGHTS | (is_fresh ? WANTS_FRESH : 0));
    g_ptr_array_add(runs->own_setup->requests, request);
    for (size_t i = 0; i < judged->n_runs; i++)
        if (input_digest(judged->runs[i].input) == input_digest(&request->input) &&
            judged->runs[i].fresh == is_fresh)
            return i;
    federated_case_add_request(runs, request, spec, RUN_PROBE, NULL);
    federated_case_read(runs); /* Another case may have made this run already. */
    return judged->n_runs - 1;
}

gboolean probe_train(probe *self, const run_spec *spec, gboolean is_fresh, snapshot *model,
                     const char **failure)
{
    const size_t index = find_or_add_run(self->runs, spec, is_fresh);
    const subject_run *run = &self->runs->judged->runs[index];
    if (!subject_run_is_done(run))
        longjmp(self->exit, 1);
    if (run->error && run->error->code != ERROR_SUBJECT)
        probe_error(self, run->error->message, "");
    *model = training_of_run(self->runs, index)->model;
    *failure = run->error ? run->error->message : NULL;
    return !run->error;
}

static void call_until_left(probe *self, void (*function)(probe *self))
{
    if (setjmp(self->exit) == 0)
        function(self);
}

void probe_call(federated_case *runs, const run_spec *base, void (*function)(probe *self))
{
    g_autoptr(GPtrArray) arena = g_ptr_array_new_with_free_func(g_free);
    probe self = { .runs = runs, .base = base, .data = runs->planned->probe_data, .arena = arena };
    call_until_left(&self, function);
}

static void start_or_read(test_case *judged)
{
    if (judged->state)
        federated_case_read(judged->state);
    else
        federated_case_start(judged, judged->check->settings);
}

/* What each run was, for the report. */
static json_t *describe_runs(const federated_case *runs)
{
    json_t *all = json_array();
    for (size_t i = 0; i < runs->judged->n_runs; i++) {
        const run_spec *spec = training_of_run(runs, i)->spec;
        g_autoptr(json_t) keys = run_spec_to_json(spec);
        json_t *run = json_pack("{s[]}", "client_rows");
        for (size_t k = 0; k < spec->n_clients; k++)
            json_array_append_new(json_object_get(run, "client_rows"),
                                  json_integer((json_int_t)spec->clients[k].n_rows));
        for (const char *const *key = NAMES("num_rounds", "client_epochs", "client_batch_size", "client_lr",
                                            "seed", "params", "attacks", "defenses");
             *key; key++)
            json_object_set(run, *key, json_object_get(keys, *key));
        json_array_append_new(all, run);
    }
    return all;
}

static void compare(test_case *judged)
{
    federated_case *runs = judged->state;
    const federated_relation *relation = run_design_first_step(runs->planned);
    probe_call(runs, runs->planned->base->spec, relation->probe);
    if (judged->result == CASE_PENDING)
        return;
    if (judged->result == CASE_UNCLEAR && relation->is_trait)
        judged->result = CASE_SKIPPED;
    if (judged->result == CASE_VIOLATED && relation->base.usual_cause)
        g_string_append_printf(judged->account->detail, "\nUsual cause: %s.", relation->base.usual_cause);
    /* The rest of the config's settings give way to those of each run. */
    json_t *setup = describe_run(runs->planned->base->spec);
    for (const char *const *key = NAMES("settings", "training_rows", "test_rows"); *key; key++)
        json_object_del(setup, *key);
    json_object_update_new(judged->account->evidence,
                           json_pack("{so,so}", "setup", setup, "runs", describe_runs(runs)));
}

static void summarize(const evidence *gathered, outcome *result)
{
    const check *judged = gathered->check;
    result->is_trait = run_design_first_step(judged->settings)->is_trait;
    if (result->is_trait && result->status == STATUS_WARN)
        g_string_append_printf(result->detail, "\nOnly a warning: %s.", judged->advisory);
    else if (result->is_trait && result->status == STATUS_FAIL)
        g_string_append(result->detail, "\nThis trait is not among those that you intend.");
}

static case_digests digest(const test_case *finished)
{
    case_digests digests = { 0 };
    for (size_t i = 0; i < finished->n_runs; i++) {
        g_autofree char *metrics = json_dumps(training_of_run(finished->state, i)->model.metrics, 0);
        digests.all = hash_digest(digests.all, metrics, metrics ? strlen(metrics) : 0);
    }
    return digests;
}

const case_method probed_runs = {
    .has_one_case = TRUE,
    .add_runs = start_or_read,
    .compare = compare,
    .summarize = summarize,
    .digest = digest,
};
