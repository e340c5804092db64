#include "cli/commands.h"

#include "aggregation/suite.h"
#include "config/schema.h"
#include "federated/suite.h"
#include "mutation/operators/operator.h"
#include "mutation/settings.h"
#include "tabular/config/settings.h"
#include "tabular/suite.h"

static int print_schema(void)
{
    json_t *definitions = json_object();
    federated_schema(definitions);
    tabular_schema(definitions);
    aggregator_schema(definitions);
    mutation_schema(definitions);
    json_t *without_subject =
        json_pack("{s{s[s]},so,so}", "if", "required", AGGREGATOR_KEY, "then",
                  schema_reference(AGGREGATOR_KEY), "else", schema_reference("federated"));
    g_autoptr(json_t) schema = json_pack(
        "{ss,ss,ss,s{s[s]},so,so,so}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
        "Instar config", "$comment", "Written by `instar list --schema`.", "if", "required", "subject",
        "then", schema_reference("classifier"), "else", without_subject, "definitions", definitions);
    g_autofree char *text = json_to_text(schema);
    cli_print(text);
    return EXIT_PASSED;
}

static int run(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    gboolean as_schema = FALSE;
    const GOptionEntry flags[] = {
        { "schema", 0, 0, G_OPTION_ARG_NONE, &as_schema, "Print the config's JSON Schema, for an editor",
          NULL },
        { 0 },
    };
    if (!cli_parse(&command_list, flags, NULL, 0, &argc, &argv, &error))
        return cli_fail(error);
    if (as_schema)
        return print_schema();
    g_autoptr(GString) catalogue = g_string_new(NULL);
    federated_catalogue(catalogue);
    tabular_catalogue(g_string_append_c(catalogue, '\n'));
    aggregator_catalogue(catalogue);
    mutation_operators_describe(catalogue);
    cli_print(catalogue->str);
    return EXIT_PASSED;
}

const command_def command_list = {
    .name = "list",
    .arguments = "",
    .summary = "List relations, attacks, defenses, models and data sets, with their parameters.",
    .run = run,
};
