/* A failing pair in a counterexample's folder: four plain CSV files, and in case.json all that they cannot
 * say. */
#pragma once

#include "engine/counterexample.h"
#include "tabular/cases/pair.h"

gboolean save_pair(const test_case *failure, const char *folder, json_t *description, GError **error);

typedef struct {
    const json_t *json;
    config *file; /* Holds the subject. */
    learner_spec *spec;
    const profile_def *profile;
    problem *source, *followup;
    pair_options options;
} saved_pair;

/* `saved` must outlive it. */
saved_pair *saved_pair_load(const counterexample *saved, GError **error);
void saved_pair_free(saved_pair *pair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(saved_pair, saved_pair_free)

/* The follow-up, expecting what follows from these answers of the source. */
problem *saved_pair_followup(const saved_pair *saved, answers source);
