#include "tabular/suite.h"

#include "tabular/counterexample.h"
#include "tabular/exhibit.h"

/* A nondeterministic subject may well agree with itself a few times. */
enum { RERUNS = 30 };

typedef struct {
    suite base;
    counterexample *saved;
    char *name;
} replay_suite;

static void describe(const suite *base, GString *out)
{
    const counterexample *saved = ((const replay_suite *)base)->saved;
    g_string_append_printf(out, "Replay %s on %s, with %zu training rows.\n", saved->relation,
                           learner_spec_name(saved->spec), saved->source->train->n_rows);
}

static void run_once(const examiner *exam, const counterexample *saved, trial *run)
{
    trial_clear(run);
    run->base = saved->source;
    run->source.input = problem_copy(saved->source);
    examiner_execute(exam, (subject_run *[]){ &run->source }, 1, TRUE, NULL);
    if (run->source.answers) {
        run->followup.input = counterexample_followup(saved, run_answers(&run->source));
        run->followup.fresh = g_str_equal(saved->relation, "rerun");
        run->same_model = run->followup.fresh || g_str_equal(saved->relation, "test_subset");
        examiner_execute(exam, (subject_run *[]){ &run->followup }, 1, FALSE, NULL);
    }
    trial_judge(exam, run);
}

static void conclude(const counterexample *saved, const trial *run, outcome *result)
{
    const row_counts *counts = &run->counts;
    json_object_update_new(result->evidence,
                           json_pack("{si,sI,sI,sI,sI}", "cases", 1, "comparisons",
                                     (json_int_t)counts->comparisons, "violations",
                                     (json_int_t)counts->violations, "ties", (json_int_t)counts->ties,
                                     "skipped", (json_int_t)counts->skipped));
    if (run->result == TRIAL_BROKEN) {
        outcome_set(result, STATUS_ERROR, "%s", trial_error(run)->message);
        return;
    }
    if (run->result == TRIAL_CRASHED)
        outcome_set(result, STATUS_FAIL, "the source runs, but the follow-up does not: %s",
                    trial_error(run)->message);
    else if (run->result == TRIAL_VIOLATED)
        outcome_set(result, STATUS_FAIL, "it still fails");
    else if (run->result == TRIAL_SKIPPED && counts->skipped)
        outcome_set(result, STATUS_SKIP, "the subject now abstains");
    else
        outcome_set(result, STATUS_PASS, "it no longer fails%s",
                    counts->comparisons ? ""
                    : counts->ties      ? ": the row is now a tie"
                                        : ": the source now answers otherwise");
    size_t index;
    const json_t *step;
    json_array_foreach (json_object_get(saved->json, "steps"), index, step)
        if (json_is_string(step))
            g_string_append_printf(result->exhibit, "%s\n", json_string_value(step));
    exhibit_runs(run, result);
}

static findings *check(const suite *base, const check_options *options, GError **error)
{
    const counterexample *saved = ((const replay_suite *)base)->saved;
    g_autoptr(GError) cause = NULL;
    g_autoptr(learner) subject = learner_start(saved->spec, saved->source->train, options, &cause);
    if (g_error_matches(cause, INSTAR_ERROR, ERROR_INPUT)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    findings *found = findings_new("metamorphic", base->name);
    outcome *result = findings_add(found, saved->relation, saved->relation);
    /* It may not be the copy that the user has just mended. */
    const char *home = learner_spec_folder(saved->spec);
    g_autofree char *there = home ? g_canonicalize_filename(home, NULL) : NULL, *here = g_get_current_dir();
    if (there && !g_str_equal(there, here))
        findings_note(found, "The subject ran in %s, the subject_folder of case.json.", there);
    if (!subject) {
        outcome_set(result, STATUS_ERROR, "%s", cause->message);
        return found;
    }
    const promises made = promises_of(saved->profile, learner_get_traits(subject), saved->source->train);
    const examiner exam = { .subject = subject, .screen = made.screen, .means = *options->executor };
    g_auto(trial) run = { 0 };
    int n_runs = 0;
    do
        run_once(&exam, saved, &run);
    while (run.followup.fresh && run.result == TRIAL_HELD && ++n_runs < RERUNS);
    conclude(saved, &run, result);
    return found;
}

static void free_suite(suite *base)
{
    replay_suite *self = (replay_suite *)base;
    counterexample_free(self->saved);
    g_free(self->name);
    g_free(self);
}

suite *tabular_replay_new(const char *folder, GError **error)
{
    counterexample *saved = counterexample_load(folder, error);
    if (!saved)
        return NULL;
    replay_suite *self = g_new(replay_suite, 1);
    /* Its own name, or its report would replace that of the run which found it. */
    char *name = g_strconcat(saved->name, "_replay", NULL);
    *self = (replay_suite){ { name, describe, check, free_suite }, saved, name };
    return &self->base;
}
