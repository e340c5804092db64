#pragma once

#include "cli/cli.h"

/* In the order of --help. */
#define COMMANDS(ROW) \
    ROW(command_metamorphic) \
    ROW(command_check) \
    ROW(command_run) \
    ROW(command_diff) \
    ROW(command_pitfalls) \
    ROW(command_replay) \
    ROW(command_mutate) \
    ROW(command_fetch) \
    ROW(command_inspect) \
    ROW(command_list)

#define DECLARE_COMMAND(def) extern const command_def def;
COMMANDS(DECLARE_COMMAND)
