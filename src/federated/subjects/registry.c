#include "federated/subjects/framework.h"

#define FRAMEWORKS(ROW) \
    ROW(framework_reference) \
    ROW(framework_pytorch) \
    ROW(framework_flower) \
    ROW(framework_nvflare) \
    ROW(framework_python) \
    ROW(framework_command)

#define DECLARE(def) extern const framework_def def;
#define ADDRESS(def) &def,
FRAMEWORKS(DECLARE)
const framework_def *const all_frameworks[] = { FRAMEWORKS(ADDRESS) NULL };

const char *framework_name(size_t index)
{
    return all_frameworks[index] ? all_frameworks[index]->base.name : NULL;
}

const framework_def *framework_find(const char *name)
{
    const framework_def *const *def = all_frameworks;
    while (*def && g_ascii_strcasecmp(name, (*def)->base.name) != 0 &&
           !((*def)->alias && g_ascii_strcasecmp(name, (*def)->alias) == 0))
        def++;
    return *def;
}

gboolean framework_choose(run_spec *spec, GError **error)
{
    param_value *key = &spec->keys[KEY_FRAMEWORK];
    if (!(spec->framework = framework_find(key->text))) {
        choose(key->node, "framework", framework_name, NULL, error);
        return FALSE;
    }
    if (spec->keys[KEY_APP].node && spec->framework->for_app)
        spec->framework = spec->framework->for_app;
    spec->moved_to_pytorch =
        run_spec_can(spec, SUBJECT_BUILT_IN) && model_source_of(spec->keys[KEY_MODEL].text) != MODEL_BUILT_IN;
    if (spec->moved_to_pytorch)
        spec->framework = &framework_pytorch;
    key->text = spec->framework->base.name;
    return TRUE;
}

static gboolean check_taken(const run_spec *spec, run_key key, gboolean taken, GError **error)
{
    const config_node *node = spec->keys[key].node;
    return taken || !node ||
           FAIL_AT(node, error,
                   "framework '%s' would ignore '%s'; remove it, or name the framework that reads it",
                   spec->framework->base.name, run_keys[key].name);
}

gboolean framework_check(const run_spec *spec, GError **error)
{
    const framework_def *def = spec->framework;
    return check_taken(spec, KEY_COMMAND, def->takes_command, error) &&
           check_taken(spec, KEY_FUNCTION, def->takes_python, error) &&
           check_taken(spec, KEY_SCRIPT, def->takes_python, error) &&
           check_taken(spec, KEY_APP, run_spec_can(spec, SUBJECT_OWNS_DATA), error) &&
           check_taken(spec, KEY_PARAMS, def->takes_params, error) &&
           check_taken(spec, KEY_STRATEGY, def->takes_strategy, error) &&
           node_expect_map(spec->keys[KEY_PARAMS].node, "params", error) &&
           (!def->check || def->check(spec, error));
}
