/* The method `compared_runs`: trains at each point of a run_design, and compares a metric or the models. */
#pragma once

#include "federated/cases/run_design.h"
#include "federated/training.h"

/* The plan's context. */
typedef struct {
    scenario *setup;
    GHashTable *frameworks;   /* From requests_start_frameworks. */
    gboolean checks_learning; /* The control `learns` is not waived. */
} federated_context;

/* A case's state. */
typedef struct {
    test_case *judged;
    const run_design *planned; /* NULL under `instar diff`, which has no points. */
    GArray *trainings; /* training: one for each of the case's runs. The points' come first, each with its
                             repeats. */
    size_t shown[2];   /* The two trainings that a counterexample holds. */

    scenario *own_setup; /* For the runs and the plan that are made while the case is under way. */
    run_design *own_plan;
} federated_case;

/* Gives the case its state. It has no runs yet. */
federated_case *federated_case_start(test_case *judged, const run_design *planned);

/* Reads the trainings of the runs that have finished since the last call. */
void federated_case_read(federated_case *self);

/* Adds the run of a request, from which the training of `spec` is read. */
void federated_case_add_request(federated_case *self, run_request *request, const run_spec *spec,
                                run_role role, const char *label);

/* Whether one of the first runs has nothing to compare under the metric, which makes the case an error. */
gboolean federated_case_find_gap(const federated_case *self, size_t n_runs, const char *metric);

/* Adds a further run, for the comparator to judge. FALSE if it is no valid one. */
gboolean federated_case_add(federated_case *self, variant run, request_flags flags);

static inline const training *training_of_run(const federated_case *self, size_t run)
{
    return &g_array_index(self->trainings, training, run);
}

static inline const training *training_at(const federated_case *self, size_t point, size_t repeat)
{
    return training_of_run(self, point * self->planned->n_repeats + repeat);
}

/* The runs of the plan's points. Any after these were added by the comparator. */
static inline size_t count_planned_runs(const federated_case *self)
{
    return run_design_n_points(self->planned) * self->planned->n_repeats;
}

gboolean every_model_is_the_same(const federated_case *self);

/* The comparators. Each sets the result, evidence and display of a case whose runs all gave what it needs. */
void compare_metric(federated_case *self);
void compare_models(federated_case *self);

/* One seed can break a monotone rule by luck. This runs the two ends of each violated step under more seeds,
 * as many as it takes to tell, and judges the case anew by those. `series` is the first seed's. */
void retry_violated_steps(federated_case *self, const rule_series *series);

/* Adds the usual causes of a violation, and the warnings. Some of those make a case that held unclear. */
void add_warnings(federated_case *self);

/* The part of the method that `learns` shares. */
case_digests digest_runs(const test_case *finished);

/* A run's subject, data, model and settings, as an outcome's `setup` has them. */
json_t *describe_run(const run_spec *spec);
