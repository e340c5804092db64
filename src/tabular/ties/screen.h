/* Tie screens. From the data alone they find the test rows on which correct learners of one kind may
 * disagree, so they hold for anyone's implementation. */
#pragma once

#include "tabular/problem.h"

struct tie_screen {
    /* Adds TIE_SCREENED to the mask of such rows, and of those that Ctrl-C leaves undone. NULL: there is no
     * screen. */
    void (*mark)(const tie_screen *self, const problem *state, uint32_t *ties);
    double power;        /* Of the Minkowski distance; infinite for Chebyshev's. */
    unsigned neighbors;  /* 0 when unknown. */
    gboolean normalized; /* Each column is divided by its range. */
};

/* An unknown number of neighbors is taken to be any up to this. */
enum { MOST_GUESSED_NEIGHBORS = 9 };

void screen_id3(const tie_screen *self, const problem *state, uint32_t *ties);
void screen_knn(const tie_screen *self, const problem *state, uint32_t *ties);
