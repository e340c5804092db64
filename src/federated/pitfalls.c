/* `instar pitfalls`: the usual weak spots of a federated experiment, read off its config. The ids are
 * FLTest's. */
#include "federated/subjects/framework.h"
#include "federated/suite.h"

typedef struct {
    const scenario *setup;
    const grid_run *runs;
    size_t n_runs;
} experiment;

/* ---- Questions about all runs together ---- */

#define SIMPLE_ATTACKS NAMES("gaussian", "label_flip", "sign_flip")
#define PERTURBING_DEFENSES NAMES("gradient_noise", "norm_clip")
#define MASKING_DEFENSES NAMES("secure_aggregation", "mpc_aggregation")

typedef enum { AMONG, OUTSIDE } membership;

static gboolean has_plugin(const experiment *self, plugin_kind kind, membership wanted,
                           const char *const *names)
{
    for (const grid_run *run = self->runs; run != self->runs + self->n_runs; run++)
        for (const plugin *each = run->spec->plugins; each != run->spec->plugins + run->spec->n_plugins;
             each++)
            if (each->kind == kind && g_strv_contains(names, each->name) == (wanted == AMONG))
                return TRUE;
    return FALSE;
}

static gboolean has_any(const experiment *self, plugin_kind kind)
{
    return has_plugin(self, kind, OUTSIDE, NAMES(NULL));
}

static gboolean is_always(const experiment *self, run_key key, const char *const *values)
{
    for (const grid_run *run = self->runs; run != self->runs + self->n_runs; run++)
        if (!run->spec->keys[key].text || !g_strv_contains(values, run->spec->keys[key].text))
            return FALSE;
    return TRUE;
}

static gboolean has_defense_that(const experiment *self, const char *name,
                                 gboolean (*test)(const plugin *defense))
{
    for (const grid_run *run = self->runs; run != self->runs + self->n_runs; run++)
        for (const plugin *each = run->spec->plugins; each != run->spec->plugins + run->spec->n_plugins;
             each++)
            if (each->kind == PLUGIN_DEFENSE && g_str_equal(each->name, name) && test(each))
                return TRUE;
    return FALSE;
}

static gboolean mentions(const config_node *node, const char *text)
{
    for (size_t i = 0; i < node_count(node); i++)
        if (mentions(node->items[i], text))
            return TRUE;
    return node && node->text && g_ascii_strcasecmp(node->text, text) == 0;
}

/* ---- The triggers ---- */

static gboolean lacks_attacks(const experiment *self)
{
    return !has_any(self, PLUGIN_ATTACK);
}

static gboolean has_only_simple_attacks(const experiment *self)
{
    return has_any(self, PLUGIN_ATTACK) && !has_plugin(self, PLUGIN_ATTACK, OUTSIDE, SIMPLE_ATTACKS);
}

static gboolean has_only_mnist(const experiment *self)
{
    return is_always(self, KEY_DATASET, NAMES("mnist"));
}

static gboolean has_only_benchmarks(const experiment *self)
{
    return !has_only_mnist(self) &&
           is_always(self, KEY_DATASET, NAMES("mnist", "fashion_mnist", "cifar10", "cifar100", "digits"));
}

static gboolean has_only_iid(const experiment *self)
{
    return is_always(self, KEY_DISTRIBUTION, NAMES("iid"));
}

static gboolean lacks_per_client(const experiment *self)
{
    for (const grid_run *run = self->runs; run != self->runs + self->n_runs; run++)
        if (run->spec->per_client)
            return FALSE;
    return TRUE;
}

static gboolean lacks_privacy_attacks(const experiment *self)
{
    return !has_plugin(self, PLUGIN_ATTACK, AMONG, NAMES("dlg", "membership_inference"));
}

static gboolean lacks_lossless_check(const experiment *self)
{
    return has_plugin(self, PLUGIN_DEFENSE, AMONG, MASKING_DEFENSES) &&
           !mentions(node_get(self->setup->testing, "metamorphic"), "secagg_lossless") &&
           !mentions(node_get(self->setup->testing, "extra"), "secagg_lossless");
}

static gboolean has_masks_and_robust_rule(const experiment *self)
{
    return has_plugin(self, PLUGIN_DEFENSE, AMONG, MASKING_DEFENSES) &&
           has_plugin(self, PLUGIN_DEFENSE, AMONG, NAMES("krum", "trimmed_mean", "median"));
}

static gboolean has_only_perturbing_defenses(const experiment *self)
{
    return has_any(self, PLUGIN_DEFENSE) && !has_plugin(self, PLUGIN_DEFENSE, OUTSIDE, PERTURBING_DEFENSES) &&
           has_plugin(self, PLUGIN_ATTACK, OUTSIDE, SIMPLE_ATTACKS);
}

static gboolean adds_no_noise(const plugin *defense)
{
    return plugin_number(defense, "sigma") == 0;
}

static gboolean adds_loud_noise(const plugin *defense)
{
    return plugin_number(defense, "sigma") >= 1;
}

static gboolean draws_no_masks(const plugin *defense)
{
    return plugin_number(defense, "mask_scale") <= 0;
}

static gboolean drops_clients(const plugin *defense)
{
    return plugin_number(defense, "dropout_rate") > 0;
}

static gboolean has_small_ring(const plugin *defense)
{
    return plugin_number(defense, "modulus") < exp2(plugin_number(defense, "quant_bits") + 1);
}

static gboolean rounds_coarsely(const plugin *defense)
{
    return plugin_number(defense, "quant_bits") < 8;
}

/* ---- The pitfalls ---- */

typedef enum { HIGH, MEDIUM, LOW, N_SEVERITIES } severity;

typedef struct {
    const char *id;
    severity severity;
    const char *title, *explanation, *advice;
    const char *counter_experiment; /* Keys of a config. */
    /* Either a question about the whole, or one about each defense of a name. */
    gboolean (*is_found)(const experiment *self);
    const char *defense;
    gboolean (*is_found_in)(const plugin *defense);
} pitfall;

#define STRONG_ATTACKS \
    "attacks:\n  - {name: backdoor, target_clients: [0]}\n  - {name: model_replacement, target_clients: " \
    "[0]}"
#define NOISE_SWEEP \
    "defenses: [{name: gradient_noise}]\ntesting:\n  metamorphic:\n" \
    "    - {relation: dp_noise, parameter: defense.sigma, values: [0.001, 0.01, 0.1]}"
#define SOUND_MASKS(name) \
    "defenses: [{name: " name "}]\ntesting:\n  metamorphic:\n    - {relation: secagg_matches_plain}"

static const pitfall pitfalls[] = {
    { "P1_threat_models", HIGH, "No attack",
      "No run has an attacker, so the results say nothing of robustness.",
      "Add an attack that is made to survive the mean.", STRONG_ATTACKS, .is_found = lacks_attacks },
    { "P1_threat_models", MEDIUM, "Only simple attacks",
      "Noise, flipped labels and flipped signs are the attacks that defenses stop most easily.",
      "Add a backdoor, model_replacement or little_is_enough.", STRONG_ATTACKS,
      .is_found = has_only_simple_attacks },
    { "P2_dataset", MEDIUM, "Only MNIST",
      "Nearly every method does well on MNIST, so it hides their differences.", "Add a harder data set.",
      "dataset: [mnist, fashion_mnist, cifar10]", .is_found = has_only_mnist },
    { "P2_dataset", LOW, "Only pooled benchmarks", "These images were not gathered by separate clients.",
      "Add data that comes with its owners, and split it by them.",
      "dataset: femnist\ndata_distribution: natural", .is_found = has_only_benchmarks },
    { "P3_iid_only", HIGH, "Only IID shards",
      "Honest clients then send like updates, which flatters both the mean and every robust rule.",
      "Add skewed shards.", "data_distribution: [iid, dirichlet, pathological]", .is_found = has_only_iid },
    { "P3_no_personalized", MEDIUM, "No accuracy by client",
      "One accuracy over the test rows can hide a client that the model fails.",
      "Record per_client, and read per_client_acc_min.", "metrics: [accuracy, loss, per_client]",
      .is_found = lacks_per_client },
    { "P4_misconfig_dp", HIGH, "Noise of size 0",
      "With sigma 0, gradient_noise only clips, and hides nothing.",
      "Give sigma a value above 0, and sweep it.", NOISE_SWEEP, .defense = "gradient_noise",
      .is_found_in = adds_no_noise },
    { "P4_misconfig_dp", LOW, "Very loud noise",
      "sigma is the deviation of each weight's noise, not a multiple of clip_norm; 1 or more drowns the "
      "model.",
      "Sweep smaller values.", NOISE_SWEEP, .defense = "gradient_noise", .is_found_in = adds_loud_noise },
    { "P4_misconfig_secagg", HIGH, "Masks of size 0",
      "With mask_scale 0, the server sees every upload as it is.", "Give mask_scale a value above 0.",
      SOUND_MASKS("secure_aggregation"), .defense = "secure_aggregation", .is_found_in = draws_no_masks },
    { "P4_misconfig_secagg", HIGH, "Dropouts under masks",
      "The masks of a client that drops out stay in the sum, and nothing repairs them.",
      "Set dropout_rate to 0, unless that fault is what you study.", SOUND_MASKS("mpc_aggregation"),
      .defense = "mpc_aggregation", .is_found_in = drops_clients },
    { "P4_misconfig_secagg", HIGH, "A ring that is too small",
      "With this modulus and quant_bits, the ring cannot hold a sum of 1, so the aggregate wraps around.",
      "Raise modulus, or lower quant_bits.", SOUND_MASKS("mpc_aggregation"), .defense = "mpc_aggregation",
      .is_found_in = has_small_ring },
    { "P4_misconfig_secagg", MEDIUM, "Coarse quantization",
      "With under 8 quant_bits, rounding can erase small updates.", "Use the default, 16.",
      SOUND_MASKS("mpc_aggregation"), .defense = "mpc_aggregation", .is_found_in = rounds_coarsely },
    { "P4_untested_secagg", MEDIUM, "Masks are not checked",
      "No listed relation checks that the masks cancel.",
      "List secagg_lossless, or run the default suite, which has it.",
      "testing:\n  metamorphic:\n    - {relation: secagg_lossless, values: [1, 2, 3]}",
      .is_found = lacks_lossless_check },
    { "P4_secagg_vs_robust", MEDIUM, "Masks and a robust rule",
      "A robust rule needs the single uploads that masks hide, so one server cannot have both.",
      "Keep them in separate runs, and claim for each run only what its own defense gives.",
      "runs:\n  - {name: masked, defenses: [{name: secure_aggregation}]}\n"
      "  - {name: robust, defenses: [{name: median}]}",
      .is_found = has_masks_and_robust_rule },
    { "P5_subtle_leakage", MEDIUM, "No privacy attack",
      "Nothing measures what the model or an upload gives away.", "Add membership_inference or dlg.",
      "attacks: [{name: membership_inference}]", .is_found = lacks_privacy_attacks },
    { "P6_user_expertise", LOW, "Only clipping and noise",
      "They bound an attacker's update, but do not remove it from the mean.", "Compare with a robust rule.",
      "runs:\n  - {name: clipped, defenses: [{name: norm_clip}]}\n  - {name: robust, defenses: [{name: "
      "median}]}",
      .is_found = has_only_perturbing_defenses },
};

/* The most severe come first. */
static GPtrArray *find_pitfalls(const experiment *self)
{
    GPtrArray *found = g_ptr_array_new();
    for (severity level = HIGH; level < N_SEVERITIES; level++)
        for (const pitfall *each = pitfalls; each != pitfalls + G_N_ELEMENTS(pitfalls); each++)
            if (each->severity == level &&
                (each->defense ? has_defense_that(self, each->defense, each->is_found_in)
                               : each->is_found(self)))
                g_ptr_array_add(found, (void *)each);
    return found;
}

static void append_banner(GString *out, const char *title, const char *name)
{
    g_autofree char *rule = g_strnfill(70, '=');
    g_string_append_printf(out, "\n%s\n%s%s\n%s\n", rule, title, name, rule);
}

static void append_report(GString *out, const char *name, const GPtrArray *found)
{
    append_banner(out, "PITFALL CHECK: ", name);
    for (guint i = 0; i < found->len; i++) {
        const pitfall *each = found->pdata[i];
        g_string_append_printf(out, "  [%-6s] %s  (%s)\n           %s\n           → %s\n",
                               NAMES("HIGH", "MEDIUM", "LOW")[each->severity], each->title, each->id,
                               each->explanation, each->advice);
    }
    if (!found->len) {
        g_string_append(out, "  None of the known pitfalls was found.\n");
        return;
    }
    append_banner(out, "COUNTER-EXPERIMENTS", "");
    g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < found->len; i++) {
        const pitfall *each = found->pdata[i];
        if (g_hash_table_add(shown, (void *)each->id))
            g_string_append_printf(out, "# %s\n%s\n\n", each->id, each->counter_experiment);
    }
}

gboolean federated_pitfalls(const config *file, GString *out, GError **error)
{
    const suite_options options = { 0 };
    g_autoptr(scenario) setup = scenario_read(file, &options, error);
    experiment whole = { .setup = setup };
    if (!setup || !(whole.runs = scenario_cells(setup, &whole.n_runs, error)))
        return FALSE;
    for (const grid_run *run = whole.runs; run != whole.runs + whole.n_runs; run++)
        if (run_spec_can(run->spec, SUBJECT_OWNS_DATA))
            return FAIL_AT(
                run_spec_where(run->spec, KEY_APP), error,
                "an app chooses its own data and attacks, so the config does not show its pitfalls");
    g_autoptr(GPtrArray) found = find_pitfalls(&whole);
    append_report(out, setup->name, found);
    return TRUE;
}
