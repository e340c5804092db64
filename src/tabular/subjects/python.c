/* {sklearn: sklearn.svm.SVC}, {python: "model.py:MyTree"} and {trained: model.joblib}, through
 * python/instar/adapters/tabular. */
#include "tabular/subjects/adapter.h"

static gboolean read_arguments(learner_spec *spec, const config_node *value, const config_node *params,
                               GError **error)
{
    if (!node_expect_map(params, "params", error))
        return FALSE;
    g_autoptr(json_t) settings = params ? node_to_json(params) : json_object();
    g_autofree char *settings_text = json_to_text(settings);
    g_autofree char *seed = g_strdup_printf("%u", (unsigned)(spec->seed % G_MAXINT32));
    spec->name = g_strdup(value->text);
    spec->arguments =
        g_strdupv((char *[]){ (char *)spec->def->base.name, spec->name, settings_text, seed, NULL });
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

static gboolean read_trained(learner_spec *spec, const config_node *value, const config_node *params,
                             GError **error)
{
    if (!value->text || !*value->text)
        return FAIL_AT(value, error, "trained must name a file that joblib or pickle saved");
    return read_arguments(spec, value, params, error);
}

static gboolean start_python(test_subject *self, GError **error)
{
    return learner_adapter_start((learner *)self, &(worker_program){ .python_adapter = "tabular" }, error);
}

const learner_def learner_sklearn = {
    .base.name = "sklearn",
    .base.summary = "An importable estimator, such as sklearn.svm.SVC",
    .flag_argument = "CLASS",
    .extra_key = "params",
    .read = read_sklearn,
    .base.start = start_python,
    .base.stop = learner_adapter_stop,
    .base.capabilities = SUBJECT_KEEPS_MODEL,
    .base.uses_python = TRUE,
    .base.run = learner_run,
    .fit_predict = learner_adapter_run,
};

const learner_def learner_python = {
    .base.name = "python",
    .base.summary = "Your own class with fit and predict",
    .flag_argument = "FILE:CLASS",
    .extra_key = "params",
    .read = read_python,
    .base.start = start_python,
    .base.stop = learner_adapter_stop,
    .base.capabilities = SUBJECT_KEEPS_MODEL,
    .base.uses_python = TRUE,
    .base.run = learner_run,
    .fit_predict = learner_adapter_run,
};

const learner_def learner_trained = {
    .base.name = "trained",
    .base.summary = "A fitted model that joblib or pickle saved",
    .flag_argument = "FILE",
    .read = read_trained,
    .base.start = start_python,
    .base.stop = learner_adapter_stop,
    .base.capabilities = SUBJECT_KEEPS_MODEL | SUBJECT_IS_TRAINED,
    .base.uses_python = TRUE,
    .base.run = learner_run,
    .fit_predict = learner_adapter_run,
};
