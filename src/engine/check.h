/* A check is one relation, or a composite of several, as a config asks for it. Each gives one outcome. */
#pragma once

#include "base/rng.h"
#include "engine/input.h"
#include "engine/relation.h"

/* After the controls that go first, the checks of each stage run together. */
typedef enum { STAGE_CHEAP = -1, STAGE_USUAL, STAGE_LAST } check_stage;

typedef struct {
    char *relation; /* "a", "a+b" or "chain". */
    char *name;     /* As reports show it. */
    const case_method *method;
    GPtrArray *steps; /* relation_def. Empty if each case draws its own, */
    /* with this function, from `settings`. It returns how many, which is at most CHECK_MAX_DRAWN_STEPS. */
    size_t (*draw_steps)(const void *settings, rng *stream, relation_step *steps);
    size_t n_cases;
    uint64_t seed;
    check_stage stage;
    unsigned first_variant;    /* That of its first case, */
    unsigned skipped_variants; /* and how many lie between two cases. */
    gboolean is_moderate;      /* Its steps choose no extreme numbers. */
    int shrink_budget;         /* 0 for that of its input's type. */

    const char *advisory; /* Why a violation is only a WARN; NULL when it is a FAIL. */
    const char *expected; /* Unless NULL, why an advisory violation is not even a WARN. */
    const char *theme; /* Of the advisory checks that share one, only the first to be violated is a WARN. */
    const char *obstacle; /* Unless NULL, why each of its cases is skipped. */
    gboolean crash_fails; /* A crash is a FAIL even if the check is advisory. */
    gboolean demanded;    /* The user required it by name, so it must compare something. */
    gboolean hidden; /* A control that nobody listed. It has an outcome only if no other tells why the run is
                        no pass. */
    const char *known_failure;

    const test_input *base; /* What its cases start from. NULL: the plan's samples, in turn. */
    enum { FAILURE_DESCRIBED, FAILURE_SAVED, FAILURE_SHRUNK_AND_SAVED } on_failure;
    gboolean shows_case; /* Whatever its result. */
    void *settings;      /* For its method. */
    GDestroyNotify free_settings;
} check;

enum { CHECK_MAX_DRAWN_STEPS = 4 };

/* An empty list of checks, which owns those that are added. */
GPtrArray *check_list_new(void);

/* Appends a required check of one case, named after its steps and with the first one's method. */
check *check_list_add(GPtrArray *checks, const relation_def *const *steps, size_t n_steps);

void check_rename(check *self, const char *relation, const char *name);

/* Without a list of the intended traits, one that is found is a WARN. With one, it is expected or a FAIL. */
void check_judge_as_trait(check *self, const char *const *intended);

static inline const relation_def *check_step(const check *self, size_t index)
{
    return self->steps->pdata[index];
}

static inline control_kind check_control(const check *self)
{
    return self->steps->len == 1 ? check_step(self, 0)->control : CONTROL_NONE;
}

/* The first check that is this control, or NULL. */
check *check_list_find_control(const GPtrArray *checks, control_kind control);
