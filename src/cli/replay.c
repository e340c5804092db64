#include "cli/commands.h"
#include "library/open_suite.h"

static int run(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_auto(cli_options) options = { 0 };
    if (!cli_parse(&command_replay, NULL, &options, 1, &argc, &argv, &error))
        return cli_fail(error);
    g_autoptr(suite) saved = open_replay(argv[1], &error);
    return saved ? cli_check_suite(saved, NULL, &options) : cli_fail(error);
}

const command_def command_replay = {
    .name = "replay",
    .arguments = "FOLDER",
    .summary = "Run a saved counterexample again; exit 1 while it still fails.",
    .run = run,
};
