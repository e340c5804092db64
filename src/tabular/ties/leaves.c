#include "tabular/ties/leaves.h"

problem *leaves_question(const problem *side)
{
    problem *question = problem_new(table_copy(side->train), table_copy(side->train));
    question->labels_as_text = side->labels_as_text;
    return question;
}

gboolean leaves_were_tied(const problem *source, const uint32_t *source_labels, const problem *followup,
                          const uint32_t *followup_labels, uint32_t expected, uint32_t actual)
{
    g_autoptr(GHashTable) source_ids = g_hash_table_new(g_int_hash, g_int_equal);
    for (size_t row = 0; row < source->train->n_rows; row++)
        g_hash_table_add(source_ids, &source->train_ids[row]);

    /* The follow-up may have exchanged the labels, so go by what the rows of `expected` were called before.
     */
    uint32_t former = LABEL_ABSTAINED;
    for (size_t row = 0; row < followup->train->n_rows; row++) {
        const uint32_t *id = g_hash_table_lookup(source_ids, &followup->train_ids[row]);
        if (id && followup->train->labels[row] == expected)
            former = source->train->labels[id - source->train_ids];
    }
    size_t n_expected = 0, n_actual = 0;
    for (size_t row = 0; row < followup->train->n_rows; row++) {
        const uint32_t *id = g_hash_table_lookup(source_ids, &followup->train_ids[row]);
        if (id && source_labels[id - source->train_ids] == former && followup_labels[row] == actual) {
            n_expected += followup->train->labels[row] == expected;
            n_actual += followup->train->labels[row] == actual;
        }
    }
    return n_expected > 0 && n_expected == n_actual;
}
