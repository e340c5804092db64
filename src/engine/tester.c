#include "engine/tester.h"

#include <string.h>

#include "base/text.h"
#include "engine/explain.h"
#include "engine/known_failure.h"
#include "engine/verdict.h"
#include "engine/waves.h"

#define CRASHED_ONCE "a run crashed, and then worked when it was tried again: %s"

typedef struct {
    case_waves waves;
    check_state *states; /* The controls that go first are the first. */
    size_t n_states;
    findings *found;
} tester;

static void add_state(tester *self, const check *each)
{
    self->states[self->n_states++] = (check_state){
        .gathered = { .check = each, .n_planned = each->n_cases, .is_expected = each->expected != NULL },
        .result = outcome_new(each->relation, each->name)
    };
}

static void add_states(tester *self, const GPtrArray *checks)
{
    self->states = g_new(check_state, checks->len);
    for (guint i = 0; i < checks->len; i++)
        if (check_control(checks->pdata[i]) == CONTROL_REPEATS)
            add_state(self, checks->pdata[i]);
    const gboolean is_trusted =
        self->waves.options->trusts_learning || subject_can(self->waves.plan->subject, SUBJECT_BUILT_IN);
    for (guint i = 0; i < checks->len; i++) {
        const check *each = checks->pdata[i];
        const gboolean only_withholds = each->hidden && check_control(each) == CONTROL_LEARNS;
        if (check_control(each) != CONTROL_REPEATS && !(only_withholds && is_trusted))
            add_state(self, each);
    }
}

static void judge(check_state *state)
{
    const evidence *gathered = &state->gathered;
    const check *judged = gathered->check;
    outcome *result = state->result;
    result->status = verdict_of(gathered);
    result->advisory = judged->advisory != NULL;
    result->seconds = gathered->seconds;
    result->demanded = judged->demanded;
    result->composite = judged->steps->len != 1;
    result->expected = result->status == STATUS_SKIP && evidence_violations(gathered);
    if (judged->method->summarize)
        judged->method->summarize(gathered, result);
    if (state->is_cut_short && result->status == STATUS_INCONCLUSIVE && !gathered->n_cases[CASE_HELD])
        g_string_assign(result->detail, "it did not run, as the budget had run out");
    else if (state->is_cut_short)
        g_string_append(result->detail, "\nthe budget ran out before its other cases");
    if (gathered->first_try_crash)
        outcome_warn(result, "crashed_once", CRASHED_ONCE, gathered->first_try_crash);
}

static void judge_without_cases(tester *self, const char *what, const GError *cause)
{
    gboolean told = FALSE;
    for (check_state *state = self->states; state < self->states + self->n_states; state++) {
        judge(state);
        /* A traceback is worth reading once. */
        const int length = (int)strcspn(cause->message, told ? "\n" : "");
        g_string_printf(state->result->detail, "%s: %.*s", what, length, cause->message);
        told |= !state->gathered.check->hidden;
    }
    self->found->timed_out = g_error_matches(cause, INSTAR_ERROR, ERROR_TIMEOUT);
}

static void judge_nondeterministic(tester *self, check_state *violated)
{
    for (check_state *state = self->states; state <= violated; state++)
        judge(state);
    if (violated == self->states)
        g_string_prepend(violated->result->detail, "the subject is nondeterministic; give it a fixed seed\n");
    self->found->withheld = "The subject does not repeat itself, so no other relation could be judged.";
    for (check_state *state = violated + 1; state < self->states + self->n_states; state++) {
        state->gathered.n_planned = 0;
        judge(state);
        g_string_assign(state->result->detail, "not judged, as the subject is nondeterministic");
    }
}

/* A subject that learns nothing keeps every invariance, so its passes show nothing. */
static gboolean judge_learning(tester *self)
{
    gboolean in_doubt = FALSE;
    for (check_state *state = self->states; state < self->states + self->n_states; state++) {
        const check *control = state->gathered.check;
        if (check_control(control) != CONTROL_LEARNS)
            continue;
        judge(state);
        const outcome *result = state->result;
        const gboolean doubted =
            evidence_violations(&state->gathered) || result->status == STATUS_INCONCLUSIVE;
        if (doubted && control->hidden)
            findings_note(self->found,
                          "The control 'learns' did not hold: %s\nTo do without it, pass --skip learns.",
                          result->detail->str);
        else if (result->status == STATUS_SKIP && control->hidden)
            findings_note(self->found, "Whether the subject learns was not judged: %s.", result->detail->str);
        if (doubted)
            self->found->withheld =
                state->is_cut_short
                    ? "The budget ran out before the subject was shown to learn, so this is not a pass."
                    : "The subject was not shown to learn from its rows, so this is not a pass.";
        in_doubt |= doubted;
    }
    return in_doubt;
}

/* What the deadline leaves undone is no ERROR, and a check without any case shows nothing. */
static void run_checks(tester *self, check_state *const *states, size_t n_states)
{
    if (n_states && !waves_are_out_of_time(&self->waves))
        waves_run_checks(&self->waves, states, n_states);
    for (size_t i = 0; i < n_states && waves_are_out_of_time(&self->waves); i++) {
        evidence *gathered = &states[i]->gathered;
        const size_t n_run = evidence_finished(gathered) + gathered->n_cases[CASE_ERROR];
        states[i]->is_cut_short = n_run < gathered->n_planned;
        gathered->n_cases[CASE_UNCLEAR] += !n_run;
        gathered->n_planned = MAX(n_run, 1);
    }
}

/* Against a deadline they go one by one, and `learns` first, as no pass counts without it. */
static void run_stage(tester *self, check_state *first, check_stage stage)
{
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    const gboolean is_timed = self->waves.plan->deadline != 0;
    for (check_state *state = first; state < self->states + self->n_states; state++)
        if (state->gathered.check->stage == stage)
            g_ptr_array_insert(due, is_timed && check_control(state->gathered.check) ? 0 : -1, state);
    for (guint i = 0; i < due->len; i += is_timed ? 1 : due->len)
        run_checks(self, (check_state **)due->pdata + i, is_timed ? 1 : due->len);
}

/* The earlier WARN of the same theme, if there is one. */
static const check_state *find_same_theme(const tester *self, const check_state *later)
{
    const char *theme = later->gathered.check->theme;
    for (const check_state *state = self->states; theme && state < later; state++)
        if (g_strcmp0(state->gathered.check->theme, theme) == 0 && state->result->status == STATUS_WARN)
            return state;
    return NULL;
}

static void run_and_judge(tester *self)
{
    check_state *first = self->states;
    for (; first < self->states + self->n_states && check_control(first->gathered.check) == CONTROL_REPEATS;
         first++) {
        run_checks(self, &first, 1);
        if (evidence_violations(&first->gathered)) {
            judge_nondeterministic(self, first);
            return;
        }
    }
    for (check_stage stage = STAGE_CHEAP; stage <= STAGE_LAST; stage++)
        run_stage(self, first, stage);
    const gboolean may_not_learn = judge_learning(self);
    for (check_state *state = self->states; state < self->states + self->n_states; state++) {
        if (check_control(state->gathered.check) == CONTROL_LEARNS)
            continue;
        const gboolean would_pass = verdict_of(&state->gathered) == STATUS_PASS;
        const check_state *earlier = find_same_theme(self, state);
        state->gathered.may_not_learn = may_not_learn;
        state->gathered.is_expected |= earlier != NULL;
        judge(state);
        if (earlier && state->result->expected)
            g_string_append_printf(earlier->result->detail, "\nLikewise: %s.", state->result->name);
        if (would_pass && may_not_learn)
            g_string_append(state->result->detail, ", but the subject was not shown to learn");
    }
}

/* A hidden control is reported only where nothing else would tell why the run is no pass. */
static gboolean is_reported(const tester *self, const check_state *state)
{
    const check *each = state->gathered.check;
    if (!each->hidden || (state->result->status == STATUS_FAIL && check_control(each) == CONTROL_REPEATS))
        return TRUE;
    for (size_t i = 0; i < self->n_states; i++)
        if (!self->states[i].gathered.check->hidden && self->states[i].result->status == STATUS_ERROR)
            return FALSE;
    return state->result->status == STATUS_ERROR;
}

typedef struct {
    const tester *tester;
    GPtrArray *reported; /* check_state */
} explainer;

static void explain_one(size_t index, G_GNUC_UNUSED unsigned thread, void *data)
{
    const explainer *all = data;
    const case_waves *waves = &all->tester->waves;
    check_state *state = all->reported->pdata[index];
    g_autofree char *stem = text_file_name(waves->plan->name);
    g_autofree char *parent = g_strconcat(stem, "_counterexamples", NULL);
    g_autofree char *name = g_strdup_printf("%02zu_%.100s", index + 1, state->result->relation);
    g_autofree char *file_name = text_file_name(name); /* The user may have named the relation. */
    g_autofree char *folder = g_build_filename(waves->options->output_folder, parent, file_name, NULL);
    g_auto(runner) aside = runner_aside(waves->runner);
    explain(&aside, waves->plan, &state->gathered, folder, state->result);
    progress_advance(waves->runner->means.bar, state->gathered.n_failing > 0);
}

static void report(tester *self)
{
    g_autoptr(GPtrArray) reported = g_ptr_array_new();
    size_t n_failed = 0;
    for (check_state *state = self->states; state < self->states + self->n_states; state++)
        if (is_reported(self, state)) {
            g_ptr_array_add(reported, state);
            n_failed += state->gathered.n_failing > 0;
        } else if (state->gathered.first_try_crash) {
            findings_note(self->found, "Under the control %s, " CRASHED_ONCE, state->result->relation,
                          state->gathered.first_try_crash);
        }
    const executor *means = self->waves.options->executor;
    if (self->waves.options->output_folder) {
        progress_start(means->bar, "Shrinking", (double)n_failed);
        thread_pool_for(means->pool, reported->len, explain_one, &(explainer){ self, reported });
        progress_finish(means->bar);
    }
    for (guint i = 0; i < reported->len; i++) {
        check_state *state = reported->pdata[i];
        known_failure_apply(state->result, state->gathered.check->known_failure);
        g_ptr_array_add(self->found->outcomes, g_steal_pointer(&state->result));
    }
}

gboolean tester_run(const test_plan *setup, const test_options *options, const GError *start_error,
                    findings *found, GError **error)
{
    g_auto(runner) means = runner_new(options);
    tester self = { .waves = { .plan = setup, .options = options, .runner = &means }, .found = found };
    add_states(&self, setup->checks);
    g_autoptr(GError) cause = NULL;
    if (start_error)
        judge_without_cases(&self, "the subject did not start", start_error);
    else if (!waves_run_samples(&self.waves, &cause))
        judge_without_cases(&self, "the subject did not run on the unchanged data", cause);
    else
        run_and_judge(&self);
    if (self.waves.mistake)
        g_propagate_error(error, self.waves.mistake);
    else
        report(&self);
    found->n_runs += means.n_runs;
    found->slowest_run = MAX(found->slowest_run, (means.slowest_ms + 1) / 1000.0);
    for (size_t i = 0; i < self.n_states; i++) {
        evidence_clear(&self.states[i].gathered);
        outcome_free(self.states[i].result);
    }
    g_free(self.states);
    return !self.waves.mistake;
}
