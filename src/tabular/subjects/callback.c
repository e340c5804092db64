/* {callback: NAME}: a function of the program that links libinstar. */
#include <instar/instar.h>
#include <locale.h>

#include "base/text.h"
#include "tabular/subjects/learner.h"

#define UNANSWERED (INSTAR_ABSTAIN - 1)

static gboolean read_callback(learner_spec *spec, const config_node *value, const config_node *params,
                              GError **error)
{
    if (value->kind != NODE_SCALAR || !*value->text)
        return FAIL_AT(value, error, "callback must be a name for the reports, as in {callback: my_tree}");
    spec->name = g_strconcat("callback ", value->text, NULL);
    return learner_spec_read_declared(spec, params, error);
}

static gboolean start_callback(test_subject *self, GError **error)
{
    const instar_options *host = self->options->host;
    if (!host)
        return FAIL(error, ERROR_INPUT,
                    "only a program that links libinstar can run a callback subject, by passing its "
                    "fit_predict to instar_run or instar_replay");
    self->capabilities |= (host->abilities & INSTAR_TAKES_WEIGHTS ? SUBJECT_WEIGHS_ROWS : 0) |
                          (host->abilities & INSTAR_MARKS_TIES ? SUBJECT_GIVES_SCORES : 0);
    return TRUE;
}

static const char *call_host(const instar_options *host, const learner_task *task, instar_prediction *replies)
{
    const data_table *train = task->train;
    g_autofree size_t *n_values = g_new(size_t, train->n_columns);
    g_autofree const char **names = g_new(const char *, train->n_columns);
    for (size_t i = 0; i < train->n_columns; i++) {
        n_values[i] = train->columns[i].nominal ? train->columns[i].n_values : 0;
        names[i] = train->columns[i].name;
    }
    const instar_task given = { .n_train = train->n_rows,
                                .n_test = task->test->n_rows,
                                .n_columns = train->n_columns,
                                .n_classes = train->n_classes,
                                .train = train->cells,
                                .labels = train->labels,
                                .weights = task->weights,
                                .test = task->test->cells,
                                .n_values = n_values,
                                .column_names = names,
                                .class_names = train->classes };
    const locale_t ours = uselocale(LC_GLOBAL_LOCALE);
    const char *refusal = host->fit_predict(&given, replies, host->data);
    uselocale(ours);
    return refusal;
}

static gboolean run_callback(learner *running, G_GNUC_UNUSED unsigned thread, const learner_task *task,
                             prediction *out, GError **error)
{
    const size_t n_test = task->test->n_rows;
    g_autofree instar_prediction *replies = g_new(instar_prediction, n_test);
    for (size_t row = 0; row < n_test; row++)
        replies[row] = (instar_prediction){ .label = UNANSWERED };
    const char *name = running->spec->name, *refusal = call_host(running->base.options->host, task, replies);
    if (refusal) {
        g_autofree char *cause = text_printable(refusal);
        return FAIL(error, ERROR_SUBJECT, "'%s' refused: %s", name, cause);
    }
    for (size_t row = 0; row < n_test; row++) {
        const uint32_t label = replies[row].label;
        if (label == UNANSWERED)
            return FAIL(error, ERROR_SUBJECT, "'%s' gave a short answer: predictions[%zu] has no label", name,
                        row);
        if (label >= task->train->n_classes && label != INSTAR_ABSTAIN)
            return FAIL(error, ERROR_SUBJECT, "'%s' gave an unknown label: %u, of %zu classes", name, label,
                        task->train->n_classes);
        out[row] = (prediction){ .label = label == INSTAR_ABSTAIN ? LABEL_ABSTAINED : label,
                                 .tie = replies[row].tie ? TIE_MARKED : 0 };
    }
    return TRUE;
}

const learner_def learner_callback = {
    .base.name = "callback",
    .base.capabilities = SUBJECT_IN_HOST,
    .extra_key = "params",
    .read = read_callback,
    .base.start = start_callback,
    .base.run = learner_run,
    .fit_predict = run_callback,
};
