/* Whether a client's step goes down the gradient of a loss. */
#include "federated/probes/learning.h"
#include "federated/probes/lone_step.h"

/* One image under every label leaves nothing to learn once the classes are equally likely. A true gradient
 * then dies away. */
G_GNUC_NORETURN static void check_comes_to_rest(probe *self)
{
    enum { STEPS = 100 };
    const size_t n_rows = self->data->source->classes;
    if (n_rows > N_AMBIGUOUS_ROWS || probe_is_on_rows(self))
        PROBE_SKIP(self, "the program reports no loss");
    uint32_t *rows = probe_alloc(self, n_rows * sizeof *rows);
    for (size_t i = 0; i < n_rows; i++)
        rows[i] = ROWS_AMBIGUOUS + i;
    const recipe one = with_batch_size(
        with_rate(lone_recipe_for(self, (client){ 0, n_rows, rows }), curving_rate(self)), n_rows);
    const vector early = update_of(self, with_epochs(one, STEPS)), start = controls_of(self)->start;
    /* Weight decay goes on for long, along the weights. */
    if (vector_norm(early) < 1 || vector_fit(early, &start, 1).residual < 0.7)
        PROBE_PASS(self, "one image under every label moves the model little");
    const double growth = vector_norm(update_of(self, with_epochs(one, 2 * STEPS))) / vector_norm(early);
    TRAIT_JUDGE(self, growth > 1.9, "on one image under every label, %d steps go %.2f times as far as %d",
                2 * STEPS, growth, STEPS);
}

/* Tested on its own rows, a client's small SGD step u lowers the loss by |u|^2 / rate. */
static void other_gradient(probe *self)
{
    require_no_drift(self);
    const lone_step *step = lone_step_of(self);

    if (!step->is_linear || !step->is_one_step || step->noise > 0.02 || controls_of(self)->n_buffers)
        PROBE_SKIP(self, "its steps are not those of plain SGD");
    if (isnan(loss_of(self, step->how)))
        check_comes_to_rest(self);
    const gboolean has_classes = self->data->source->target == TARGET_CLASS;
    const recipe idle = with_test(with_rate(step->how, controls_of(self)->no_rate), TEST_LONE_CLIENT);
    const double slope = vector_norm(step->update) / probe_true_rate(self, step->how.rate);
    const double wanted_fall = 0.005 * (has_classes ? 1 : fabs(loss_of(self, idle)));
    const double rate = fmin(wanted_fall / (slope * slope) / probe_true_rate(self, 1), curving_rate(self));
    const recipe how = with_test(with_rate(step->how, rate), TEST_LONE_CLIENT);
    const double losses[] = { loss_of(self, idle), loss_of(self, how) };
    const double fall = losses[0] - losses[1], expected = slope * slope * probe_true_rate(self, rate);
    const double tolerance = 0.1 + (2 * rounding_of(losses, 2) + 1e-6) / expected;
    const gboolean is_sum = is_near(fall, expected * n_test_rows(self, how), tolerance);
    /* The squared error is differentiated with and without its factor of 2. */
    const gboolean is_halved = !has_classes && is_near(fall, 2 * expected, tolerance);
    TRAIT_JUDGE(self, !is_near(fall, expected, tolerance) && !is_sum && !is_halved,
                "on a client's own rows, a step lowers the loss %.2f times as much as an SGD step of its "
                "length would",
                fall / expected);
}

const federated_relation trait_other_gradient = {
    TRAIT("other_gradient", other_gradient,
          "A step is not client_lr times the gradient of the reported loss."),
    .base.usual_cause =
        "a server rate, another optimizer or a regularizer; else a wrong gradient, a softmax before "
        "the cross-entropy, or test rows that are prepared otherwise",
};
