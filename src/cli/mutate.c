#include "cli/commands.h"
#include "library/open_suite.h"

#include <unistd.h>

#include "base/text.h"
#include "cli/session.h"
#include "mutation/experiment.h"
#include "mutation/reports.h"
#include "report/console.h"

/* Diffs go out byte for byte, for `patch`, unless a terminal would act on their control characters. */
static int show(const GPtrArray *mutants, const char *wanted)
{
    gboolean found = FALSE;
    for (guint i = 0; i < mutants->len; i++) {
        const mutant *fault = mutants->pdata[i];
        if (g_ascii_strcasecmp(wanted, fault->id) != 0 && g_ascii_strcasecmp(wanted, "all") != 0)
            continue;
        g_autofree char *diff = mutant_diff(fault);
        if (isatty(STDOUT_FILENO))
            cli_print(diff);
        else
            fputs(diff, stdout);
        found = TRUE;
    }
    g_autoptr(GError) error = NULL;
    if (found)
        return EXIT_PASSED;
    g_set_error(&error, INSTAR_ERROR, ERROR_INPUT, "--show: no mutant is called '%s'; --dry-run lists them",
                wanted);
    return cli_fail(error);
}

static int print_plan(const suite *checked, const GPtrArray *mutants)
{
    g_autoptr(GString) text = g_string_new(NULL);
    checked->describe(checked, text);
    g_string_append_printf(text, "\nThis plan runs unmutated, and then for %u mutant%s\n", mutants->len,
                           text_plural(mutants->len));
    for (guint i = 0; i < mutants->len; i++) {
        const mutant *fault = mutants->pdata[i];
        g_string_append_printf(text, "  %s:%u:%u: %s\n", fault->source->path, fault->from.line,
                               fault->from.column, fault->id);
    }
    cli_print(text->str);
    return EXIT_PASSED;
}

/* A report is still written, so that an earlier one cannot be taken for this run's. */
static int report_unfit_subject(const experiment *test, const cli_options *options)
{
    g_autofree char *block = console_report(test->baseline->found, FALSE);
    fputs(block, stdout);
    g_autoptr(findings) found = findings_new("mutation", test->checked->name);
    outcome_set(findings_add(found, "mutation_score", test->checked->name),
                findings_count(test->baseline->found, STATUS_FAIL) ? STATUS_FAIL : STATUS_ERROR,
                "no mutant ran: the unmutated subject must pass first, and does not (see above).\n"
                "It ran in a copy of the config's folder, with memory_mb: %zu.",
                test->settings->memory_limit >> 20);
    json_object_update_new(found->extra, json_pack("{sn,s[]}", "score", "mutants"));
    return cli_report(found, options);
}

static int report(const experiment *test, const kill_matrix *matrix, guint n_unfinished, double seconds,
                  const config *file, const cli_options *options)
{
    g_autoptr(findings) found = mutation_findings(matrix, test->checked->name, test->settings->min_score);
    ((outcome *)found->outcomes->pdata[0])->seconds = seconds;
    if (n_unfinished)
        outcome_set(found->outcomes->pdata[0], STATUS_ERROR,
                    "interrupted with %u mutant%s to go; the figures cover only the %u that had finished",
                    n_unfinished, text_plural(n_unfinished), matrix->mutants->len);
    g_autoptr(GString) tables = g_string_new(NULL);
    mutation_append_tables(matrix, found->extra, options->verbose, tables);
    cli_print(tables->str);

    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) for_viewer = mutation_stryker_report(matrix, file->name);
    g_autofree char *path = report_path(found, options->output_folder, ".stryker.json");
    if (json_write_file(path, for_viewer, &error))
        findings_note(found, "For Stryker's viewer: %s", path);
    const int code = cli_report(found, options);
    const int failure = error ? cli_fail(error) : EXIT_PASSED;
    return code == EXIT_PASSED ? failure : code;
}

static int analyse(const config *file, const mutation_settings *settings, const GPtrArray *mutants,
                   gboolean first_kill, cli_options *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(suite) checked = open_suite(file, &options->suite, &error);
    if (checked && options->dry_run)
        return print_plan(checked, mutants);
    g_autoptr(experiment) test = checked && cli_begin(checked->name, file, options, &error)
                                     ? experiment_start(checked, settings, options->output_folder, &error)
                                     : NULL;
    if (!test)
        return cli_fail(error);
    if (findings_exit_code(test->baseline->found, FALSE) != EXIT_PASSED)
        return report_unfit_subject(test, options);
    if (options->verbose)
        fprintf(stderr, "%u mutants; each run may take %.1f s.\n", mutants->len, test->run_timeout);
    test->first_kill = first_kill;
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(GPtrArray) results = experiment_run(test, mutants, &options->executor, &error);
    if (!results)
        return cli_fail(error);
    if (!session_leads())
        return EXIT_PASSED;
    g_autoptr(GPtrArray) finished = g_ptr_array_new(), judged = g_ptr_array_new();
    for (guint i = 0; i < mutants->len; i++) {
        if (results->pdata[i]) {
            g_ptr_array_add(finished, mutants->pdata[i]);
            g_ptr_array_add(judged, results->pdata[i]);
        }
    }
    g_autoptr(GPtrArray) cases = observation_cases_by_outcome(test->baseline);
    const kill_matrix matrix = { .relations = test->baseline->found->outcomes,
                                 .cases = cases,
                                 .mutants = finished,
                                 .results = judged,
                                 .partial = first_kill };
    return report(test, &matrix, mutants->len - finished->len, g_timer_elapsed(timer, NULL), file, options);
}

static int run(int argc, char **argv)
{
    gboolean first_kill = FALSE;
    g_autofree char *wanted = NULL;
    const GOptionEntry flags[] = {
        { "first-kill", 0, 0, G_OPTION_ARG_NONE, &first_kill,
          "Stop each mutant at its first kill; no kill matrix", NULL },
        { "show", 0, 0, G_OPTION_ARG_FILENAME, &wanted, "Print one mutant, or 'all', as a diff; run nothing",
          "ID" },
        { 0 },
    };
    g_autoptr(GError) error = NULL;
    g_auto(cli_options) options = { 0 };
    if (!cli_parse(&command_mutate, flags, &options, 1, &argc, &argv, &error))
        return cli_fail(error);
    g_autoptr(config) file = config_load(argv[1], &error);
    g_autoptr(mutation_settings) settings = file ? mutation_settings_read(file, &error) : NULL;
    g_autoptr(GPtrArray) mutants = settings ? mutants_find(settings, &error) : NULL;
    if (!mutants)
        return cli_fail(error);
    return wanted ? show(mutants, wanted) : analyse(file, settings, mutants, first_kill, &options);
}

const command_def command_mutate = {
    .name = "mutate",
    .arguments = "CONFIG",
    .summary = "Plant faults in the subject's source, and count those that the relations catch.",
    .only = ONLY_PICKS_RELATIONS,
    .run = run,
};
