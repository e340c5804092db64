#include "tabular/relations/draws.h"

/* The list of classes keeps its order. Were it permuted too, a learner that works on indices would see no
 * change. */
static const char *apply(problem *state, relation_step *step)
{
    data_table *train = state->train;
    g_autofree uint32_t *image = draw_permutation(step, 0, train->n_classes);
    for (size_t row = 0; row < train->n_rows; row++)
        train->labels[row] = image[train->labels[row]];
    for (test_row *row = state->rows; row < state->rows + state->test->n_rows; row++)
        if (row_is_checked(row))
            row->expected = image[row->expected];
    state->watched = image[state->watched];
    TELL(state, "relabel");
    for (size_t label = 0, n_told = 0; label < train->n_classes; label++)
        if (image[label] != label)
            TELL(state, "%s '%s' as '%s'", n_told++ ? "," : "", train->classes[label],
                 train->classes[image[label]]);
    return NULL;
}

const tabular_relation relation_permute_labels = {
    .base.name = "permute_labels",
    .base.alias = "MR-4",
    .base.summary = "Exchange the labels of classes; predictions must follow.",
    .base.meaning = "The model favours a class for its label.",
    .base.usual_cause = "labels encoded in one order and decoded in another, or class costs",
    .base.method = &label_pairs,
    .min_classes = 2,
    .theme = THEME_ROWS,
    .keeps_scores = TRUE,
    .apply = apply,
};
