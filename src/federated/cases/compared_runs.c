#include "federated/cases/compared_runs.h"

#include <string.h>

#include "base/hash.h"
#include "federated/cases/other_labels.h"
#include "federated/counterexamples/saved_runs.h"

static void federated_case_free(void *data)
{
    federated_case *self = data;
    g_array_unref(self->trainings);
    run_design_free(self->own_plan);
    scenario_free(self->own_setup);
    g_free(self);
}

federated_case *federated_case_start(test_case *judged, const run_design *planned)
{
    const federated_context *context = judged->plan->context;
    federated_case *self = judged->state = g_new(federated_case, 1);
    *self = (federated_case){ .judged = judged,
                              .planned = planned,
                              .trainings = g_array_new(FALSE, TRUE, sizeof(training)),
                              .own_setup = scenario_derive(context->setup) };
    g_array_set_clear_func(self->trainings, (GDestroyNotify)training_clear);
    judged->free_state = federated_case_free;
    return self;
}

void federated_case_add_request(federated_case *self, run_request *request, const run_spec *spec,
                                run_role role, const char *label)
{
    const federated_context *context = self->judged->plan->context;
    subject_run run = request_run(request, context->frameworks);
    run.role = role;
    run.label = label;
    g_array_append_vals(self->trainings, &(training){ .spec = spec }, 1);
    test_case_add_run(self->judged, run);
}

gboolean federated_case_add(federated_case *self, variant run, request_flags flags)
{
    const run_spec *spec = scenario_bound_spec(self->own_setup, run.settings, run.layout);
    if (!spec)
        return FALSE;
    run_request *request = request_new(spec, flags);
    g_ptr_array_add(self->own_setup->requests, request);
    federated_case_add_request(self, request, spec, RUN_PROBE, NULL);
    return TRUE;
}

void federated_case_read(federated_case *self)
{
    for (size_t i = 0; i < self->judged->n_runs; i++) {
        training *each = &g_array_index(self->trainings, training, i);
        if (!each->model.storage)
            *each = training_read(&self->judged->runs[i], each->spec);
    }
}

/* Such as "num_clients=4" or "'clients reversed'". */
static char *name_point(const run_design *planned, const case_point *point)
{
    if (!point->value)
        return g_strdup_printf("'%s'", point->label);
    g_autofree char *written = node_to_text(point->value);
    return g_strdup_printf("%s=%s", planned->parameter, written);
}

static void add_planned_runs(federated_case *self)
{
    const run_design *planned = self->planned;
    for (size_t i = 0; i < run_design_n_points(planned); i++) {
        const case_point *point = case_point_at(planned, i);
        const char *label = scenario_keep(self->own_setup, name_point(planned, point));
        for (size_t repeat = 0; repeat < planned->n_repeats; repeat++)
            federated_case_add_request(self, point->requests[repeat], point->specs[repeat],
                                       run_design_source_of(planned, i) == i ? RUN_SOURCE : RUN_FOLLOWUP,
                                       label);
    }
}

static void select_crashed_pair(federated_case *self)
{
    const size_t n_repeats = self->planned->n_repeats;
    for (size_t run = count_planned_runs(self); run-- > 0;)
        if (self->judged->runs[run].error) {
            self->shown[0] =
                run_design_source_of(self->planned, run / n_repeats) * n_repeats + run % n_repeats;
            self->shown[1] = run;
        }
}

static void add_compared_runs(test_case *judged)
{
    if (judged->state) {
        federated_case_read(judged->state);
        select_crashed_pair(judged->state);
        return;
    }
    federated_case *self = federated_case_start(judged, judged->check->settings);
    /* A case that is being shrunk has another base or fewer steps than its check, so it needs its own plan.
     */
    if (judged->base != judged->check->base || judged->n_steps != judged->check->steps->len)
        self->planned = self->own_plan =
            run_design_redo(self->planned, self->own_setup, ((const run_request *)judged->base)->spec,
                            judged->steps, judged->n_steps);
    if (!self->planned || self->planned->skip_reason)
        test_case_conclude(judged, CASE_SKIPPED, "%s",
                           self->planned ? self->planned->skip_reason : "it is not valid");
    else
        add_planned_runs(self);
}

gboolean every_model_is_the_same(const federated_case *self)
{
    for (size_t i = 1; i < self->planned->points->len; i++)
        for (size_t repeat = 0; repeat < self->planned->n_repeats; repeat++)
            if (!snapshots_are_equal(&training_at(self, 0, repeat)->model,
                                     &training_at(self, i, repeat)->model))
                return FALSE;
    return TRUE;
}

gboolean federated_case_find_gap(const federated_case *self, size_t n_runs, const char *metric)
{
    for (size_t run = 0; run < n_runs; run++) {
        g_autofree char *gap = training_find_gap(training_of_run(self, run), metric);
        if (gap) {
            test_case_conclude(self->judged, CASE_ERROR, "run cannot be judged at %s: %s",
                               self->judged->runs[run].label, gap);
            return TRUE;
        }
    }
    return FALSE;
}

json_t *describe_run(const run_spec *spec)
{
    static const char *const lifted[][2] = {
        { "subject", "framework" }, { "data", "dataset" }, { "model", "model_name" }, { "seed", "seed" }
    };
    json_t *setup = json_object(), *settings = run_spec_to_json(spec);
    for (size_t i = 0; i < G_N_ELEMENTS(lifted); i++) {
        json_object_set(setup, lifted[i][0], json_object_get(settings, lifted[i][1]));
        json_object_del(settings, lifted[i][1]);
    }
    /* The default would name a network that such a program knows nothing of. */
    if (run_spec_can(spec, SUBJECT_OWNS_MODEL) && !node_get(spec->settings, "model_name"))
        json_object_set_new(setup, "model", json_string("the subject's own"));
    json_object_update_new(setup,
                           json_pack("{sI,sI,so}", "training_rows", (json_int_t)spec->n_training_rows,
                                     "test_rows", (json_int_t)spec->n_test_rows, "settings", settings));
    return setup;
}

/* Removes from `kept` the keys in which `other` differs. FALSE if they differ as a whole. */
static gboolean keep_shared(json_t *kept, const json_t *other)
{
    if (json_is_object(kept) && json_is_object(other)) {
        for (void *entry = json_object_iter(kept), *next; entry; entry = next) {
            const char *key = json_object_iter_key(entry);
            next = json_object_iter_next(kept, entry);
            if (!keep_shared(json_object_iter_value(entry), json_object_get(other, key)))
                json_object_del(kept, key);
        }
        return TRUE;
    }
    if (!json_is_array(kept) || !json_is_array(other) || json_array_size(kept) != json_array_size(other))
        return json_equal(kept, other);
    for (size_t i = 0; i < json_array_size(kept); i++)
        if (!keep_shared(json_array_get(kept, i), json_array_get(other, i)))
            return FALSE;
    return TRUE;
}

/* The run that the relation starts from. Of a sweep, only what is true at every value. */
static json_t *describe_setup(const run_design *planned)
{
    json_t *setup = describe_run(planned->base->spec);
    for (guint i = 1; planned->parameter && i < planned->points->len; i++) {
        g_autoptr(json_t) other = describe_run(case_point_at(planned, i)->specs[0]);
        keep_shared(setup, other);
    }
    return setup;
}

static void compare_runs(test_case *judged)
{
    federated_case *self = judged->state;
    const run_design *planned = self->planned;
    outcome *account = test_case_account(judged);
    if (planned->base) /* A replayed counterexample has none. */
        json_object_set_new(account->evidence, "setup", describe_setup(planned));
    if (federated_case_find_gap(self, count_planned_runs(self), planned->metric))
        return;
    json_t *values = json_array();
    for (guint i = 0; i < planned->points->len; i++) {
        const case_point *point = case_point_at(planned, i);
        json_array_append_new(values,
                              point->value ? node_to_json(point->value) : json_from_text(point->label));
    }
    json_object_update_new(
        account->evidence,
        json_pack("{so,so}", "param", json_from_text(planned->parameter), "values", values));
    (run_design_is_on_model(planned) ? compare_models : compare_metric)(self);
    g_string_append(account->display, planned->remarks->str);
    add_warnings(self);
    check_source_learned(self);
}

case_digests digest_runs(const test_case *finished)
{
    const federated_case *self = finished->state;
    case_digests digests = { 0 };
    for (size_t run = 0; self && run < MIN(finished->n_runs, count_planned_runs(self)); run++) {
        const snapshot *model = &training_of_run(self, run)->model;
        const char *sha256 = snapshot_sha256(model);
        const double metric = snapshot_metric(model, self->planned->metric);
        digests.all = hash_digest(hash_digest(digests.all, &metric, sizeof metric), sha256,
                                  sha256 ? strlen(sha256) : 0);
    }
    return digests;
}

const case_method compared_runs = {
    .has_one_case = TRUE,
    .add_runs = add_compared_runs,
    .compare = compare_runs,
    .show = show_compared_runs,
    .save = save_compared_runs,
    .digest = digest_runs,
};
