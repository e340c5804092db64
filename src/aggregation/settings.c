#include "aggregation/settings.h"

#include "aggregation/relations/relation.h"
#include "aggregation/suite.h"
#include "base/text_table.h"
#include "config/schema.h"

static const char *kind_name(size_t index)
{
    static const char *const names[] = { [KIND_MEAN] = "mean", [KIND_ROBUST] = "robust" };
    return index < G_N_ELEMENTS(names) ? names[index] : NULL;
}

enum { NAME, FUNCTION, PARAMS, KIND, BYZANTINE, CLIENTS, SEED, TIMEOUT, N_KEYS };

static const param_spec keys[N_KEYS + 1] = {
    [NAME] = { "name", PARAM_TEXT, .summary = "Names the reports; the config's file name if left out." },
    [FUNCTION] = { AGGREGATOR_KEY, PARAM_TEXT,
                   .summary = "A function or class, as FILE.py:NAME or MODULE:NAME." },
    [PARAMS] = { "params", PARAM_NODE, .summary = "Its further arguments, by name." },
    [KIND] = { "kind", PARAM_CHOICE, "mean", .choices = kind_name, .summary = "What it claims to be." },
    [BYZANTINE] = { "byzantine", PARAM_INTEGER, .max = 200,
                    .summary = "How many bad clients a robust rule withstands; 1 if left out." },
    [CLIENTS] = { "clients", PARAM_INTEGER, .min = 2, .max = ROUND_MAX_CLIENTS,
                  .summary = "How many clients a round has; it varies if left out." },
    [SEED] = { "seed", PARAM_INTEGER, "0", .summary = "For the rounds and the changes." },
    [TIMEOUT] = { "timeout", PARAM_REAL, "10", .above_min = TRUE, .max = 1e6,
                  .summary = "Seconds for one call." },
};

static gboolean check_counts(const aggregator_settings *settings, const param_value *values, GError **error)
{
    if (settings->kind == KIND_MEAN && settings->n_byzantine)
        return FAIL_AT(values[BYZANTINE].node, error, "a mean withstands no bad client; set kind to robust");
    if (settings->kind == KIND_ROBUST && !settings->n_byzantine)
        return FAIL_AT(values[BYZANTINE].node, error, "byzantine must be at least 1 for a robust rule");
    if (settings->n_clients && settings->n_clients <= 2 * settings->n_byzantine)
        return FAIL_AT(values[CLIENTS].node, error,
                       "no rule withstands %zu of %zu clients; clients must be more than twice byzantine",
                       settings->n_byzantine, settings->n_clients);
    return TRUE;
}

gboolean aggregator_settings_read(aggregator_settings *settings, const config_node *root, GError **error)
{
    param_value values[N_KEYS];
    const config_node *testing = node_get(root, "testing");
    if (!params_read(keys, root, (const char *const[]){ "testing", "mutation", NULL }, "an aggregator config",
                     values, error) ||
        !node_expect_map(node_get(root, "params"), "params", error) ||
        !node_expect_map(testing, "testing", error) ||
        (testing &&
         !node_check_keys(testing, (const char *const[]){ "skip", "require", NULL }, "testing", error)))
        return FALSE;
    if (!values[FUNCTION].set || !g_regex_match_simple("^.+:\\w+\\z", values[FUNCTION].text, 0, 0))
        return FAIL_AT(values[FUNCTION].set ? values[FUNCTION].node : root, error,
                       "aggregator must name a file or a module and a function, such as \"rules.py:median\"");
    const aggregator_kind kind = values[KIND].integer;
    *settings = (aggregator_settings){
        .root = root,
        .params = node_get(root, "params"),
        .name = values[NAME].set ? values[NAME].text : NULL,
        .function = values[FUNCTION].text,
        .kind = kind,
        .n_byzantine = values[BYZANTINE].set ? values[BYZANTINE].integer : kind == KIND_ROBUST,
        .n_clients = values[CLIENTS].set ? values[CLIENTS].integer : 0,
        .seed = values[SEED].integer,
        .timeout = values[TIMEOUT].real,
    };
    return check_counts(settings, values, error);
}

json_t *aggregator_settings_to_json(const aggregator_settings *settings)
{
    return json_pack("{so,so*,ss,so*,so*,sI,sf}", AGGREGATOR_KEY, json_from_text(settings->function),
                     "params", settings->params ? node_to_json(settings->params) : NULL, "kind",
                     kind_name(settings->kind), "byzantine",
                     settings->n_byzantine ? json_integer((json_int_t)settings->n_byzantine) : NULL,
                     "clients", settings->n_clients ? json_integer((json_int_t)settings->n_clients) : NULL,
                     "seed", (json_int_t)settings->seed, "timeout", settings->timeout);
}

void aggregator_catalogue(GString *out)
{
    g_autoptr(text_table) relations = text_table_new();
    for (const aggregator_relation *const *each = all_aggregator_relations; *each; each++) {
        text_table_cell(relations, "%s", (*each)->base.name);
        text_table_cell(relations, "%s",
                        (*each)->scope == FOR_ALL ? "" : kind_name((*each)->scope == FOR_ROBUST));
        text_table_cell(relations, "%s", (*each)->base.summary);
        text_table_end_row(relations);
    }
    g_string_append(out, "Aggregator relations:\n");
    text_table_print(relations, "  ", out);
    g_string_append(out, "\nKeys of an aggregator config:\n");
    params_describe(keys, out);
    g_string_append_c(out, '\n');
}

void aggregator_schema(json_t *definitions)
{
    json_t *map = schema_map(keys), *testing = schema_map(NULL);
    schema_set(testing, "skip", schema_either(schema_text(), schema_list(schema_text())));
    schema_set(testing, "require", schema_list(schema_choice(aggregator_relation_name)));
    schema_set(map, "params", schema_of_type("object"));
    schema_set(map, "testing", testing);
    schema_set(map, "mutation", schema_reference("mutation"));
    json_object_set_new(map, "required", json_pack("[s]", AGGREGATOR_KEY));
    json_object_set_new(definitions, AGGREGATOR_KEY, map);
}
