#include <string.h>

#include "aggregation/pair.h"

static void compare(test_case *self)
{
    const client_round *sent = pair_of(self)->followup;
    const output_array after = output_find(self->runs[FOLLOWUP].output, OUTPUT_INPUTS_AFTER);
    const size_t n_clients = sent->n_clients, n_numbers = n_clients * sent->width;
    const double *left = after.items;
    if (!left) {
        self->result = CASE_SKIPPED;
        self->reason = "a strategy may use up the messages that it is given";
        return;
    }
    if (after.count != n_clients + n_numbers)
        self->reason = "the call added clients or layers to its arguments, or took some out";
    else if (memcmp(left + n_clients, sent->updates, n_numbers * sizeof *left) != 0)
        self->reason = "the call changed the updates that it was given";
    else if (memcmp(left, sent->sizes, n_clients * sizeof *left) != 0)
        self->reason = "the call changed the sizes that it was given";
    self->result = self->reason ? CASE_VIOLATED : CASE_HELD;
    self->rows = (row_counts){ .compared = n_clients + n_numbers };
}

const aggregator_relation aggregator_inputs_unchanged = {
    .base.name = "inputs_unchanged",
    .base.summary = "A call leaves its arguments as they were.",
    .base.usual_cause = "adding into the first update, or sorting or popping in place",
    .base.method = &aggregator_method,
    .compare = compare,
};
