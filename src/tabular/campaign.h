/* Runs all the cases of an agenda, in waves of bounded memory. */
#pragma once

#include "tabular/tally.h"

typedef struct {
    const tabular_settings *settings;
    const promises *made;
    const examiner *exam;
    subject_run *sources; /* One a split. They keep their answers, not their inputs. */
    size_t n_sources;
} campaign;

/* Runs the source of each split that has a case. FALSE with the error of the first that did not run. */
gboolean campaign_run_sources(campaign *self, size_t most_cases, GError **error);

/* Adds each tally's cases to it. */
void campaign_run_cases(const campaign *self, tally *tallies, size_t n_tallies);

void campaign_clear(campaign *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(campaign, campaign_clear)
