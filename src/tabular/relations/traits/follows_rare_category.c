#include "tabular/cases/pair.h"
#include "tabular/probes/skill.h"

enum { LEAST_ROWS = 50 };
static const double FOLLOWS = 0.8;

/* The column of most categories, or n_columns. */
static size_t widest_column(const data_table *table)
{
    size_t widest = table->n_columns;
    for (size_t i = 0; i < table->n_columns; i++)
        if (column_content_of(&table->columns[i]) == COLUMN_CATEGORIES &&
            (widest == table->n_columns || table->columns[i].n_values > table->columns[widest].n_values))
            widest = i;
    return widest;
}

/* Each training row gets a category of its own, and each test row borrows another row's, and its truth. */
static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    const size_t column = widest_column(base->train), n_rows = MIN(base->train->n_rows, PROBE_MOST_ROWS);
    if (self->n_runs || column == base->train->n_columns || n_rows < LEAST_ROWS)
        return;
    rng stream = rng_stream(self->steps->seed, "", 0, 0);
    data_table *train = draw_rows(base->train, 0, n_rows, 1, &stream);
    const char **ids = table_keep(train, g_new(const char *, n_rows));
    for (size_t row = 0; row < n_rows; row++) {
        ids[row] = table_keep(train, g_strdup_printf("id%zu", row));
        table_row(train, row)[column] = (double)row;
    }
    train->columns[column].values = ids;
    train->columns[column].n_values = n_rows;
    data_table *test = table_copy(train);
    for (size_t row = 0; row < n_rows; row++) {
        table_row(test, row)[column] = (double)((row + 1) % n_rows);
        test->labels[row] = train->labels[(row + 1) % n_rows];
    }
    probe_add(self, probe_problem(base, train, test));
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    if (!self->n_runs || !self->runs->output) {
        test_case_conclude(self, CASE_SKIPPED, "no column could be given a category for each row");
        return;
    }
    const data_table *train = ((const problem *)self->base)->train;
    const double skill = skill_on(self->runs, 0, ((const problem *)self->runs->input)->test->n_rows);
    test_case_conclude(
        self, skill >= FOLLOWS ? CASE_VIOLATED : CASE_HELD,
        "with a category for each row in '%s', answers follow that row's label with a correlation of %.2f",
        train->columns[widest_column(train)].name, skill);
}

const tabular_relation relation_follows_rare_category = {
    .base.name = "follows_rare_category",
    .base.summary = "A category that training saw once decides the answer.",
    .base.meaning = "As a design: it looks rows up. As a fault: a target encoding lets each training row see "
                    "its own label.",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_TAKES_NEW_VALUES,
    .role = ROLE_TRAIT,
    .tasks = FOR_PREDICTORS,
    .needs_nominal = TRUE,
    .min_columns = 2,
};
