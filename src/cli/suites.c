#include "cli/cli.h"

#include "base/text.h"
#include "cli/session.h"
#include "nn/nn.h"

int cli_check_suite(const suite *checked, const config *file, cli_options *options)
{
    if (options->dry_run || options->verbose) {
        g_autoptr(GString) description = g_string_new(NULL);
        checked->describe(checked, description);
        g_autofree char *printable = text_printable(description->str);
        fputs(printable, options->dry_run ? stdout : stderr);
    }
    if (options->dry_run || (!file && !session_leads()))
        return EXIT_PASSED;

    g_autoptr(GError) error = NULL;
    if (!cli_begin(checked->name, file, options, &error))
        return cli_fail(error);
    const gint64 started_at = g_get_monotonic_time();
    const test_options how = { .executor = &options->executor,
                               .output_folder = session_leads() ? options->output_folder : NULL };
    g_autoptr(findings) found = checked->test(checked, &how, &error);
    if (found && options->verbose)
        found->is_brief = FALSE;
    if (options->verbose)
        fprintf(stderr, "Checked in %.2f s with -j %u, on %s.\n",
                (double)(g_get_monotonic_time() - started_at) / G_USEC_PER_SEC,
                thread_pool_size(options->executor.pool), nn_isa_name());
    return found ? cli_report(found, options) : cli_fail(error);
}

int cli_run_config(const command_def *command, suite_opener opener, int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_auto(cli_options) options = { 0 };
    if (!cli_parse(command, NULL, &options, 1, &argc, &argv, &error))
        return cli_fail(error);
    g_autoptr(config) file = config_load(argv[1], &error);
    g_autoptr(suite) checked = file ? opener(file, &options.suite, &error) : NULL;
    return checked ? cli_check_suite(checked, file, &options) : cli_fail(error);
}
