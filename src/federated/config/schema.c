#include "config/schema.h"

#include "federated/app/relation.h"
#include "federated/cases/run_design.h"
#include "federated/config/dataset.h"
#include "federated/config/diff_settings.h"
#include "federated/subjects/framework.h"
#include "federated/suite.h"

/* A command may have plugins and parameters of its own, so ours are offered and not enforced. */
static json_t *plugin_schema(plugin_kind kind)
{
    json_t *entry = schema_map(NULL), *names = json_array(), *by_name = json_array();
    for (const plugin_def *const *def = plugin_kinds[kind].registry; *def; def++) {
        json_t *params = schema_map((*def)->params);
        json_object_del(params, "additionalProperties");
        json_array_append_new(names,
                              json_pack("{ss,ss}", "const", (*def)->name, "description", (*def)->summary));
        json_array_append_new(by_name, json_pack("{s{s[s],s{s{ss}}},s{s{so}}}", "if", "required", "name",
                                                 "properties", "name", "const", (*def)->name, "then",
                                                 "properties", "params", params));
    }
    json_array_append_new(names, schema_text());
    schema_set(entry, "name", json_pack("{so}", "anyOf", names));
    schema_set(entry, "python", schema_text());
    schema_set(entry, "params", schema_of_type("object"));
    if (kind == PLUGIN_ATTACK)
        schema_set(entry, "target_clients",
                   schema_list(json_pack("{ss,si}", "type", "integer", "minimum", 0)));
    json_object_update_new(entry, json_pack("{s[{s[s]}{s[s]}],so}", "oneOf", "required", "name", "required",
                                            "python", "allOf", by_name));
    return entry;
}

static json_t *run_schema(void)
{
    json_t *run = schema_map(run_keys);
    schema_set(run, "name", schema_text());
    schema_set(run, "dataset", dataset_schema());
    schema_set(run, "framework", schema_suggestion(framework_name));
    schema_set(run, "command", schema_list(schema_text()));
    schema_set(run, "function", schema_text());
    schema_set(run, "script", schema_list(schema_text()));
    schema_set(run, "params", schema_of_type("object"));
    schema_set(run, "metrics", schema_list(schema_text()));
    schema_set(run, "attacks", schema_list(plugin_schema(PLUGIN_ATTACK)));
    schema_set(run, "defenses", schema_list(plugin_schema(PLUGIN_DEFENSE)));
    for (run_key key = 0; key <= KEY_LAST_OF_GRID; key++) {
        json_t *one = json_copy(json_object_get(json_object_get(run, "properties"), run_keys[key].name));
        json_object_del(one, "description");
        json_object_del(one, "default");
        schema_set(run, run_keys[key].name, schema_either(one, schema_list(json_incref(one))));
    }
    schema_set(run, "model", json_copy(json_object_get(json_object_get(run, "properties"), "model_name")));
    return run;
}

void federated_schema(json_t *definitions)
{
    json_t *run = run_schema(), *root = schema_map(NULL), *testing = schema_map(NULL),
           *relation = schema_map(item_keys);
    schema_set(relation, "compose", schema_list(schema_choice(item_keys[ITEM_RELATION].choices)));
    schema_set(
        relation, "relation",
        schema_either(schema_choice(item_keys[ITEM_RELATION].choices), schema_choice(app_relation_name)));
    schema_set(relation, "values", schema_of_type("array"));
    schema_set(relation, "with", schema_of_type("object"));
    schema_set(testing, "metamorphic", schema_list(relation));
    schema_set(testing, "extra", schema_list(json_incref(relation)));
    schema_set(
        testing, "traits",
        schema_list(schema_either(schema_choice(federated_trait_name), schema_choice(app_trait_name))));
    schema_set(testing, "skip", schema_either(schema_text(), schema_list(schema_text())));
    schema_set(testing, "differential", schema_map(diff_keys));
    const char *key;
    json_t *unused;
    json_object_foreach (json_object_get(run, "properties"), key, unused) {
        g_autofree char *path = g_strconcat("run/properties/", key, NULL);
        schema_set(root, key, schema_reference(path));
    }
    schema_set(root, "runs", schema_list(schema_reference("run")));
    schema_set(root, "testing", testing);
    schema_set(root, "mutation", schema_reference("mutation"));
    json_object_set_new(definitions, "run", run);
    json_object_set_new(definitions, "federated", root);
}
