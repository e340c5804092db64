/* Numbers of steps can agree by chance, so each pattern must hold on two tables of different length. */
#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

typedef struct {
    double n_steps, n_scheduled; /* Of the optimizer, and of its scheduler. */
    double length;               /* That the scheduler was made for; 0 if it has none. */
    double n_spent;              /* The last steps, with under a thousandth of the greatest rate. */
    double batch_size;
} schedule;

typedef enum { UNSEEN, IN_PACE, TOO_SLOW, TOO_FAST, SPENT_EARLY } pace;
enum { SAMPLE, ALL_ROWS, FEWER_ROWS, LEAST_STEPS = 3, LEAST_ROWS = 60 };

static const schedule *schedule_of(const subject_run *run)
{
    const output_array array = watched_numbers(run, "schedule");
    return array.count == sizeof(schedule) / sizeof(double) ? array.items : NULL;
}

static pace pace_of(const subject_run *run)
{
    const schedule *own = schedule_of(run);
    if (!own || own->n_scheduled < LEAST_STEPS)
        return UNSEEN;
    const double n_rows = (double)((const problem *)run->input)->train->n_rows;
    if (own->length == own->n_steps && 2 * own->n_scheduled <= own->n_steps)
        return TOO_SLOW;
    if (own->n_scheduled != own->n_steps || !(own->batch_size > 0) || own->batch_size >= 0.7 * n_rows)
        return IN_PACE;
    const double n_batches = own->n_steps / own->length; /* In an epoch, if the length is in epochs. */
    if (own->length > 0 && n_batches >= 2 && n_batches == floor(n_batches) &&
        (n_batches - 1) * own->batch_size < n_rows && (n_batches + 1) * own->batch_size > 0.7 * n_rows)
        return TOO_FAST;
    return 3 * own->n_spent > own->n_steps ? SPENT_EARLY : IN_PACE;
}

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    if (self->n_runs == SAMPLE && base->train->n_rows >= LEAST_ROWS) {
        probe_add(self, watched_on_own_rows(base, FALSE));
    } else if (self->n_runs == ALL_ROWS && pace_of(self->runs) != UNSEEN) {
        probe_add(self, watched_on_all_rows(base));
    } else if (self->n_runs == FEWER_ROWS && pace_of(&self->runs[ALL_ROWS]) > IN_PACE) {
        problem *asked = watched_on_all_rows(base);
        asked->train->n_rows = asked->train->n_rows * 3 / 5;
        probe_add(self, asked);
    }
}

/* A schedule that was made for the number of batches shrinks with the table. */
static gboolean holds_on_fewer_rows(const test_case *self, pace found)
{
    const schedule *all = schedule_of(&self->runs[ALL_ROWS]), *fewer = schedule_of(&self->runs[FEWER_ROWS]);
    if (!fewer || fewer->n_steps == all->n_steps)
        return FALSE;
    if (found == SPENT_EARLY)
        return fewer->n_steps - fewer->n_spent == fmin(fewer->n_steps, all->n_steps - all->n_spent);
    return pace_of(&self->runs[FEWER_ROWS]) == found;
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const pace found = self->n_runs > ALL_ROWS ? pace_of(&self->runs[ALL_ROWS]) : UNSEEN;
    if (found == UNSEEN) {
        test_case_conclude(self, CASE_SKIPPED, "it was not seen to step a PyTorch scheduler");
        return;
    }
    const schedule *own = schedule_of(&self->runs[ALL_ROWS]);
    const gboolean is_confirmed = found > IN_PACE && holds_on_fewer_rows(self, found);
    if (is_confirmed && found == SPENT_EARLY)
        test_case_conclude(self, CASE_VIOLATED,
                           "its scheduler steps with each batch, and leaves %.0f of %.0f steps with under a "
                           "thousandth of the learning rate",
                           own->n_spent, own->n_steps);
    else if (is_confirmed)
        test_case_conclude(self, CASE_VIOLATED, "its schedule is made for %.0f %s, and steps %.0f times",
                           own->length, found == TOO_SLOW ? "batches" : "epochs", own->n_scheduled);
    else
        test_case_conclude(self, CASE_HELD, "its scheduler steps %.0f times in %.0f steps", own->n_scheduled,
                           own->n_steps);
}

const tabular_relation relation_schedule_pace = {
    .base.name = "schedule_pace",
    .base.summary = "A PyTorch schedule of learning rates must run at the pace that it was made for.",
    .base.meaning = "The learning rate dies early, swings, or never leaves its warm-up.",
    .base.usual_cause = "a scheduler for epochs that steps with each batch, or the other way round",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
