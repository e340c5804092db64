#include "tabular/cases/pair.h"

#include "tabular/probes/probe.h"

static const char *obstacle_of(const test_case *pair, const tabular_relation *relation, const problem *state)
{
    if (relation->adds_column && subject_can(pair->plan->subject, SUBJECT_DROPS_NEW_COLUMNS))
        return "the subject drops or refuses a new column, so this could not matter";
    if (state->direction && (relation->narrows || relation->dictates_labels))
        return "a step that checks only some classes cannot follow a monotonic one";
    return relation_obstacle(relation, state);
}

/* Without the source's answers, it makes the source: only weights are set, and what steps prepare. */
static problem *apply_steps(const test_case *pair, const answers *source, GString *story,
                            const char **obstacle, GError **error)
{
    g_autoptr(problem) state = problem_copy((const problem *)pair->base);
    for (relation_step *step = pair->steps; step < pair->steps + pair->n_steps; step++)
        if (step_relation(step)->prepare && !relation_obstacle(step_relation(step), state))
            step_relation(step)->prepare(state, step);
    state->story = story;
    state->error = error;
    state->takes_new_values = subject_can(pair->plan->subject, SUBJECT_TAKES_NEW_VALUES);
    if (source)
        problem_expect(state, *source);
    for (size_t i = 0; i < pair->n_steps && (source || relation_sets_weights(pair->steps[i].relation)); i++) {
        const tabular_relation *relation = step_relation(&pair->steps[i]);
        if ((*obstacle = obstacle_of(pair, relation, state)) ||
            (*obstacle = relation->apply(state, &pair->steps[i])))
            return NULL;
        if (story)
            g_string_append_c(story, '\0');
    }
    state->story = NULL;
    state->error = NULL;
    return g_steal_pointer(&state);
}

problem *pair_rebuild(const test_case *pair, answers source, GString *story)
{
    const char *obstacle;
    return apply_steps(pair, &source, story, &obstacle, NULL);
}

void pair_skip(test_case *pair, const char *reason)
{
    pair->result = CASE_SKIPPED;
    pair->reason = reason;
    pair->rows = (row_counts){ .skipped = ((const problem *)pair->base)->test->n_rows };
}

void pair_acquit(test_case *pair)
{
    pair->result = CASE_HELD;
    pair->rows.violating = 0;
}

gboolean pair_keeps_training(const test_case *pair)
{
    gboolean all = pair->n_steps > 0;
    for (size_t i = 0; i < pair->n_steps; i++)
        all &= step_relation(&pair->steps[i])->keeps_training;
    return all;
}

static model_use model_for(const test_case *pair)
{
    gboolean only_serves = pair->n_steps > 0 && options_of(pair)->reuses_model;
    for (size_t i = 0; i < pair->n_steps; i++)
        only_serves &= step_relation(&pair->steps[i])->only_serves;
    return only_serves ? MODEL_REUSE : MODEL_FRESH;
}

static void add_source(test_case *pair)
{
    gboolean is_prepared = FALSE;
    for (size_t i = 0; i < pair->n_steps; i++)
        is_prepared |= step_relation(&pair->steps[i])->prepare != NULL;
    if (!is_prepared && !relation_sets_weights(pair->steps->relation)) {
        test_case_add_run(pair, (subject_run){ .input = (test_input *)pair->base, .kept = TRUE });
        return;
    }
    const char *obstacle = NULL;
    problem *source = apply_steps(pair, NULL, NULL, &obstacle, NULL);
    if (!source) {
        pair_skip(pair, obstacle);
        return;
    }
    if (source->weights)
        problem_spell_out_weights(source);
    source->model = model_for(pair);
    /* The subject owes no answer for rows that a step has made up. */
    test_case_add_run(pair, is_prepared ? probe_run(pair, source)
                                        : (subject_run){ .input = &source->input, .owns_input = TRUE });
}

static gboolean has_negative(const data_table *table, size_t column)
{
    for (size_t row = 0; row < table->n_rows; row++)
        if (table_row(table, row)[column] < 0)
            return TRUE;
    return FALSE;
}

static size_t count_signed_columns(const problem *state)
{
    size_t count = 0;
    for (size_t column = 0; column < state->train->n_columns; column++)
        count += has_negative(state->train, column) || has_negative(state->test, column);
    return count;
}

/* A learner of unknown kind may be one for counts, take logarithms, or be made for its table's classes. */
static gboolean is_beyond_the_table(const test_case *pair, const problem *followup)
{
    const problem *source = pair_input(pair, SOURCE);
    return options_of(pair)->within_noise &&
           (count_signed_columns(followup) > count_signed_columns(source) ||
            (source->task == TASK_CLASSIFICATION &&
             problem_present_classes(followup, NULL) > problem_present_classes(source, NULL)));
}

/* Why comparing the follow-up could show nothing, or NULL. */
static const char *why_too_few_rows(const test_case *pair, const problem *followup)
{
    size_t n_checked = 0;
    for (size_t row = 0; row < followup->test->n_rows && n_checked < LEAST_CHANGED_LABELS; row++)
        n_checked += row_is_checked(&followup->rows[row]);
    if (!n_checked)
        return "no test row was left to compare";
    return options_of(pair)->within_noise && pair->n_steps && step_relation(pair->steps)->narrows &&
                   n_checked < LEAST_CHANGED_LABELS
               ? "it checks too few rows to tell a change from the subject's own noise"
               : NULL;
}

void pair_add_followup(test_case *pair, problem *followup)
{
    gboolean only_repeats = pair->n_steps > 0;
    gboolean may_refuse = is_beyond_the_table(pair, followup);
    for (size_t i = 0; i < pair->n_steps; i++) {
        only_repeats &= pair->steps[i].relation->control == CONTROL_REPEATS;
        may_refuse |= step_relation(&pair->steps[i])->may_refuse;
    }
    const char *too_few = why_too_few_rows(pair, followup);
    followup->model = model_for(pair);
    if (!too_few &&
        (only_repeats || input_digest(&followup->input) != input_digest(pair->runs[SOURCE].input))) {
        test_case_add_run(pair, (subject_run){ .input = &followup->input,
                                               .role = may_refuse ? RUN_PROBE : RUN_FOLLOWUP,
                                               .owns_input = TRUE,
                                               .fresh = only_repeats,
                                               .trains_nothing = trains_nothing(pair, followup),
                                               .may_stall = pair->n_steps && pair->steps->extremity });
        return;
    }
    pair_skip(pair, too_few ? too_few : "the steps changed nothing");
    problem_free(followup);
}

void pair_add_probe(test_case *pair, const char *purpose, problem *asked)
{
    test_case_add_run(pair, probe_run(pair, asked))->label = purpose;
}

const subject_run *pair_find_probes(const test_case *pair, const char *purpose)
{
    for (const subject_run *run = pair->runs; run < pair->runs + pair->n_runs; run++)
        if (run->label == purpose)
            return run;
    return NULL;
}

problem *pair_source_for(const test_case *pair, const char *usage, model_use model)
{
    problem *copy = problem_copy(pair_input(pair, SOURCE));
    copy->usage = usage;
    copy->model = model;
    return copy;
}

void trace_randomness(test_case *pair)
{
    static const char traced[] = "traced";
    const gboolean is_shrunk = pair->owns_base;
    if (!is_shrunk && subject_can(pair->plan->subject, SUBJECT_KEEPS_MODEL) &&
        !pair_find_probes(pair, traced))
        pair_add_probe(pair, traced, pair_source_for(pair, USAGE_TRACE_RANDOMNESS, MODEL_FRESH));
}

/* What only an extreme number breaks, crashes or stalls is no FAIL. */
static void excuse_extreme(test_case *pair)
{
    g_autoptr(GString) story = g_string_new(NULL);
    problem_free(pair_rebuild(pair, answers_of(pair->runs[SOURCE].output), story));
    g_free(pair->excuse);
    pair->excuse = g_strconcat("only extreme numbers broke it; the limit seen: ", story->str, NULL);
}

/* Takes `error`. A function of the user's that fails says nothing about the subject, so it is no violation.
 */
static void give_up(test_case *pair, GError *error)
{
    if (pair->stop && error->code == ERROR_TIMEOUT)
        g_atomic_int_set(&pair->stop->moderate, TRUE);
    pair->result = CASE_ERROR;
    pair->error = pair->state = error;
    pair->free_state = (GDestroyNotify)g_error_free;
}

static void add_changed_run(test_case *pair)
{
    const domain_rule *rule = step_relation(pair->steps)->rule;
    if (rule && rule->function && pair->stop && g_atomic_int_get(&pair->stop->moderate)) {
        give_up(pair, g_error_new(INSTAR_ERROR, ERROR_INTERRUPTED, "not started, as another run failed"));
        return;
    }
    const answers source = answers_of(pair->runs[SOURCE].output);
    const char *obstacle = NULL;
    GError *error = NULL;
    problem *followup = apply_steps(pair, &source, NULL, &obstacle, &error);
    if (followup)
        pair_add_followup(pair, followup);
    else if (error)
        give_up(pair, error);
    else
        pair_skip(pair, obstacle);
}

void add_pair_runs(test_case *pair)
{
    if (pair->n_runs == 0) {
        add_source(pair);
    } else if (pair->n_runs == 1 && pair->runs[SOURCE].output) {
        add_changed_run(pair);
    } else if (pair->n_runs > FOLLOWUP && pair->steps->extremity) {
        excuse_extreme(pair);
    }
}
