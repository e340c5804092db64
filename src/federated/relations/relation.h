/* Federated relations. Each is one row in registry.c. A sweep sets one parameter to each of some values; the
 * others make pairs of runs that should end in the same model, and can be chained. */
#pragma once

#include "engine/series.h"
#include "federated/config/scenario.h"
#include "federated/simulator/plugin.h"

#define WITHIN_ROUNDING 1e-5

typedef struct probe probe;

typedef struct {
    const config_node *settings;
    client_layout layout;
} variant;

typedef struct {
    variant source, followup;
    const char *source_label, *followup_label; /* NULL until a step has something to say. */
    double allowance; /* What honest rounding may add to a weight's difference in one round. */
    /* Unless its settings are NULL, a run that must differ from the source, to show that the change took
     * hold. */
    variant reference;
} run_pair;

/* One relation's turn at one pair. */
typedef struct {
    node_arena *arena;
    const config_node *near; /* Where the relation was written. */
    const run_spec *spec;    /* The follow-up so far, with its data. */
    GArray *pairs;           /* run_pair: what the turn makes of it. */
    char *skip_reason;       /* Or else why the relation does not apply. */
    GString *left_out;       /* Parts that it could not test. */
} pair_step;

typedef struct {
    relation_def base;

    /* As a sweep, which is any relation without a transform but a control. */
    gboolean also_sweeps;  /* Though it has a transform, when it is given a parameter. */
    const char *parameter; /* The default, or NULL. */
    rule_kind rule;
    gboolean needs_expect;
    gboolean on_model; /* Its default metric is the whole model. */
    gboolean exact;    /* Which then has to match to the bit. */
    gboolean about_masks;
    gboolean neutralizes; /* It means plugins to do nothing. */
    const char
        *opposite_metric; /* One that moves against accuracy under this relation, as loss always does. */

    void (*transform)(pair_step *step, run_pair pair);
    unsigned rounds; /* Of such a pair; 0 keeps the config's. */

    /* A relation of the default suite chooses its own runs instead: see probes/probe.h. */
    void (*probe)(probe *self);
    gboolean is_trait;          /* What it finds may be a design or a fault. */
    gboolean goes_first;        /* It makes the runs that most others need, so that they wait for few. */
    const char *const *plugins; /* Unless NULL, it applies only to a config that lists one of these. */
    gboolean needs_sampling;    /* It applies only to a config with clients_per_round. */

    /* Of a listed relation: a probe that says what in the user's own code may explain a violation. */
    void (*explain)(probe *self);
} federated_relation;

/* The method of all but `learns`: see cases/compared_runs.h. */
extern const case_method compared_runs;

extern const federated_relation *const all_federated_relations[]; /* Ends with NULL. */

/* The default suite. In a list, a name that is in both tables means the row of the first. */
extern const federated_relation *const all_probes[];

const federated_relation *federated_relation_at(size_t index); /* Of those that can be listed; or NULL. */
const char *federated_trait_name(size_t index);                /* NULL past the last. */

/* ---- For transforms ---- */

void step_emit(pair_step *step, run_pair pair, const char *source_label, const char *followup_label);
void step_skip(pair_step *step, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Skips, with the reason, unless the run has the property. */
gboolean step_requires(pair_step *step, run_property property);

/* Sets a key of one side; a NULL value removes it. */
void step_set(pair_step *step, variant *side, const char *key, const config_node *value);

/* A scalar node for that. */
#define STEP_VALUE(step, ...) node_scalar((step)->arena, (step)->near, __VA_ARGS__)

/* The sum of the masking defenses' rounding bounds. */
double masking_rounding_bound(const run_spec *spec);
