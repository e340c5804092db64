/* A classifier config, read and checked, with its data. */
#pragma once

#include "tabular/profiles/requirements.h"

typedef enum { REQUIRED_BY_PROFILE, REQUIRED_YES, REQUIRED_NO } required_choice;

/* One item of `testing.metamorphic`. */
typedef struct {
    GPtrArray *steps; /* tabular_relation */
    size_t n_cases;   /* 0 for the default. */
    required_choice required;
    const char *known_failure;
} listed_relation;

/* What `testing:` says. */
typedef struct {
    GArray *listed;      /* listed_relation; empty for the defaults. */
    GPtrArray *required; /* tabular_relation: those under `require:`. */
    size_t depth;        /* 1 without `compose:`. */
    size_t composite_cases;
    const config_node *compose;
} testing_settings;

typedef struct {
    char *name;
    const config *file;
    uint64_t seed;
    double timeout;
    const config_node *subject;
    learner_spec *spec;
    const profile_def *profile; /* As the user chose it, or NULL. */

    const char *dataset;
    data_table *table;
    data_table *test_table; /* NULL unless `test:` is a file. */
    double test_share;      /* 0 unless rows are held out. */
    size_t n_splits;
    table_reading reading;

    testing_settings testing;
    suite_options options;
} tabular_settings;

enum { MAX_CASES = 1000000 };

/* `settings` starts as zeros, and is to be cleared even after a failure. */
gboolean tabular_settings_read(tabular_settings *settings, const config *file, const suite_options *options,
                               GError **error);
void tabular_settings_clear(tabular_settings *settings);

/* For a report: the keys that bear on the results, with their defaults filled in. */
json_t *tabular_settings_to_json(const tabular_settings *settings, const profile_def *profile);

gboolean testing_settings_read(testing_settings *testing, const config_node *node, GError **error);
json_t *testing_settings_schema(void);

/* The keys, for `instar list`. */
void tabular_settings_describe(GString *out);

/* Adds "classifier" to the definitions of the config's JSON Schema. */
void tabular_schema(json_t *definitions);
