/* testing.differential */
#pragma once

#include "config/params.h"

typedef struct {
    const config_node *disabled; /* Where `enabled: false` stands, or NULL. */
    gboolean determinism;        /* Else cross_framework. */
    const char *mode;
    const char *metric;
    const config_node *metric_node;
    double tolerance;
} diff_settings;

extern const param_spec diff_keys[];

/* `testing` may be NULL. */
gboolean diff_settings_read(const config_node *testing, diff_settings *out, GError **error);
