#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { AS_GIVEN, SHUFFLED };
enum { KEPT, CHANGED };

static double count_checkpoints(const subject_run *run, size_t which)
{
    const output_array counts = watched_numbers(run, "checkpoints");
    return counts.count == 2 ? output_array_at(&counts, which) : 0;
}

/* The best epoch may be the last. On shuffled labels it comes early. */
static void add_runs(test_case *self)
{
    if (self->n_runs == AS_GIVEN || (self->n_runs == SHUFFLED && count_checkpoints(self->runs, KEPT) > 0 &&
                                     !(count_checkpoints(self->runs, CHANGED) > 0)))
        probe_add(self, watched_on_own_rows((const problem *)self->base, self->n_runs == SHUFFLED));
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const subject_run *last = &self->runs[self->n_runs - 1];
    if (count_checkpoints(last, CHANGED) > 0)
        test_case_conclude(self, CASE_VIOLATED, "what it keeps as the best changes afterwards: %s",
                           output_text(last->output, "checkpoint"));
    else if (count_checkpoints(self->runs, KEPT) > 0)
        test_case_conclude(self, CASE_HELD, "what it keeps as the best stays as it was");
    else
        test_case_conclude(self, CASE_SKIPPED,
                           "its training was not seen to keep the best of several models");
}

const tabular_relation relation_checkpoint_copied = {
    .base.name = "checkpoint_copied",
    .base.summary = "Weights that training keeps as its best must not change as it goes on.",
    .base.meaning = "The last weights are served in place of the best ones.",
    .base.usual_cause = "a state_dict(), a list of arrays or a model that is kept without copy.deepcopy",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
