#include "federated/app/relation.h"
#include "federated/cases/run_design.h"
#include "federated/config/dataset.h"
#include "federated/config/diff_settings.h"
#include "federated/config/hub.h"
#include "federated/simulator/detection.h"
#include "federated/simulator/python_plugin.h"
#include "federated/suite.h"

static void append_row(GString *out, const char *name, const char *summary)
{
    g_string_append_printf(out, "  %-22s %s\n", name, summary);
}

static void append_plugins(GString *out, const char *title, plugin_kind kind)
{
    g_string_append_printf(out, "\n%s:\n", title);
    for (const plugin_def *const *def = plugin_kinds[kind].registry; *def; def++) {
        append_row(out, (*def)->name, (*def)->summary);
        params_describe((*def)->params, out);
        g_autofree char *metrics = (*def)->metrics ? g_strjoinv(", ", (char **)(*def)->metrics) : NULL;
        if (metrics)
            g_string_append_printf(out, "      records %s\n", metrics);
    }
    append_row(out, PYTHON_PLUGIN, plugin_kinds[kind].in_python->summary);
}

static void append_probes(GString *out, const char *title, gboolean is_trait)
{
    g_string_append_printf(out, "\n%s:\n", title);
    for (const federated_relation *const *def = all_probes; *def; def++)
        if ((*def)->is_trait == is_trait)
            append_row(out, (*def)->base.name, (*def)->base.summary);
}

void federated_catalogue(GString *out)
{
    g_string_append(out, "Federated relations:\n");
    for (const federated_relation *const *def = all_federated_relations; *def; def++)
        append_row(out, (*def)->base.name, (*def)->base.summary);
    g_string_append(out, "  Each takes:\n");
    params_describe(item_keys, out);
    append_probes(out, "The default federated suite (a list can name these too)", FALSE);
    append_probes(out, "Federated traits (testing.traits lists the intended ones)", TRUE);
    g_string_append(out, "\nRelations and traits of a Flower app:\n");
    for (const app_relation *const *def = all_app_relations; *def; def++)
        append_row(out, (*def)->base.name, (*def)->base.summary);
    g_string_append(out, "\nFrameworks:\n");
    for (const framework_def *const *def = all_frameworks; *def; def++)
        append_row(out, (*def)->base.name, (*def)->base.summary);
    append_plugins(out, "Attacks", PLUGIN_ATTACK);
    append_plugins(out, "Defenses", PLUGIN_DEFENSE);
    g_string_append(out, "\nMetrics:\n");
    append_row(out, "accuracy, loss", "On the test rows.");
    append_row(out, "r2", "In place of accuracy, for a numeric target: the share of its variance explained.");
    append_row(out, "gm_weight_sum", "The sum of the global model's weights.");
    append_row(out, "per_client",
               "Records per_client_acc_mean and per_client_acc_min, if listed under metrics.");
    append_row(out, "detection", "How well fldetector's flags match the attackers, if listed under metrics.");
    g_autofree char *detection = g_strjoinv(", ", (char **)detection_metrics);
    g_string_append_printf(out, "      records %s\n", detection);
    append_row(out, METRIC_MODEL, "All the weights; reports hold their model_sha256.");
    g_string_append(out, "\nModels:\n");
    for (size_t i = 0; nn_architecture_name(i); i++)
        append_row(out, nn_architecture_name(i), nn_architecture_summary(i));
    for (size_t i = 0; model_name(i); i++)
        if (model_source_of(model_name(i)) == MODEL_TORCHVISION)
            append_row(out, model_name(i), "From torchvision, untrained; trains in PyTorch.");
    append_row(out, "hf:ID", "From the Hugging Face Hub or a folder, untrained; trains in PyTorch.");
    append_row(out, "FILE.py:FUNCTION", "Your own: FUNCTION(input_shape, num_classes) gives a torch module.");
    g_string_append(out, "\nDatasets:\n");
    for (size_t i = 0; image_dataset_name(i); i++)
        append_row(out, image_dataset_name(i), image_dataset_summary(i));
    for (size_t i = 0; hub_dataset_at(i); i++)
        append_row(out, hub_dataset_at(i)->name, hub_dataset_at(i)->summary);
    append_row(out, "OWNER/NAME", "Images or texts from the Hugging Face Hub, or a folder in its layout.");
    g_string_append(out, "\nKeys of a federated config:\n");
    params_describe(run_keys, out);
    dataset_describe(out);
    g_string_append(out, "  Under testing.differential:\n");
    params_describe(diff_keys, out);
}
