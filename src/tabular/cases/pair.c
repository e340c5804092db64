#include "tabular/cases/pair.h"

#include "tabular/counterexamples/saved_pair.h"
#include "tabular/counterexamples/view.h"

/* Without the source's answers, only the steps that set weights are applied. */
static problem *apply_steps(const test_case *pair, const answers *source, GString *story,
                            const char **obstacle)
{
    g_autoptr(problem) state = problem_copy((const problem *)pair->base);
    state->story = story;
    if (source)
        problem_expect(state, *source);
    for (size_t i = 0; i < pair->n_steps && (source || relation_sets_weights(pair->steps[i].relation)); i++) {
        const tabular_relation *relation = step_relation(&pair->steps[i]);
        if ((*obstacle = relation_obstacle(relation, state)) ||
            (*obstacle = relation->apply(state, &pair->steps[i])))
            return NULL;
        if (story)
            g_string_append_c(story, '\0');
    }
    state->story = NULL;
    return g_steal_pointer(&state);
}

problem *pair_rebuild(const test_case *pair, answers source, GString *story)
{
    const char *obstacle;
    return apply_steps(pair, &source, story, &obstacle);
}

static void skip(test_case *pair, const char *reason)
{
    pair->result = CASE_SKIPPED;
    pair->reason = reason;
    pair->rows.skipped = ((const problem *)pair->base)->test->n_rows;
}

static void add_source(test_case *pair)
{
    if (!relation_sets_weights(pair->steps->relation)) {
        test_case_add_run(pair, (subject_run){ .input = (test_input *)pair->base, .kept = TRUE });
        return;
    }
    const char *obstacle = NULL;
    problem *weighted = apply_steps(pair, NULL, NULL, &obstacle);
    if (!weighted) {
        skip(pair, obstacle);
        return;
    }
    problem_spell_out_weights(weighted);
    test_case_add_run(pair, (subject_run){ .input = &weighted->input, .owns_input = TRUE });
}

void pair_add_followup(test_case *pair, problem *followup)
{
    gboolean only_repeats = pair->n_steps > 0, any_checked = FALSE;
    for (size_t i = 0; i < pair->n_steps; i++)
        only_repeats &= pair->steps[i].relation->control == CONTROL_REPEATS;
    for (size_t row = 0; row < followup->test->n_rows && !any_checked; row++)
        any_checked = row_is_checked(&followup->rows[row]);
    if (any_checked &&
        (only_repeats || input_digest(&followup->input) != input_digest(pair->runs[SOURCE].input))) {
        test_case_add_run(pair, (subject_run){ .input = &followup->input,
                                               .role = RUN_FOLLOWUP,
                                               .owns_input = TRUE,
                                               .fresh = only_repeats,
                                               .may_stall = pair->n_steps && pair->steps->extremity });
        return;
    }
    skip(pair, any_checked ? "the steps changed nothing" : "no test row was left to compare");
    problem_free(followup);
}

/* What only an extreme number breaks, crashes or stalls is no FAIL. */
static void excuse_extreme(test_case *pair)
{
    g_autoptr(GString) story = g_string_new(NULL);
    problem_free(pair_rebuild(pair, answers_of(pair->runs[SOURCE].output), story));
    g_free(pair->excuse);
    pair->excuse = g_strconcat("only extreme numbers broke it; the limit seen: ", story->str, NULL);
}

static void add_pair_runs(test_case *pair)
{
    if (pair->n_runs == 0) {
        add_source(pair);
    } else if (pair->n_runs == 1 && pair->runs[SOURCE].output) {
        const answers source = answers_of(pair->runs[SOURCE].output);
        const char *obstacle = NULL;
        problem *followup = apply_steps(pair, &source, NULL, &obstacle);
        if (followup)
            pair_add_followup(pair, followup);
        else
            skip(pair, obstacle);
    } else if (pair->n_runs > FOLLOWUP && pair->steps->extremity) {
        excuse_extreme(pair);
    }
}

const case_method label_pairs = {
    .add_runs = add_pair_runs,
    .compare = compare_pair,
    .record = record_pair,
    .summarize = summarize_pairs,
    .show = show_pair,
    .save = save_pair,
    .digest = digest_pair,
};
