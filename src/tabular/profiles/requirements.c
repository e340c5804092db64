#include "tabular/profiles/requirements.h"

typedef struct {
    relation_names relations;
    gboolean is_inverted; /* It is about all the others. */
    const char *reason;
} waiver;

void requirements_waive(requirements *self, relation_names relations, const char *reason)
{
    g_array_append_vals(self->waivers, &(waiver){ relations, FALSE, reason }, 1);
}

void requirements_waive_all_but(requirements *self, relation_names kept, const char *reason)
{
    g_array_append_vals(self->waivers, &(waiver){ kept, TRUE, reason }, 1);
}

void requirements_leave_out(requirements *self, relation_names relations)
{
    g_string_append(self->left_out, relations);
}

requirements *requirements_new(const profile_def *profile, gboolean has_scores)
{
    requirements *self = g_new(requirements, 1);
    *self = (requirements){ .profile = profile,
                            .waivers = g_array_new(FALSE, FALSE, sizeof(waiver)),
                            .left_out = g_string_new(profile && profile->categorical ? UNITS : ""),
                            .screen = { .mark = profile ? profile->screen : NULL, .power = 2 } };
    if (!profile) {
        requirements_waive_all_but(self, ANY_LEARNER, "no profile says that this learner must keep it");
        return self;
    }
    requirements_waive_all_but(self, profile->necessary,
                               "it does not follow from this kind of learner's definition");
    requirements_waive(self, profile->split_ties,
                       "a tie between splits can break it, and cannot be told apart");
    if (!has_scores)
        requirements_waive(self, profile->vote_ties,
                           "a tied vote can break it, and the subject gives no scores");
    return self;
}

void requirements_free(requirements *self)
{
    if (!self)
        return;
    g_array_unref(self->waivers);
    g_string_free(self->left_out, TRUE);
    g_free(self);
}

const char *requirements_why_advisory(const requirements *self, const relation_def *relation)
{
    for (guint i = 0; ((const tabular_relation *)relation)->role == ROLE_BY_PROFILE && i < self->waivers->len;
         i++) {
        const waiver *each = &g_array_index(self->waivers, waiver, i);
        if (relation_is_among(relation->name, each->relations) != each->is_inverted)
            return each->reason;
    }
    return NULL;
}

gboolean requirements_in_defaults(const requirements *self, const tabular_relation *relation)
{
    const char *name = relation->base.name;
    return !relation_is_among(name, self->left_out->str) &&
           (!relation->needs_profile || (self->profile && relation_is_among(name, self->profile->necessary)));
}
