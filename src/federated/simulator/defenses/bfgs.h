/* The BFGS estimate of a loss's Hessian from the path that the global model took. A round's gradient is taken
 * to be the negative of its step. */
#pragma once

#include <glib.h>

/* Sets `out` to the estimate times the last step. `models` are two or more, oldest first, of `n` weights
 * each. Without a pair of steps that curves upwards, that is zero. FALSE if memory runs out. */
gboolean bfgs_times_last_step(const float *const *models, size_t n_models, size_t n, double *out);
