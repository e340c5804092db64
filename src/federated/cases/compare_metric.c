/* Compares the points of a sweep by one number of each run. */
#include "base/text_table.h"
#include "federated/cases/compared_runs.h"

static void show_values(const federated_case *self, const rule_point *points)
{
    const run_design *planned = self->planned;
    g_autoptr(text_table) table = text_table_new();
    text_table_cell(table, "%s", planned->parameter);
    text_table_cell(table, "%s%s", planned->n_repeats > 1 ? "mean " : "", planned->metric);
    text_table_end_row(table);
    json_t *means = json_array(), *hashes = json_array();
    g_autoptr(json_t) by_seed = json_array();
    for (guint i = 0; i < planned->points->len; i++) {
        const double mean = rule_point_mean(&points[i], planned->n_repeats);
        g_autofree char *written = node_to_text(case_point_at(planned, i)->value);
        text_table_cell(table, "%s", written);
        text_table_cell(table, rule_is_monotone(planned->rule) ? "%.4g" : "%.10g", mean);
        text_table_end_row(table);
        json_array_append_new(means, json_from_double(mean));
        json_array_append_new(hashes, json_from_text(snapshot_sha256(&training_at(self, i, 0)->model)));
        json_array_append_new(by_seed, json_array());
        for (size_t repeat = 0; repeat < planned->n_repeats; repeat++)
            json_array_append_new(json_array_get(by_seed, i), json_from_double(points[i].metrics[repeat]));
    }
    outcome *account = self->judged->account;
    text_table_print(table, "", account->display);
    json_object_set_new(account->evidence, planned->metric, means);
    json_object_update_new(account->evidence,
                           json_pack("{so,ss,so}", "model_sha256", hashes, "expect", rule_name(planned->rule),
                                     "tolerance", json_from_double(planned->tolerance)));
    if (planned->n_repeats > 1)
        json_object_set(account->evidence, "per_seed", by_seed);
}

void compare_metric(federated_case *self)
{
    const run_design *planned = self->planned;
    const size_t n_points = planned->points->len, n_repeats = planned->n_repeats;
    g_autofree double *metrics = g_new(double, n_points *n_repeats);
    g_autofree rule_point *points = g_new(rule_point, n_points);
    for (size_t i = 0; i < n_points * n_repeats; i++)
        metrics[i] = snapshot_metric(&training_of_run(self, i)->model, planned->metric);
    for (size_t i = 0; i < n_points; i++)
        points[i] = (rule_point){ case_point_at(planned, i)->x, case_point_at(planned, i)->label,
                                  metrics + i * n_repeats };
    show_values(self, points);

    rule_series series = { planned->rule, planned->tolerance, n_repeats, 0, points };
    for (size_t i = 0; i < n_points; i++)
        if (!case_point_at(planned, i)->duplicate)
            points[series.n_points++] = points[i];
    compare_series(&series, self->judged);
    if (self->judged->result == CASE_VIOLATED && rule_is_monotone(planned->rule) &&
        !planned->keys[ITEM_REPEATS].set)
        retry_violated_steps(self, &series);
    if (planned->tolerance > 1 && self->judged->result == CASE_HELD &&
        g_str_equal(planned->metric, "accuracy") &&
        !run_spec_can(training_at(self, 0, 0)->spec, SUBJECT_OWNS_MODEL))
        outcome_warn(self->judged->account, "loose_tolerance",
                     "accuracy runs from 0 to 1, so a tolerance of %g lets anything pass",
                     planned->tolerance);
    json_object_set_new(self->judged->account->figure, "parameter", json_from_text(planned->parameter));
    json_object_set_new(self->judged->account->figure, "metric", json_from_text(planned->metric));

    /* With repeats, chance is in the intervals already. */
    if (self->judged->result != CASE_HELD || !planned->reference.specs || n_repeats > 1)
        return;
    const double chance =
        fabs(snapshot_metric(&training_at(self, n_points, 0)->model, planned->metric) - metrics[0]);
    if (!(chance <= planned->tolerance))
        test_case_conclude(self->judged, CASE_UNCLEAR,
                           "the values differ, but so do two equal runs, by %.3g; add repeats", chance);
}
