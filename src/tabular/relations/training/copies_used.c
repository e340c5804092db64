#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { CALLS, DISCARDED, N_COUNTS };

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const output_array counts = watched_numbers(self->runs, "copies");
    if (counts.count != N_COUNTS || !(output_array_at(&counts, CALLS) > 0))
        test_case_conclude(self, CASE_SKIPPED,
                           "its own code was not seen to fill, clip, filter or scale a copy");
    else if (output_array_at(&counts, DISCARDED) > 0)
        test_case_conclude(self, CASE_VIOLATED, "it throws away the result of %s",
                           output_text(self->runs->output, "discarded"));
    else
        test_case_conclude(self, CASE_HELD, "it keeps the changed copies that it makes of its rows");
}

const tabular_relation relation_copies_used = {
    .base.name = "copies_used",
    .base.summary = "A filled, clipped, filtered or scaled copy of the rows must not be thrown away.",
    .base.meaning = "A step of the preparation has no effect.",
    .base.usual_cause = "a method that returns a copy, called as if it worked in place",
    .base.method = PROBE_METHOD(add_watched_run, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
