#include "tabular/cases/pair.h"
#include "tabular/counterexamples/formulas.h"
#include "tabular/counterexamples/saved_pair.h"
#include "tabular/counterexamples/view.h"
#include "tabular/relations/own/own_relation.h"

static json_t *answers_to_json(const problem *side, const subject_run *run)
{
    if (!run->output || side->task == TASK_TRANSFORM)
        return json_null();
    json_t *list = json_array();
    for (size_t row = 0; side->task == TASK_REGRESSION && row < side->test->n_rows; row++)
        json_array_append_new(list,
                              json_from_double(score_at(scores_of(run->output, side->test->n_rows), row, 0)));
    for (size_t row = 0; side->task == TASK_CLASSIFICATION && row < side->test->n_rows; row++) {
        const uint32_t label = answers_of(run->output).labels[row];
        json_array_append_new(list,
                              json_from_text(label == LABEL_ABSTAINED ? NULL : side->train->classes[label]));
    }
    return list;
}

static json_t *side_to_json(const problem *side, const subject_run *run)
{
    const data_table *train = side->train;
    json_t *values = json_array(), *weights = side->weights ? json_array() : json_null();
    for (const table_column *column = train->columns; column < train->columns + train->n_columns; column++)
        json_array_append_new(values, column->nominal ? json_from_texts(column->values, column->n_values)
                                                      : json_null());
    for (size_t row = 0; side->weights && row < train->n_rows; row++)
        json_array_append_new(weights, json_real(side->weights[row]));
    json_t *ids = json_array();
    for (size_t row = 0; row < train->n_rows; row++)
        json_array_append_new(ids, json_integer(side->train_ids[row]));
    return json_pack("{so,so,so,sb,so,so,ss*}", "classes", json_from_texts(train->classes, train->n_classes),
                     "nominal_values", values, "weights", weights, "labels_as_text", side->labels_as_text,
                     "predicted", answers_to_json(side, run), "train_ids", ids, "usage", side->usage);
}

/* For each follow-up test row, what it must get for each answer that its source row may get. A mended
 * subject answers differently in both runs, so one expected label would not do. */
static json_t *expectations_to_json(const test_case *failure)
{
    const problem *source = pair_input(failure, SOURCE), *followup = pair_input(failure, FOLLOWUP);
    json_t *rows = json_array();
    for (size_t row = 0; row < followup->test->n_rows; row++)
        json_array_append_new(rows, json_pack("{sI,s{}}", "source_row",
                                              (json_int_t)followup->rows[row].source_row + 1,
                                              "label_for_source_label"));
    g_autofree uint32_t *labels = g_new0(uint32_t, source->test->n_rows);
    g_autofree uint32_t *no_ties = g_new0(uint32_t, source->test->n_rows);
    for (uint32_t label = 0; label < (source->task == TASK_CLASSIFICATION ? source->train->n_classes : 1);
         label++) {
        for (size_t row = 0; row < source->test->n_rows; row++)
            labels[row] = label;
        g_autoptr(problem) supposed = pair_rebuild(failure, (answers){ labels, no_ties }, NULL);
        for (size_t row = 0; supposed && row < supposed->test->n_rows; row++)
            if (row_is_checked(&supposed->rows[row]))
                json_object_set_new(json_object_get(json_array_get(rows, row), "label_for_source_label"),
                                    source->train->classes[label],
                                    json_from_text(supposed->train->classes[supposed->rows[row].expected]));
    }
    return rows;
}

static gboolean write_table(const char *path, const data_table *table, gboolean with_label, GError **error)
{
    g_autoptr(data_table) guarded = table_copy(table);
    formulas_guard(guarded);
    return table_write_csv(path, guarded, with_label, error);
}

static gboolean write_side(const char *folder, const char *prefix, const problem *side, GError **error)
{
    g_autofree char *train = g_strdup_printf("%s/%s_train.csv", folder, prefix);
    g_autofree char *test = g_strdup_printf("%s/%s_test.csv", folder, prefix);
    return write_table(train, side->train, *side->train->classes[0] != 0, error) &&
           write_table(test, side->test, FALSE, error);
}

/* A replay cannot look the user's own relations up by name, and needs only the side that each changed. */
static void add_own_steps(const test_case *failure, json_t *description)
{
    g_autoptr(json_t) sides = json_array();
    for (size_t i = 0; i < failure->n_steps; i++) {
        const char *side = own_relation_side(step_relation(&failure->steps[i]));
        json_array_append_new(sides, json_from_text(side));
        if (side)
            json_object_set(description, "own_steps", sides);
    }
}

gboolean save_pair(const test_case *failure, const char *folder, json_t *description, GError **error)
{
    const tabular_context *context = failure->plan->context;
    const tabular_settings *settings = context->settings;
    const profile_def *profile = context->required->profile;
    const problem *source = pair_input(failure, SOURCE), *followup = pair_input(failure, FOLLOWUP);
    g_auto(GStrv) steps = pair_tell_steps(failure);
    json_object_update_new(
        description, json_pack("{so,so,ss?,sI,sf,so,so,so}", "steps",
                               json_from_texts((const char *const *)steps, failure->n_steps), "subject",
                               counterexample_settings(settings->subject), "profile",
                               profile ? profile->name : NULL, "seed", (json_int_t)settings->seed, "timeout",
                               settings->timeout, "source", side_to_json(source, &failure->runs[SOURCE]),
                               "followup", side_to_json(followup, &failure->runs[FOLLOWUP]), "expected",
                               expectations_to_json(failure)));
    add_own_steps(failure, description);
    json_object_set_new(description, FORMULAS_GUARDED, json_true());
    const pair_options *options = options_of(failure);
    json_object_update_new(
        description, json_pack("{ss,sb,s{sb,sb,sb,si,si,si}}", "task", task_name(source->task),
                               "default_suite", settings->spec->is_default_suite, "comparison", "scores",
                               options->with_scores, "within_noise", options->within_noise, "one_model",
                               options->reuses_model, "direction", followup->direction, "source_column",
                               followup->source_watched, "followup_column", followup->watched));
    return write_side(folder, "source", source, error) && write_side(folder, "followup", followup, error);
}
