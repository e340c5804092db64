/* What the commands share. Each command is one file, and one row in commands.h. */
#pragma once

#include "engine/suite.h"
#include "report/report.h"

/* What --only and --skip do for a command. */
typedef enum { ONLY_NOT_OFFERED, ONLY_PICKS_OUTCOMES, ONLY_PICKS_RELATIONS } only_effect;

typedef struct {
    const char *name;
    const char *arguments; /* For the usage line. */
    const char *summary;
    only_effect only;
    /* argv[0] is the command's name. Returns the exit code, or cli_fail's. */
    int (*run)(int argc, char **argv);
} command_def;

/* The options of every command that trains. */
typedef struct {
    const command_def *command;
    char *output_folder;
    gboolean verbose, dry_run, strict, resume;
    char **subject_command; /* What followed "--", if it was cut off before cli_parse. Borrowed. */
    invocation called;
    suite_options suite;
    executor executor;
} cli_options;

void cli_options_clear(cli_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_options, cli_options_clear)

/* Parses the command's flags, and those of cli_options unless `options` is NULL, and leaves the other
 * arguments in argv[1] onward. Refuses any number of them but `n_arguments`, unless that is negative. */
gboolean cli_parse(const command_def *command, const GOptionEntry *flags, cli_options *options,
                   int n_arguments, int *argc, char ***argv, GError **error);

/* `words` start with the command's name. `subject` may be NULL. */
invocation cli_record_invocation(const command_def *command, char *const *words, char *const *subject);

/* Prints the error and returns its exit code. */
int cli_fail(const GError *error);

/* Prints text that may hold users' words to stdout. */
void cli_print(const char *text);

/* Prints the plan under --dry-run; else checks the suite and ends with cli_report. Without the config
 * that the suite came from, there is no journal and no work for other ranks. */
int cli_check_suite(const suite *checked, const config *file, cli_options *options);

/* Call before anything trains. Refuses an output folder that cannot be written and, given a config, begins
 * the session. */
gboolean cli_begin(const char *name, const config *file, cli_options *options, GError **error);

/* Prints the findings, writes the reports and returns the exit code. */
int cli_report(const findings *found, const cli_options *options);

/* A whole command that opens its CONFIG argument as a suite and checks it. */
typedef suite *(*suite_opener)(const config *file, const suite_options *options, GError **error);
int cli_run_config(const command_def *command, suite_opener opener, int argc, char **argv);
