/* Reads the rows that a tabular config names. */
#pragma once

#include "config/params.h"
#include "tabular/config/settings.h"

/* The places of the top-level keys. */
enum {
    KEY_NAME,
    KEY_TABLE,
    KEY_LABEL,
    KEY_IGNORE,
    KEY_NOMINAL,
    KEY_MISSING,
    KEY_HEADER,
    KEY_SEPARATOR,
    KEY_DECIMAL,
    KEY_THOUSANDS,
    KEY_ENCODING,
    KEY_SAMPLE,
    KEY_TEST,
    KEY_SPLITS,
    KEY_SUBJECT,
    KEY_TASK,
    KEY_PROFILE,
    KEY_TABULAR_SEED,
    KEY_RUN_TIMEOUT,
    KEY_BUDGET,
    N_TABULAR_KEYS,
};

/* Sets the tables and how they are split. The subject and `testing` must have been read. */
gboolean tabular_data_read(tabular_settings *settings, const param_value *values, GError **error);

/* Whether a classifier has something to learn from the table. */
gboolean tabular_data_check_classes(const tabular_settings *settings, GError **error);
