/* A table's file as UTF-8 text, whatever its compression, encoding and format. */
#pragma once

#include "data/tables/sheet.h"

/* Sets `bytes` and `rows`; and, if the text is a converter's, `converted` and `remarks`. */
gboolean sheet_load(sheet *file, GError **error);
