/* {sklearn: sklearn.svm.SVC} and {python: "model.py:MyTree"}, through adapters/python_learner.py. */
#include "tabular/subjects/team.h"

static gboolean read_arguments(learner_spec *spec, const config_node *value, const config_node *params,
                               GError **error)
{
    if (!node_expect_map(params, "params", error))
        return FALSE;
    g_autoptr(json_t) settings = params ? node_to_json(params) : json_object();
    g_autofree char *settings_text = json_to_text(settings);
    g_autofree char *seed = g_strdup_printf("%u", (unsigned)(spec->seed % G_MAXINT32));
    spec->name = g_strdup(value->text);
    spec->arguments = g_strdupv((char *[]){ (char *)spec->kind->key, spec->name, settings_text, seed, NULL });
    return TRUE;
}

static gboolean read_sklearn(learner_spec *spec, const config_node *value, const config_node *params,
                             GError **error)
{
    if (!value->text || !g_regex_match_simple("^\\w+(\\.\\w+)+\\z", value->text, 0, 0))
        return FAIL_AT(value, error, "sklearn must name a class with its module, such as sklearn.svm.SVC");
    return read_arguments(spec, value, params, error);
}

static gboolean read_python(learner_spec *spec, const config_node *value, const config_node *params,
                            GError **error)
{
    if (!value->text || !g_regex_match_simple("^.+:\\w+\\z", value->text, 0, 0))
        return FAIL_AT(value, error, "python must name a file and a class, such as \"model.py:MyTree\"");
    return read_arguments(spec, value, params, error);
}

static gboolean start_python(learner *running, const data_table *source, GError **error)
{
    g_auto(GStrv) environment = process_python_environment();
    g_autofree char *python = process_find_python(error);
    g_autofree char *adapter = python ? team_unpack(running, "adapters/python_learner.py", error) : NULL;
    return adapter && team_start(running, (const char *const[]){ python, adapter, NULL },
                                 (const char *const *)environment, source, error);
}

const learner_kind learner_sklearn = {
    .key = "sklearn",
    .extra_key = "params",
    .read = read_sklearn,
    .start = start_python,
    .run = team_run,
};

const learner_kind learner_python = {
    .key = "python",
    .extra_key = "params",
    .read = read_python,
    .start = start_python,
    .run = team_run,
};
