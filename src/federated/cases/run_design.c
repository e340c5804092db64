#include "federated/cases/run_design.h"

#include <string.h>

#include "engine/known_failure.h"
#include "federated/config/parameter.h"

enum { MAX_CHAIN = 8 };

static const char *relation_name(size_t index)
{
    return federated_relation_at(index) ? federated_relation_at(index)->base.name : NULL;
}

const param_spec item_keys[N_ITEM_KEYS + 1] = {
    [ITEM_RELATION] = { "relation", PARAM_CHOICE, .choices = relation_name, .summary = "Its name." },
    [ITEM_COMPOSE] = { "compose", PARAM_NODE, .summary = "Or a chain of those that expect the same model." },
    [ITEM_PARAMETER] = { "parameter", PARAM_TEXT, .summary = "A key, attack.X, defense.X or params.X." },
    [ITEM_VALUES] = { "values", PARAM_NODE, .summary = "Two or more, for the parameter." },
    [ITEM_METRIC] = { "metric", PARAM_TEXT, .summary = "accuracy by default; `model` compares all weights." },
    [ITEM_TOLERANCE] = { "tolerance", PARAM_REAL, .summary = "0.05 for a metric; 1e-5 for the model." },
    [ITEM_EXPECT] = { "expect", PARAM_CHOICE, .choices = rule_name,
                      .summary = "non_decreasing, non_increasing, exactly_equal or differs." },
    [ITEM_REPEATS] = { "repeats", PARAM_INTEGER, NULL, 1, RULE_MAX_REPEATS,
                       .summary = "Paired seeds; else one, and more for a violated step." },
    [ITEM_ROUNDS] = { "rounds", PARAM_INTEGER, NULL, 1, 1e5,
                      .summary = "num_rounds, for this relation alone." },
    [ITEM_WITH] = { "with", PARAM_NODE, .summary = "{parameter: value, ...}, set for this relation alone." },
    [ITEM_KNOWN_FAILURE] = KNOWN_FAILURE_KEY,
};

run_design *run_design_new(scenario *setup, const config_node *item)
{
    run_design *planned = g_new(run_design, 1);
    *planned = (run_design){ .setup = setup,
                             .item = item,
                             .steps = g_ptr_array_new(),
                             .relation = "",
                             .metric = METRIC_MODEL,
                             .rule = RULE_EXACTLY_EQUAL,
                             .n_repeats = 1,
                             .remarks = g_string_new(NULL),
                             .points = g_array_new(FALSE, FALSE, sizeof(case_point)) };
    return planned;
}

void run_design_add_step(run_design *planned, const federated_relation *relation)
{
    planned->relation = node_scalar(planned->setup->arena, planned->item, "%s%s%s", planned->relation,
                                    planned->steps->len ? "+" : "", relation->base.name)
                            ->text;
    planned->about_masks |= relation->about_masks;
    planned->neutralizes |= relation->neutralizes;
    g_ptr_array_add(planned->steps, (void *)relation);
}

static gboolean read_chain(run_design *planned, GError **error)
{
    const config_node *chain = planned->keys[ITEM_COMPOSE].node;
    if (chain->kind != NODE_LIST || chain->count < 1 || chain->count > MAX_CHAIN)
        return FAIL_AT(chain, error,
                       "compose takes a list of 1 to %d relations, such as [client_split, client_order]",
                       MAX_CHAIN);
    for (size_t i = 0; i < chain->count; i++) {
        const int index = choose(chain->items[i], "relation", relation_name, NULL, error);
        if (index < 0)
            return FALSE;
        const federated_relation *def = federated_relation_at(index);
        if (!def->transform)
            return FAIL_AT(chain->items[i], error,
                           "%s is a %s; only relations that expect the same model compose", def->base.name,
                           def->base.control ? "control"
                           : def->probe      ? "probe"
                                             : "sweep");
        run_design_add_step(planned, def);
    }
    return TRUE;
}

static gboolean read_steps(run_design *planned, GError **error)
{
    const param_value *relation = &planned->keys[ITEM_RELATION];
    if (relation->set == planned->keys[ITEM_COMPOSE].set)
        return FAIL_AT(planned->item, error,
                       "each item of testing.metamorphic needs either 'relation' or 'compose'");
    if (!relation->set)
        return read_chain(planned, error);
    run_design_add_step(planned, federated_relation_at(relation->integer));
    return TRUE;
}

static run_spec *read_base(scenario *setup, const config_node *settings, const config_node *changes,
                           GError **error)
{
    if (!node_expect_map(changes, "with", error))
        return NULL;
    for (size_t i = 0; i < node_count(changes); i++) {
        g_autoptr(run_spec) so_far = run_spec_read(settings, (client_layout){ 0 }, error);
        parameter_address address;
        if (!so_far || !parameter_find(changes->keys[i], so_far, FALSE, &address, error))
            return NULL;
        settings = parameter_set(setup->arena, settings, &address, changes->items[i]);
    }
    return run_spec_read(settings, (client_layout){ 0 }, error);
}

/* Minibatch training amplifies rounding, so relations that allow for rounding run few rounds. */
static const config_node *with_own_rounds(run_design *planned, const run_spec *base)
{
    const param_value *asked = &planned->keys[ITEM_ROUNDS];
    unsigned rounds = 0;
    for (guint i = 0; i < planned->steps->len; i++)
        rounds = MAX(rounds, ((const federated_relation *)planned->steps->pdata[i])->rounds);
    planned->extra_rounds = rounds && asked->integer > rounds;
    rounds = asked->set ? asked->integer : rounds ? rounds : base->n_rounds;
    return node_with(planned->setup->arena, base->settings, "num_rounds",
                     node_scalar(planned->setup->arena, planned->item, "%u", rounds));
}

/* A control or a probe has one point, from which its method makes its own runs. */
static gboolean plan_control(run_design *planned, const run_spec *base, GError **error)
{
    const gboolean is_probed = run_design_first_step(planned)->probe != NULL;
    for (item_key key = ITEM_PARAMETER; key < N_ITEM_KEYS; key++)
        if (planned->keys[key].set && key != (is_probed ? ITEM_KNOWN_FAILURE : ITEM_ROUNDS) &&
            key != ITEM_WITH)
            return FAIL_AT(planned->keys[key].node, error, "%s %s, and takes no '%s'", planned->relation,
                           is_probed ? "chooses its own runs" : "is a control", item_keys[key].name);
    if (!run_design_add_point(planned, (case_point){ .label = "as it is" },
                              (variant){ base->settings, base->layout }, error))
        return FALSE;
    planned->base = request_new(case_point_at(planned, 0)->specs[0], 0);
    return TRUE;
}

static gboolean plan_points(run_design *planned, const run_spec *base, GError **error)
{
    const federated_relation *first = run_design_first_step(planned);
    const param_value *keys = planned->keys;
    const gboolean asks_for_sweep =
        (keys[ITEM_PARAMETER].set || keys[ITEM_VALUES].set) && !keys[ITEM_COMPOSE].set;
    planned->n_repeats = keys[ITEM_REPEATS].set ? keys[ITEM_REPEATS].integer : 1;
    if (first->base.control || first->probe)
        return plan_control(planned, base, error);
    const gboolean is_sweep = !first->transform || (first->also_sweeps && asks_for_sweep);
    return (is_sweep ? plan_sweep : plan_pairs)(planned, base, error);
}

run_design *run_design_read(scenario *setup, const config_node *settings, const config_node *item,
                            GError **error)
{
    if (item->kind == NODE_SCALAR) {
        node_set_error(item, error, "write each relation as {relation: %s}", item->text);
        return NULL;
    }
    g_autoptr(run_design) planned = run_design_new(setup, item);
    if (!params_read(item_keys, item, NULL, "this relation", planned->keys, error) ||
        !known_failure_check(&planned->keys[ITEM_KNOWN_FAILURE], error))
        return NULL;
    g_autoptr(run_spec) changed = read_base(setup, settings, planned->keys[ITEM_WITH].node, error);
    if (!changed || !read_steps(planned, error))
        return NULL;
    if (run_design_first_step(planned)->needs_expect &&
        node_get(changed->settings, "params") != node_get(settings, "params"))
        planned->config_params = node_get(settings, "params");
    g_autoptr(run_spec) base = run_spec_read(with_own_rounds(planned, changed), changed->layout, error);
    return base && plan_points(planned, base, error) ? g_steal_pointer(&planned) : NULL;
}

run_design *run_design_redo(const run_design *original, scenario *setup, const run_spec *base,
                            const relation_step *steps, size_t n_steps)
{
    g_autoptr(run_design) planned = run_design_new(setup, original->item);
    memcpy(planned->keys, original->keys, sizeof planned->keys);
    for (size_t i = 0; i < n_steps; i++)
        run_design_add_step(planned, (const federated_relation *)steps[i].relation);
    g_autoptr(GError) error = NULL;
    if (!plan_points(planned, base, &error) || !scenario_load(setup, &error))
        return NULL;
    run_design_request(planned);
    return g_steal_pointer(&planned);
}

run_design *run_design_unlisted(scenario *setup, const federated_relation *relation, const run_spec *base)
{
    run_design *planned = run_design_new(setup, setup->root);
    run_design_add_step(planned, relation);
    planned->base = request_new(base, 0);
    g_array_append_vals(planned->points, &(case_point){ .specs = &planned->base->spec }, 1);
    return planned;
}

void run_design_free(run_design *planned)
{
    if (!planned)
        return;
    input_free((test_input *)planned->base);
    g_ptr_array_unref(planned->steps);
    g_array_unref(planned->points);
    g_string_free(planned->remarks, TRUE);
    g_free(planned->skip_reason);
    g_free(planned);
}

variant variant_reseed(scenario *setup, const run_spec *spec, size_t n_later)
{
    const guint64 seed = ((guint64)spec->keys[KEY_SEED].integer + n_later) & G_MAXINT64;
    return (variant){ scenario_with_number(setup, spec->settings, "seed", seed), spec->layout };
}

gboolean case_point_resolve(case_point *point, const run_design *planned, variant run, GError **error)
{
    scenario *setup = planned->setup;
    point->specs = scenario_keep(setup, g_new(const run_spec *, planned->n_repeats));
    for (size_t i = 0; i < planned->n_repeats; i++) {
        if (!(point->specs[i] = scenario_spec(setup, run.settings, run.layout, error)))
            return FALSE;
        run = variant_reseed(setup, point->specs[i], 1);
    }
    return TRUE;
}

gboolean run_design_add_point(run_design *planned, case_point point, variant run, GError **error)
{
    if (!case_point_resolve(&point, planned, run, error))
        return FALSE;
    g_array_append_val(planned->points, point);
    return TRUE;
}

void run_design_add_chance(run_design *planned)
{
    const run_spec **first = case_point_at(planned, 0)->specs;
    if (planned->rule == RULE_DIFFERS && !run_spec_can(first[0], SUBJECT_BUILT_IN))
        planned->reference = (case_point){ .label = "the first value again", .fresh = TRUE, .specs = first };
}

void run_design_request(run_design *planned)
{
    for (size_t i = 0; i < run_design_n_points(planned); i++) {
        case_point *point = (case_point *)case_point_at(planned, i);
        /* The controls of an outside subject compare its first point's weights. */
        const gboolean wants_weights =
            run_design_is_on_model(planned) || (i == 0 && !run_spec_can(point->specs[0], SUBJECT_BUILT_IN));
        point->requests = scenario_keep(planned->setup, g_new(run_request *, planned->n_repeats));
        for (size_t repeat = 0; repeat < planned->n_repeats; repeat++)
            point->requests[repeat] =
                request_add(planned->setup, point->specs[repeat],
                            (point->fresh ? WANTS_FRESH : 0) | (wants_weights ? WANTS_WEIGHTS : 0));
    }
}
