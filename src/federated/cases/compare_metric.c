/* Compares the points of a sweep by one number of each run. */
#include "base/text_table.h"
#include "federated/cases/compared_runs.h"

static void add_evidence(const federated_case *self, const rule_point *points)
{
    const run_design *planned = self->planned;
    json_t *means = json_array(), *hashes = json_array();
    g_autoptr(json_t) by_seed = json_array();
    for (guint i = 0; i < planned->points->len; i++) {
        json_array_append_new(means, json_from_double(rule_point_mean(&points[i], planned->n_repeats)));
        json_array_append_new(hashes, json_from_text(snapshot_sha256(&training_at(self, i, 0)->model)));
        json_array_append_new(by_seed, json_array());
        for (size_t repeat = 0; repeat < planned->n_repeats; repeat++)
            json_array_append_new(json_array_get(by_seed, i), json_from_double(points[i].metrics[repeat]));
    }
    outcome *account = self->judged->account;
    json_object_set_new(account->evidence, planned->metric, means);
    json_object_update_new(account->evidence,
                           json_pack("{so,ss,so}", "model_sha256", hashes, "expect", rule_name(planned->rule),
                                     "tolerance", json_from_double(planned->tolerance)));
    if (planned->n_repeats > 1)
        json_object_set(account->evidence, "per_seed", by_seed);
}

static void add_reconstructions(const federated_case *self)
{
    g_autoptr(json_t) all = json_array();
    for (guint i = 0; i < self->planned->points->len; i++) {
        size_t index;
        json_t *item;
        json_array_foreach (training_at(self, i, 0)->model.reconstructions, index, item) {
            json_t *labelled = json_deep_copy(item);
            json_object_set_new(labelled, "run", json_from_text(case_point_at(self->planned, i)->label));
            json_array_append_new(all, labelled);
        }
    }
    if (json_array_size(all))
        json_object_set(self->judged->account->evidence, "reconstructions", all);
}

/* The figure's point, which has the seeds of a retried step too. NULL unless it has an interval. */
static const json_t *find_interval(const outcome *account, const char *label)
{
    size_t index;
    json_t *drawn;
    json_array_foreach (json_object_get(account->figure, "points"), index, drawn)
        if (g_strcmp0(json_string_value(json_object_get(drawn, "label")), label) == 0 &&
            json_is_number(json_object_get(drawn, "mean_low")) &&
            json_is_number(json_object_get(drawn, "mean_high")))
            return drawn;
    return NULL;
}

/* Above the lines that the comparison wrote. */
static void show_values(const federated_case *self, const rule_point *points)
{
    const run_design *planned = self->planned;
    outcome *account = self->judged->account;
    const gboolean was_retried = planned->n_repeats == 1 && json_object_get(account->evidence, "steps");
    const int digits = rule_is_monotone(planned->rule) ? 4 : 10;
    g_autoptr(text_table) table = text_table_new();
    text_table_cell(table, "%s", planned->parameter);
    text_table_cell(table, "%s%s", planned->n_repeats > 1 ? "mean " : "", planned->metric);
    if (was_retried) {
        text_table_cell(table, "seeds");
        text_table_cell(table, "mean");
    }
    if (was_retried || planned->n_repeats > 1)
        text_table_cell(table, "95%% interval");
    text_table_end_row(table);
    for (guint i = 0; i < planned->points->len; i++) {
        g_autofree char *written = node_to_text(case_point_at(planned, i)->value);
        text_table_cell(table, "%s", written);
        text_table_cell(table, "%.*g", digits, rule_point_mean(&points[i], planned->n_repeats));
        const json_t *drawn = find_interval(account, points[i].label);
        if (drawn && was_retried) {
            text_table_cell(table, "%zu", json_array_size(json_object_get(drawn, "seeds")));
            text_table_cell(table, "%.*g", digits, json_number_value(json_object_get(drawn, "mean")));
        }
        if (drawn)
            text_table_cell(table, "[%.*g, %.*g]", digits,
                            json_number_value(json_object_get(drawn, "mean_low")), digits,
                            json_number_value(json_object_get(drawn, "mean_high")));
        text_table_end_row(table);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    text_table_print(table, "", text);
    g_string_prepend(account->display, text->str);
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
    add_evidence(self, points);
    add_reconstructions(self);

    g_autofree rule_point *distinct = g_new(rule_point, n_points);
    rule_series series = { planned->rule, planned->tolerance, n_repeats, 0, distinct };
    for (size_t i = 0; i < n_points; i++)
        if (!case_point_at(planned, i)->duplicate)
            distinct[series.n_points++] = points[i];
    compare_series(&series, self->judged);
    if (self->judged->result == CASE_VIOLATED && rule_is_monotone(planned->rule) &&
        !planned->keys[ITEM_REPEATS].set)
        retry_violated_steps(self, &series);
    show_values(self, points);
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
