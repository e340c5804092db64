/* `instar metamorphic` for an aggregator config. */
#include "aggregation/suite.h"

#include "aggregation/pair.h"
#include "aggregation/samples.h"
#include "base/files.h"
#include "base/text_table.h"
#include "engine/selection.h"
#include "engine/tester.h"

enum { WAVE_SIZE = 256 };

typedef struct {
    suite base;
    char *name;
    const char *folder;
    aggregator_settings settings;
    GPtrArray *checks;
} aggregator_suite;

static void describe(const suite *base, GString *out)
{
    const aggregator_suite *self = (const aggregator_suite *)base;
    g_autoptr(text_table) grid = text_table_new();
    for (guint i = 0; i < self->checks->len; i++) {
        const check *each = self->checks->pdata[i];
        text_table_cell(grid, "%s", each->name);
        text_table_cell(grid, "%zu cases", each->n_cases);
        text_table_cell(grid, "%s", each->hidden ? "control" : each->advisory ? "advisory" : "required");
        text_table_end_row(grid);
    }
    g_string_append_printf(out, "%s, on %d drawn rounds:\n", self->settings.function, N_SAMPLES);
    text_table_print(grid, "  ", out);
}

static test_input *draw_sample(const test_plan *setup, size_t index)
{
    const aggregator *subject = (const aggregator *)setup->subject;
    return &sample_draw(subject->settings, subject_can(setup->subject, SUBJECT_WEIGHS_ROWS), index)->base;
}

static findings *test(const suite *base, const test_options *given, GError **error)
{
    /* There is one worker. Threads that queued for it would each wait out a call that hangs. */
    executor means = *given->executor;
    test_options options = *given;
    means.pool = means.ranks ? means.pool : NULL;
    options.executor = &means;

    const aggregator_suite *self = (const aggregator_suite *)base;
    const aggregator_settings *settings = &self->settings;
    g_autoptr(client_round) example = sample_draw(settings, TRUE, 0);
    aggregator subject = { .settings = settings, .example = example };
    g_autoptr(GError) start_error = NULL;
    subject_start(&subject.base, &aggregator_subject, self->folder, &options, &start_error);

    g_autoptr(findings) found = findings_new("metamorphic", self->name);
    found->is_brief = TRUE;
    findings_set_setup(found, settings->function, "drawn rounds", settings->seed,
                       aggregator_settings_to_json(settings));
    if (subject.form)
        findings_note(found, "The function was given %s.", subject.form);
    const test_plan setup = { .name = self->name,
                              .folder = self->folder,
                              .checks = self->checks,
                              .subject = &subject.base,
                              .n_samples = N_SAMPLES,
                              .draw_sample = draw_sample,
                              .wave_size = WAVE_SIZE };
    const gboolean ok =
        g_error_matches(start_error, INSTAR_ERROR, ERROR_INPUT)
            ? FAIL_AT(node_get(settings->root, AGGREGATOR_KEY), error, "%s", start_error->message)
            : tester_run(&setup, &options, start_error, found, error);
    subject_stop(&subject.base);
    return ok ? g_steal_pointer(&found) : NULL;
}

static void free_suite(suite *base)
{
    aggregator_suite *self = (aggregator_suite *)base;
    g_ptr_array_unref(self->checks);
    g_free(self->name);
    g_free(self);
}

static void add_checks(aggregator_suite *self)
{
    for (const aggregator_relation *const *each = all_aggregator_relations; *each; each++) {
        if ((*each)->scope == (self->settings.kind == KIND_MEAN ? FOR_ROBUST : FOR_MEAN))
            continue;
        const relation_def *relation = &(*each)->base;
        check *added = check_list_add(self->checks, &relation, 1);
        rng stream = rng_stream(self->settings.seed, relation->name, 0, 0);
        added->seed = rng_next(&stream);
        added->n_cases = N_SAMPLES * MAX((*each)->cases_per_round, 1);
        added->advisory = (*each)->advisory;
        added->on_failure = FAILURE_SHRUNK_AND_SAVED;
    }
}

static gboolean require(GPtrArray *checks, const config_node *name, GError **error)
{
    const int index = choose(name, "relation", aggregator_relation_name, NULL, error);
    if (index < 0)
        return FALSE;
    for (guint i = 0; i < checks->len; i++) {
        check *each = checks->pdata[i];
        if (check_step(each, 0) == &all_aggregator_relations[index]->base) {
            each->advisory = NULL;
            each->demanded = TRUE;
            return TRUE;
        }
    }
    return FAIL_AT(name, error, "%s is a relation of the other kind of aggregator", name->text);
}

static gboolean read_checks(aggregator_suite *self, const suite_options *options, GError **error)
{
    const config_node *testing = node_get(self->settings.root, "testing");
    const config_node *required = node_get(testing, "require");
    if (options->traits)
        return FAIL(error, ERROR_INPUT,
                    "an aggregator has no traits; skip a relation that it is not meant to keep");
    if (!node_expect_list(required, "testing.require", error))
        return FALSE;
    add_checks(self);
    for (size_t i = 0; i < node_count(required); i++)
        if (!require(self->checks, required->items[i], error))
            return FALSE;
    return selection_apply(self->checks, options, testing, error);
}

suite *aggregator_suite_new(const config *file, const suite_options *options, GError **error)
{
    aggregator_suite *self = g_new(aggregator_suite, 1);
    *self = (aggregator_suite){ .base = { .describe = describe, .test = test, .free = free_suite },
                                .folder = file->folder,
                                .checks = check_list_new() };
    g_autoptr(suite) base = &self->base;
    if (!aggregator_settings_read(&self->settings, file->root, error))
        return NULL;
    if (options->has_seed)
        self->settings.seed = options->seed;
    base->name = self->name = self->settings.name ? g_strdup(self->settings.name) : files_stem(file->name);
    return read_checks(self, options, error) ? g_steal_pointer(&base) : NULL;
}
