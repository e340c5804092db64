#include <locale.h>
#include <sodium.h>
#include <string.h>

#include "base/interrupt.h"
#include "cli/commands.h"
#include "cli/session.h"
#include "config/params.h"

#define ADDRESS(def) &def,
static const command_def *const commands[] = { COMMANDS(ADDRESS) };

static const char *command_name(size_t index)
{
    return index < G_N_ELEMENTS(commands) ? commands[index]->name : NULL;
}

static void print_usage(FILE *stream)
{
    fputs("Instar is a metamorphic tester for machine-learning code.\n\n"
          "Usage: instar COMMAND [OPTION...]\n\n",
          stream);
    for (size_t i = 0; command_name(i); i++)
        fprintf(stream, "  %-12s %-10.*s %s\n", commands[i]->name, (int)strcspn(commands[i]->arguments, " "),
                commands[i]->arguments, commands[i]->summary);
    fputs("\n'instar COMMAND --help' lists a command's options; 'instar --version' prints the version.\n"
          "Exit codes: 0 passed, 1 a FAIL, 2 bad usage, config or data, 3 an ERROR or nothing was checked.\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    if (g_strv_contains((const char *const[]){ "--help", "-h", "help", NULL }, argv[1])) {
        print_usage(stdout);
        return EXIT_PASSED;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("instar " INSTAR_VERSION);
        return EXIT_PASSED;
    }
    g_autoptr(GError) error = NULL;
    const config_node typed = { .kind = NODE_SCALAR, .text = argv[1] };
    const int index = choose(&typed, "command", command_name, NULL, &error);
    return index < 0 ? cli_fail(error) : commands[index]->run(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    /* The character set only: numbers keep their decimal point in every locale. */
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "");
    if (sodium_init() < 0) {
        fputs("libsodium cannot start\n", stderr);
        return EXIT_NOTHING_SHOWN;
    }
    interrupt_catch_signals();
    const int code = session_end(dispatch(argc, argv));
    return interrupt_signal() ? 128 + interrupt_signal() : code;
}
