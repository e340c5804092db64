#include "tabular/counterexample.h"

#include "tabular/exhibit.h"

/* A command's arguments stay as they were typed: 007 must not come back as 7. */
static json_t *subject_to_json(const config_node *subject)
{
    json_t *json = node_to_json(subject);
    for (size_t i = 0; subject->kind == NODE_MAP && i < subject->count; i++) {
        g_auto(GStrv) words =
            subject->items[i]->kind == NODE_LIST ? node_to_strings(subject->items[i], "", NULL) : NULL;
        if (words)
            json_object_set_new(json, subject->keys[i]->text,
                                json_from_texts((const char *const *)words, g_strv_length(words)));
    }
    return json;
}

static json_t *answers_to_json(const problem *side, const subject_run *run)
{
    if (!run->answers)
        return json_null();
    json_t *list = json_array();
    for (size_t row = 0; row < side->test->n_rows; row++) {
        const uint32_t label = run_answers(run)[row].label;
        json_array_append_new(
            list, json_from_text(label == PREDICTION_ABSTAINED ? NULL : side->train->classes[label]));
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
    return json_pack("{so,so,so,sb,so}", "classes", json_from_texts(train->classes, train->n_classes),
                     "nominal_values", values, "weights", weights, "labels_as_text", side->labels_as_text,
                     "predicted", answers_to_json(side, run));
}

/* For each follow-up test row, what it must get for each answer that its source row may get. A mended
 * subject answers differently in both runs, so one expected label would not do. */
static json_t *expectations_to_json(const trial *failure)
{
    const problem *source = trial_source(failure), *followup = failure->followup.input;
    json_t *rows = json_array();
    for (size_t row = 0; row < followup->test->n_rows; row++)
        json_array_append_new(rows, json_pack("{sI,s{}}", "source_row",
                                              (json_int_t)followup->rows[row].source_row + 1,
                                              "label_for_source_label"));
    g_autofree prediction *answers = g_new0(prediction, source->test->n_rows);
    for (uint32_t label = 0; label < source->train->n_classes; label++) {
        for (size_t row = 0; row < source->test->n_rows; row++)
            answers[row].label = label;
        g_autoptr(problem) supposed = trial_rebuild(failure, answers, NULL);
        for (size_t row = 0; supposed && row < supposed->test->n_rows; row++)
            if (row_is_checked(&supposed->rows[row]))
                json_object_set_new(json_object_get(json_array_get(rows, row), "label_for_source_label"),
                                    source->train->classes[label],
                                    json_from_text(supposed->train->classes[supposed->rows[row].expected]));
    }
    return rows;
}

static gboolean write_side(const char *folder, const char *prefix, const problem *side, GError **error)
{
    g_autofree char *train = g_strdup_printf("%s/%s_train.csv", folder, prefix);
    g_autofree char *test = g_strdup_printf("%s/%s_test.csv", folder, prefix);
    return table_write_csv(train, side->train, TRUE, error) &&
           table_write_csv(test, side->test, FALSE, error);
}

gboolean counterexample_save(const char *folder, const tabular_settings *settings, const promises *made,
                             const outcome *result, const trial *failure, GError **error)
{
    g_auto(GStrv) steps = trial_tell(failure);
    g_autofree char *home = g_canonicalize_filename(settings->file->folder, NULL);
    g_autofree char *path = g_build_filename(folder, "case.json", NULL);
    const GError *crash = failure->followup.error;
    g_autoptr(json_t) json =
        json_pack("{si,so,ss,so,so,so,ss?,sI,sf,so,so,so,so}", "format_version", COUNTEREXAMPLE_FORMAT,
                  "name", json_from_text(settings->name), "relation", result->relation, "steps",
                  json_from_texts((const char *const *)steps, failure->n_steps), "subject",
                  subject_to_json(settings->subject), "subject_folder", json_from_text(home), "profile",
                  made->profile ? made->profile->name : NULL, "seed", (json_int_t)settings->seed, "timeout",
                  settings->timeout, "source", side_to_json(trial_source(failure), &failure->source),
                  "followup", side_to_json(failure->followup.input, &failure->followup), "error",
                  json_from_text(crash ? crash->message : NULL), "expected", expectations_to_json(failure));
    return write_side(folder, "source", trial_source(failure), error) &&
           write_side(folder, "followup", failure->followup.input, error) &&
           json_write_file(path, json, error);
}
