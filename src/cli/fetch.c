#include "cli/commands.h"
#include "config/params.h"
#include "data/images/image_data.h"
#include "federated/config/hub.h"

static int run(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (!cli_parse(&command_fetch, NULL, NULL, 1, &argc, &argv, &error))
        return cli_fail(error);
    const config_node typed = { .kind = NODE_SCALAR, .text = argv[1] };
    if (hub_dataset_find(argv[1])) {
        g_set_error(&error, INSTAR_ERROR, ERROR_INPUT,
                    "Python's datasets package downloads and keeps '%s'; run a config that names it",
                    argv[1]);
        return cli_fail(error);
    }
    const int index = choose(&typed, "data set", image_dataset_name, NULL, &error);
    if (index < 0)
        return cli_fail(error);
    const char *name = image_dataset_name(index);
    g_autoptr(progress) bar = progress_new(stderr);
    g_autofree char *place = image_dataset_fetch(name, bar, &error);
    if (!place)
        return cli_fail(error);
    g_autofree char *line = g_strdup_printf("%s is ready in %s\n", name, place);
    cli_print(line);
    return EXIT_PASSED;
}

const command_def command_fetch = {
    .name = "fetch",
    .arguments = "DATASET",
    .summary = "Download an image data set ahead of time, or check the copy that is here.",
    .run = run,
};
