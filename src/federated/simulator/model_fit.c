#include "federated/simulator/model_fit.h"

#include "data/rows/raw_data.h"
#include "federated/simulator/plugin.h"

static gboolean describe_model(run_spec *spec, GError **error)
{
    const labelled_data *data = spec->data;
    const param_value *name = &spec->keys[KEY_MODEL];
    if (data->target == TARGET_OTHER)
        return FAIL_AT(run_spec_where(spec, KEY_DATASET), error,
                       "Instar trains on one number a row, or one of at most %d classes; for this y, use "
                       "framework: python or command",
                       DATA_MAX_CLASSES);
    if (spec->model_source != MODEL_BUILT_IN)
        return data->form == FORM_IMAGES || npy_holds_numbers(&data->x_row) ||
               FAIL_AT(run_spec_where(spec, KEY_DATASET), error,
                       "a PyTorch model needs real numbers or token ids, but x has the type %s; the Hub's "
                       "texts need a tokenizer",
                       npy_type_text(&data->x_row).text);
    if (data->form == FORM_IMAGES) {
        spec->model = nn_model_describe(name->integer, data->channels, data->classes);
        return TRUE;
    }
    if (data->x_row.kind != 'f' || data->x_row.item_size != sizeof(float))
        return FAIL_AT(run_spec_where(spec, KEY_DATASET), error,
                       "the model %s needs real numbers, but x has the type %s; use an hf: model, or a model "
                       "or a program of your own",
                       name->text, npy_type_text(&data->x_row).text);
    if (!nn_architecture_takes_rows(name->integer))
        return FAIL_AT(run_spec_where(spec, KEY_MODEL), error,
                       "the model %s takes only images; for rows, use MLP or Linear", name->text);
    spec->model = nn_model_describe_rows(name->integer, data->x_row.n_items,
                                         data->target == TARGET_NUMBER ? NN_NUMERIC : data->classes);
    return TRUE;
}

static gboolean check_plugin(const plugin *self, const run_spec *spec, GError **error)
{
    const labelled_data *data = spec->data;
    const int patch = params_find(self->def->params, "patch_size");
    if (data->target != TARGET_CLASS && (self->def->poison || patch >= 0))
        return FAIL_AT(
            self->node, error,
            "%s changes a row's class, but the target is a number; attack the update, as sign_flip does",
            self->name);
    return patch < 0 || data->form == FORM_IMAGES ||
           (size_t)self->args[patch].integer < data->x_row.n_items ||
           FAIL_AT(self->node, error,
                   "a patch sets patch_size of a row's %zu features, and must leave some; lower patch_size "
                   "from %.0f",
                   data->x_row.n_items, self->args[patch].real);
}

gboolean model_fit_to_data(run_spec *spec, GError **error)
{
    if (!describe_model(spec, error))
        return FALSE;
    for (size_t i = 0; i < spec->n_plugins; i++)
        if (!check_plugin(&spec->plugins[i], spec, error))
            return FALSE;
    return !spec->per_client || spec->data->target == TARGET_CLASS ||
           FAIL_AT(run_spec_where(spec, KEY_METRICS), error,
                   "per_client is an accuracy, but the target is a number");
}
