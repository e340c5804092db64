#include "federated/training.h"

/* A model has learned once it gets this share of what always naming the commonest class gets wrong. */
static const double LEARNED_SHARE = 0.1;

training training_read(subject_run *run, const run_spec *spec)
{
    training self = { .spec = spec };
    if (run->output && !run->error && !result_snapshot(run->output, spec->n_rounds, &self.model))
        g_set_error_literal(&run->error, INSTAR_ERROR, ERROR_SUBJECT,
                            output_text(run->output, OUTPUT_FAILURE));
    return self;
}

void training_clear(training *self)
{
    snapshot_clear(&self->model);
}

char *training_find_gap(const training *self, const char *metric)
{
    if (g_str_equal(metric, METRIC_MODEL))
        return self->model.weights.items
                   ? NULL
                   : g_strdup("{result} has no \"weights\", which a relation on the whole model needs");
    const json_t *value = json_object_get(self->model.metrics, metric);
    if (json_is_number(value) || json_is_null(value))
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "it gave no number for the metric '%s'; it has", metric);
    const char *key;
    json_t *other;
    json_object_foreach (self->model.metrics, key, other)
        if (json_is_number(other))
            g_string_append_printf(text, " '%s'", key);
    return g_string_free(g_string_append(text, g_str_has_suffix(text->str, "has") ? " none" : ""), FALSE);
}

static double commonest_class_share(const run_spec *spec)
{
    g_autofree size_t *counts = g_new0(size_t, spec->data->classes);
    size_t most = 0;
    for (size_t i = 0; i < spec->n_test_rows; i++) {
        const size_t count = ++counts[spec->data->test.labels[i]];
        most = MAX(most, count);
    }
    return (double)most / (double)spec->n_test_rows;
}

gboolean training_beats_chance(const training *self)
{
    if (self->spec->data->target != TARGET_CLASS)
        return TRUE;
    const double chance = commonest_class_share(self->spec);
    const double accuracy = snapshot_metric(&self->model, "accuracy");
    const double share = accuracy > 1 ? accuracy / 100 : accuracy; /* It may be in percent. */
    return share >= chance + LEARNED_SHARE * (1 - chance);
}

void warn_if_at_chance(const training *ran, size_t count, test_case *judged)
{
    double best = 0, chance = 0;
    for (size_t i = 0; i < count; i++) {
        const double accuracy = snapshot_metric(&ran[i].model, "accuracy");
        chance = commonest_class_share(ran[i].spec);
        if (isnan(accuracy) || training_beats_chance(&ran[i]))
            return;
        best = fmax(best, accuracy);
    }
    const run_spec *spec = ran->spec;
    outcome_warn(
        judged->account, "at_chance",
        "no run learned: the best accuracy is %.3f, and always naming the commonest class gives %.3f, so "
        "the verdict says little. %s%s",
        best, chance,
        run_spec_can(spec, SUBJECT_OWNS_MODEL)
            ? "Either the command trains too little, or its training is broken"
            : "Train harder, as with model_name: MLP, client_lr: 0.05 or more rounds",
        spec->keys[KEY_DATASET].text || spec->data->form != FORM_IMAGES
            ? ""
            : "; and check that your pixels fill 0 to 1, or 0 to 255");
}

gboolean warn_if_diverged(const training *ran, size_t count, test_case *judged)
{
    for (size_t i = 0; i < count; i++)
        if (ran[i].model.diverged) {
            outcome_warn(
                judged->account, "diverged",
                "the weights are not finite at %s; lower client_lr, or the size of the attack or masks",
                judged->runs[i].label);
            test_case_doubt(judged, "training diverged");
            return TRUE;
        }
    return FALSE;
}
