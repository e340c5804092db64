#include "tabular/relations/edits.h"

static const char *apply(problem *state, relation_step *step)
{
    const size_t n_classes = problem_present_classes(state, NULL);
    const size_t fewest = state->binary_differs && n_classes > 2 ? 3 : 2;
    const gboolean whole_class =
        step->choices[CHOSEN_LABEL].set ||
        (draw_share(step, G_MAXUINT64) < 0.6 && n_classes > fewest && state->task == TASK_CLASSIFICATION);
    uint32_t label = 0;
    if (whole_class && !draw_class(state, step, &label))
        return CHOICE_IS_GONE;
    double *weights = ensure_weights(state);
    for (size_t row = 0; row < state->train->n_rows; row++)
        if (whole_class ? state->train->labels[row] == label : draw_share(step, state->train_ids[row]) < 0.3)
            weights[row] = 0;
    if (whole_class)
        TELL(state, "add the rows of class '%s' with weight 0", state->train->classes[label]);
    else
        TELL(state, "add training rows with weight 0");
    return problem_present_classes(state, NULL) < fewest ? "too few classes would be left" : NULL;
}

const tabular_relation relation_zero_weight = {
    .base.name = "zero_weight",
    .base.summary = "Weigh some rows, or a whole class, by 0, against deleting them.",
    .base.meaning = "A row of weight 0 still counts.",
    .base.usual_cause = "a statistic, vocabulary or list of classes that leaves the weights out",
    .base.method = &label_pairs,
    .min_classes = 2,
    .base.needs = SUBJECT_WEIGHS_ROWS,
    .tasks = FOR_PREDICTORS,
    .theme = THEME_ROWS,
    .apply = apply,
};
