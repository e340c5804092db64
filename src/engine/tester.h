/* The one path from a plan's checks to their outcomes:
 *
 *     checks -> cases -> runs -> evidence -> verdict -> shrink, save */
#pragma once

#include "engine/test_case.h"

/* Adds an outcome for each check to `found`. With `start_error`, the subject could not start, and each is an
 * ERROR. FALSE for a mistake in the config that showed only when the subject ran. */
gboolean tester_run(const test_plan *setup, const test_options *options, const GError *start_error,
                    findings *found, GError **error);
