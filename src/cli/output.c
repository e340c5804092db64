#include "cli/cli.h"

#include <unistd.h>

#include "base/text.h"
#include "cli/session.h"
#include "report/console.h"

int cli_fail(const GError *error)
{
    session_complain(error->message);
    return g_error_matches(error, INSTAR_ERROR, ERROR_INPUT) ? EXIT_BAD_INPUT : EXIT_NOTHING_SHOWN;
}

void cli_print(const char *text)
{
    g_autofree char *printable = text_printable(text);
    fputs(printable, stdout);
}

gboolean cli_begin(const char *name, const config *file, cli_options *options, GError **error)
{
    const session_work work = { name,
                                options->command->name,
                                options->output_folder,
                                file,
                                options->suite.inputs,
                                options->resume,
                                options->verbose };
    return (!session_leads() || reports_prepare_folder(options->output_folder, "--output", error)) &&
           (!file || session_begin(&work, &options->executor, error));
}

static gboolean wants_colour(void)
{
    const char *refusal = g_getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

int cli_report(const findings *found, const cli_options *options)
{
    if (!session_leads())
        return EXIT_PASSED;
    g_autofree char *block = console_report(found, wants_colour());
    fputs(block, stdout);
    const exit_code code = findings_exit_code(found, options->strict);
    const report_source source = { found, options->strict, &options->called };
    g_autofree char *remark = report_exit_remark(&source);
    if (remark)
        puts(remark);

    g_autoptr(GError) error = NULL;
    g_autofree char *path = report_path(found, options->output_folder, ".json");
    g_autofree char *replaced = report_tell_replaced(found, options->output_folder);
    if (!reports_write(&source, options->output_folder, &error)) {
        cli_fail(error);
        return code == EXIT_FAILED ? EXIT_FAILED : EXIT_NOTHING_SHOWN;
    }
    session_reported(found);
    g_autofree char *line =
        g_strdup_printf("%s%sReport: %s\n", replaced ? replaced : "", replaced ? "\n" : "", path);
    cli_print(line);
    return code;
}
