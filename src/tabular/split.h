#pragma once

#include "tabular/config/settings.h"

/* The source problem of one split. The same settings and index always give the same rows. */
problem *split_draw(const tabular_settings *settings, const requirements *required, size_t index);
