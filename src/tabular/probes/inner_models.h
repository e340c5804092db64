/* What the models inside a subject were handed, as a run under USAGE_WATCH_INNER records it. */
#pragma once

#include "tabular/probes/probe.h"

typedef struct {
    const double *cells; /* A missing one is a huge negative number. */
    size_t n_rows;
} inner_rows;

typedef struct {
    const char *name; /* Its class; NULL if there is no such model. */
    size_t width;
    inner_rows trained, served; /* Rows that came in several calls are listed once each. */
    size_t n_served;            /* With repeats. */
} inner_model;

inner_model inner_model_at(const subject_run *run, size_t index);
