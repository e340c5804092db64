/* A tabular config, read and checked, with its data. */
#pragma once

#include "tabular/profiles/requirements.h"

typedef enum { NOT_CHOSEN, CHOSEN_YES, CHOSEN_NO } user_choice;

/* One item of `testing.metamorphic` or `testing.extra`. */
typedef struct {
    GPtrArray *steps; /* tabular_relation */
    size_t n_cases;   /* 0 for the default. */
    user_choice required, scores;
    const char *known_failure;
} listed_relation;

typedef struct {
    tabular_relation relation;
    domain_rule rule;
} stated_rule;

/* What `testing:` says. */
typedef struct {
    GArray *listed;    /* listed_relation: those of both lists. */
    gboolean has_list; /* `metamorphic` replaces the default suite. */
    gboolean is_thorough;
    GPtrArray *rules;    /* stated_rule, which the steps point to. */
    own_code *code;      /* Calls the user's own relations. */
    const char **traits; /* The intended ones, or NULL if there is no list. */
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
    double budget; /* Seconds, or 0. */
    const config_node *subject;
    learner_spec *spec;
    const profile_def *profile; /* As the user chose it, or NULL. */

    const char *dataset;
    data_table *table;
    data_table *unlabelled; /* The same file without a label, which a trained model may want; or NULL. */
    size_t n_file_rows;
    size_t *file_rows; /* If the table is a sample, the place of each of its rows in the file. Else NULL. */
    task_kind task;    /* TASK_UNKNOWN is left only until the subject has started. */
    data_table *test_table; /* NULL unless `test:` is a file. */
    double test_share;      /* 0 unless rows are held out. */
    size_t n_splits;
    gboolean has_own_splits;
    table_reading reading;

    testing_settings testing;
    suite_options options;
} tabular_settings;

static inline gboolean settings_are_default(const tabular_settings *settings)
{
    return !settings->testing.has_list;
}

enum { MAX_CASES = 1000000 };

/* `settings` starts as zeros, and is to be cleared even after a failure. */
gboolean tabular_settings_read(tabular_settings *settings, const config *file, const suite_options *options,
                               GError **error);
void tabular_settings_clear(tabular_settings *settings);

/* For a report: the keys that bear on the results, with their defaults filled in. */
json_t *tabular_settings_to_json(const tabular_settings *settings, const profile_def *profile);

gboolean testing_settings_read(testing_settings *testing, const config_node *node,
                               const suite_options *options, GError **error);
json_t *testing_settings_schema(void);
gboolean testing_settings_check_rules(const testing_settings *testing, const data_table *table,
                                      task_kind task, GError **error);

/* The keys, for `instar list`. */
void tabular_settings_describe(GString *out);

/* Adds "classifier" to the definitions of the config's JSON Schema. */
void tabular_schema(json_t *definitions);
