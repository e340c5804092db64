#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const output_array sizes = watched_numbers(self->runs, "broadcast");
    const double size = sizes.count ? moments_of(sizes.items, sizes.count, 1).most : NAN;
    if (!sizes.count)
        test_case_conclude(self, CASE_SKIPPED, "it was not seen to use a PyTorch loss of differences");
    else if (size > 0)
        test_case_conclude(self, CASE_VIOLATED,
                           "its loss compares each of %.0f outputs with all %.0f targets", size, size);
    else
        test_case_conclude(self, CASE_HELD, "its loss does not broadcast its outputs over the targets");
}

const tabular_relation relation_loss_broadcast = {
    .base.name = "loss_broadcast",
    .base.summary = "A PyTorch loss must compare each output with its own row's target.",
    .base.meaning = "The network learns little but the mean of each batch.",
    .base.usual_cause = "outputs of shape (n, 1) and targets of shape (n,), or the reverse",
    .base.method = PROBE_METHOD(add_watched_run, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
