/* The training rows nearest to a row, found in a k-d tree. */
#pragma once

#include "tabular/ties/screen.h"

/* Relative. Wide enough for distances computed as |a|^2 - 2ab + |b|^2. */
#define DISTANCE_TOLERANCE 1e-6

typedef struct {
    double distance; /* Before its root is taken, which keeps the order. */
    uint32_t label;
} neighbor;

typedef struct neighbor_tree neighbor_tree;

neighbor_tree *neighbor_tree_new(const tie_screen *screen, const data_table *train);
void neighbor_tree_free(neighbor_tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(neighbor_tree, neighbor_tree_free)

/* Fills `nearest` with the k smallest distances, ascending. Returns at least the neighbors within the last of
 * them and its tolerance, in no order; they last until the next call. */
const GArray *neighbor_tree_find(neighbor_tree *tree, const double *row, double *nearest, size_t k);
