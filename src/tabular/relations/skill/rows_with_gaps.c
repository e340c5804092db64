/* A fallback by design, to the commonest or the safest class, does not follow the spelling of the labels. */
#include "tabular/cases/pair.h"
#include "tabular/probes/skill.h"

enum { AS_GIVEN, REVERSED, LEAST_ROWS = 20 };

/* The column with most missing numbers, or n_columns. */
static size_t find_gappy_column(const data_table *table)
{
    size_t best = table->n_columns, most = 0;
    for (size_t column = 0; column < table->n_columns; column++) {
        size_t count = 0;
        for (size_t row = 0; !table->columns[column].nominal && row < table->n_rows; row++)
            count += isnan(table_row(table, row)[column]) != 0;
        best = count > most ? column : best;
        most = MAX(most, count);
    }
    return best;
}

/* Every other test row gets the gap. */
static problem *with_gaps(const problem *base, size_t column)
{
    problem *asked = probe_on_own_rows(base);
    for (size_t row = 0; row < asked->test->n_rows; row += 2)
        table_row(asked->test, row)[column] = NAN;
    return asked;
}

/* The classes get names that sort the other way round. */
static problem *with_reversed_names(problem *asked)
{
    data_table *train = asked->train;
    g_autofree size_t *order = order_by_label(train);
    for (size_t label = 0; label < train->n_classes; label++)
        train->classes[label] = table_keep(train, g_strdup_printf("unused_%zu", label));
    for (size_t i = 0; i < train->n_rows; i++)
        if (!i || train->labels[order[i]] != train->labels[order[i - 1]])
            train->classes[train->labels[order[i]]] =
                table_keep(train, g_strdup_printf("class_%09zu", train->n_rows - i));
    asked->labels_as_text = TRUE;
    return asked;
}

static gboolean gaps_get_first_class(const subject_run *run)
{
    const problem *asked = (const problem *)run->input;
    g_autofree size_t *order = order_by_label(asked->train);
    size_t n_others[2] = { 0 };
    for (size_t row = 0; run->output && row < asked->test->n_rows; row++)
        n_others[row % 2] += answers_of(run->output).labels[row] != asked->train->labels[order[0]];
    return !n_others[0] && n_others[1];
}

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    const size_t column = find_gappy_column(base->train);
    if (column == base->train->n_columns || base->train->n_rows < 2 * (size_t)LEAST_ROWS)
        return;
    if (self->n_runs == AS_GIVEN)
        probe_source_model(self, with_gaps(base, column));
    else if (self->n_runs == REVERSED && gaps_get_first_class(self->runs))
        probe_add(self, with_reversed_names(with_gaps(base, column)));
}

static void compare(test_case *self)
{
    const data_table *train = ((const problem *)self->base)->train;
    if (probe_timed_out(self))
        return;
    if (!self->n_runs || !self->runs->output)
        test_case_conclude(self, CASE_SKIPPED,
                           "it needs a table with missing numbers, and a subject that takes them");
    else if (self->n_runs > REVERSED && gaps_get_first_class(&self->runs[REVERSED]))
        test_case_conclude(self, CASE_VIOLATED, "every row without '%s' gets whichever label sorts first",
                           train->columns[find_gappy_column(train)].name);
    else
        test_case_conclude(self, CASE_HELD, "rows without '%s' do not follow the spelling of the labels",
                           train->columns[find_gappy_column(train)].name);
}

const tabular_relation relation_rows_with_gaps = {
    .base.name = "rows_with_gaps",
    .base.summary = "Rows with a missing number must not all get the class whose name sorts first.",
    .base.meaning = "A missing number wipes out the scores, and the first class wins by default.",
    .base.usual_cause = "NaN that spreads through a sum or a distance before argmax",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_TAKES_TEXT_LABELS,
    .role = ROLE_GENERAL,
    .needs_numeric = TRUE,
    .serves_first = TRUE,
};
