#include "federated/probes/learning.h"

/* The first rate is the config's. Few rounds of many epochs suit a rate that decays fast. The last three
 * plant a pattern for each class, as a few hundred rows of hard data can teach no model much. */
static const struct {
    unsigned rounds, epochs;
    double rate;
    gboolean is_planted;
} attempts[] = { { 8, 2, 0, FALSE },    { 8, 2, 0.1, FALSE }, { 8, 2, 0.001, FALSE }, { 3, 15, 0.1, FALSE },
                 { 30, 2, 0.01, TRUE }, { 30, 2, 0.3, TRUE }, { 30, 2, 0.001, TRUE } };

/* A planted class is learned whole or not at all, so luck goes further there. */
static const double LEARNED_SHARE = 0.3, PLANTED_SHARE = 0.6;

static double raw_accuracy(probe *self, recipe how)
{
    snapshot model;
    return recipe_try(self, how, &model) || model.diverged ? 0 : snapshot_metric(&model, "accuracy");
}

const learning *learning_of(probe *self)
{
    if (self->learning)
        return self->learning;
    learning *best = probe_alloc(self, sizeof *best);
    const recipe usual = usual_recipe(self);
    *best = (learning){ with_rounds(usual, 3), -1, raw_accuracy(self, usual) > 1 ? 100 : 1, FALSE };
    for (size_t i = 0; i < G_N_ELEMENTS(attempts) && !best->has_learned && !isnan(best->accuracy); i++) {
        recipe how = with_epochs(with_rounds(usual, attempts[i].rounds), attempts[i].epochs);
        how.rate = i ? attempts[i].rate : self->base->keys[KEY_RATE].real;
        if ((how.is_planted = attempts[i].is_planted))
            how.clients = roster_mixed(self, ROWS_PLANTED);
        const double reported = raw_accuracy(self, how);
        best->full_marks = reported > 1 ? 100 : best->full_marks;
        const double accuracy = reported / best->full_marks;
        best->has_learned = accuracy >= above_chance(self, how.is_planted ? PLANTED_SHARE : LEARNED_SHARE);
        if (best->has_learned || !(accuracy <= best->accuracy)) {
            best->how = how;
            best->accuracy = accuracy;
        }
    }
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
