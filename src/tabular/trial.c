#include "tabular/trial.h"

#include <sodium.h>

#include "base/error.h"

typedef struct {
    const examiner *examiner;
    gboolean are_sources;
    progress *bar;
} wave;

static void note_duration(gint *slowest, gint64 started_at)
{
    const gint elapsed = (gint)((g_get_monotonic_time() - started_at) / 1000);
    for (gint seen = g_atomic_int_get(slowest); seen < elapsed; seen = g_atomic_int_get(slowest))
        g_atomic_int_compare_and_exchange(slowest, seen, elapsed);
}

static GBytes *run_subject(const void *request, run_context *context, GError **error)
{
    const wave *current = context->subject;
    const tie_screen *screen = &current->examiner->screen;
    const subject_run *run = request;
    const problem *input = run->input;
    if (run->given_up && g_atomic_int_get(run->given_up))
        return g_bytes_new(NULL, 0);
    const learner_task task = { input->train, input->test, input->weights, input->labels_as_text };
    g_autofree prediction *answers = g_new0(prediction, input->test->n_rows);
    const gint64 started_at = g_get_monotonic_time();
    if (!learner_run(current->examiner->subject, context->thread, &task, answers, error)) {
        if (run->given_up && (g_error_matches(*error, INSTAR_ERROR, ERROR_TIMEOUT) ||
                              (current->are_sources && current->examiner->impatient)))
            g_atomic_int_set(run->given_up, TRUE);
        return NULL;
    }
    progress_advance(current->bar, 1);
    if (current->examiner->slowest_run)
        note_duration(current->examiner->slowest_run, started_at);

    if (current->are_sources && screen->mark)
        screen->mark(screen, input, answers);
    return g_bytes_new_take(g_steal_pointer(&answers), input->test->n_rows * sizeof(prediction));
}

void examiner_execute(const examiner *self, subject_run *const *runs, size_t n_runs, gboolean are_sources,
                      progress *bar)
{
    wave current = { self, are_sources, bar };
    g_autoptr(plan) work = plan_new(run_subject, &current, NULL);
    g_autofree const planned_run **planned = g_new(const planned_run *, n_runs);
    for (size_t i = 0; i < n_runs; i++) {
        /* The journal goes by these keys across waves, so even a fresh run has one. */
        const uint64_t name = runs[i]->digest + (runs[i]->fresh ? i + 2 : (size_t)are_sources);
        char key[2 * sizeof name + 1];
        sodium_bin2hex(key, sizeof key, (const unsigned char *)&name, sizeof name);
        planned[i] = plan_add(work, key, runs[i], 1);
    }
    /* The bar spans many waves, so it is not the plan's to start and finish. */
    executor means = self->means;
    means.bar = NULL;
    plan_execute(work, &means, NULL);
    progress_advance(bar, (double)(n_runs - plan_size(work)));
    for (size_t i = 0; i < n_runs; i++) {
        if (planned[i]->error)
            runs[i]->error = g_error_copy(planned[i]->error);
        else if (g_bytes_get_size(planned[i]->result))
            runs[i]->answers = g_bytes_ref(planned[i]->result);
    }
}

void subject_run_clear(subject_run *run)
{
    g_clear_pointer(&run->answers, g_bytes_unref);
    g_clear_error(&run->error);
}

void trial_clear(trial *self)
{
    g_free(self->steps);
    problem_free(self->source.input);
    problem_free(self->followup.input);
    subject_run_clear(&self->source);
    subject_run_clear(&self->followup);
    g_clear_pointer(&self->violating, g_array_unref);
    *self = (trial){ 0 };
}

static gboolean has_only(const trial *self, relation_set relations)
{
    for (size_t i = 0; i < self->n_steps; i++)
        if (!(relations & relation_bit(self->steps[i].relation)))
            return FALSE;
    return TRUE;
}

static gboolean weighs(const relation_step *step)
{
    return relation_get(step->relation)->weighs;
}

/* Without `source_answers`, only the steps that set weights are applied. */
static problem *apply_steps(const trial *self, const prediction *source_answers, GString *story,
                            const char **obstacle)
{
    g_autoptr(problem) state = problem_copy(self->base);
    state->story = story;
    if (source_answers)
        problem_expect(state, source_answers);
    for (size_t i = 0; i < self->n_steps && (source_answers || weighs(&self->steps[i])); i++) {
        if ((*obstacle = relation_apply(state, &self->steps[i])))
            return NULL;
        if (story)
            g_string_append_c(story, '\0');
    }
    state->story = NULL;
    return g_steal_pointer(&state);
}

problem *trial_rebuild(const trial *self, const prediction *source_answers, GString *story)
{
    const char *obstacle;
    return apply_steps(self, source_answers, story, &obstacle);
}

/* TRUE if the source is still to be run. */
static gboolean prepare_source(const examiner *self, trial *each)
{
    if (!weighs(each->steps)) {
        if (!each->source.answers)
            each->source.input = problem_copy(each->base);
    } else if (!learner_get_traits(self->subject)->takes_weights) {
        each->obstacle = "the subject takes no sample weights";
    } else if ((each->source.input = apply_steps(each, NULL, NULL, &each->obstacle))) {
        problem_spell_out_weights(each->source.input);
    }
    if (!each->source.input)
        return FALSE;
    subject_run_clear(&each->source);
    each->source.given_up = each->followup.given_up;
    each->source.digest = problem_digest(each->source.input);
    return TRUE;
}

typedef struct {
    const examiner *examiner;
    trial *trials;
} batch;

static void build_followup(size_t index, G_GNUC_UNUSED unsigned thread, void *data)
{
    trial *each = &((batch *)data)->trials[index];
    if (each->obstacle || !each->source.answers)
        return;
    const problem *state = each->followup.input =
        apply_steps(each, run_answers(&each->source), NULL, &each->obstacle);
    if (!state)
        return;
    each->extreme = each->steps->extremity != 0;
    if (each->extreme)
        each->followup.given_up = each->extremes_given_up;
    each->followup.digest = problem_digest(state);
    each->followup.fresh = has_only(each, ONLY(rerun));
    each->same_model = has_only(each, ONLY(rerun) | ONLY(test_subset));
    gboolean any_checked = FALSE;
    for (size_t row = 0; row < state->test->n_rows; row++)
        any_checked |= row_is_checked(&state->rows[row]);
    if (!any_checked)
        each->obstacle = "no test row was left to compare";
    else if (each->followup.digest == each->source.digest && !each->followup.fresh)
        each->obstacle = "the steps changed nothing";
}

static prediction *screen_followup(const tie_screen *screen, const problem *followup)
{
    prediction *marks = g_new0(prediction, followup->test->n_rows);
    g_autoptr(problem) plain = followup->weights ? problem_copy(followup) : NULL;
    if (plain)
        problem_spell_out_weights(plain);
    screen->mark(screen, plain ? plain : followup, marks);
    return marks;
}

static uint64_t digest_untied(uint64_t digest, const prediction *answers, const prediction *marks,
                              size_t n_rows)
{
    for (size_t row = 0; row < n_rows; row++)
        if (!answers[row].tie && !(marks && marks[row].tie))
            digest = hash_digest(digest + row, &answers[row].label, sizeof answers[row].label);
    return digest;
}

static uint64_t digest_firm_answers(const tie_screen *screen, const trial *judged)
{
    const uint64_t digest = digest_untied(1, run_answers(&judged->source), NULL, judged->base->test->n_rows);
    if (!judged->followup.answers)
        return digest;
    const problem *followup = judged->followup.input;
    g_autofree prediction *marks = screen->mark ? screen_followup(screen, followup) : NULL;
    return digest_untied(digest, run_answers(&judged->followup), marks, followup->test->n_rows);
}

static void compare(const examiner *self, trial *judged)
{
    const problem *followup = judged->followup.input;
    const prediction *answers = run_answers(&judged->followup);
    /* The data's ties explain no difference between two runs on the same data. */
    const gboolean screens = self->screen.mark && !judged->followup.fresh;

    const uint32_t excuses =
        TIE_MARKED | (screens ? TIE_SCREENED : 0) | (judged->same_model ? 0 : TIE_UNCONVERGED);
    g_autofree prediction *screened = NULL; /* As costly as a run, so left until some row differs. */
    for (uint32_t row = 0; row < followup->test->n_rows; row++) {
        const test_row *about = &followup->rows[row];
        if (about->expected == ROW_UNCHECKED)
            continue;
        if (about->expected == ROW_ABSTAINED || answers[row].label == PREDICTION_ABSTAINED) {
            judged->counts.skipped++;
            continue;
        }
        const gboolean differs = answers[row].label != about->expected;
        gboolean tied = ((about->tie | answers[row].tie) & excuses) != 0;
        if (differs && !tied && screens) {
            if (!screened)
                screened = screen_followup(&self->screen, followup);
            tied = screened[row].tie != 0;
        }
        judged->counts.ties += tied;
        judged->counts.comparisons += !tied;
        if (differs && !tied) {
            if (!judged->counts.violations++)
                judged->violating = g_array_new(FALSE, FALSE, sizeof row);
            g_array_append_val(judged->violating, row);
        }
    }
}

static const char *why_nothing_was_compared(const trial *judged)
{
    if (!judged->counts.ties)
        return "the subject abstained on every row";
    return (run_answers(&judged->source)->tie | run_answers(&judged->followup)->tie) & TIE_UNCONVERGED
               ? "the subject's solver did not converge; raise max_iter, or scale the columns"
               : "every row to compare was a tie";
}

void trial_judge(const examiner *self, trial *judged)
{
    if (self->wants_firm_digests && judged->source.answers)
        judged->firm_digest = digest_firm_answers(&self->screen, judged);
    const GError *error = judged->followup.error;
    if (judged->extreme && !judged->obstacle && !judged->followup.answers && !error)
        judged->obstacle = "another extreme number had timed out";
    if (judged->obstacle) {
        judged->result = TRIAL_SKIPPED;
        judged->counts.skipped = judged->base->test->n_rows;
    } else if (g_error_matches(error, INSTAR_ERROR, ERROR_SUBJECT) ||
               (judged->extreme && g_error_matches(error, INSTAR_ERROR, ERROR_TIMEOUT))) {
        judged->result = TRIAL_CRASHED;
        judged->counts.violations = 1;
    } else if (!judged->followup.answers) {
        judged->result = TRIAL_BROKEN;
    } else {
        compare(self, judged);
        judged->result = judged->counts.violations    ? TRIAL_VIOLATED
                         : judged->counts.comparisons ? TRIAL_HELD
                                                      : TRIAL_SKIPPED;
        if (judged->result == TRIAL_SKIPPED)
            judged->obstacle = why_nothing_was_compared(judged);
    }
}

static void judge_one(size_t index, G_GNUC_UNUSED unsigned thread, void *data)
{
    const batch *all = data;
    trial_judge(all->examiner, &all->trials[index]);
}

void trials_run(const examiner *self, trial *trials, size_t n_trials, progress *bar)
{
    batch all = { self, trials };
    g_autofree subject_run **runs = g_new(subject_run *, n_trials);
    size_t n_runs = 0;
    for (size_t i = 0; i < n_trials; i++)
        if (prepare_source(self, &trials[i]))
            runs[n_runs++] = &trials[i].source;
    examiner_execute(self, runs, n_runs, TRUE, NULL);

    thread_pool_for(self->means.pool, n_trials, build_followup, &all);
    n_runs = 0;
    for (size_t i = 0; i < n_trials; i++)
        if (trials[i].followup.input && !trials[i].obstacle)
            runs[n_runs++] = &trials[i].followup;
    examiner_execute(self, runs, n_runs, FALSE, bar);
    progress_advance(bar, (double)(n_trials - n_runs));
    thread_pool_for(self->means.pool, n_trials, judge_one, &all);
}
