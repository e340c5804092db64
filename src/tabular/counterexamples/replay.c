#include "engine/replay.h"

#include <string.h>

#include "tabular/cases/pair.h"
#include "tabular/counterexamples/saved_pair.h"
#include "tabular/counterexamples/view.h"
#include "tabular/profiles/known_classes.h"
#include "tabular/relations/own/own_relation.h"
#include "tabular/suite.h"

enum { RERUNS = 30 };

typedef struct {
    replay_suite base;
    saved_pair *pair;
} tabular_replay;

static void add_saved_runs(test_case *pair)
{
    const saved_pair *saved = options_of(pair)->saved;
    if (pair->n_runs == 0) {
        problem *source = problem_copy(saved->source);
        source->model = MODEL_KEEP;
        source->screen = &((const tabular_context *)pair->plan->context)->required->screen;
        test_case_add_run(pair, (subject_run){ .input = &source->input, .owns_input = TRUE });
    } else if (pair->n_runs == 1 && pair->runs[SOURCE].output) {
        pair_add_followup(pair, saved_pair_followup(saved, answers_of(pair->runs[SOURCE].output)));
    }
}

static void show_saved_pair(const test_case *pair, outcome *result)
{
    const json_t *steps = json_object_get(((const saved_pair *)options_of(pair)->saved)->json, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (json_is_string(json_array_get(steps, i)))
            g_string_append_printf(result->display, "%s\n", json_string_value(json_array_get(steps, i)));
    if (pair->n_runs > FOLLOWUP)
        show_runs(pair, result);
}

static const case_method saved_pairs = {
    .add_runs = add_saved_runs,
    .compare = compare_pair,
    .record = record_pair,
    .summarize = summarize_pairs,
    .show = show_saved_pair,
};

/* The steps are not applied again, but they say which ties excuse a row. Each is saved as "relation: change".
 */
static void add_check(tabular_replay *self)
{
    const counterexample *saved = self->base.saved;
    const json_t *steps = json_object_get(saved->json, "steps");
    g_autoptr(GPtrArray) relations = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const char *text = json_string_value(json_array_get(steps, i));
        g_autofree char *name = text ? g_strndup(text, strcspn(text, ":")) : NULL;
        const char *side = json_string_value(json_array_get(json_object_get(saved->json, "own_steps"), i));
        const tabular_relation *relation = side   ? own_relation_of_side(side)
                                           : name ? tabular_relation_find(name)
                                                  : NULL;
        if (relation && relation->apply)
            g_ptr_array_add(relations, (void *)relation);
    }
    check *added =
        replay_add_check(&self->base, (const relation_def *const *)relations->pdata, relations->len);
    added->method = &saved_pairs;
    added->base = &self->pair->source->input;
    added->settings = &self->pair->options;
}

static void describe(const suite *base, GString *out)
{
    const tabular_replay *self = (const tabular_replay *)base;
    g_string_append_printf(out, "Replay %s on %s, with %zu training rows.\n", self->base.saved->relation,
                           self->pair->spec->name, self->pair->source->train->n_rows);
}

static findings *test(const suite *base, const test_options *options, GError **error)
{
    const tabular_replay *self = (const tabular_replay *)base;
    const saved_pair *saved = self->pair;
    g_autoptr(GError) start_error = NULL;
    g_autoptr(learner) running = learner_start(saved->spec, saved->source->train, options, &start_error);
    if (g_error_matches(start_error, INSTAR_ERROR, ERROR_INPUT)) {
        g_propagate_error(error, g_steal_pointer(&start_error));
        return NULL;
    }
    running->base.capabilities |= SUBJECT_TAKES_TEXT_LABELS; /* It did when the case was saved. */
    g_autoptr(requirements) required =
        start_error ? NULL
                    : requirements_for(saved->profile, &running->traits,
                                       subject_can(&running->base, SUBJECT_GIVES_SCORES),
                                       saved->source->train, saved->spec);
    const gboolean is_rerun = check_list_find_control(self->base.checks, CONTROL_REPEATS) != NULL;
    return replay_run(&self->base, &running->base, start_error, &(tabular_context){ .required = required },
                      is_rerun ? RERUNS : 1, error);
}

static void free_suite(suite *base)
{
    tabular_replay *self = (tabular_replay *)base;
    saved_pair_free(self->pair);
    replay_suite_clear(&self->base);
    g_free(self);
}

suite *tabular_replay_new(counterexample *saved, GError **error)
{
    tabular_replay *self = g_new0(tabular_replay, 1);
    g_autoptr(suite) base = &self->base.base;
    *base = (suite){ .describe = describe, .test = test, .free = free_suite };
    replay_suite_init(&self->base, saved);
    if (!(self->pair = saved_pair_load(saved, error)))
        return NULL;
    add_check(self);
    return g_steal_pointer(&base);
}
