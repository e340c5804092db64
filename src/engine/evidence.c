#include "engine/evidence.h"

static void add_excuse(evidence *self, const test_case *finished)
{
    if (self->n_excused++ && finished->steps->extremity >= self->least_extremity)
        return;
    g_free(self->excuse);
    self->excuse = g_strdup(finished->excuse);
    self->least_extremity = finished->steps->extremity;
}

static void add_violation(evidence *self, const test_case *finished)
{
    const gboolean crashed = finished->result == CASE_CRASHED;
    if (crashed && !self->crash)
        self->crash = g_strdup(finished->error->message);
    if (finished->excuse) {
        add_excuse(self, finished);
    } else if (!self->check->advisory || (crashed && self->check->crash_fails)) {
        if (self->n_failing < KEPT_FAILURES)
            self->failures[self->n_failing] = finished->index;
        self->n_failing++;
    } else if (evidence_violations(self) == self->n_excused + 1) {
        self->failures[0] = finished->index;
    }
}

void evidence_add(evidence *self, const test_case *finished)
{
    if (!self->n_cases[finished->result]++)
        self->reasons[finished->result] = finished->reason;
    self->rows.compared += finished->rows.compared;
    self->rows.violating += finished->rows.violating;
    self->rows.excused += finished->rows.excused;
    self->rows.open += finished->rows.open;
    self->rows.abstained += finished->rows.abstained;
    self->rows.skipped += finished->rows.skipped;
    if (test_case_is_violation(finished))
        add_violation(self, finished);
    if (finished->result == CASE_ERROR && finished->error && !self->error)
        self->error = g_strdup(finished->error->message);
    for (size_t i = 0; i < finished->n_runs; i++)
        self->seconds += finished->runs[i].seconds;
    for (size_t i = 0; i < finished->n_runs && !self->first_try_crash; i++)
        self->first_try_crash = g_strdup(subject_run_first_crash(&finished->runs[i]));
}

void evidence_clear(evidence *self)
{
    g_free(self->crash);
    g_free(self->error);
    g_free(self->first_try_crash);
    g_free(self->excuse);
}
