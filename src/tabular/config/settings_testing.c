/* The `testing:` part of a tabular config. */
#include <string.h>

#include "config/schema.h"
#include "engine/compose.h"
#include "engine/known_failure.h"
#include "engine/selection.h"
#include "tabular/config/settings.h"
#include "tabular/relations/own/own_relation.h"

static const char *direction_name(size_t index)
{
    return index == 0 ? "non_decreasing" : index == 1 ? "non_increasing" : NULL;
}

enum { RELATION, COMPOSE, CASES, REQUIRED, SCORES, KNOWN_FAILURE, COLUMN, LABEL, EXPECT, N_ITEM_KEYS };
static const param_spec item_keys[N_ITEM_KEYS + 1] = {
    [RELATION] = { "relation", PARAM_TEXT,
                   .summary = "Its name, an alias such as MR-2, or FILE:NAME for your own." },
    [COMPOSE] = { "compose", PARAM_NODE, .summary = "Or several, applied one after another." },
    [CASES] = { "cases", PARAM_INTEGER, .min = 1, .max = MAX_CASES,
                .summary = "In all, spread over the splits." },
    [REQUIRED] = { "required", PARAM_BOOL,
                   .summary = "Whether a violation fails, whatever the profile says." },
    [SCORES] = { "scores", PARAM_BOOL, .summary = "Whether a classifier's scores are compared too." },
    [KNOWN_FAILURE] = KNOWN_FAILURE_KEY,
    [COLUMN] = { "column", PARAM_TEXT, .summary = "Of invariant and monotonic." },
    [LABEL] = { "label", PARAM_TEXT, .summary = "Of monotonic or your own: the class whose score is meant." },
    [EXPECT] = { "expect", PARAM_CHOICE, "non_decreasing", .choices = direction_name,
                 .summary = "Of monotonic or your own." },
};

enum { DEPTH, COMPOSITE_CASES, N_COMPOSE_KEYS };
static const param_spec compose_keys[N_COMPOSE_KEYS + 1] = {
    [DEPTH] = { "depth", PARAM_INTEGER, "2", .min = 1, .max = 32,
                .summary = "The most steps in a composite." },
    [COMPOSITE_CASES] = { "cases", PARAM_INTEGER, .min = 1, .max = MAX_CASES,
                          .summary = "For each composite." },
};

static const char *relation_name(size_t index)
{
    return all_tabular_relations[index] ? all_tabular_relations[index]->base.name : NULL;
}

/* "MR-2" is one step and "MR-1.2" two. FALSE, and no step, for any other text. */
static gboolean read_alias(const char *text, GPtrArray *steps)
{
    if (!text || g_ascii_strncasecmp(text, "MR-", 3) != 0 || !text[3])
        return FALSE;
    const guint n_before = steps->len;
    g_auto(GStrv) numbers = g_strsplit(text + 3, ".", -1);
    for (char **number = numbers; *number; number++)
        for (const tabular_relation *const *each = all_tabular_relations; *each; each++)
            if ((*each)->base.alias && g_str_equal((*each)->base.alias + 3, *number))
                g_ptr_array_add(steps, (void *)*each);
    if (steps->len - n_before == g_strv_length(numbers))
        return TRUE;
    g_ptr_array_set_size(steps, (gint)n_before);
    return FALSE;
}

static gboolean read_steps(const config_node *node, GPtrArray *steps, GError **error)
{
    if (read_alias(node->text, steps))
        return TRUE;
    const int index = choose(node, "relation", relation_name, NULL, error);
    if (index >= 0)
        g_ptr_array_add(steps, (void *)all_tabular_relations[index]);
    return index >= 0 && (all_tabular_relations[index]->role != ROLE_RULE ||
                          FAIL_AT(node, error, "%s needs a column, as in {relation: %s, column: age}",
                                  node->text, node->text));
}

/* `values` is NULL for a bare "FILE:NAME". Its expect and label replace those of the relation. */
static gboolean read_own(testing_settings *testing, const config_node *target, const param_value *values,
                         GPtrArray *steps, GError **error)
{
    if (values && values[COLUMN].node)
        return FAIL_AT(values[COLUMN].node, error, "%s takes no column", target->text);
    stated_rule *stated = g_new0(stated_rule, 1);
    domain_rule *rule = &stated->rule;
    g_ptr_array_add(testing->rules, stated);
    g_ptr_array_add(steps, &stated->relation);
    if (!own_relation_load(&stated->relation, rule, testing->code, target, error))
        return FALSE;
    if (values && values[EXPECT].node)
        rule->direction = values[EXPECT].integer ? -1 : 1;
    if (values && values[LABEL].node)
        rule->label = values[LABEL].text;
    if (rule->direction)
        stated->relation.tasks = FOR_PREDICTORS;
    return rule->direction || !rule->label ||
           FAIL_AT(target, error, "a label needs an expect of non_decreasing or non_increasing");
}

static gboolean read_named(testing_settings *testing, const config_node *node, GPtrArray *steps,
                           GError **error)
{
    return own_relation_is_named(node->text) ? read_own(testing, node, NULL, steps, error)
                                             : read_steps(node, steps, error);
}

/* An item's `relation`, which gets a copy of its own if it states a rule. */
static gboolean read_relation(testing_settings *testing, const config_node *node, const param_value *values,
                              GPtrArray *steps, GError **error)
{
    if (own_relation_is_named(values[RELATION].text))
        return read_own(testing, values[RELATION].node, values, steps, error);
    g_autofree char *name = g_ascii_strdown(values[RELATION].text, -1);
    const tabular_relation *relation = tabular_relation_find(name);
    const gboolean is_rule = relation && relation->role == ROLE_RULE,
                   is_monotonic = is_rule && relation->tasks == FOR_PREDICTORS;
    for (int key = COLUMN; key <= EXPECT; key++)
        if (values[key].node && !(key == COLUMN ? is_rule : is_monotonic))
            return FAIL_AT(values[key].node, error, "%s takes no %s", values[RELATION].text,
                           item_keys[key].name);
    if (!values[COLUMN].set)
        return read_steps(values[RELATION].node, steps, error);
    stated_rule *stated = g_new(stated_rule, 1);
    *stated = (stated_rule){ *relation,
                             { .node = node,
                               .column = values[COLUMN].text,
                               .label = values[LABEL].text,
                               .direction = !is_monotonic            ? 0
                                            : values[EXPECT].integer ? -1
                                                                     : 1 } };
    stated->relation.rule = &stated->rule;
    g_ptr_array_add(testing->rules, stated);
    g_ptr_array_add(steps, &stated->relation);
    return TRUE;
}

/* A step is a name, or a map if it states a rule. */
static gboolean read_composite(testing_settings *testing, const config_node *list, GPtrArray *steps,
                               GError **error)
{
    if (!node_expect_list(list, "compose", error))
        return FALSE;
    for (size_t i = 0; i < node_count(list); i++) {
        const config_node *step = list->items[i];
        param_value values[N_ITEM_KEYS];
        if (!node_get(step, "relation")
                ? !read_named(testing, step, steps, error)
                : !node_check_keys(step,
                                   (const char *const[]){ "relation", "column", "label", "expect", NULL },
                                   "a step", error) ||
                      !params_read(item_keys, step, NULL, "a step", values, error) ||
                      !read_relation(testing, step, values, steps, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_step_list(const config_node *list, const char *what, GPtrArray *steps, GError **error)
{
    if (!node_expect_list(list, what, error))
        return FALSE;
    for (size_t i = 0; i < node_count(list); i++)
        if (!read_steps(list->items[i], steps, error))
            return FALSE;
    return TRUE;
}

static gboolean check_steps(const config_node *node, const listed_relation *item,
                            const config_node *known_failure, GError **error)
{
    if (item->steps->len > COMPOSE_MAX_STEPS)
        return FAIL_AT(node, error, "a composite has more than the limit of %d steps", COMPOSE_MAX_STEPS);
    for (guint i = 0; item->steps->len > 1 && i < item->steps->len; i++) {
        const tabular_relation *step = item->steps->pdata[i];
        if (!step->apply || step->role == ROLE_TRAIT)
            return FAIL_AT(node, error, "%s is a %s, and cannot be a step of a composite", step->base.name,
                           step->role == ROLE_TRAIT ? "trait"
                           : step->base.control     ? "control"
                                                    : "check with runs of its own");
    }
    const relation_def *first = item->steps->pdata[0];
    return item->steps->len > 1 || !first->control || !item->known_failure ||
           FAIL_AT(known_failure, error,
                   "%s cannot be a known_failure, as nothing else is checked once it fails; %s", first->name,
                   first->control == CONTROL_REPEATS ? "seed the subject" : "list it under testing.skip");
}

static gboolean read_item(testing_settings *testing, const config_node *node, listed_relation *item,
                          GError **error)
{
    if (node->kind == NODE_SCALAR)
        return read_named(testing, node, item->steps, error) && check_steps(node, item, NULL, error);
    param_value values[N_ITEM_KEYS];
    if (!params_read(item_keys, node, NULL, "a relation", values, error) ||
        !known_failure_check(&values[KNOWN_FAILURE], error))
        return FALSE;
    if (values[RELATION].set == values[COMPOSE].set)
        return FAIL_AT(node, error, "give either 'relation: NAME' or 'compose: [NAME, NAME]'");
    item->known_failure = values[KNOWN_FAILURE].text;
    item->n_cases = values[CASES].integer;
    if (values[REQUIRED].set)
        item->required = values[REQUIRED].integer ? CHOSEN_YES : CHOSEN_NO;
    if (values[SCORES].set)
        item->scores = values[SCORES].integer ? CHOSEN_YES : CHOSEN_NO;
    if (!(values[RELATION].set ? read_relation(testing, node, values, item->steps, error)
                               : read_composite(testing, values[COMPOSE].node, item->steps, error)))
        return FALSE;
    if (!item->steps->len)
        return FAIL_AT(values[COMPOSE].node, error, "compose is empty; list its relations");
    return check_steps(node, item, values[KNOWN_FAILURE].node, error);
}

static void listed_relation_clear(void *item)
{
    g_ptr_array_unref(((listed_relation *)item)->steps);
}

static gboolean read_list(testing_settings *testing, const config_node *list, const char *what,
                          GError **error)
{
    if (!node_expect_list(list, what, error))
        return FALSE;
    if (list && !list->count && !testing->listed->len && testing->has_list)
        return FAIL_AT(list, error,
                       "this list is empty; name a relation, or remove the key to check them all");
    for (size_t i = 0; list && i < list->count; i++) {
        g_array_append_vals(testing->listed, &(listed_relation){ .steps = g_ptr_array_new() }, 1);
        if (!read_item(testing, list->items[i],
                       &g_array_index(testing->listed, listed_relation, testing->listed->len - 1), error))
            return FALSE;
    }
    return TRUE;
}

static const char *trait_name(size_t index)
{
    for (const tabular_relation *const *each = all_tabular_relations; *each; each++)
        if ((*each)->role == ROLE_TRAIT && index-- == 0)
            return (*each)->base.name;
    return NULL;
}

static gboolean read_require(testing_settings *testing, const config_node *list, GError **error)
{
    if (!read_step_list(list, "testing.require", testing->required, error))
        return FALSE;
    return !list || !testing->has_list ||
           FAIL_AT(list, error, "require is for the default relations; in a list, write 'required: true'");
}

static gboolean read_compose(testing_settings *testing, const config_node *node, GError **error)
{
    param_value values[N_COMPOSE_KEYS];
    if (!params_read(compose_keys, node, NULL, "testing.compose", values, error))
        return FALSE;
    testing->compose = node;
    testing->depth = node ? values[DEPTH].integer : 1;
    testing->composite_cases = values[COMPOSITE_CASES].integer;
    return TRUE;
}

gboolean testing_settings_read(testing_settings *testing, const config_node *node,
                               const suite_options *options, GError **error)
{
    testing->listed = g_array_new(FALSE, TRUE, sizeof(listed_relation));
    testing->required = g_ptr_array_new();
    testing->rules = g_ptr_array_new_with_free_func(g_free);
    testing->has_list = node_get(node, "metamorphic") != NULL;
    const config_node *thorough = node_get(node, "thorough");
    g_array_set_clear_func(testing->listed, listed_relation_clear);
    return node_check_keys(node,
                           (const char *const[]){ "metamorphic", "compose", "require", "skip", "extra",
                                                  "traits", "thorough", NULL },
                           "testing", error) &&
           read_list(testing, node_get(node, "metamorphic"), "testing.metamorphic", error) &&
           read_list(testing, node_get(node, "extra"), "testing.extra", error) &&
           selection_read_traits(options, node, trait_name, &testing->traits, error) &&
           (!thorough || node_to_bool(thorough, &testing->is_thorough) ||
            FAIL_AT(thorough, error, "thorough must be true or false")) &&
           read_require(testing, node_get(node, "require"), error) &&
           read_compose(testing, node_get(node, "compose"), error);
}

gboolean testing_settings_check_rules(const testing_settings *testing, const data_table *table,
                                      task_kind task, GError **error)
{
    for (guint i = 0; i < testing->rules->len; i++)
        if (!domain_rule_check(&((const stated_rule *)testing->rules->pdata[i])->rule, table, task, error))
            return FALSE;
    return TRUE;
}

static json_t *relation_schema(void)
{
    return schema_either(schema_choice(relation_name),
                         json_pack("{ss,ss}", "type", "string", "pattern", "^[mM][rR]-[0-9.]+$|:"));
}

json_t *testing_settings_schema(void)
{
    json_t *map = schema_map(NULL), *item = schema_map(item_keys);
    schema_set(item, "relation", relation_schema());
    schema_set(item, "compose", schema_list(schema_either(relation_schema(), schema_of_type("object"))));
    schema_set(map, "extra", schema_list(schema_either(relation_schema(), json_deep_copy(item))));
    schema_set(map, "traits", schema_list(schema_choice(trait_name)));
    schema_set(map, "thorough", schema_of_type("boolean"));
    schema_set(map, "metamorphic", schema_list(schema_either(relation_schema(), item)));
    schema_set(map, "compose", schema_map(compose_keys));
    schema_set(map, "require", schema_list(relation_schema()));
    schema_set(map, "skip", schema_either(schema_text(), schema_list(schema_text())));
    return map;
}
