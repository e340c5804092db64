/* The one shuffle that no seed changes. It is FLTest's, NumPy's default_rng(42).permutation(n), so that both
 * tools test on the same rows and deal the same iid shards. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Where each row goes. Free with g_free. */
uint32_t *fixed_shuffle_places(size_t n_rows);
