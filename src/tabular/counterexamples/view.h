/* A pair as text for the console, and as a figure for the page. */
#pragma once

#include "engine/test_case.h"

/* What each step did, as "relation: change". Free with g_strfreev. */
char **pair_tell_steps(const test_case *pair);

/* Both runs side by side, with what was predicted: as the figure, and appended to the display. Either is left
 * out if it would be too large to read. */
void show_runs(const test_case *pair, outcome *result);

/* The steps, and then the runs. */
void show_pair(const test_case *pair, outcome *result);
