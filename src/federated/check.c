#include "federated/check.h"

#include "engine/known_failure.h"
#include "federated/config/parameter.h"

enum { MAX_CHAIN = 8 };

static const char *relation_name(size_t index)
{
    return all_federated_relations[index] ? all_federated_relations[index]->name : NULL;
}

const param_spec check_keys[N_CHECK_KEYS + 1] = {
    [CHECK_RELATION] = { "relation", PARAM_CHOICE, .choices = relation_name, .summary = "Its name." },
    [CHECK_COMPOSE] = { "compose", PARAM_NODE, .summary = "Or a chain of those that expect the same model." },
    [CHECK_PARAMETER] = { "parameter", PARAM_TEXT, .summary = "A key, attack.X, defense.X or params.X." },
    [CHECK_VALUES] = { "values", PARAM_NODE, .summary = "Two or more, for the parameter." },
    [CHECK_METRIC] = { "metric", PARAM_TEXT,
                       .summary = "accuracy by default; `model` compares all weights." },
    [CHECK_TOLERANCE] = { "tolerance", PARAM_REAL, .summary = "0.05 for a metric; 1e-5 for the model." },
    [CHECK_EXPECT] = { "expect", PARAM_CHOICE, .choices = rule_name,
                       .summary = "non_decreasing, non_increasing, exactly_equal or differs." },
    [CHECK_REPEATS] = { "repeats", PARAM_INTEGER, "1", 1, RULE_MAX_REPEATS, .summary = "Paired seeds." },
    [CHECK_ROUNDS] = { "rounds", PARAM_INTEGER, NULL, 1, 1e5,
                       .summary = "num_rounds, for this relation alone." },
    [CHECK_WITH] = { "with", PARAM_NODE, .summary = "{parameter: value, ...}, set for this relation alone." },
    [CHECK_KNOWN_FAILURE] = KNOWN_FAILURE_KEY,
};

static gboolean read_chain(relation_check *check, const check_reader *reader, GError **error)
{
    const config_node *chain = reader->keys[CHECK_COMPOSE].node;
    if (chain->kind != NODE_LIST || chain->count < 1 || chain->count > MAX_CHAIN)
        return FAIL_AT(chain, error,
                       "compose takes a list of 1 to %d relations, such as [client_split, client_order]",
                       MAX_CHAIN);
    check->relation = "";
    for (size_t i = 0; i < chain->count; i++) {
        const int index = choose(chain->items[i], "relation", relation_name, NULL, error);
        if (index < 0)
            return FALSE;
        const relation_def *def = all_federated_relations[index];
        if (!def->transform)
            return FAIL_AT(chain->items[i], error,
                           "%s is a sweep; only relations that expect the same model compose", def->name);
        g_ptr_array_add(check->steps, (void *)def);
        check->relation =
            node_scalar(reader->setup->arena, chain, "%s%s%s", check->relation, i ? "+" : "", def->name)
                ->text;
    }
    return TRUE;
}

static gboolean read_steps(relation_check *check, const check_reader *reader, GError **error)
{
    const param_value *relation = &reader->keys[CHECK_RELATION];
    if (relation->set == reader->keys[CHECK_COMPOSE].set)
        return FAIL_AT(reader->entry, error,
                       "each item of testing.metamorphic needs either 'relation' or 'compose'");
    if (!relation->set)
        return read_chain(check, reader, error);
    g_ptr_array_add(check->steps, (void *)all_federated_relations[relation->integer]);
    check->relation = relation->text;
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
        settings = parameter_set(setup->arena, settings, so_far, &address, changes->items[i]);
    }
    return run_spec_read(settings, (client_layout){ 0 }, error);
}

/* Minibatch training amplifies rounding, so relations that allow for rounding run few rounds. */
static void choose_rounds(relation_check *check, check_reader *reader)
{
    const param_value *asked = &reader->keys[CHECK_ROUNDS];
    for (guint i = 0; i < check->steps->len; i++)
        reader->rounds = MAX(reader->rounds, ((const relation_def *)check->steps->pdata[i])->rounds);
    check->extra_rounds = reader->rounds && asked->integer > reader->rounds;
    reader->rounds = asked->set ? asked->integer : reader->rounds ? reader->rounds : reader->base->n_rounds;
    node_arena *arena = reader->setup->arena;
    reader->settings = node_with(arena, reader->base->settings, "num_rounds",
                                 node_scalar(arena, reader->entry, "%u", reader->rounds));
}

relation_check *check_read(scenario *setup, const config_node *settings, const config_node *entry,
                           GError **error)
{
    check_reader reader = { .setup = setup, .entry = entry };
    if (entry->kind == NODE_SCALAR) {
        node_set_error(entry, error, "write each relation as {relation: %s}", entry->text);
        return NULL;
    }
    if (!params_read(check_keys, entry, NULL, "this relation", reader.keys, error) ||
        !known_failure_check(&reader.keys[CHECK_KNOWN_FAILURE], error))
        return NULL;
    g_autoptr(run_spec) base = read_base(setup, settings, reader.keys[CHECK_WITH].node, error);
    if (!(reader.base = base))
        return NULL;
    g_autoptr(relation_check) check = g_new(relation_check, 1);
    *check = (relation_check){ .steps = g_ptr_array_new(),
                               .n_repeats = reader.keys[CHECK_REPEATS].integer,
                               .known_failure = reader.keys[CHECK_KNOWN_FAILURE].text,
                               .remarks = g_string_new(NULL),
                               .points = g_array_new(FALSE, FALSE, sizeof(check_point)) };
    if (!read_steps(check, &reader, error))
        return NULL;
    for (guint i = 0; i < check->steps->len; i++) {
        check->about_masks |= ((const relation_def *)check->steps->pdata[i])->about_masks;
        check->neutralizes |= ((const relation_def *)check->steps->pdata[i])->neutralizes;
    }
    choose_rounds(check, &reader);
    const relation_def *def = check_first_step(check);
    const gboolean asks_for_sweep = reader.keys[CHECK_PARAMETER].set || reader.keys[CHECK_VALUES].set;
    const gboolean sweeps =
        !def->transform || (def->sweeps && asks_for_sweep && !reader.keys[CHECK_COMPOSE].set);
    return (sweeps ? check_plan_sweep : check_plan_pairs)(check, &reader, error) ? g_steal_pointer(&check)
                                                                                 : NULL;
}

void check_free(relation_check *check)
{
    if (!check)
        return;
    g_ptr_array_unref(check->steps);
    g_array_unref(check->points);
    g_string_free(check->remarks, TRUE);
    g_free(check->skip_reason);
    g_free(check);
}

gboolean check_point_resolve(check_point *point, const relation_check *check, scenario *setup, variant run,
                             GError **error)
{
    point->specs = g_new(const run_spec *, check->n_repeats);
    g_ptr_array_add(setup->arena, point->specs);
    for (size_t i = 0; i < check->n_repeats; i++) {
        if (!(point->specs[i] = scenario_spec(setup, run.settings, run.layout, error)))
            return FALSE;
        const guint64 next_seed = ((guint64)point->specs[i]->keys[KEY_SEED].integer + 1) & G_MAXINT64;
        run.settings = node_with(setup->arena, run.settings, "seed",
                                 node_scalar(setup->arena, run.settings, "%" G_GUINT64_FORMAT, next_seed));
    }
    return TRUE;
}

char *check_title(const relation_check *check)
{
    if (check->parameter)
        return g_strdup_printf("%s (%s, metric=%s)", check->relation, check->parameter, check->metric);
    return g_strdup_printf("%s (metric=%s)", check->relation, check->metric);
}
