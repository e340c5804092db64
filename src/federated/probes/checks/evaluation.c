/* The reported metrics are those of the final global model, on all the test rows and on nothing else. */
#include "federated/probes/learning.h"
#include "federated/probes/mix.h"
#include "federated/probes/test_error.h"

static gboolean goes_by_error(probe *self)
{
    return learning_of(self)->has_lower_error && !g_str_equal(test_error_of(self)->metric, "accuracy");
}

static void test_isolated(probe *self)
{
    const recipe how = learning_of(self)->how;
    recipe_weights(self, how);
    for (test_kind other = TEST_WRONG; other <= TEST_RIGHT_THEN_WRONG; other++)
        if (!recipes_agree(self, how, with_test(how, other)))
            PROBE_FAIL(self, "other test rows give another model");
    PROBE_PASS(self, "other test rows give the same model, to the bit");
}

const federated_relation probe_test_isolated = {
    PROBED("test_isolated", test_isolated, "The test rows do not change the model."),
    .base.usual_cause =
        "test rows among the training rows or in the scaling, a model or schedule chosen by its "
        "test score, or evaluation in training mode",
};

static void judge_by_error(probe *self)
{
    const test_error *error = test_error_of(self);
    if (error->metric)
        PROBE_PASS(self, "wrong test targets change its %s", error->metric);
    if (error->reported && self->data->source->target != TARGET_CLASS)
        PROBE_FAIL(self, "its %s is the same on test rows whose targets are all wrong", error->reported);
}

static void accuracy_is_test(probe *self)
{
    if (isnan(learning_of(self)->accuracy))
        judge_by_error(self);
    const learning *found = learning_required(self);
    const double wrong = accuracy_of(self, with_test(found->how, TEST_WRONG));
    /* With two classes, a wrong label is the other one. */
    const double most = fmin(1 - found->accuracy + 0.2, (found->accuracy + self->data->chance) / 2);
    PROBE_JUDGE(self, wrong <= fmax(most, 0.2) && wrong < found->accuracy,
                "accuracy is %.2f, and %.2f on test rows whose labels are all wrong", found->accuracy, wrong);
}

const federated_relation probe_accuracy_is_test = {
    PROBED("accuracy_is_test", accuracy_is_test, "Wrong test labels bring the accuracy down."),
    .base.usual_cause = "an accuracy that is measured on training rows, or that is no share of right answers",
};

static void check_adds_up(probe *self, recipe how, const char *name, double (*metric)(probe *, recipe))
{
    double values[TEST_WRONG_THEN_RIGHT + 1];
    for (test_kind kind = 0; kind < G_N_ELEMENTS(values); kind++)
        values[kind] = metric(self, with_test(how, kind));
    const double n_right = n_test_rows(self, how), n_wrong = n_test_rows(self, with_test(how, TEST_WRONG));
    const double mean = (n_right * values[TEST_RIGHT] + n_wrong * values[TEST_WRONG]) / (n_right + n_wrong);
    /* In another batch, rounding may tip one row's answer. */
    const double tolerance = 2.01 * rounding_of(values, G_N_ELEMENTS(values)) +
                             (metric == accuracy_of ? 1.5 / (n_right + n_wrong) : 2e-3 * fabs(mean));
    const double whole = values[TEST_RIGHT_THEN_WRONG], reordered = values[TEST_WRONG_THEN_RIGHT];
    if (fabs(whole - reordered) > tolerance)
        PROBE_FAIL(self, "%s is %.4g, and %.4g with the same test rows in another order", name, whole,
                   reordered);
    const gboolean is_sum =
        metric == loss_of && is_near(whole, values[TEST_RIGHT] + values[TEST_WRONG], 2e-3);
    if (fabs(whole - mean) > tolerance && !is_sum)
        PROBE_FAIL(
            self,
            "%s is %.4g on %.0f test rows and %.4g on %.0f others; on both it should be %.4g, but is %.4g",
            name, values[TEST_RIGHT], n_right, values[TEST_WRONG], n_wrong, mean, whole);
}

/* It may be a root, a median or a share of the variance, so only the order is tested. */
G_GNUC_NORETURN static void check_error_is_order_free(probe *self, recipe how)
{
    const double errors[] = { error_of(self, with_test(how, TEST_RIGHT_THEN_WRONG)),
                              error_of(self, with_test(how, TEST_WRONG_THEN_RIGHT)) };
    const double tolerance = 2e-3 * fabs(errors[0]) + 1e-6 + 2.01 * rounding_of(errors, 2);
    PROBE_JUDGE(self, !(fabs(errors[0] - errors[1]) > tolerance),
                "with the same test rows in another order, its %s changes by %.2g",
                test_error_of(self)->metric, fabs(errors[0] - errors[1]));
}

static void test_rows_add_up(probe *self)
{
    const gboolean is_by_error = goes_by_error(self);
    const recipe how = (is_by_error ? learning_of(self) : learning_required(self))->how;
    if (recipe_run(self, how).weights.items && !recipes_agree(self, how, with_test(how, TEST_WRONG)))
        PROBE_SKIP(self, "the test rows change the model");
    if (is_by_error)
        check_error_is_order_free(self, how);
    check_adds_up(self, how, "accuracy", accuracy_of);
    check_adds_up(self, how, "loss", loss_of);
    PROBE_PASS(self, "each test row counts once, wherever it stands");
}

const federated_relation probe_test_rows_add_up = {
    PROBED("test_rows_add_up", test_rows_add_up,
           "A metric on two test sets is their mean by rows, in any order."),
    .base.usual_cause =
        "a mean of batch means, a dropped batch, dropout left on, or the best round's score in "
        "place of the last one's",
};

static void check_is_fresh(probe *self, const learning *found)
{
    const recipe idle = with_rate(usual_recipe(self), controls_of(self)->no_rate);
    const recipe long_round = with_epochs(with_rounds(found->how, 1), 10);
    if (found->how.is_planted || !recipe_trains(self, long_round) ||
        vector_norm(update_of(self, long_round)) < 0.3 * vector_norm(update_of(self, found->how)))
        return;
    const double before = accuracy_of(self, idle), loss = loss_of(self, idle);
    if (before == accuracy_of(self, long_round) && (isnan(loss) || loss == loss_of(self, long_round)))
        PROBE_FAIL(self, "one long round changes the model, yet its accuracy is still the untrained %.4g",
                   before);
}

static gboolean are_equal_models(probe *self, recipe a, recipe b)
{
    return recipe_trains(self, a) && recipe_trains(self, b) &&
           !(vector_norm(vector_minus(recipe_weights(self, a), recipe_weights(self, b))) >
             1e-3 * vector_norm(update_of(self, a)) + rounding_length(self));
}

static size_t compare_equal_models(probe *self, recipe a, recipe b, const char *change)
{
    if (!are_equal_models(self, a, b))
        return 0;
    const double accuracies[] = { accuracy_of(self, a), accuracy_of(self, b) };
    const double losses[] = { loss_of(self, a), loss_of(self, b) };
    if (fabs(accuracies[0] - accuracies[1]) > 0.02)
        PROBE_FAIL(self, "%s the model is the same, yet its accuracy is %.3f and not %.3f", change,
                   accuracies[1], accuracies[0]);
    if (fabs(losses[0] - losses[1]) > 5e-3 * fabs(losses[0]) + 2.01 * rounding_of(losses, 2))
        PROBE_FAIL(self, "%s the model is the same, yet its loss is %.4g and not %.4g", change, losses[1],
                   losses[0]);
    return 1;
}

static size_t compare_errors_in_reverse(probe *self, recipe how)
{
    const recipe reversed = with_clients(how, roster_reversed(how.clients));
    if (!are_equal_models(self, how, reversed) ||
        vector_gap(update_of(self, how), update_of(self, reversed)) > 1e-5)
        return 0;
    const double errors[] = { error_of(self, how), error_of(self, reversed) };
    if (fabs(errors[0] - errors[1]) > 5e-3 * fabs(errors[0]) + 1e-4 + 2.01 * rounding_of(errors, 2) &&
        fabs(errors[0] - errors[1]) > 1e-6 * fabs(error_of(self, with_rate(how, controls_of(self)->no_rate))))
        PROBE_FAIL(self, "with the clients reversed the model is the same, yet its %s changes by %.3g",
                   test_error_of(self)->metric, fabs(errors[0] - errors[1]));
    return 1;
}

G_GNUC_NORETURN static void check_error_follows_model(probe *self)
{
    const char *metric = test_error_of(self)->metric;
    const recipe round = with_epochs(with_rounds(learning_of(self)->how, 1), 10);
    const double untrained = error_of(self, with_rate(round, controls_of(self)->no_rate));
    if (recipe_trains(self, round) && error_of(self, round) == untrained && !rounding_of(&untrained, 1))
        PROBE_FAIL(self, "one long round changes the model, yet its %s is still the untrained one", metric);
    if (controls_of(self)->drifts)
        PROBE_PASS(self, "a round changes the metrics");
    /* One step may hardly dent the error of a target far from 0, and many keep the order only if each client
     * has its own generator. */
    const size_t n_pairs = compare_errors_in_reverse(self, curving_step(self)) +
                           compare_errors_in_reverse(self, learning_of(self)->how);
    PROBE_PASS(self, "a round changes the metrics%s", n_pairs ? ", and equal models have equal ones" : "");
}

static void metrics_follow_model(probe *self)
{
    if (goes_by_error(self))
        check_error_follows_model(self);
    const learning *found = learning_required(self);
    check_is_fresh(self, found);
    if (controls_of(self)->drifts)
        PROBE_PASS(self, "a round changes the metrics");
    const recipe joint = with_rate(curving_step(self), 10 * curving_rate(self));
    const size_t n_pairs =
        compare_equal_models(self, joint, with_clients(joint, roster_reversed(joint.clients)),
                             "with the clients reversed") +
        compare_equal_models(self, joint, pooled(self, joint), "with all rows on one client");
    PROBE_PASS(self, "a round changes the metrics%s", n_pairs ? ", and equal models have equal ones" : "");
}

const federated_relation probe_metrics_follow_model = {
    PROBED("metrics_follow_model", metrics_follow_model, "The metrics are those of the final global model."),
    .base.usual_cause = "evaluation before the last aggregation, or of the clients' own models",
};
