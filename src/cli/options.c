#include "cli/cli.h"

#include "base/text.h"
#include "cli/session.h"
#include "cli/table_flags.h"
#include "nn/nn.h"

static gboolean parse_integer(const char *flag, const char *text, gint64 min, gint64 max, gint64 *out,
                              GError **error)
{
    return !text || g_ascii_string_to_signed(text, 10, min, max, out, NULL) ||
           FAIL(error, ERROR_INPUT,
                "%s must be a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT ", not '%s'", flag,
                min, max, text);
}

static gboolean choose_instruction_set(GError **error)
{
    const char *typed = g_getenv("INSTAR_ISA");
    g_autofree char *name = typed && *typed ? g_ascii_strdown(typed, -1) : NULL;
    return nn_use_isa(name) || FAIL(error, ERROR_INPUT,
                                    "INSTAR_ISA is '%s', which is unknown or beyond this CPU; choose "
                                    "portable, avx2, avx512 or neon, or unset it",
                                    typed);
}

static gboolean finish_options(cli_options *options, const char *jobs, const char *seed, GError **error)
{
    unsigned n_cpus;
    if (!session_join(&n_cpus, error))
        return FALSE;
    gint64 n_threads = MIN(n_cpus, THREAD_POOL_MAX);
    if (!choose_instruction_set(error) ||
        !parse_integer("--jobs", jobs, 1, THREAD_POOL_MAX, &n_threads, error) ||
        !parse_integer("--seed", seed, 0, G_MAXINT64, &options->suite.seed, error))
        return FALSE;
    if (!options->output_folder)
        options->output_folder = g_strdup("reports");
    options->suite.has_seed = seed != NULL;
    options->executor.pool = options->suite.pool = thread_pool_new(n_threads);
    options->executor.bar = options->suite.bar = session_leads() ? progress_new(stderr) : NULL;
    options->verbose &= session_leads();
    return TRUE;
}

/* Any flag may change the plan, except those known not to. */
static void add_flags(fingerprint *inputs, const GOptionEntry *flags)
{
    static const char *const harmless[] = { "output", "jobs", "strict", "verbose", "resume", NULL };
    for (const GOptionEntry *flag = flags; flag && flag->long_name; flag++) {
        if (g_strv_contains(harmless, flag->long_name))
            continue;
        g_autofree char *part = g_strconcat("--", flag->long_name, NULL);
        g_autofree char *value = NULL;
        if (flag->arg == G_OPTION_ARG_NONE)
            value = g_strdup(*(gboolean *)flag->arg_data ? "" : NULL);
        else if (flag->arg == G_OPTION_ARG_FILENAME || flag->arg == G_OPTION_ARG_STRING)
            value = g_strdup(*(char **)flag->arg_data);
        else if (flag->arg != G_OPTION_ARG_FILENAME_ARRAY && flag->arg != G_OPTION_ARG_STRING_ARRAY)
            g_assert_not_reached();
        else if (*(char ***)flag->arg_data)
            value = g_strjoinv("\n", *(char ***)flag->arg_data);
        fingerprint_add_text(inputs, part, value);
    }
}

/* GLib does not read "-j4", which people type as they do for make. */
static void spell_out_jobs(char **argv)
{
    for (; *argv && !g_str_equal(*argv, "--"); argv++)
        if (g_str_has_prefix(*argv, "-j") && g_ascii_isdigit((*argv)[2])) {
            g_autofree char *flag = g_strconcat("--jobs=", *argv + 2, NULL);
            *argv = (char *)g_intern_string(flag);
        }
}

gboolean cli_parse(const command_def *command, const GOptionEntry *flags, cli_options *options,
                   int n_arguments, int *argc, char ***argv, GError **error)
{
    g_autofree char *jobs = NULL;
    g_autofree char *seed = NULL;
    g_autoptr(GOptionContext) parser = g_option_context_new(command->arguments);
    g_autofree char *program = g_strconcat("instar ", command->name, NULL);
    g_set_prgname(program);
    g_option_context_set_summary(parser, command->summary);
    if (flags)
        g_option_context_add_main_entries(parser, flags, NULL);
    g_autofree GOptionEntry *shared = NULL;
    if (options) {
        const GOptionEntry entries[] = {
            { "only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->suite.only,
              "Check only the relations that match; may be repeated", "PATTERN" },
            { "skip", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->suite.skip,
              "Leave out the relations that match; may be repeated", "PATTERN" },
            { "traits", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->suite.traits,
              "The intended traits, or '' for none; any other then fails", "TRAIT,..." },
            { "output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output_folder,
              "Folder for reports (reports)", "DIR" },
            { "jobs", 'j', 0, G_OPTION_ARG_FILENAME, &jobs, "Threads or workers (the CPUs allowed)", "N" },
            { "seed", 0, 0, G_OPTION_ARG_FILENAME, &seed, "Replace the config's seed", "N" },
            { "dry-run", 0, 0, G_OPTION_ARG_NONE, &options->dry_run, "Check the config and print the plan",
              NULL },
            { "strict", 0, 0, G_OPTION_ARG_NONE, &options->strict, "Warnings, WARN and INCONCLUSIVE fail too",
              NULL },
            { "resume", 0, 0, G_OPTION_ARG_NONE, &options->resume, "Go on from a run that was cut short",
              NULL },
            { "verbose", 'v', 0, G_OPTION_ARG_NONE, &options->verbose,
              "Print every outcome, and to stderr the plan and timing", NULL },
            { 0 },
        };
        shared = g_memdup2(entries, sizeof entries);
        g_option_context_add_main_entries(parser, command->only == ONLY_NOT_OFFERED ? shared + 3 : shared,
                                          NULL);
        options->called = cli_record_invocation(command, *argv, options->subject_command);
        spell_out_jobs(*argv);
    }
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(parser, argc, argv, &cause))
        return FAIL(error, ERROR_INPUT, "%s: %s; see '%s --help'", program, cause->message, program);
    if (n_arguments >= 0 && *argc - 1 != n_arguments)
        return FAIL(error, ERROR_INPUT, "%s takes %d argument%s, not %d; usage: %s %s", program, n_arguments,
                    text_plural(n_arguments), *argc - 1, program, command->arguments);
    if (!options)
        return TRUE;
    options->command = command;
    options->suite.inputs = json_object();
    fingerprint_add_text(options->suite.inputs, "the command", command->name);
    add_flags(options->suite.inputs, flags);
    add_flags(options->suite.inputs, shared);
    flags_split_list(&options->suite.traits);
    return finish_options(options, jobs, seed, error);
}

void cli_options_clear(cli_options *options)
{
    g_free(options->output_folder);
    json_decref(options->suite.inputs);
    g_strfreev(options->suite.only);
    g_strfreev(options->suite.skip);
    g_strfreev(options->suite.traits);
    g_free(options->called.head);
    g_free(options->called.only);
    g_free(options->called.tail);
    thread_pool_free(options->executor.pool);
    progress_free(options->executor.bar);
}
