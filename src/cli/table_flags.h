/* The flags that say how to read a table, for every command that takes one. */
#pragma once

#include "data/tables/table.h"

/* Declare it as `g_auto(table_flags) flags = { 0 };`. A flag that was not given stays NULL. */
typedef struct {
    char *label, *header, *separator, *decimal, *thousands, *encoding;
    char **ignore, **nominal, **missing;
    GOptionEntry *entries;
} table_flags;

void table_flags_clear(table_flags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(table_flags, table_flags_clear)

/* The command's own entries and then the table's, for cli_parse. They live as long as `flags`. */
const GOptionEntry *table_flags_entries(table_flags *flags, const GOptionEntry *own);

/* After parsing: splits the lists at commas, and fills `options` with texts borrowed from `flags`. */
gboolean table_flags_finish(table_flags *flags, table_options *options, GError **error);

/* A flag may be repeated, or hold a list, or both. An empty one gives an empty list. Returns *list. */
const char *const *flags_split_list(char ***list);
