#include "engine/test_case.h"

#include "base/interrupt.h"

static void forget_result(test_case *self)
{
    self->result = CASE_PENDING;
    self->reason = NULL;
    self->rows = (row_counts){ 0 };
    self->culprit = 0;
    g_clear_pointer(&self->excuse, g_free);
    g_clear_pointer(&self->account, outcome_free);
}

void test_case_clear(test_case *self)
{
    forget_result(self);
    for (size_t i = 0; i < self->n_runs; i++)
        subject_run_clear(&self->runs[i]);
    if (self->free_state)
        self->free_state(self->state);
    if (self->owns_base)
        input_free((test_input *)self->base);
    g_free(self->runs);
    g_free(self->steps);
}

void test_case_free(test_case *self)
{
    if (!self)
        return;
    test_case_clear(self);
    g_free(self);
}

subject_run *test_case_add_run(test_case *self, subject_run run)
{
    if (self->n_runs % 2 == 0)
        self->runs = g_renew(subject_run, self->runs, self->n_runs + 2);
    if (!run.subject)
        run.subject = self->plan->subject;
    if (self->stop)
        run.stop_flag = run.may_stall ? &self->stop->extreme : &self->stop->moderate;
    runner_recall(self->runner, &run);
    self->runs[self->n_runs] = run;
    return &self->runs[self->n_runs++];
}

outcome *test_case_account(test_case *self)
{
    if (!self->account)
        self->account = outcome_new(self->check->relation, self->check->name);
    return self->account;
}

void test_case_conclude(test_case *self, case_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_assign(test_case_account(self)->detail, detail);
    self->result = result;
}

void test_case_doubt(test_case *self, const char *reason)
{
    if (self->result != CASE_HELD)
        return;
    self->result = CASE_UNCLEAR;
    g_string_append_printf(test_case_account(self)->detail, ", but %s", reason);
}

static case_result result_of_failure(const subject_run *run)
{
    const error_code cause = run->error->code;
    const gboolean is_subjects_doing = cause == ERROR_SUBJECT || cause == ERROR_TIMEOUT;
    if (run->role == RUN_PROBE && is_subjects_doing)
        return CASE_PENDING;
    if (run->role == RUN_FOLLOWUP && (cause == ERROR_SUBJECT || (run->may_stall && is_subjects_doing)))
        return CASE_CRASHED;
    return run->may_stall && cause == ERROR_INTERRUPTED && !interrupt_signal() ? CASE_SKIPPED : CASE_ERROR;
}

/* The first run that failed decides. A case adds each source before its follow-ups. */
static gboolean judge_failed_runs(test_case *self)
{
    for (const subject_run *run = self->runs; run < self->runs + self->n_runs; run++) {
        if (!run->error || (self->result = result_of_failure(run)) == CASE_PENDING)
            continue;
        if (self->result == CASE_SKIPPED)
            self->reason = "another extreme number had timed out";
        else
            self->error = run->error;
        if (run->label)
            test_case_conclude(self, self->result, "run failed at %s: %s", run->label, run->error->message);
        return TRUE;
    }
    return FALSE;
}

static gboolean awaits_runs(const test_case *self)
{
    for (size_t i = self->n_runs; i-- > 0;)
        if (!subject_run_is_done(&self->runs[i]))
            return TRUE;
    return FALSE;
}

static gboolean skip_if_unable(test_case *self)
{
    unsigned needs = 0;
    for (size_t i = 0; i < self->n_steps; i++)
        needs |= self->steps[i].relation->needs;
    if ((self->reason =
             self->check->obstacle ? self->check->obstacle : subject_lacks(self->plan->subject, needs)))
        self->result = CASE_SKIPPED;
    return self->result == CASE_SKIPPED;
}

/* Goes on until the case has its result, or needs runs that are not done yet. */
static void advance(size_t index, G_GNUC_UNUSED unsigned thread, void *cases)
{
    test_case *self = (test_case *)cases + index;
    const case_method *method = self->check->method;
    if (self->result == CASE_PENDING && !self->n_runs && skip_if_unable(self))
        return;
    while (self->result == CASE_PENDING && !awaits_runs(self)) {
        const size_t n_runs = self->n_runs;
        method->add_runs(self);
        if (self->result != CASE_PENDING || self->n_runs > n_runs || judge_failed_runs(self))
            continue;
        method->compare(self);
        g_assert(self->result != CASE_PENDING || self->n_runs > n_runs);
        if (self->n_runs > n_runs)
            forget_result(self);
    }
}

void test_cases_run(runner *means, test_case *cases, size_t n_cases)
{
    g_autoptr(GPtrArray) due = g_ptr_array_sized_new(n_cases);
    for (;;) {
        thread_pool_for(means->means.pool, n_cases, advance, cases);
        g_ptr_array_set_size(due, 0);
        for (test_case *each = cases; each < cases + n_cases; each++)
            for (size_t i = 0; each->result == CASE_PENDING && i < each->n_runs; i++)
                if (!subject_run_is_done(&each->runs[i]))
                    g_ptr_array_add(due, &each->runs[i]);
        if (!due->len)
            return;
        runner_execute(means, (subject_run **)due->pdata, due->len);
    }
}

test_case *test_case_try(runner *means, const test_plan *setup, const check *source, const test_input *base,
                         gboolean owns_base, const relation_step *steps, size_t n_steps)
{
    test_case *self = g_new(test_case, 1);
    *self = (test_case){ .plan = setup,
                         .check = source,
                         .runner = means,
                         .base = base,
                         .owns_base = owns_base,
                         .steps = g_memdup2(steps, n_steps * sizeof *steps),
                         .n_steps = n_steps };
    test_cases_run(means, self, 1);
    return self;
}
