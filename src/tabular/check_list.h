/* The checks of a classifier config: its list or the default suite, and their composites. */
#pragma once

#include "tabular/config/settings.h"

/* `capabilities` are the subject's. NULL when there would be too many cases, or a pattern of --only or --skip
 * matches nothing. */
GPtrArray *tabular_checks_new(const tabular_settings *settings, const requirements *required,
                              unsigned capabilities, GError **error);

/* A default suite for a learner of unknown kind, or one inside a pipeline, has few splits and cases. */
gboolean suite_is_quick(const tabular_settings *settings, const requirements *required);
