/* Which checks --only, --skip and testing.skip leave. */
#pragma once

#include "engine/check.h"
#include "engine/suite.h"

/* A pattern, in which * and ? are wildcards and case is ignored, matches the checks whose relation or name it
 * matches whole; failing that, those of which it matches a part. One that matches nothing is ERROR_INPUT.
 *
 * A control that --only leaves out still runs, hidden. Skipping `learns` waives it. `testing` is that part of
 * the config, and may be NULL. */
gboolean selection_apply(GPtrArray *checks, const suite_options *options, const config_node *testing,
                         GError **error);

/* The intended traits, from --traits or else testing.traits, as `trait_name` spells them. *names is NULL if
 * there is no list. It ends with NULL; free it with g_free. */
gboolean selection_read_traits(const suite_options *options, const config_node *testing,
                               const char *(*trait_name)(size_t index), const char ***names, GError **error);
