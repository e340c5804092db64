/* A model of a difference or a ratio rightly loses a signal that both of its columns carry. It keeps it when
 * one of them is mirrored, so every variant must lose it. */
#include "tabular/cases/pair.h"
#include "tabular/probes/target_search.h"

/* After the variants comes a control, whose copy is shuffled: other numbers there may be harmful in
 * themselves. */
enum { N_VARIANTS = 4, CONTROL = N_VARIANTS };
static const double LOST = 0.4, KEPT = 0.75, BLUR = 0.05, WILD = 3;

/* Of the other numeric columns, the first or the last; n_columns if there is none. */
static size_t choose_copy(const target_search *search, gboolean is_last)
{
    size_t chosen = search->rows->n_columns;
    for (size_t i = 0; i < search->n_columns && (is_last || chosen == search->rows->n_columns); i++)
        if (search->columns[i] != target_column(search) && !search->rows->columns[search->columns[i]].nominal)
            chosen = search->columns[i];
    return chosen;
}

static void shuffle_column(data_table *table, size_t column, rng *stream)
{
    g_autoptr(data_table) others = draw_rows(table, 0, table->n_rows, 1, stream);
    for (size_t row = 0; row < table->n_rows; row++)
        table_row(table, row)[column] = table_row(others, row)[column];
}

/* The copy keeps to the range of the column that it replaces, and is blurred, or a solver might find its
 * matrix singular. */
static void add_variant(test_case *self, target_search *search, size_t variant)
{
    const size_t source = target_column(search), copy = choose_copy(search, variant >= 2);
    const moments from = column_moments(search->target, source), to = column_moments(search->target, copy);
    problem *asked = target_problem(search, target_training_rows(search));
    data_table *tables[] = { asked->train, asked->test };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (size_t row = 0; row < tables[i]->n_rows; row++) {
            double *cells = table_row(tables[i], row);
            cells[source] = isnan(cells[source]) ? from.mean : cells[source];
            const double blurred =
                cells[source] + BLUR * from.deviation * (rng_uniform(&search->stream) - 0.5);
            const double share = CLAMP((blurred - from.least) / (from.most - from.least), 0, 1);
            cells[copy] = to.least + (variant % 2 ? 1 - share : share) * (to.most - to.least);
        }
    for (size_t i = 0; variant == CONTROL && i < G_N_ELEMENTS(tables); i++)
        shuffle_column(tables[i], copy, &search->stream);
    probe_add(self, asked);
}

/* Steps of a fixed size may rightly diverge on correlated columns, which is another matter. */
static gboolean is_lost(const target_search *search, const subject_run *run)
{
    if (!run->output)
        return FALSE;
    const moments targets =
        search->base->task == TASK_REGRESSION ? target_moments(search->target) : (moments){ 0 };
    const size_t n_rows = ((const problem *)run->input)->test->n_rows;
    const scores got = scores_of(run->output, n_rows);
    if (targets.deviation > 0 &&
        !(moments_of(got.items, n_rows, got.width).deviation < WILD * targets.deviation))
        return FALSE;
    return target_skill(search, run) < LOST * search->skill;
}

static gboolean can_copy(const target_search *search)
{
    const size_t source = target_column(search), n_columns = search->rows->n_columns;
    return search->n_held && search->skill >= 1.5 * target_clear_skill(search) && source < n_columns &&
           !search->rows->columns[source].nominal && choose_copy(search, FALSE) < n_columns;
}

static void add_runs(test_case *self)
{
    target_search_advance(self);
    target_search *search = self->state;
    const size_t n_tried = self->n_runs - search->n_runs;
    if (search->learned && can_copy(search) && n_tried <= CONTROL &&
        (!n_tried || is_lost(search, &self->runs[self->n_runs - 1])))
        add_variant(self, search, n_tried);
}

static void compare(test_case *self)
{
    const target_search *search = target_search_result(self);
    if (!search)
        return;
    const gboolean has_control = self->n_runs > search->n_runs + CONTROL;
    const subject_run *end = &self->runs[self->n_runs - 1], *last = has_control ? end - 1 : end;
    if (self->n_runs == search->n_runs || !end->output ||
        (has_control && !(target_skill(search, end) >= KEPT * search->skill)))
        test_case_conclude(self, CASE_SKIPPED,
                           "it needs a target that is learned well from one column of numbers, and a second");
    else
        test_case_conclude(self, is_lost(search, last) ? CASE_VIOLATED : CASE_HELD,
                           "it learns a target in '%s' with a correlation of %.2f, and of %.2f once a second "
                           "column repeats that one",
                           search->rows->columns[target_column(search)].name, search->skill,
                           target_skill(search, last));
}

const tabular_relation relation_copied_signal = {
    .base.name = "copied_signal",
    .base.summary = "What it learns from one column, it must still learn when a second column repeats it.",
    .base.meaning = "What several columns agree on is thrown away.",
    .base.usual_cause = "a filter that drops both of two correlated columns, or the first vectors of eigh(), "
                        "which are the weakest components",
    .base.method = PROBE_METHOD(add_runs, compare),
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
