#include "federated/probes/vector.h"

vector vector_zeros(GPtrArray *arena, size_t count)
{
    const vector made = { arena, count, g_new0(double, count + 1) };
    g_ptr_array_add(arena, made.items);
    return made;
}

vector vector_from(GPtrArray *arena, const output_array *array)
{
    const vector made = vector_zeros(arena, array->count);
    for (size_t i = 0; i < made.count; i++)
        made.items[i] = output_array_at(array, i);
    return made;
}

vector vector_add(vector a, double factor, vector b)
{
    const vector sum = vector_zeros(a.arena, a.count);
    for (size_t i = 0; i < a.count; i++)
        sum.items[i] = a.items[i] + factor * b.items[i];
    return sum;
}

vector vector_times(vector a, double factor)
{
    return vector_add(a, factor - 1, a);
}

vector vector_masked(vector a, const guint8 *is_kept)
{
    const vector kept = vector_zeros(a.arena, a.count);
    for (size_t i = 0; i < a.count; i++)
        kept.items[i] = is_kept[i] ? a.items[i] : 0;
    return kept;
}

double vector_dot(vector a, vector b)
{
    double sum = 0;
    for (size_t i = 0; i < a.count; i++)
        sum += a.items[i] * b.items[i];
    return sum;
}

double vector_norm(vector a)
{
    return sqrt(vector_dot(a, a));
}

double vector_mean(vector a)
{
    double sum = 0;
    for (size_t i = 0; i < a.count; i++)
        sum += a.items[i];
    return sum / (double)a.count;
}

gboolean vector_is_finite(vector a)
{
    return isfinite(vector_dot(a, a));
}

double vector_gap(vector a, vector b)
{
    double squares = 0;
    for (size_t i = 0; i < a.count; i++)
        squares += (a.items[i] - b.items[i]) * (a.items[i] - b.items[i]);
    return squares == 0 ? 0 : sqrt(squares) / fmax(vector_norm(a), vector_norm(b));
}

double vector_correlation(vector a, vector b)
{
    const double mean_a = vector_mean(a), mean_b = vector_mean(b);
    double aa = 0, ab = 0, bb = 0;
    for (size_t i = 0; i < a.count; i++) {
        const double x = a.items[i] - mean_a, y = b.items[i] - mean_b;
        aa += x * x;
        ab += x * y;
        bb += y * y;
    }
    return aa > 0 && bb > 0 ? ab / sqrt(aa) / sqrt(bb) : 0;
}

linear_fit vector_try_fit(vector target, const vector *parts, const double *weights, size_t n_parts)
{
    linear_fit fit = { 0 };
    for (size_t i = 0; i < target.count; i++) {
        double rest = target.items[i];
        for (size_t k = 0; k < n_parts; k++)
            rest -= weights[k] * parts[k].items[i];
        fit.residual += rest * rest;
    }
    for (size_t k = 0; k < n_parts; k++)
        fit.weights[k] = weights[k];
    fit.residual = vector_norm(target) > 0 ? sqrt(fit.residual) / vector_norm(target) : 1;
    return fit;
}

/* Gauss-Jordan on the normal equations, which are positive definite and so need no pivoting. */
linear_fit vector_fit(vector target, const vector *parts, size_t n_parts)
{
    double rows[FIT_MAX_PARTS][FIT_MAX_PARTS + 1], lengths[FIT_MAX_PARTS], overlaps[FIT_MAX_PARTS];
    for (size_t i = 0; i < n_parts; i++) {
        for (size_t k = 0; k <= i; k++)
            rows[i][k] = rows[k][i] = vector_dot(parts[i], parts[k]);
        lengths[i] = rows[i][i];
        rows[i][n_parts] = overlaps[i] = vector_dot(parts[i], target);
    }
    linear_fit fit = { .residual = 1 };
    for (size_t i = 0; i < n_parts; i++) {
        if (!(rows[i][i] > 1e-5 * lengths[i]))
            return fit;
        for (size_t other = 0; other < n_parts; other++) {
            const double factor = other == i ? 0 : rows[other][i] / rows[i][i];
            for (size_t k = 0; k <= n_parts; k++)
                rows[other][k] -= factor * rows[i][k];
        }
    }
    const double total = vector_dot(target, target);
    double explained = 0;
    for (size_t i = 0; i < n_parts; i++) {
        fit.weights[i] = rows[i][n_parts] / rows[i][i];
        explained += fit.weights[i] * overlaps[i];
    }
    fit.residual = total > 0 ? sqrt(fmax(0, 1 - explained / total)) : 0;
    return fit;
}
