/* The rounds that an aggregator's cases start from. */
#pragma once

#include "aggregation/round.h"
#include "aggregation/settings.h"

enum { N_SAMPLES = 24 };

/* Without sizes, every client has the size 1. */
client_round *sample_draw(const aggregator_settings *settings, gboolean has_sizes, size_t index);
