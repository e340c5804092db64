#include "tabular/relations/draws.h"

/* Neighbours are what a careless learner confuses: equal as numbers, or but for case, or as a prefix. */
static const char *const awkward[] = { "0", "1.0", "1",      "01",    "NA", "None", "nan", "é",
                                       "É", "no",  "no way", "False", "-1", "10",   "2",   "猫" };

static const char *apply(problem *state, relation_step *step)
{
    data_table *train = state->train;
    g_autofree uint32_t *order = draw_permutation(step, 0, train->n_classes);
    TELL(state, "rename");
    for (size_t label = 0; label < train->n_classes; label++) {
        const char *name = awkward[((size_t)step->variant + order[label]) % G_N_ELEMENTS(awkward)];
        if (order[label] >= G_N_ELEMENTS(awkward))
            name = table_keep(train, g_strdup_printf("%s_%u", name, order[label]));
        TELL(state, "%s '%s' to '%s'", label ? "," : "", train->classes[label], name);
        train->classes[label] = name;
    }
    state->labels_as_text = TRUE;
    return NULL;
}

const tabular_relation relation_rename_labels = {
    .base.name = "rename_labels",
    .base.summary = "Give the classes awkward names, such as 0, 1.0, NA and accented words.",
    .base.meaning = "The model depends on how its labels are spelled.",
    .base.usual_cause = "labels that are parsed as numbers, cut short or taken for missing",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_TAKES_TEXT_LABELS,
    .crash_fails = TRUE,
    .theme = THEME_ROWS,
    .keeps_scores = TRUE,
    .apply = apply,
};
