/* A failing case as a folder. case.json describes it, and its method adds the files that hold its inputs. It
 * holds the data and what is expected of it, not the draws that made it, so any later version replays it. */
#pragma once

#include "engine/test_case.h"

enum { COUNTEREXAMPLE_FORMAT = 1 };

/* Tells the outcome where it is and how to replay it, or why it could not be saved. */
void counterexample_save(const test_case *failure, const char *folder, outcome *result);

/* For case.json: a map of settings, whose lists of words stay as typed. 007 must not come back as 7. */
json_t *counterexample_settings(const config_node *map);

/* The part of case.json that every kind of subject has. */
typedef struct {
    json_t *json;
    char *folder, *path;         /* The latter is case.json's. */
    const char *kind;            /* "federated", "aggregator", or NULL for a tabular one. */
    const char *name, *relation; /* Of the config and the check that failed. */
    char *subject_folder;
    char *lost_folder; /* Unless NULL, the one that is gone, for which the working folder stands in. */
} counterexample;

counterexample *counterexample_open(const char *folder, GError **error);
void counterexample_free(counterexample *saved);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(counterexample, counterexample_free)

/* Sets *error and is FALSE. */
#define DAMAGED(error, path, what) \
    FAIL(error, ERROR_INPUT, "%s: %s; this is not a counterexample as Instar saved it", path, what)
