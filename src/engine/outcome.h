/* What checking one relation showed. Every report is a view of these. */
#pragma once

#include "base/json.h"

typedef enum {
    STATUS_PASS,
    STATUS_FAIL,
    STATUS_SKIP,
    STATUS_WARN,
    STATUS_INCONCLUSIVE,
    STATUS_ERROR,
    N_STATUSES,
} outcome_status;

const char *status_name(outcome_status status);

typedef struct {
    const char *code; /* Static. */
    char *message;
} outcome_warning;

/* The one warning that --strict lets pass. */
#define WARNING_SCALARIZED "scalarized"

typedef struct {
    char *relation;
    char *name;
    outcome_status status;
    gboolean advisory;   /* It cannot FAIL. */
    gboolean demanded;   /* The user required it by name. */
    gboolean expected;   /* A SKIP that stands for a violation which is no news. */
    gboolean is_general; /* Every subject must keep it, so it says nothing about a kind of learner. */
    gboolean is_trait;   /* Its PASS says that the subject lacks a trait. */
    gboolean composite;  /* A chain of relations. */
    double seconds;      /* That its runs took. */
    GString *detail;     /* Why it has that status. */
    GString *display;    /* Further lines for the console, such as a table of values. */
    char *known_failure; /* The reason that the config gives, or NULL. */
    char *replay;        /* The shell command that runs its saved counterexample, or NULL. */
    json_t *evidence;
    json_t *figure;   /* What the HTML page draws beside the display; report/html/parts.h has its forms. */
    GArray *warnings; /* outcome_warning */
} outcome;

/* Starts as an ERROR, so that an outcome which nobody judged cannot pass. */
outcome *outcome_new(const char *relation, const char *name);
void outcome_free(outcome *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(outcome, outcome_free)

/* Sets the status and replaces the detail. */
void outcome_set(outcome *result, outcome_status status, const char *format, ...) G_GNUC_PRINTF(3, 4);
void outcome_warn(outcome *result, const char *code, const char *format, ...) G_GNUC_PRINTF(3, 4);
