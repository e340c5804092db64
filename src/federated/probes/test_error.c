#include "federated/probes/test_error.h"

enum { N_SEEDS = 3 };

/* Floats that Instar did not standardize may be so alike that a few hundred steps hardly move the accuracy.
 */
static gboolean can_go_by_accuracy(const labelled_data *data, const snapshot *model)
{
    return data->target == TARGET_CLASS && !isnan(snapshot_metric(model, "accuracy")) &&
           !(data->form == FORM_RAW && data->x_row.kind == 'f');
}

const test_error *test_error_of(probe *self)
{
    if (self->error)
        return self->error;
    test_error *found = probe_alloc(self, sizeof *found);
    const recipe usual = usual_recipe(self);
    snapshot right, wrong;
    if (!probe_is_on_rows(self) || recipe_try(self, usual, &right) ||
        can_go_by_accuracy(self->data->source, &right) ||
        recipe_try(self, with_test(usual, TEST_WRONG), &wrong))
        return self->error = found;
    for (const char *const *name = NAMES("loss", "mse", "rmse", "mae", "r2"); *name && !found->metric;
         name++) {
        const double value = snapshot_metric(&right, *name);
        if (!isnan(value) && !found->reported)
            found->reported = *name;
        if (!isnan(value) && value != snapshot_metric(&wrong, *name))
            found->metric = *name;
    }
    if (!found->metric && self->data->source->target == TARGET_CLASS &&
        !isnan(snapshot_metric(&right, "accuracy")))
        found->metric = "accuracy";
    return self->error = found;
}

double error_of(probe *self, recipe how)
{
    const char *metric = test_error_of(self)->metric;
    snapshot model;
    const double value =
        recipe_try(self, how, &model) || model.diverged ? NAN : snapshot_metric(&model, metric);
    return isnan(value) ? INFINITY : g_strv_contains(NAMES("r2", "accuracy"), metric) ? -value : value;
}

gboolean lowers_error(probe *self, recipe how)
{
    const double error = error_of(self, how);
    if (isinf(error) || error > error_of(self, with_rate(with_rounds(with_epochs(how, 1), 1), 1e-12)))
        return FALSE;
    /* A model that learned nothing is better or worse by luck, and by another amount each time. */
    double least = INFINITY, most = 0;
    /* The wrong targets' mean differs a little too. Unscaled rows may allow no larger gain than that. */
    const double slight = self->rate_unit ? 0 : 0.02 * fabs(error);
    for (unsigned seed = 0; seed < N_SEEDS; seed++) {
        const recipe right = with_later_seed(how, seed);
        const double gain =
            error_of(self, with_clients(right, roster_changed(self, how.clients, ROW_RELABELLED))) -
            error_of(self, right);
        if (!(gain > slight))
            return FALSE;
        least = fmin(least, gain);
        most = fmax(most, gain);
    }
    return 3 * least >= most;
}
