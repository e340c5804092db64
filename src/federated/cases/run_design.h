/* One item of testing.metamorphic, read and turned into the runs that its one case compares. */
#pragma once

#include "federated/probes/probe_data.h"
#include "federated/relations/relation.h"
#include "federated/requests.h"

typedef enum {
    ITEM_RELATION,
    ITEM_COMPOSE,
    ITEM_PARAMETER,
    ITEM_VALUES,
    ITEM_METRIC,
    ITEM_TOLERANCE,
    ITEM_EXPECT,
    ITEM_REPEATS,
    ITEM_ROUNDS,
    ITEM_WITH,
    ITEM_KNOWN_FAILURE,
    N_ITEM_KEYS,
} item_key;

extern const param_spec item_keys[];

/* One of the settings that a case compares. */
typedef struct {
    const char *label;
    const config_node *value; /* As written, in a sweep. */
    double x;
    gboolean fresh;         /* Never shared with an equal run. */
    gboolean duplicate;     /* The same run as an earlier point of the sweep. */
    const run_spec **specs; /* One a repeat. */
    run_request **requests; /* Likewise, once run_design_request has been called. */
} case_point;

typedef struct {
    scenario *setup; /* Owns its specs and texts. */
    const config_node *item;
    param_value keys[N_ITEM_KEYS];
    GPtrArray *steps;      /* federated_relation: one, or a composite's. */
    const char *relation;  /* Their names, joined. */
    const char *parameter; /* NULL unless it is a sweep. */
    const char *metric;
    rule_kind rule;
    double tolerance;
    size_t n_repeats;
    gboolean about_masks, neutralizes; /* As some step is. */
    gboolean extra_rounds;             /* It runs more than its allowance for rounding is meant for. */
    gboolean varies_data;              /* Its points differ in rows or rounds, so these cannot be shrunk. */
    /* The config's own `params`, if a rule of the user's sets others. It may do so to cut training off. */
    const config_node *config_params;
    char *skip_reason;
    GString *remarks; /* For the reader of its outcome. */

    run_request *base; /* The run that its points were made from. */
    /* A sweep compares every point with every other. Otherwise points 0 and 1 are a pair, 2 and 3, and so on.
     */
    GArray *points;
    /* Beside a sweep that expects a difference: its first point once more, to show what chance alone does.
     * Beside pairs: a run that must differ from the first. Its `specs` may be NULL. */
    case_point reference;

    /* For probes. */
    const probe_data *probe_data;
    const char *const *intended_traits; /* NULL unless the user has listed them. */
} run_design;

/* `settings` are those of the run that the relation starts from. */
run_design *run_design_read(scenario *setup, const config_node *settings, const config_node *item,
                            GError **error);

/* The same item planned and requested anew in `setup`, from a shrunk base or with other steps. NULL if that
 * is not valid. */
run_design *run_design_redo(const run_design *original, scenario *setup, const run_spec *base,
                            const relation_step *steps, size_t n_steps);

/* That of a control or a probe which nobody listed. */
run_design *run_design_unlisted(scenario *setup, const federated_relation *relation, const run_spec *base);

/* One with no points yet, which expects equal models. */
run_design *run_design_new(scenario *setup, const config_node *item);
void run_design_add_step(run_design *planned, const federated_relation *relation);

void run_design_free(run_design *planned);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_design, run_design_free)

/* Requests its trainings of its scenario. Their specs must have their data by now. */
void run_design_request(run_design *planned);

/* The reference comes after the last point. */
static inline size_t run_design_n_points(const run_design *planned)
{
    return planned->points->len + (planned->reference.specs != NULL);
}

static inline const case_point *case_point_at(const run_design *planned, size_t index)
{
    return index < planned->points->len ? &g_array_index(planned->points, case_point, index)
                                        : &planned->reference;
}

/* The source of a sweep is its first value, and the reference is its own. */
static inline size_t run_design_source_of(const run_design *planned, size_t point)
{
    return point >= planned->points->len ? point : planned->parameter ? 0 : point - point % 2;
}

static inline const federated_relation *run_design_first_step(const run_design *planned)
{
    return planned->steps->pdata[0];
}

static inline gboolean run_design_is_on_model(const run_design *planned)
{
    return g_str_equal(planned->metric, METRIC_MODEL);
}

/* The two planners. Each makes the points from `base`, which has the relation's rounds. */
gboolean plan_sweep(run_design *planned, const run_spec *base, GError **error);
gboolean plan_pairs(run_design *planned, const run_spec *base, GError **error);

/* Makes a follow-up that equals its source a fresh run. */
void run_design_finish_pairs(run_design *planned);

/* Sets the reference of a plan that expects a difference, unless its subject leaves nothing to chance. */
void run_design_add_chance(run_design *planned);

/* Gives the point its specs, one for each repeat's seed. */
gboolean case_point_resolve(case_point *point, const run_design *planned, variant run, GError **error);

/* The same, and appends it to the points. */
gboolean run_design_add_point(run_design *planned, case_point point, variant run, GError **error);

/* The run under the seed that comes `n_later` after its own. */
variant variant_reseed(scenario *setup, const run_spec *spec, size_t n_later);
