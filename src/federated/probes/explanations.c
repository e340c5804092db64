/* An explanation is a probe that holds, with its text as the detail. */
#include "federated/probes/explanations.h"

#include "federated/probes/mix.h"

static void explain_by_sampling(probe *self)
{
    const client_mix *mix = mix_of(self);
    if (mix->is_mix && mix->n_used < N_CLIENTS)
        PROBE_PASS(self, "only %zu of %d clients take part in a round, as with sampling", mix->n_used,
                   N_CLIENTS);
    if (controls_of(self)->drifts)
        PROBE_PASS(self, "the program adds noise of its own");
}

void explain_client_order(probe *self)
{
    explain_by_sampling(self);
    if (lone_step_of(self)->noise > 0.02)
        PROBE_PASS(self,
                   "even a full batch is trained at random, as with dropout or a hold-out; one generator for "
                   "all the clients then makes their order matter");
    const client_mix *mix = mix_of(self);
    const recipe how = curving_step(self), reversed = with_clients(how, roster_reversed(how.clients));
    const vector weights = recipe_weights(self, how);
    if (mix_is_by_rows(mix) && vector_norm(vector_minus(weights, recipe_weights(self, reversed))) <
                                   3e-3 * vector_norm(update_of(self, how)) + 1e-5 * vector_norm(weights))
        PROBE_PASS(self,
                   "with full batches the order does not matter, so the clients may only share a generator "
                   "for shuffling");
    PROBE_SKIP(self, "nothing explains it");
}

void explain_client_split(probe *self)
{
    explain_by_sampling(self);
    if (!mix_is_by_rows(mix_of(self)))
        PROBE_SKIP(self, "the mean may well be wrong");
    const lone_step *step = lone_step_of(self);
    if (!step->is_one_step || step->noise > 0.02)
        PROBE_PASS(self,
                   "the mean is right, but the rows' order changes even a full batch, as with dropout or a "
                   "hold-out");
    if (controls_of(self)->n_buffers)
        PROBE_PASS(self,
                   "the mean is right, but %zu buffers follow the rows, as those of batch normalization do",
                   controls_of(self)->n_buffers);
    PROBE_SKIP(self, "nothing explains it");
}

gboolean explain_violation(federated_case *self)
{
    test_case *judged = self->judged;
    const run_design *planned = self->planned;
    void (*explain)(probe *) = planned->steps->len == 1 ? run_design_first_step(planned)->explain : NULL;
    /* Shrinking's runner keeps nothing, so each try would pay for the controls again. */
    if (judged->result != CASE_VIOLATED || !explain || !planned->probe_data || judged->runner->read_only)
        return FALSE;
    g_autofree char *violation = g_strdup(judged->account->detail->str);
    probe_call(self, planned->base->spec, explain);
    const gboolean is_explained = judged->result == CASE_HELD;
    g_autofree char *explanation = g_strdup(judged->account->detail->str);
    judged->error = NULL;
    test_case_conclude(judged, CASE_VIOLATED, "%s", violation);
    if (is_explained)
        g_string_append_printf(judged->account->detail,
                               "\nThis may be no fault: %s. The default suite allows for that.", explanation);
    return is_explained;
}
