/* The steps of a check's cases, and the composites that single relations make. */
#pragma once

#include "engine/check.h"

enum { COMPOSE_MAX_STEPS = 64 };

/* The steps of one case, which starts from sample `index % n_samples`. The same check and index always give
 * the same ones. Free with g_free. */
relation_step *compose_draw_steps(const check *source, size_t index, size_t n_samples, size_t *n_steps);

/* Returns FALSE to be given no more. */
typedef gboolean (*composite_visitor)(const relation_def *const *steps, size_t n_steps, void *data);

/* Visits each composite of 2 to `depth` of the relations, shorter ones first. A relation may repeat in one,
 * and never comes after a later one. */
void compose_each(const GPtrArray *relations, size_t depth, composite_visitor visit, void *data);
