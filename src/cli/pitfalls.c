#include "cli/commands.h"

#include "federated/suite.h"

static int run(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&command_pitfalls, NULL, NULL, 1, &argc, &argv, &error))
        return cli_fail(error);
    g_autoptr(config) file = config_load(argv[1], &error);
    g_autoptr(GString) report = g_string_new(NULL);
    if (!file || !federated_pitfalls(file, report, &error))
        return cli_fail(error);
    cli_print(report->str);
    return EXIT_PASSED;
}

const command_def command_pitfalls = {
    .name = "pitfalls",
    .arguments = "CONFIG",
    .summary = "Name the weak spots of a federated experiment, without training.",
    .run = run,
};
