/* The first things to find out about a program: where it starts, and which of its weights training moves. */
#pragma once

#include "federated/probes/recipe.h"

/* One round of five mixed clients at rate 0.01, in batches of 16. For a program that stops on so few rows,
 * this makes every later roster six times larger. Call it before making any. */
recipe usual_recipe(probe *self);

/* The same, and how the program stopped on it, or NULL. */
const char *usual_recipe_try(probe *self, recipe *usual);

typedef struct controls {
    double no_rate;      /* 0, or 1e-12 for a program that divides by the rate. */
    vector start, later; /* The weights after one and three rounds at that rate. */
    guint8 *is_buffer;   /* It follows the rows even then, as the statistics of batch normalization do. */
    guint8 *is_trained;  /* Neither a buffer nor a counter. */
    size_t n_buffers, n_trained;
    gboolean drifts; /* Rounds change the model even at that rate, by noise or decay. */
    double rounding;
    json_t *tensors; /* As a snapshot has them. */
} controls;

const controls *controls_of(probe *self);

/* Most of its weights follow the rows at rate 0, so that no run shows where it starts. */
static inline gboolean controls_ignore_rate(const controls *found)
{
    return 2 * found->n_buffers > found->start.count;
}

/* So few that two unrelated updates may be alike by chance, and the size of noise is a matter of luck. */
static inline gboolean has_few_weights(probe *self)
{
    return probe_is_on_rows(self) && controls_of(self)->n_trained < 64;
}

/* Skips the probe for a program that drifts, as each of its updates takes two runs. */
void require_no_drift(probe *self);

/* The trained weights of a run, with 0 for the others. Ends the probe unless they are finite. */
vector trained_weights(probe *self, recipe how);

/* What training added to them. */
vector update_of(probe *self, recipe how);

/* FALSE if the program stops, diverges or stays where it was. */
gboolean recipe_trains(probe *self, recipe how);

/* The length that rounding in float32 can give to an update. */
static inline double rounding_length(probe *self)
{
    return controls_of(self)->rounding;
}

static inline gboolean is_still(probe *self, vector update)
{
    return vector_norm(update) <= rounding_length(self);
}

typedef struct {
    const char *name;
    size_t start, count;
} tensor_span;

/* Steps through the named tensors, from a zeroed span and an index of 0. */
gboolean next_tensor(const controls *found, size_t *index, tensor_span *span);
