#pragma once

#include "tabular/settings.h"

/* The source problem of one split. The same settings and index always give the same rows. */
problem *split_draw(const tabular_settings *settings, const promises *made, size_t index);
