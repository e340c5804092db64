#include "federated/probes/learning.h"

#include "federated/probes/test_error.h"

/* A rate of 0 stands for the config's. Few rounds of many epochs suit a rate that decays fast. The later ones
 * plant a pattern for each class, as a few hundred rows of hard data can teach no model much. The last two
 * are for rows, whose scale may be anything. */
static const struct {
    unsigned rounds, epochs;
    double rate;
    gboolean is_planted;
} attempts[] = { { 8, 2, 0, FALSE },     { 8, 2, 0.1, FALSE },  { 8, 2, 0.001, FALSE },
                 { 3, 15, 0.1, FALSE },  { 30, 2, 0.01, TRUE }, { 30, 2, 0.3, TRUE },
                 { 30, 2, 0.001, TRUE }, { 30, 2, 0, TRUE },    { 30, 15, 0, TRUE } };
enum { N_IMAGE_ATTEMPTS = 7 };

/* A planted class is learned whole or not at all, so luck goes further there. */
static const double LEARNED_SHARE = 0.3, PLANTED_SHARE = 0.6;

static double raw_accuracy(probe *self, recipe how)
{
    if (self->data->source->target != TARGET_CLASS)
        return NAN; /* Whatever it calls so, chance is not known. */
    snapshot model;
    return recipe_try(self, how, &model) || model.diverged ? 0 : snapshot_metric(&model, "accuracy");
}

static size_t count_attempts(const probe *self)
{
    return probe_is_on_rows(self) ? G_N_ELEMENTS(attempts) : N_IMAGE_ATTEMPTS;
}

static recipe attempt_at(probe *self, size_t index)
{
    recipe how = with_epochs(with_rounds(usual_recipe(self), attempts[index].rounds), attempts[index].epochs);
    how.rate = attempts[index].rate ? attempts[index].rate
                                    : self->base->keys[KEY_RATE].real / probe_true_rate(self, 1);
    if ((how.is_planted = attempts[index].is_planted))
        how.clients = roster_mixed(self, ROWS_PLANTED);
    return how;
}

/* With few features and classes, a model that points anywhere is often right by luck. */
static gboolean is_no_luck(probe *self, recipe how, double least)
{
    enum { N_SEEDS = 4 };
    for (unsigned seed = 1; seed < N_SEEDS && probe_is_on_rows(self) && self->data->chance > 0.2; seed++)
        if (!(raw_accuracy(self, with_later_seed(how, seed)) >= least))
            return FALSE;
    return TRUE;
}

const learning *learning_of(probe *self)
{
    if (self->learning)
        return self->learning;
    learning *best = probe_alloc(self, sizeof *best);
    const recipe usual = usual_recipe(self);
    *best = (learning){ with_rounds(usual, 3), -1, .full_marks = raw_accuracy(self, usual) > 1 ? 100 : 1 };
    for (size_t i = 0; i < count_attempts(self) && !best->has_learned && !isnan(best->accuracy); i++) {
        const recipe how = attempt_at(self, i);
        const double reported = raw_accuracy(self, how);
        best->full_marks = reported > 1 ? 100 : best->full_marks;
        const double accuracy = reported / best->full_marks;
        const double least = above_chance(self, how.is_planted ? PLANTED_SHARE : LEARNED_SHARE);
        best->has_learned = accuracy >= least && is_no_luck(self, how, least * best->full_marks);
        if (best->has_learned || !(accuracy <= best->accuracy)) {
            best->how = how;
            best->accuracy = accuracy;
        }
    }
    for (size_t i = 0; i < count_attempts(self) && !best->has_learned && test_error_of(self)->metric &&
                       !best->has_lower_error;
         i++)
        if ((best->has_lower_error = lowers_error(self, attempt_at(self, i))))
            best->how = attempt_at(self, i);
    return self->learning = best;
}

const learning *learning_required(probe *self)
{
    const learning *found = learning_of(self);
    if (!found->has_learned)
        PROBE_SKIP(self, isnan(found->accuracy) ? "the program reports no accuracy"
                                                : "no run got an accuracy well above chance");
    return found;
}

double accuracy_of(probe *self, recipe how)
{
    const snapshot model = recipe_run(self, how);
    return model.diverged ? 0 : snapshot_metric(&model, "accuracy") / learning_of(self)->full_marks;
}

double n_test_rows(const probe *self, recipe how)
{
    return (double)self->data->sets[how.is_planted][how.test].test.n_rows;
}

double loss_of(probe *self, recipe how)
{
    const snapshot model = recipe_run(self, how);
    return snapshot_metric(&model, "loss");
}

double rounding_of(const double *values, size_t count)
{
    for (int decimals = 2; decimals <= 5; decimals++) {
        const double unit = pow(10, -decimals);
        size_t n_round = 0;
        while (n_round < count && fabs(remainder(values[n_round], unit)) < 1e-9)
            n_round++;
        if (n_round == count)
            return unit / 2;
    }
    return 0;
}
