/* A failing trial as a folder: four plain CSV files, and case.json for all that they cannot say.
 * It holds the data and what is expected of it, not the draws that made it, so any later version replays it.
 */
#pragma once

#include "tabular/settings.h"
#include "tabular/trial.h"

gboolean counterexample_save(const char *folder, const tabular_settings *settings, const promises *made,
                             const outcome *result, const trial *failure, GError **error);

typedef struct {
    json_t *json;
    const char *name, *relation;
    config *file; /* Holds the subject. */
    learner_spec *spec;
    const profile_def *profile;
    problem *source, *followup;
} counterexample;

counterexample *counterexample_load(const char *folder, GError **error);
void counterexample_free(counterexample *saved);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(counterexample, counterexample_free)

/* The follow-up, expecting what follows from these answers of the source. */
problem *counterexample_followup(const counterexample *saved, const prediction *source_answers);

enum { COUNTEREXAMPLE_FORMAT = 1 };
