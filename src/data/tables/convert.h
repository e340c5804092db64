/* Formats that libraries read for us. python/instar/tools/convert_table.py rewrites them as CSV. */
#pragma once

#include "base/json.h"

typedef struct {
    const char *name;
    const char *file_name; /* Of the converter's copy; openpyxl goes by the extension. */
    gboolean
        has_names; /* Each column is named, and rows count from 1. Else cells are laid out as in a CSV. */
} converted_format;

/* By the first bytes, or the extension of JSON Lines; NULL for any other. */
const converted_format *convert_find_binary(GBytes *bytes);
const converted_format *convert_find_text(const char *text, const char *path);

/* For bytes that are no text: the format that they have and what to do about it, or NULL if it is unknown. */
const char *convert_describe_unread(GBytes *bytes);

/* Returns the CSV, whose numbers have that decimal mark. `remarks` gets the fields of the converter's
 * Remarks. */
GBytes *convert_to_csv(const converted_format *format, GBytes *bytes, const char *path, const char *decimal,
                       size_t limit, json_t **remarks, GError **error);
