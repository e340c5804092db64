/* What a comparison alone does not tell: the usual causes of a violation, and the passes that show nothing.
 */
#include "federated/probes/explanations.h"

/* Without weights, a metric that never moves is all that shows of a parameter that is never read. */
static gboolean is_flat_without_weights(const federated_case *self)
{
    const char *metric = self->planned->metric;
    for (size_t i = 0; i < self->planned->points->len; i++)
        for (size_t repeat = 0; repeat < self->planned->n_repeats; repeat++) {
            const snapshot *model = &training_at(self, i, repeat)->model;
            if (snapshot_sha256(model) || snapshot_metric(model, metric) !=
                                              snapshot_metric(&training_at(self, 0, repeat)->model, metric))
                return FALSE;
        }
    return TRUE;
}

static void warn_of_no_effect(federated_case *self)
{
    if (!rule_is_monotone(self->planned->rule))
        return;
    if (is_flat_without_weights(self))
        outcome_warn(
            self->judged->account, "no_effect",
            "every value of %s gave the same %s, and a flat line passes any such rule; return \"weights\" "
            "to show that the models differ",
            self->planned->parameter, self->planned->metric);
    else if (every_model_is_the_same(self))
        outcome_warn(
            self->judged->account, "no_effect",
            "every value of %s gave the same model; check that this run uses it, and that the values are "
            "far enough apart",
            self->planned->parameter);
    else
        return;
    test_case_doubt(self->judged, "the parameter changed nothing");
}

static void warn_of_idle_plugins(federated_case *self)
{
    const run_design *planned = self->planned;
    for (size_t i = 0; i < planned->points->len; i++) {
        const run_spec *spec = training_at(self, i, 0)->spec;
        for (size_t k = 0; k < spec->n_plugins && spec->layout.regrouped != 1; k++) {
            const plugin *each = &spec->plugins[k];
            const char *reason = plugin_why_idle(each, spec);
            if (!reason)
                continue;
            outcome_warn(self->judged->account, "idle_plugin", "at %s, %s %s",
                         self->judged->runs[i * planned->n_repeats].label, each->name, reason);
            return;
        }
    }
}

static gboolean any_masks_drawn(const federated_case *self)
{
    gboolean any_masking = FALSE;
    for (size_t i = 0; i < self->planned->points->len; i++) {
        const run_spec *spec = training_at(self, i, 0)->spec;
        for (size_t k = 0; k < spec->n_plugins; k++) {
            const plugin *each = &spec->plugins[k];
            if (plugin_is_masking(each) && !each->def->idle(each, spec))
                return TRUE;
            any_masking |= plugin_is_masking(each);
        }
    }
    return !any_masking;
}

/* Equal results under every seed show only that masks cancel: a ring that overflows is equally wrong under
 * each. */
static gboolean judge_masks(federated_case *self)
{
    for (size_t i = 0; i < self->planned->points->len * self->planned->n_repeats; i++) {
        const snapshot *model = &training_of_run(self, i)->model;
        if (model->masking_spoilt && self->judged->result != CASE_VIOLATED) {
            self->judged->result = CASE_VIOLATED;
            g_string_append(self->judged->account->detail, ", but masking is not lossless");
        }
        if (model->masking_flaw && self->judged->result == CASE_VIOLATED) {
            g_string_append_printf(self->judged->account->detail, "\nCause: %s.", model->masking_flaw);
            return TRUE;
        }
    }
    if (!self->planned->neutralizes && !any_masks_drawn(self)) {
        outcome_warn(self->judged->account, "no_effect", "no run drew a mask");
        test_case_doubt(self->judged, "nothing was masked");
    }
    return FALSE;
}

/* Different models can have the same sum, or the same accuracy. */
static void insist_on_equal_models(federated_case *self)
{
    const run_design *planned = self->planned;
    if (self->judged->result == CASE_HELD && run_design_first_step(planned)->exact &&
        planned->rule == RULE_EXACTLY_EQUAL && planned->tolerance == 0 &&
        snapshot_sha256(&training_at(self, 0, 0)->model) && !every_model_is_the_same(self))
        test_case_conclude(self->judged, CASE_VIOLATED,
                           "values differ: %s is equal, but the models are not (tol=0.0); "
                           "metric: model shows where",
                           planned->metric);
}

static void name_usual_causes(const run_design *planned, outcome *result)
{
    if (planned->extra_rounds)
        g_string_append(result->detail, "\nTraining amplifies rounding from round to round, most of all with "
                                        "Adam: try without 'rounds' first.");
    for (guint i = 0; i < planned->steps->len; i++) {
        const federated_relation *def = planned->steps->pdata[i];
        if (def->base.usual_cause)
            g_string_append_printf(result->detail, "\nUsual cause%s%s: %s.",
                                   planned->steps->len > 1 ? " under " : "",
                                   planned->steps->len > 1 ? def->base.name : "", def->base.usual_cause);
    }
}

/* We cannot see whether a command masks, but masking that quantizes or rounds changes some bit. */
static void warn_of_unseen_masks(federated_case *self)
{
    const run_design *planned = self->planned;
    if (!planned->about_masks || self->judged->result != CASE_HELD ||
        !run_spec_can(training_at(self, 0, 0)->spec, SUBJECT_OWNS_MODEL))
        return;
    if (!run_design_first_step(planned)->transform)
        g_string_append(self->judged->account->display,
                        "A command that does not mask passes this too; secagg_matches_plain can tell.\n");
    else if (every_model_is_the_same(self))
        outcome_warn(self->judged->account, "idle_plugin",
                     "masking left every bit as it was; check that the command applies it");
}

static void warn_of_percent(federated_case *self)
{
    const run_design *planned = self->planned;
    const double accuracy = snapshot_metric(&training_at(self, 0, 0)->model, "accuracy");
    if (g_str_equal(planned->metric, "accuracy") && accuracy > 1 && rule_is_monotone(planned->rule) &&
        !planned->keys[ITEM_TOLERANCE].set)
        g_string_append_printf(
            self->judged->account->display,
            "An accuracy of %.4g is in percent, so the tolerance is %g points; set tolerance: %g.\n",
            accuracy, planned->tolerance, 100 * planned->tolerance);
}

void add_warnings(federated_case *self)
{
    const run_design *planned = self->planned;
    const size_t n_trainings = planned->points->len * planned->n_repeats;
    const gboolean on_model = run_design_is_on_model(planned);
    if (!on_model)
        insist_on_equal_models(self);
    const gboolean explained = warn_if_diverged(training_of_run(self, 0), n_trainings, self->judged) ||
                               (planned->about_masks && judge_masks(self)) || explain_violation(self);
    if (!explained && self->judged->result == CASE_VIOLATED)
        name_usual_causes(planned, self->judged->account);
    warn_of_no_effect(self);
    warn_of_unseen_masks(self);
    warn_of_percent(self);
    if (!on_model)
        warn_if_at_chance(training_of_run(self, 0), n_trainings, self->judged);
    if (!planned->neutralizes)
        warn_of_idle_plugins(self);
}
