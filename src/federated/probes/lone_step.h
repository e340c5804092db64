/* The simplest training there is: one client takes one small step on all its rows. While steps are that small
 * the gradient stays the same, so a longer run's update is a multiple of this one. */
#pragma once

#include "federated/probes/controls.h"

/* For a program that drops a batch which is not full. */
enum { SMALL_BATCH_SIZE = 6 };

typedef struct lone_step {
    recipe how; /* Its clients are five copies of one, if one alone does not train. */
    vector update;
    gboolean is_one_step; /* FALSE if it needs small batches. */
    gboolean is_linear;   /* Ten times the rate gives ten times the update, */
    double rounding;      /* within this share. */
    double noise;         /* The share by which shuffled rows change it, as through dropout or a hold-out. */
} lone_step;

const lone_step *lone_step_of(probe *self);

/* The same recipe for another client. The batch size stays. */
recipe lone_recipe_for(probe *self, client holder);

/* The length of a run's update, in lone steps. */
double length_in_steps(probe *self, recipe how);

/* The share by which such a length may be off. */
double lone_step_slack(probe *self);

/* Whether two rounds go twice as far as one, as they do without momentum, warm-up and decay. */
gboolean rounds_are_steady(probe *self);

/* A rate at which a few steps leave the range in which the gradient stays the same. */
double curving_rate(probe *self);

/* Whether each round, or each epoch, repeats the gradients of all before it. `repeated` sets their number,
 * and `other` that of the other loop, which must be steady. */
gboolean steps_pile_up(probe *self, recipe (*repeated)(recipe, unsigned), recipe (*other)(recipe, unsigned));
