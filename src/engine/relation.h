/* A relation: a change to the input, and what it must do to the output. It is an ordinary value, which may be
 * made at run time. Each kind of subject has its own definitions, which start with a relation_def and add the
 * change itself. */
#pragma once

#include "engine/subject.h"

typedef struct test_case test_case;
typedef struct evidence evidence;

/* Digests of what the subject answered in a case, by which two subjects can be compared. */
typedef struct {
    uint64_t all;
    uint64_t decided; /* Of the answers that the input leaves no choice in; 0 if that is all of them. */
} case_digests;

/* How the cases of a relation are run and compared. Only the first two are needed. */
typedef struct {
    /* Adds the runs that the case needs next, given the outputs so far. Called until it adds none or skips
     * the case, so its last call sees every output, even if a run failed. */
    void (*add_runs)(test_case *self);
    /* The comparator: sets the case's result, once the sources and follow-ups have run. If it adds runs, what
     * it set is forgotten, and it is called again when they are done. */
    void (*compare)(test_case *self);

    gboolean has_one_case; /* Whose `account` becomes the check's outcome. */
    /* For a check of many cases: adds a violated case's particulars to the outcome. */
    void (*record)(const test_case *violated, outcome *result);
    /* Puts the evidence into the outcome's words and fields, once that has its status. */
    void (*summarize)(const evidence *gathered, outcome *result);

    /* For counterexamples: appends the case to the display; writes its inputs to the folder, and adds all
     * else that a replay needs to `description`. */
    void (*show)(const test_case *failure, outcome *result);
    gboolean (*save)(const test_case *failure, const char *folder, json_t *description, GError **error);

    case_digests (*digest)(const test_case *finished);
} case_method;

/* A control asks about the subject itself, and the other verdicts depend on the answer. */
typedef enum {
    CONTROL_NONE,
    CONTROL_REPEATS, /* Such checks go first, one by one. If one is violated, no other relation is judged. */
    CONTROL_LEARNS,  /* If it is violated or unclear, no other relation passes. */
} control_kind;

typedef struct {
    const char *name;
    const char *alias; /* Its name in Jia et al. (2020), such as "MR-2"; or NULL. */
    const char *summary;
    const char *meaning, *usual_cause; /* Of a violation; each may be NULL. */
    const case_method *method;
    unsigned needs; /* subject_capability: it is skipped for a subject without these. */
    control_kind control;
} relation_def;

enum { STEP_MAX_CHOICES = 4 };

/* One use of a relation in a case. */
typedef struct {
    const relation_def *relation;
    uint64_t seed;
    uint32_t variant; /* Counts up over the cases, so that each class or column gets its turn. */
    gboolean may_be_extreme;
    unsigned extremity; /* Set by the relation: 0 for moderate parameters, else log2 of their size. */
    /* What the relation chose when it was first applied, so that it does the same to a shrunk input. */
    struct {
        gboolean set;
        uint32_t value;
    } choices[STEP_MAX_CHOICES];
} relation_step;
