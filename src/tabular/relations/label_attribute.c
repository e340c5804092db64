#include "tabular/relations/edits.h"

static gboolean separates_classes(const data_table *train, size_t column)
{
    /* Keyed by the cell's bits, so that missing cells count as one more value. */
    g_autoptr(GHashTable) label_of = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t row = 0; row < train->n_rows; row++) {
        double *cell = &table_row(train, row)[column];
        const uint32_t *label = g_hash_table_lookup(label_of, cell);
        if (!label)
            g_hash_table_insert(label_of, cell, &train->labels[row]);
        else if (*label != train->labels[row])
            return FALSE;
    }
    return TRUE;
}

/* A learner that ignores its columns keeps nearly every other relation. This one demands a change. */
static const char *apply(problem *state, relation_step *step)
{
    for (size_t column = 0; column < state->train->n_columns; column++)
        if (separates_classes(state->train, column))
            return "another column already separates the classes";
    g_autofree uint32_t *present = g_new(uint32_t, state->train->n_classes);
    const size_t n_present = problem_present_classes(state, present);
    const size_t position = draw_position(state, step);
    insert_coded_column(state, position, "giveaway", state->train->n_classes);
    for (size_t row = 0; row < state->train->n_rows; row++)
        table_row(state->train, row)[position] = state->train->labels[row];
    for (size_t row = 0; row < state->test->n_rows; row++) {
        test_row *about = &state->rows[row];
        about->expected = present[draw_bits(step, about->id) % n_present];
        about->tie = 0;
        table_row(state->test, row)[position] = about->expected;
    }
    TELL(state,
         "insert a column that holds the number of each row's class, and any such number in test rows");
    return NULL;
}

const tabular_relation relation_label_attribute = {
    .base.name = "label_attribute",
    .base.summary = "Add a column that gives the label away; predictions must follow it.",
    .base.meaning = "The model ignores a column that gives the label away.",
    .base.usual_cause = "a wrong measure of gain, or a loop that skips a column",
    .base.method = &label_pairs,
    .min_classes = 2,
    .dictates_labels = TRUE,
    .needs_profile = TRUE,
    .adds_column = TRUE,
    .apply = apply,
};
