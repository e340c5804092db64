/* The statistic takes the least k that k + 1 does not beat. So whether k is above 1 rests on the costs of one
 * and of two clusters alone. */
#include "federated/simulator/defenses/clusters.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "base/stable_math.h"

static const double NEXT_TO_NOTHING = 1e-12;

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

typedef struct {
    double log_cost_of_one, log_cost_of_two; /* A cost is the sum of squared distances to the means. */
    size_t upper;                            /* Where the second of two starts. */
} clustering;

/* Exact, since on a line each cluster is a stretch of the sorted values. They lie between 0 and 1. */
static clustering cluster(const double *sorted, size_t count)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += sorted[i];
        squares += sorted[i] * sorted[i];
    }
    double lower = 0, least = INFINITY;
    size_t upper = 0;
    for (size_t i = 1; i < count; i++) {
        lower += sorted[i - 1];
        const double cost =
            squares - lower * lower / (double)i - (sum - lower) * (sum - lower) / (double)(count - i);
        if (cost < least) {
            least = cost;
            upper = i;
        }
    }
    return (clustering){ stable_log(fmax(squares - sum * sum / (double)count, NEXT_TO_NOTHING)),
                         stable_log(fmax(least, NEXT_TO_NOTHING)), upper };
}

/* The most that a second cluster lowers the log cost of uniform values: the mean, and a margin. */
static double gain_by_chance(size_t count, size_t n_references, rng *stream)
{
    g_autofree double *uniform = g_new(double, count);
    const double n = (double)n_references;
    double sum_of_one = 0, sum_of_two = 0, squares_of_two = 0;
    for (size_t reference = 0; reference < n_references; reference++) {
        for (size_t i = 0; i < count; i++)
            uniform[i] = rng_uniform(stream);
        qsort(uniform, count, sizeof *uniform, ascending);
        const clustering found = cluster(uniform, count);
        sum_of_one += found.log_cost_of_one;
        sum_of_two += found.log_cost_of_two;
        squares_of_two += found.log_cost_of_two * found.log_cost_of_two;
    }
    const double variance = fmax(squares_of_two - sum_of_two * sum_of_two / n, 0) / (n - 1);
    return (sum_of_one - sum_of_two) / n + sqrt((1 + 1 / n) * variance);
}

double clusters_upper_start(const double *values, size_t count, size_t n_references, rng *stream)
{
    if (count < 3)
        return INFINITY;
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, ascending);
    const double range = sorted[count - 1] - sorted[0];
    if (range <= NEXT_TO_NOTHING)
        return INFINITY;
    g_autofree double *scaled = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        scaled[i] = (sorted[i] - sorted[0]) / range;
    const clustering found = cluster(scaled, count);
    return found.log_cost_of_one - found.log_cost_of_two > gain_by_chance(count, n_references, stream)
               ? sorted[found.upper]
               : INFINITY;
}
