/* Which relations one subject must keep on one table, and how its ties are found. */
#pragma once

#include "tabular/profiles/profiles.h"
#include "tabular/relations/relation.h"
#include "tabular/subjects/learner.h"

typedef struct {
    const profile_def *profile; /* May be NULL. */
    gboolean is_inferred; /* The profile is that of a learner inside the subject, or of its base class. */
    gboolean is_library;  /* No step of the subject is the user's own code. */
    GArray *waivers;
    GString *left_out; /* relation_names: those that the default suite does without. */
    tie_screen screen;
    gboolean needs_filling; /* The subject refuses the missing numbers of this table. */
} requirements;

/* What the profile alone requires. It may be NULL. */
requirements *requirements_new(const profile_def *profile, gboolean has_scores);
void requirements_free(requirements *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(requirements, requirements_free)

/* Each makes relations advisory. The first reason given for a relation stands. */
void requirements_waive(requirements *self, relation_names relations, const char *reason);
void requirements_waive_all_but(requirements *self, relation_names kept, const char *reason);

void requirements_leave_out(requirements *self, relation_names relations);

/* NULL for a required relation. */
const char *requirements_why_advisory(const requirements *self, const relation_def *relation);

gboolean requirements_in_defaults(const requirements *self, const tabular_relation *relation);
