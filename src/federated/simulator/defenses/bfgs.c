#include "federated/simulator/defenses/bfgs.h"

static const double LEAST_CURVATURE = 1e-12;

/* One update of the estimate: H += y y' / (y.s) - (Hs)(Hs)' / (s.Hs). */
typedef struct {
    double *s, *y, *hs; /* A step, the change of the gradient over it, and the earlier estimate times s. */
    double ys, shs;
} correction;

static double dot(const double *a, const double *b, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

static void step_after(const float *const *model, size_t n, double *out)
{
    for (size_t i = 0; i < n; i++)
        out[i] = (double)model[1][i] - model[0][i];
}

/* The estimate is `scale` times the identity, and then the corrections. */
static void multiply(double scale, const correction *all, size_t count, const double *vector, size_t n,
                     double *out)
{
    for (size_t i = 0; i < n; i++)
        out[i] = scale * vector[i];
    for (const correction *each = all; each != all + count; each++) {
        if (!(each->shs > LEAST_CURVATURE))
            continue;
        const double along_y = dot(each->y, vector, n) / each->ys,
                     along_hs = dot(each->hs, vector, n) / each->shs;
        for (size_t i = 0; i < n; i++)
            out[i] += along_y * each->y[i] - along_hs * each->hs[i];
    }
}

gboolean bfgs_times_last_step(const float *const *models, size_t n_models, size_t n, double *out)
{
    const size_t n_pairs = n_models - 2;
    g_autofree double *vectors = g_try_new(double, (3 * n_pairs + 1) * n);
    if (!vectors)
        return FALSE;
    g_autofree correction *all = g_new(correction, n_pairs);
    size_t count = 0;
    double scale = 0;
    for (size_t pair = 0; pair < n_pairs; pair++) {
        double *s = vectors + (3 * count + 1) * n, *y = s + n;
        step_after(models + pair, n, s);
        step_after(models + pair + 1, n, y);
        for (size_t i = 0; i < n; i++)
            y[i] = s[i] - y[i];
        const double ss = dot(s, s, n), ys = dot(y, s, n);
        if (ss > LEAST_CURVATURE && ys > LEAST_CURVATURE) {
            all[count++] = (correction){ s, y, y + n, .ys = ys };
            scale = ys / ss;
        }
    }
    for (size_t k = 0; k < count; k++) {
        multiply(scale, all, k, all[k].s, n, all[k].hs);
        all[k].shs = dot(all[k].s, all[k].hs, n);
    }
    step_after(models + n_pairs, n, vectors);
    multiply(scale, all, count, vectors, n, out);
    return TRUE;
}
