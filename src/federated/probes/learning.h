/* Settings under which the program's own accuracy is well above chance. */
#pragma once

#include "federated/probes/controls.h"

typedef struct learning {
    recipe how;        /* The first that learned, or else the one that came closest. */
    double accuracy;   /* As a share; NaN if the program reports none. */
    double full_marks; /* 1, or 100 for an accuracy in percent. */
    gboolean has_learned;
    gboolean has_lower_error; /* It has no such accuracy, but `how` lowers its test_error. */
} learning;

const learning *learning_of(probe *self);

/* The same, but it ends the probe unless the program has learned. */
const learning *learning_required(probe *self);

/* As a share. A run that diverged has 0. */
double accuracy_of(probe *self, recipe how);

double loss_of(probe *self, recipe how); /* NaN if the program reports none. */
double n_test_rows(const probe *self, recipe how);

/* Half a unit of the last decimal, if these metrics look rounded; else 0. */
double rounding_of(const double *values, size_t count);

/* The accuracy that lies this share of the way from chance to 1. */
static inline double above_chance(const probe *self, double share)
{
    return self->data->chance + share * (1 - self->data->chance);
}
