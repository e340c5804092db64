#include "federated/app/suite.h"

#include "engine/known_failure.h"
#include "engine/selection.h"
#include "engine/tester.h"
#include "federated/app/relation.h"
#include "federated/check_list.h"
#include "federated/subjects/framework.h"

enum { LISTED_RELATION, LISTED_KNOWN_FAILURE, N_LISTED_KEYS };

static const param_spec listed_keys[N_LISTED_KEYS + 1] = {
    [LISTED_RELATION] = { "relation", PARAM_CHOICE, .choices = app_relation_name, .summary = "" },
    [LISTED_KNOWN_FAILURE] = KNOWN_FAILURE_KEY,
};

/* A relation has no settings, so naming it again only adds to what is said of it. */
static check *find_or_add(GPtrArray *checks, const app_relation *relation, const run_spec *spec)
{
    const relation_def *step = &relation->base;
    for (guint i = 0; i < checks->len; i++)
        if (check_step(checks->pdata[i], 0) == step)
            return checks->pdata[i];
    check *added = check_list_add(checks, &step, 1);
    added->settings = (void *)spec;
    return added;
}

static gboolean add_listed(scenario_suite *self, const char *key, const run_spec *spec, GError **error)
{
    const config_node *list = node_get(self->setup->testing, key);
    g_autofree char *what = g_strconcat("testing.", key, NULL);
    if (!node_expect_list(list, what, error))
        return FALSE;
    for (size_t i = 0; i < node_count(list); i++) {
        param_value item[N_LISTED_KEYS];
        if (!params_read(listed_keys, list->items[i], NULL, "a relation of an app", item, error))
            return FALSE;
        if (!item[LISTED_RELATION].set)
            return FAIL_AT(list->items[i], error, "each item of %s needs a relation", what);
        find_or_add(self->checks, all_app_relations[item[LISTED_RELATION].integer], spec)->known_failure =
            item[LISTED_KNOWN_FAILURE].text;
    }
    return TRUE;
}

gboolean app_checks_read(scenario_suite *self, const config_node *settings, const suite_options *options,
                         GError **error)
{
    const run_spec *spec = scenario_spec(self->setup, settings, (client_layout){ 0 }, error);
    if (!spec)
        return FALSE;
    const config_node *testing = self->setup->testing;
    GPtrArray *checks = self->checks;
    for (const app_relation *const *each = all_app_relations; *each; each++)
        if (federated_checks_are_default(self->setup))
            find_or_add(checks, *each, spec);
    g_autofree const char **intended = NULL;
    if (!add_listed(self, "metamorphic", spec, error) || !add_listed(self, "extra", spec, error) ||
        !selection_read_traits(options, testing, app_trait_name, &intended, error))
        return FALSE;
    if (!checks->len)
        return FAIL_AT(testing, error, "testing.metamorphic is empty; remove the key for the default suite");
    for (const app_relation *const *each = all_app_relations; *each; each++)
        if ((*each)->base.control && !check_list_find_control(checks, (*each)->base.control))
            find_or_add(checks, *each, spec)->hidden = TRUE;
    const test_input *source = scenario_keep(self->setup, app_run_new(spec, app_source_change(spec)));
    for (guint i = 0; i < checks->len; i++) {
        check *each = checks->pdata[i];
        each->base = source;
        if (((const app_relation *)check_step(each, 0))->is_trait)
            check_judge_as_trait(each, intended);
    }
    return selection_apply(checks, options, testing, error);
}

void app_checks_describe(const scenario_suite *self, GString *out)
{
    for (guint i = 0; i < self->checks->len; i++) {
        const check *each = self->checks->pdata[i];
        g_string_append_printf(out, "%s: %s\n", each->name, check_step(each, 0)->summary);
    }
}

static gboolean bears_on_app(run_key key)
{
    return key == KEY_FRAMEWORK || key == KEY_APP || key == KEY_PARAMS || key == KEY_CLIENTS ||
           key == KEY_ROUNDS || key == KEY_SEED || key >= KEY_TIMEOUT;
}

/* Other items of `runs` may need the keys that an app ignores, so they are no mistake. */
static void describe_setup(const run_spec *spec, findings *found)
{
    json_t *settings = run_spec_to_json(spec);
    json_object_set_new(settings, run_keys[KEY_ROUNDS].name, json_integer(app_rounds_watched(spec)));
    for (run_key key = 0; key < N_KEYS; key++) {
        if (bears_on_app(key))
            continue;
        json_object_del(settings, run_keys[key].name);
        if (spec->keys[key].node)
            findings_note(found, "The app is not told '%s'; its run config is set by params.",
                          run_keys[key].name);
    }
    g_autofree char *subject = g_strjoin(" ", spec->framework->base.name, spec->keys[KEY_APP].text, NULL);
    findings_set_setup(found, subject, "the app's own", spec->keys[KEY_SEED].integer, settings);
}

/* A brief report would fold away the reason why nothing passed. */
static void explain_doubt(findings *found)
{
    for (guint i = 0; i < found->outcomes->len; i++) {
        const outcome *result = found->outcomes->pdata[i];
        if (result->status == STATUS_INCONCLUSIVE && g_str_equal(result->relation, "learns"))
            findings_note(found, "Whether the app learns could not be seen: %s.", result->detail->str);
    }
}

gboolean app_checks_test(const scenario_suite *self, const test_options *options, findings *found,
                         GError **error)
{
    const run_spec *spec = ((const check *)self->checks->pdata[0])->settings;
    describe_setup(spec, found);
    test_subject app;
    const test_plan setup = { .name = self->base.name,
                              .folder = self->setup->folder,
                              .checks = self->checks,
                              .subject = &app,
                              .wave_size = self->checks->len };
    const gboolean tested = subject_start(&app, &spec->framework->base, setup.folder, options, error) &&
                            tester_run(&setup, options, NULL, found, error);
    subject_stop(&app);
    explain_doubt(found);
    return tested;
}
