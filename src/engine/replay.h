/* Runs a saved counterexample again, as a plan with one check of one case. */
#pragma once

#include "engine/counterexample.h"

/* Each kind of subject has its own struct, which starts with this. */
typedef struct {
    suite base;
    counterexample *saved;
    char *name;
    GPtrArray *checks;
} replay_suite;

/* Takes `saved`, and gives the suite its name and an empty list of checks. */
void replay_suite_init(replay_suite *self, counterexample *saved);
void replay_suite_clear(replay_suite *self);

/* Adds the check, under the name that it was saved with. */
check *replay_add_check(replay_suite *self, const relation_def *const *steps, size_t n_steps);

/* As tester_run. A case that passes is run up to `n_tries` times, since a nondeterministic subject may well
 * agree with itself a few times. */
findings *replay_run(const replay_suite *self, test_subject *subject, const GError *start_error,
                     void *context, int n_tries, GError **error);
