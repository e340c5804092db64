/* Sums and fits on whole models. Each result lives in an arena, an array that frees its items. */
#pragma once

#include <math.h>

#include "engine/output.h"

typedef struct {
    GPtrArray *arena;
    size_t count;
    double *items;
} vector;

vector vector_zeros(GPtrArray *arena, size_t count);
vector vector_from(GPtrArray *arena, const output_array *array);

/* A view of some of the items. */
static inline vector vector_part(vector whole, size_t start, size_t count)
{
    return (vector){ whole.arena, count, whole.items + start };
}

vector vector_add(vector a, double factor, vector b); /* a + factor * b */
vector vector_times(vector a, double factor);
vector vector_masked(vector a, const guint8 *is_kept); /* The others become 0. */

static inline vector vector_minus(vector a, vector b)
{
    return vector_add(a, -1, b);
}

double vector_dot(vector a, vector b);
double vector_norm(vector a);
double vector_mean(vector a);
gboolean vector_is_finite(vector a);

/* Their distance, as a share of the longer one's length; 0 for two zero vectors. */
double vector_gap(vector a, vector b);

/* 0 if either is constant. */
double vector_correlation(vector a, vector b);

enum { FIT_MAX_PARTS = 5 };

typedef struct {
    double weights[FIT_MAX_PARTS];
    double residual; /* What the parts leave unexplained, as a share of the target's length. */
} linear_fit;

/* What the parts leave unexplained under these weights. */
linear_fit vector_try_fit(vector target, const vector *parts, const double *weights, size_t n_parts);

/* Least squares. Parts that do not differ enough to be told apart give a residual of 1. */
linear_fit vector_fit(vector target, const vector *parts, size_t n_parts);
