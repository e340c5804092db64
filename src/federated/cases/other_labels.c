#include "federated/cases/other_labels.h"

#include "engine/compare.h"
#include "federated/simulator/python_plugin.h"

variant with_other_labels(const run_spec *spec)
{
    variant run = { spec->settings, spec->layout };
    run.layout.relabelled = TRUE;
    return run;
}

double other_labels_effect(const training *original, const training *relabelled)
{
    const snapshot *a = &original->model, *b = &relabelled->model;
    if (a->weights.items && b->weights.items)
        return compare_arrays(&a->weights, &b->weights, 0).largest;
    return json_equal(a->metrics, b->metrics) ? 0 : INFINITY;
}

/* A rule may say that some params keep training from the model, as a clipping bound near 0 does. Its evidence
 * is that the sweep's two ends do differ under the config's own params. TRUE while their runs are awaited. */
static gboolean differs_under_config_params(federated_case *self, size_t first_run, double rounding)
{
    const run_design *planned = self->planned;
    const test_case *judged = self->judged;
    if (!planned->config_params)
        return FALSE;
    if (judged->n_runs == first_run) {
        const run_spec *ends[] = { training_at(self, 0, 0)->spec,
                                   training_at(self, planned->points->len - 1, 0)->spec };
        for (size_t i = 0; i < 2; i++) {
            const config_node *settings =
                node_with(self->own_setup->arena, ends[i]->settings, "params", planned->config_params);
            federated_case_add(self, (variant){ settings, ends[i]->layout }, WANTS_WEIGHTS);
        }
        return judged->n_runs > first_run;
    }
    return judged->n_runs == first_run + 2 && !judged->runs[first_run].error &&
           !judged->runs[first_run + 1].error &&
           other_labels_effect(training_of_run(self, first_run), training_of_run(self, first_run + 1)) >
               rounding;
}

void check_source_learned(federated_case *self)
{
    test_case *judged = self->judged;
    const training *source = training_at(self, 0, 0);
    const gboolean has_function = run_spec_has_python_plugin(source->spec);
    if (judged->result != CASE_HELD || self->planned->rule != RULE_EXACTLY_EQUAL ||
        !(has_function || run_spec_can(source->spec, SUBJECT_OWNS_MODEL)) ||
        !((const federated_context *)judged->plan->context)->checks_learning)
        return;
    const size_t added = count_planned_runs(self);
    if (judged->n_runs == added) {
        federated_case_add(self, with_other_labels(source->spec), WANTS_WEIGHTS);
        return;
    }
    const double rounding =
        fmax(WITHIN_ROUNDING, run_design_is_on_model(self->planned) ? self->planned->tolerance : 0);
    if (judged->runs[added].error) {
        test_case_doubt(judged, "it is not known whether the command trains at all");
        g_string_append_printf(judged->account->detail, "\nA run with other labels failed: %s",
                               judged->runs[added].error->message);
    } else if (other_labels_effect(source, training_of_run(self, added)) <= rounding &&
               !differs_under_config_params(self, added + 1, rounding)) {
        outcome_warn(judged->account, "no_effect", "other labels gave the same result too; check that %s",
                     has_function ? "your attacks and defenses use the updates that they are given"
                                  : "the command trains, and returns what it has trained");
        test_case_doubt(judged, has_function ? "the model does not follow the rows"
                                             : "the command does not learn from its rows");
    }
}
