/* A failing trial as text for the console. */
#pragma once

#include "engine/outcome.h"
#include "tabular/trial.h"

/* What each step did, as "relation: deed". Free with g_strfreev. */
char **trial_tell(const trial *shown);

void exhibit_steps(const trial *shown, GString *out);

/* Both runs side by side, with what was predicted: as the figure, and appended to the exhibit. Either is left
 * out if it would be too large to read. */
void exhibit_runs(const trial *shown, outcome *result);
