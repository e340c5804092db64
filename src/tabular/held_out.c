#include "tabular/held_out.h"

#include <math.h>

enum { ENOUGH_ROWS = 5000 };

static uint32_t commonest_class(const data_table *train)
{
    g_autofree size_t *counts = table_count_classes(train);
    uint32_t best = 0;
    for (uint32_t label = 1; label < train->n_classes; label++)
        best = counts[label] > counts[best] ? label : best;
    return best;
}

void held_out_add(held_out_skill *skill, const problem *split, GBytes *output)
{
    if (split->task == TASK_TRANSFORM || !*split->train->classes[0] || skill->n_rows >= ENOUGH_ROWS)
        return;
    skill->n_splits++;
    const uint32_t *labels = answers_of(output).labels, commonest = commonest_class(split->train);
    const scores values = scores_of(output, split->test->n_rows);
    const double mean = split->task == TASK_REGRESSION ? target_moments(split->train).mean : 0;
    for (size_t row = 0; row < split->test->n_rows; row++) {
        const uint32_t truth = split->rows[row].truth;
        if (truth == TABLE_NO_LABEL || labels[row] == LABEL_ABSTAINED)
            continue;
        skill->n_rows++;
        if (split->task == TASK_REGRESSION) {
            skill->own += pow(score_at(values, row, 0) - class_value(split->train, truth), 2);
            skill->baseline += pow(mean - class_value(split->train, truth), 2);
        } else {
            skill->own += labels[row] == truth;
            skill->baseline += commonest == truth;
        }
    }
}

void held_out_report(const held_out_skill *skill, task_kind task, const char *where, findings *found)
{
    if (!skill->n_rows)
        return;
    const gboolean is_error = task == TASK_REGRESSION;
    const double power = is_error ? 0.5 : 1, n_rows = (double)skill->n_rows;
    const double own = pow(skill->own / n_rows, power), baseline = pow(skill->baseline / n_rows, power);
    g_autofree char *splits =
        skill->n_splits > 1 ? g_strdup_printf(", over %zu splits", skill->n_splits) : g_strdup("");
    findings_note(found, "%s on %zu %s rows%s: %.3g. Always %s gives %.3g.", is_error ? "RMSE" : "Accuracy",
                  skill->n_rows, where, splits, own,
                  is_error ? "predicting the mean" : "naming the commonest class", baseline);
    json_object_set_new(found->extra, "skill",
                        json_pack("{ss,so,so,sI}", "metric", is_error ? "rmse" : "accuracy", "value",
                                  json_from_double(own), "baseline", json_from_double(baseline), "rows",
                                  (json_int_t)skill->n_rows));
}
