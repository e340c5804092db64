#include "cli/table_flags.h"

#include "base/error.h"

void table_flags_clear(table_flags *flags)
{
    g_free(flags->label);
    g_free(flags->header);
    g_free(flags->separator);
    g_free(flags->decimal);
    g_free(flags->thousands);
    g_free(flags->encoding);
    g_strfreev(flags->ignore);
    g_strfreev(flags->nominal);
    g_strfreev(flags->missing);
    g_free(flags->entries);
}

const GOptionEntry *table_flags_entries(table_flags *flags, const GOptionEntry *own)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME, list = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry shared[] = {
        { "label", 0, 0, text, &flags->label, "The label's name, or its position from 1 (the last)",
          "COLUMN" },
        { "ignore", 0, 0, list, &flags->ignore, "Columns to leave out", "COLUMN,..." },
        { "nominal", 0, 0, list, &flags->nominal, "Columns whose numbers are categories", "COLUMN,..." },
        { "missing", 0, 0, list, &flags->missing, "Marks of a missing cell (?, NA, NaN, null...)",
          "TEXT,..." },
        { "header", 0, 0, text, &flags->header, "Whether the first row names the columns", "true|false" },
        { "separator", 0, 0, text, &flags->separator, "One character, tab or space", "SEPARATOR" },
        { "decimal", 0, 0, text, &flags->decimal, "The decimal mark: . or ,", "MARK" },
        { "thousands", 0, 0, text, &flags->thousands, "The mark for thousands: , . ' or space", "MARK" },
        { "encoding", 0, 0, text, &flags->encoding, "Such as windows-1252 or UTF-16 (UTF-8)", "NAME" },
    };
    GArray *entries = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
    for (; own && own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    g_array_append_vals(entries, shared, G_N_ELEMENTS(shared));
    flags->entries = (GOptionEntry *)g_array_free(entries, FALSE);
    return flags->entries;
}

const char *const *flags_split_list(char ***list)
{
    if (!*list)
        return NULL;
    g_autofree char *joined = g_strjoinv(",", *list);
    g_strfreev(*list);
    *list = g_strsplit(joined, ",", -1);
    for (char **item = *list; *item; item++)
        g_strstrip(*item);
    return (const char *const *)*list;
}

gboolean table_flags_finish(table_flags *flags, table_options *options, GError **error)
{
    *options = (table_options){
        .label = flags->label,
        .ignore = flags_split_list(&flags->ignore),
        .nominal = flags_split_list(&flags->nominal),
        .missing = flags_split_list(&flags->missing),
        .separator = flags->separator,
        .decimal = flags->decimal,
        .thousands = flags->thousands,
        .encoding = flags->encoding,
    };
    if (!flags->header)
        return TRUE;
    const gboolean yes = g_strv_contains((const char *const[]){ "true", "yes", NULL }, flags->header);
    options->header = yes ? TABLE_HEADER_YES : TABLE_HEADER_NO;
    return yes || g_strv_contains((const char *const[]){ "false", "no", NULL }, flags->header) ||
           FAIL(error, ERROR_INPUT, "--header must be true or false, not '%s'", flags->header);
}
