#include "tabular/suite.h"

#include <math.h>

#include "base/text.h"
#include "base/text_table.h"
#include "engine/tester.h"
#include "tabular/capabilities.h"
#include "tabular/cases/pair.h"
#include "tabular/check_list.h"
#include "tabular/config/data.h"
#include "tabular/profiles/known_classes.h"
#include "tabular/split.h"

/* Enough to keep the threads busy, and few enough that small tables stay in the cache. */
enum { MOST_CASES_A_THREAD = 16, MOST_CELLS_A_WAVE = 1 << 22 };

enum { QUICK_TEST_ROWS = 70 };     /* A quick suite takes as many splits as hold out so many. */
enum { LEAST_CONSTANT_ROWS = 10 }; /* Fewer may share a label by chance. */

typedef struct {
    suite base;
    tabular_settings settings;
} tabular_suite;

static char *describe_setup(const tabular_settings *settings, const profile_def *profile)
{
    const data_table *table = settings->table;
    g_autofree char *of_all =
        settings->file_rows ? g_strdup_printf(" of %zu", settings->n_file_rows) : g_strdup("");
    const gboolean has_numbers = settings->task == TASK_REGRESSION || settings->task == TASK_TRANSFORM;
    return g_strdup_printf("%s on %s (%zu%s rows, %zu column%s, label %s, %zu split%s), %s%s",
                           settings->spec->name, settings->dataset, table->n_rows, of_all, table->n_columns,
                           text_plural(table->n_columns), table->label_name, settings->n_splits,
                           text_plural(settings->n_splits),
                           profile       ? "profile "
                           : has_numbers ? task_name(settings->task)
                                         : "no profile",
                           profile ? profile->name : "");
}

/* What can be known without starting the subject. */
static requirements *foresee_requirements(const tabular_settings *settings)
{
    const gboolean has_scores = (settings->spec->def->base.capabilities & SUBJECT_GIVES_SCORES) != 0;
    return requirements_for(
        settings->profile,
        &(learner_traits){ .class_name = settings->spec->name,
                           .task = settings->task == TASK_UNKNOWN ? TASK_CLASSIFICATION : settings->task },
        has_scores, settings->table, settings->spec);
}

static void choose_splits(tabular_settings *settings, const requirements *required)
{
    const size_t n_held = MAX(1, (size_t)round(settings->test_share * (double)settings->table->n_rows));
    if (suite_is_quick(settings, required) && !settings->has_own_splits)
        settings->n_splits = MIN(settings->n_splits, (QUICK_TEST_ROWS + n_held - 1) / n_held);
}

static void describe(const suite *base, GString *out)
{
    tabular_settings foreseen = ((const tabular_suite *)base)->settings, *settings = &foreseen;
    const unsigned capabilities = settings->spec->def->base.capabilities;
    g_autoptr(requirements) required = foresee_requirements(settings);
    choose_splits(settings, required);
    g_autoptr(GPtrArray) checks = tabular_checks_new(settings, required, capabilities, NULL);
    g_autofree char *setup = describe_setup(settings, required->profile);
    g_autoptr(text_table) grid = text_table_new();
    for (guint i = 0; i < checks->len; i++) {
        const check *each = checks->pdata[i];
        text_table_cell(grid, "%s", each->name);
        text_table_cell(grid, "%zu case%s", each->n_cases, text_plural(each->n_cases));
        text_table_cell(grid, "%s",
                        each->hidden        ? "control"
                        : !each->advisory   ? "required"
                        : each->crash_fails ? "advisory, but a crash fails"
                                            : "advisory");
        text_table_end_row(grid);
    }
    for (guint i = 0; settings->reading.notes && i < settings->reading.notes->len; i++)
        g_string_append_printf(out, "%s\n", (char *)settings->reading.notes->pdata[i]);
    g_string_append_printf(out, "%s: %s\n", settings->name, setup);
    text_table_print(grid, "  ", out);
    if (!(capabilities & SUBJECT_BUILT_IN))
        g_string_append(out, "The subject's own task, settings, scores and support for weights may change "
                             "this once it starts.\n");
}

static findings *start_findings(const tabular_settings *settings, const profile_def *profile)
{
    findings *found = findings_new("metamorphic", settings->name);
    g_autofree char *setup = describe_setup(settings, profile);
    g_free(found->heading);
    found->heading = g_strconcat("METAMORPHIC: ", setup, NULL);
    json_object_update_new(
        found->extra, json_pack("{so,ss?,sI}", "subject", json_from_text(settings->spec->name), "profile",
                                profile ? profile->name : NULL, "seed", (json_int_t)settings->seed));
    findings_set_setup(found, settings->spec->name, settings->dataset, (gint64)settings->seed,
                       tabular_settings_to_json(settings, profile));
    return found;
}

/* A model that gives every row one label keeps most relations, even if its learner can do better. */
static void warn_of_constant_answers(findings *found, const tabular_context *context)
{
    for (guint i = 0; !context->answers_vary && i < found->outcomes->len; i++) {
        outcome *result = found->outcomes->pdata[i];
        const json_int_t n_rows = json_integer_value(json_object_get(result->evidence, "comparisons"));
        const json_int_t n_cases = json_integer_value(json_object_get(result->evidence, "cases"));
        if (result->status == STATUS_PASS && n_rows - n_cases >= LEAST_CONSTANT_ROWS) {
            outcome_warn(
                result, "at_chance",
                "the subject gives every test row the same answer, so no PASS here says much; look for "
                "NaN in its model, or a wrong label column");
            return;
        }
    }
}

static void note_how_to_require(findings *found, const profile_def *profile)
{
    const char *example = NULL;
    for (guint i = found->outcomes->len; i-- > 0;) {
        const outcome *result = found->outcomes->pdata[i];
        if (result->status == STATUS_WARN && result->advisory && !result->known_failure && !result->is_trait)
            example = !result->composite ? result->relation : example ? example : "RELATION";
    }
    if (example)
        findings_note(
            found,
            "An advisory relation is only a WARN: a correct learner may violate it. To make one count, list "
            "it\n"
            "with 'required: true', or pass --require %s to 'instar check'.%s",
            example,
            profile ? ""
                    : "\nA profile (see 'instar list') requires all that follow from a kind of learner.");
}

static void note_preparation(findings *found, const tabular_context *context, const char *remark)
{
    const tabular_settings *settings = context->settings;
    const table_reading *reading = &settings->reading;
    const gboolean has_classes = settings->task == TASK_CLASSIFICATION && !subject_is_trained(settings->spec);
    for (guint i = 0; reading->notes && i < reading->notes->len; i++)
        if (has_classes || i - reading->first_class_note >= reading->n_class_notes)
            findings_note(found, "%s", (char *)reading->notes->pdata[i]);
    if (settings->file_rows)
        findings_note(found, "This is a sample of %zu of the %zu rows; --rows 0 takes all.",
                      settings->table->n_rows, settings->n_file_rows);
    if (remark && *remark)
        findings_note(found, "%s", remark);
    if (context->required->needs_filling)
        findings_note(found,
                      "The subject refuses missing numbers, so each was replaced by its column's median.");
    if (context->required->screen.mark == screen_knn && !context->required->screen.neighbors)
        findings_note(found,
                      "The number of neighbors is unknown, so a tie for any k up to %d was left out. Give it "
                      "as the subject's param k.",
                      MOST_GUESSED_NEIGHBORS);
}

static test_input *draw_split(const test_plan *setup, size_t index)
{
    const tabular_context *context = setup->context;
    return &split_draw(context->settings, context->required, index)->input;
}

static size_t wave_size(const tabular_settings *settings, const executor *means)
{
    const data_table *table = settings->table, *test = settings->test_table;
    const size_t n_cells = (table->n_rows + (test ? test->n_rows : 0)) * (table->n_columns + 2);
    const size_t n_threads = executor_n_threads(means);
    return CLAMP(settings->budget ? 0 : MOST_CELLS_A_WAVE / n_cells, n_threads,
                 n_threads * MOST_CASES_A_THREAD);
}

static void observe_split(const test_plan *setup, const subject_run *source)
{
    held_out_add(&((tabular_context *)setup->context)->skill, (const problem *)source->input, source->output);
}

/* A trained model that cannot do without the last column is given that too. */
static learner *start_subject(tabular_settings *settings, const test_options *options, GError **error)
{
    g_autoptr(learner) running = learner_start(settings->spec, settings->table, options, error);
    if (!g_error_matches(*error, INSTAR_ERROR, ERROR_SUBJECT) || !settings->unlabelled)
        return g_steal_pointer(&running);
    g_autoptr(GError) other_error = NULL;
    g_autoptr(learner) other = learner_start(settings->spec, settings->unlabelled, options, &other_error);
    if (other_error)
        return g_steal_pointer(&running);
    g_clear_error(error);
    settings->table = settings->unlabelled;
    return g_steal_pointer(&other);
}

/* A copy that also has the labels of a trained model. */
static data_table *with_classes(const data_table *table, const json_t *classes)
{
    data_table *wider = table_copy(table);
    wider->classes = g_renew(const char *, wider->classes, table->n_classes + json_array_size(classes));
    for (size_t i = 0; i < json_array_size(classes); i++) {
        const char *name = json_string_value(json_array_get(classes, i));
        size_t label = 0;
        while (label < wider->n_classes && g_strcmp0(wider->classes[label], name) != 0)
            label++;
        if (name && label == wider->n_classes)
            wider->classes[wider->n_classes++] = name;
    }
    return wider;
}

static findings *test_started(tabular_settings *settings, learner *running, const GError *start_error,
                              gint64 started_at, GError **error)
{
    test_subject *subject = &running->base;
    const test_options *options = subject->options;
    g_autoptr(requirements) required =
        start_error
            ? foresee_requirements(settings)
            : requirements_for(settings->profile, &running->traits,
                               subject_can(subject, SUBJECT_GIVES_SCORES), settings->table, settings->spec);
    choose_splits(settings, required);
    g_autoptr(GPtrArray) checks = tabular_checks_new(settings, required, subject->capabilities, error);
    if (!checks)
        return NULL;
    tabular_context context = { .settings = settings, .required = required };
    const test_plan setup = { .name = settings->name,
                              .folder = settings->file->folder,
                              .checks = checks,
                              .subject = subject,
                              .n_samples = settings->n_splits,
                              .draw_sample = draw_split,
                              .observe_sample = observe_split,
                              .deadline = settings->budget
                                              ? started_at + (gint64)(settings->budget * G_USEC_PER_SEC)
                                              : 0,
                              .wave_size = wave_size(settings, options->executor),
                              .context = &context };
    g_autoptr(findings) found = start_findings(settings, required->profile);
    found->is_brief = settings_are_default(settings);
    found->slowest_run =
        (double)(g_get_monotonic_time() - started_at) / G_USEC_PER_SEC; /* Starting includes a fit. */
    found->n_runs = start_error ? 0 : find_capabilities(&setup);
    note_preparation(found, &context, start_error ? NULL : running->traits.remark);
    if (!tester_run(&setup, options, start_error, found, error))
        return NULL;
    const gboolean is_held_out =
        (settings->test_share || settings->test_table) && !subject_is_trained(settings->spec);
    held_out_report(&context.skill, settings->task,
                    is_held_out                          ? "held-out"
                    : subject_is_trained(settings->spec) ? "of the table's"
                                                         : "training",
                    found);
    warn_of_constant_answers(found, &context);
    note_how_to_require(found, required->profile);
    return g_steal_pointer(&found);
}

static findings *test(const suite *base, const test_options *options, GError **error)
{
    /* A copy, for what only the started subject decides. */
    tabular_settings settings = ((const tabular_suite *)base)->settings;
    const gint64 started_at = g_get_monotonic_time();
    g_autoptr(GError) start_error = NULL;
    g_autoptr(learner) running = start_subject(&settings, options, &start_error);
    if (g_error_matches(start_error, INSTAR_ERROR, ERROR_INPUT)) {
        g_propagate_error(error, g_steal_pointer(&start_error));
        return NULL;
    }
    g_autoptr(data_table) wider = json_array_size(running->traits.classes)
                                      ? with_classes(settings.table, running->traits.classes)
                                      : NULL;
    settings.table = wider ? wider : settings.table;
    if (!start_error) {
        settings.task = running->traits.task;
        if (!tabular_data_check_classes(&settings, error) ||
            !testing_settings_check_rules(&settings.testing, settings.table, settings.task, error))
            return NULL;
    }
    return test_started(&settings, running, start_error, started_at, error);
}

static void free_suite(suite *base)
{
    tabular_settings_clear(&((tabular_suite *)base)->settings);
    g_free(base);
}

suite *tabular_suite_new(const config *file, const suite_options *options, GError **error)
{
    tabular_suite *self = g_new0(tabular_suite, 1);
    g_autoptr(suite) base = &self->base;
    *base = (suite){ .describe = describe, .test = test, .free = free_suite };
    if (!tabular_settings_read(&self->settings, file, options, error))
        return NULL;
    base->name = self->settings.name;
    g_autoptr(requirements) required = foresee_requirements(&self->settings);
    g_autoptr(GPtrArray) within_limits = tabular_checks_new(&self->settings, required, 0, error);
    return within_limits ? g_steal_pointer(&base) : NULL;
}
