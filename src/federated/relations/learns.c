/* The positive control. A program that learns nothing keeps every invariance, whatever accuracy it reports.
 * The evidence is that other labels move its weights; its own accuracy can only count against it. A first run
 * may just be too short, so before the program is blamed it trains longer and at other rates. */
#include "engine/compare.h"
#include "federated/cases/other_labels.h"

/* Each attempt is two runs: as it is, and with other labels. The first is the case's own point. */
static const struct {
    unsigned least_rounds;
    double rate_factor;
} later_attempts[] = { { 1, 1 }, { 10, 10 }, { 30, 1 }, { 10, 0.1 } };

/* Other labels have to move the model this many times as far as chance does. */
enum { CLEAR_OF_CHANCE = 2 };

typedef struct {
    size_t n_ran;
    double effect;   /* The largest. */
    double accuracy; /* The best; NaN if none is reported. */
    gboolean learned, has_weights;
    size_t run; /* The first of the attempt that learned. */
} progress_so_far;

static progress_so_far review_attempts(const federated_case *self)
{
    progress_so_far seen = { .accuracy = NAN };
    for (size_t run = 0; run + 1 < self->judged->n_runs && !seen.learned; run += 2) {
        const training *original = training_of_run(self, run);
        if (self->judged->runs[run].error || self->judged->runs[run + 1].error)
            continue;
        const double effect = other_labels_effect(original, training_of_run(self, run + 1));
        /* Where Instar trains the model itself, a low accuracy is only the warning `at_chance`. */
        const double accuracy = run_spec_can(original->spec, SUBJECT_OWNS_MODEL)
                                    ? snapshot_metric(&original->model, "accuracy")
                                    : NAN;
        seen.n_ran += !isnan(effect);
        seen.effect = fmax(seen.effect, effect);
        seen.accuracy = fmax(seen.accuracy, accuracy);
        seen.has_weights = original->model.weights.items != NULL;
        seen.learned = effect > WITHIN_ROUNDING && (isnan(accuracy) || training_beats_chance(original));
        seen.run = run;
    }
    return seen;
}

/* Without attacks, defenses and a rule's own params, which may rightly keep a model from learning. */
static void add_attempt(federated_case *self, size_t attempt)
{
    const run_spec *base = self->planned->base->spec;
    node_arena *arena = self->own_setup->arena;
    const config_node *settings = base->settings;
    for (const char *const *key = NAMES("attacks", "defenses", "metrics"); *key; key++)
        settings = node_with(arena, settings, *key, NULL);
    if (self->planned->config_params)
        settings = node_with(arena, settings, "params", self->planned->config_params);
    const double rate = base->keys[KEY_RATE].real * later_attempts[attempt].rate_factor;
    settings = node_with(arena, settings, "client_lr", node_scalar(arena, settings, "%.17g", rate));
    settings = scenario_with_number(self->own_setup, settings, "num_rounds",
                                    MAX(base->n_rounds, later_attempts[attempt].least_rounds));
    if (federated_case_add(self, (variant){ settings, base->layout }, WANTS_WEIGHTS))
        federated_case_add(self, with_other_labels(training_of_run(self, self->judged->n_runs - 1)->spec),
                           WANTS_WEIGHTS);
}

static void add_runs(test_case *judged)
{
    if (!judged->state) {
        federated_case *self = federated_case_start(judged, judged->check->settings);
        const run_spec *spec = case_point_at(self->planned, 0)->specs[0];
        federated_case_add(self, (variant){ spec->settings, spec->layout }, WANTS_WEIGHTS);
        federated_case_add(self, with_other_labels(spec), WANTS_WEIGHTS);
        return;
    }
    federated_case *self = judged->state;
    federated_case_read(self);
    const progress_so_far seen = review_attempts(self);
    const size_t next_attempt = judged->n_runs / 2 - 1;
    if (!seen.learned && !judged->runs->error && next_attempt < G_N_ELEMENTS(later_attempts)) {
        add_attempt(self, next_attempt);
    } else if (seen.learned && seen.has_weights && !judged->check->hidden && judged->n_runs % 2 == 0) {
        /* A PASS of its own needs to know what chance does. A hidden control would withhold nothing either
         * way. */
        const run_spec *spec = training_of_run(self, seen.run)->spec;
        federated_case_add(self, (variant){ spec->settings, spec->layout }, WANTS_WEIGHTS | WANTS_FRESH);
    }
}

static gboolean is_within_chance(const federated_case *self, const progress_so_far *seen)
{
    const size_t again = self->judged->n_runs - 1;
    return again % 2 == 0 && !(CLEAR_OF_CHANCE * other_labels_effect(training_of_run(self, seen->run),
                                                                     training_of_run(self, again)) <
                               seen->effect);
}

static void compare(test_case *judged)
{
    const federated_case *self = judged->state;
    const progress_so_far seen = review_attempts(self);
    if (judged->runs->error) {
        /* The other relations tell of a source that does not run. */
        judged->error = judged->runs->error;
        test_case_conclude(judged, CASE_ERROR, "run failed: %s", judged->error->message);
    } else if (!seen.n_ran) {
        test_case_conclude(judged, CASE_UNCLEAR, "with other labels, every run failed or diverged");
    } else if (!seen.learned && seen.effect <= WITHIN_ROUNDING) {
        test_case_conclude(
            judged, CASE_VIOLATED,
            "other labels give the same %s, also with more rounds and other rates\nUsual cause: %s.",
            seen.has_weights ? "weights" : "metrics", judged->steps->relation->usual_cause);
    } else if (!seen.learned) {
        test_case_conclude(
            judged, CASE_VIOLATED,
            "its own accuracy stays at chance, %.3f at best, also with more rounds and other rates\n"
            "Usual cause: a step in the wrong direction, or rows and labels that fall out of step.",
            seen.accuracy);
    } else if (!seen.has_weights) {
        test_case_conclude(judged, CASE_SKIPPED,
                           "it returns no \"weights\", and its own metrics are no evidence");
    } else if (is_within_chance(self, &seen)) {
        test_case_conclude(judged, CASE_SKIPPED,
                           "two equal runs differ about as much as other labels make them");
    } else {
        test_case_conclude(judged, CASE_HELD, "other labels move the weights, by up to %.3g", seen.effect);
    }
}

const federated_relation relation_learns = {
    .base.name = "learns",
    .base.summary = "Other labels give another model, and the program's own accuracy is above chance.",
    .base.usual_cause =
        "training whose result is dropped, or a program that does not read the rows that it is given",
    .base.method =
        &(const case_method){
            .has_one_case = TRUE, .add_runs = add_runs, .compare = compare, .digest = digest_runs },
    .base.control = CONTROL_LEARNS,
};
