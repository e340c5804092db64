#include "tabular/probes/target_search.h"

#include <math.h>

#include "tabular/cases/pair.h"
#include "tabular/probes/planted_target.h"

enum {
    MOST_COLUMNS = 8,
    LEAST_HELD_OUT = 25,       /* A smaller table is scored on its training rows. */
    LEAST_TRAINING_ROWS = 200, /* Fewer are repeated, so that a least size of a leaf or a batch is met. */
    EXCHANGED =
        SEARCH_SAMPLES, /* The last run has the labels exchanged, which a fixed rule would not notice. */
};

/* The skill on the training rows that shows learning by itself. A tenth of them is left out of each sample.
 */
static const double MEMORIZED = 0.8;

static void search_free(void *data)
{
    target_search *self = data;
    table_free(self->rows);
    table_free(self->target);
    g_free(self->columns);
    g_free(self);
}

data_table *target_training_rows(target_search *search)
{
    const size_t n_rest = search->target->n_rows - search->n_held;
    const size_t n_train = search->n_held ? n_rest * 9 / 10 : n_rest;
    return draw_rows(search->target, search->n_held, n_train, (LEAST_TRAINING_ROWS + n_train - 1) / n_train,
                     &search->stream);
}

problem *target_problem(const target_search *search, data_table *train)
{
    data_table *test = table_copy(search->target);
    test->n_rows = MIN(test->n_rows, PROBE_MOST_ROWS);
    return probe_problem(search->base, train, test);
}

static void add_run(test_case *asker, target_search *search, gboolean exchanged)
{
    data_table *train = target_training_rows(search);
    if (exchanged)
        contradict_labels(train, search->base->task);
    probe_add(asker, target_problem(search, train));
}

double target_clear_skill(const target_search *search)
{
    return clear_skill(search->n_held ? search->n_held : search->target->n_rows);
}

double target_skill(const target_search *search, const subject_run *run)
{
    return skill_on(run, 0, search->n_held ? search->n_held : ((const problem *)run->input)->test->n_rows);
}

static double skill_or_memory(const target_search *search, const subject_run *run)
{
    const double on_training = skill_on(run, search->n_held, ((const problem *)run->input)->test->n_rows);
    return on_training >= MEMORIZED ? fmax(on_training, target_skill(search, run))
                                    : target_skill(search, run);
}

/* Whether every run so far shows this target to be learned. */
static gboolean is_promising(const test_case *asker, target_search *search)
{
    search->skill = 1;
    for (size_t i = search->first_run; i < asker->n_runs; i++) {
        if (!asker->runs[i].output)
            return FALSE;
        const double skill = skill_or_memory(search, &asker->runs[i]);
        if (i - search->first_run != EXCHANGED)
            search->skill = fmin(search->skill, skill);
        else if (skill >= fmax(target_clear_skill(search), search->skill / 2))
            search->skill = 0;
    }
    if (search->skill >= target_clear_skill(search))
        return TRUE;
    search->n_answered++;
    search->best_skill = fmax(search->best_skill, search->skill);
    return FALSE;
}

/* Many of a library's learners need this. Own code does not get it, as it would hide a scaler that only fit
 * uses. */
static data_table *standardized_target(target_search *search)
{
    data_table *target = planted_in_column(search->rows, search->columns[0], search->base->task);
    for (size_t column = 0; column < target->n_columns; column++) {
        const moments own = column_moments(target, column);
        for (size_t row = 0; !target->columns[column].nominal && own.deviation > 0 && row < target->n_rows;
             row++)
            table_row(target, row)[column] = (table_row(target, row)[column] - own.mean) / own.deviation;
    }
    search->is_standardized = TRUE;
    return target;
}

/* One in each chosen column, then the real labels, and last the easiest. A regressor with a strong penalty
 * needs large targets, and one without an intercept centred ones. */
static data_table *next_target(target_search *search)
{
    const task_kind task = search->base->task;
    const size_t turn = search->n_targets++, n_columns = search->n_columns;
    if (turn < n_columns)
        return planted_in_column(search->rows, search->columns[turn], task);
    if (turn == n_columns)
        return table_copy(search->rows);
    if (task == TASK_CLASSIFICATION)
        return turn == n_columns + 1 ? planted_in_all_columns(search->base->train, &search->stream) : NULL;
    if (turn > n_columns + 2)
        return NULL;
    data_table *target = planted_in_column(search->rows, search->columns[0], task);
    const moments own = target_moments(target);
    const gboolean is_large = turn == n_columns + 1;
    const double factor = (is_large ? 1000 : 1) / own.deviation;
    map_targets(target, factor, is_large ? 0 : -factor * own.mean, FALSE);
    return target;
}

size_t target_column(const target_search *search)
{
    const size_t turn = search->n_targets - 1;
    return turn < search->n_columns ? search->columns[turn] : search->rows->n_columns;
}

char *target_search_describe(const target_search *search)
{
    const size_t turn = search->n_targets - 1;
    if (search->is_standardized)
        return g_strdup("planted labels, but only once the columns were standardized");
    if (turn == search->n_columns)
        return g_strdup("the table's own labels");
    if (turn > search->n_columns && search->base->task == TASK_CLASSIFICATION)
        return g_strdup("labels planted in every column");
    const size_t column = search->columns[turn < search->n_columns ? turn : 0];
    return g_strdup_printf("labels planted in the column '%s'", search->rows->columns[column].name);
}

static target_search *start_search(const test_case *asker)
{
    const problem *base = (const problem *)asker->base;
    target_search *search = g_new(target_search, 1);
    const uint64_t seed = ((const tabular_context *)asker->plan->context)->settings->seed;
    *search = (target_search){ .base = base, .stream = rng_stream(seed, "learns", 0, 0) };
    search->rows = draw_rows(base->train, 0, MIN(base->train->n_rows, PROBE_MOST_ROWS), 1, &search->stream);
    search->columns = planted_choose_columns(search->rows, base->task, MOST_COLUMNS, &search->n_columns);
    search->n_held = search->rows->n_rows / 3 >= LEAST_HELD_OUT ? search->rows->n_rows / 3 : 0;
    search->is_over = search->rows->n_rows < SEARCH_LEAST_ROWS || !search->n_columns ||
                      subject_can(asker->plan->subject, SUBJECT_IS_TRAINED);
    return search;
}

gboolean target_search_advance(test_case *asker)
{
    if (!asker->state) {
        asker->state = start_search(asker);
        asker->free_state = search_free;
    }
    target_search *search = asker->state;
    if (search->is_over || probe_timed_out(asker))
        return FALSE;
    search->n_runs = asker->n_runs;
    if (search->target && is_promising(asker, search)) {
        search->is_over = search->learned = asker->n_runs - search->first_run > 1;
        for (size_t i = 1; !search->learned && i <= EXCHANGED; i++)
            add_run(asker, search, i == EXCHANGED);
        return search->learned;
    }
    table_free(search->target);
    search->first_run = asker->n_runs;
    search->target = next_target(search);
    if (!search->target && !search->is_standardized &&
        ((const tabular_context *)asker->plan->context)->required->is_library)
        search->target = standardized_target(search);
    search->is_over = !search->target;
    if (search->target)
        add_run(asker, search, FALSE);
    return FALSE;
}

target_search *target_search_result(test_case *asker)
{
    target_search *search = asker->state;
    if (probe_timed_out(asker))
        return NULL;
    if (!search->learned)
        test_case_conclude(asker, CASE_SKIPPED, "it needs a target that the subject learns");
    return search->learned ? search : NULL;
}

/* Of rows that are sorted by label, each further class keeps a smaller share. */
static data_table *with_unequal_classes(const data_table *sorted, rng *stream)
{
    g_autofree size_t *rows = g_new(size_t, sorted->n_rows);
    size_t n_kept = 0;
    double share = 1;
    for (size_t row = 0; row < sorted->n_rows; row++) {
        share *= row && sorted->labels[row] != sorted->labels[row - 1] ? 0.65 : 1;
        if (rng_uniform(stream) < fmax(share, 0.25))
            rows[n_kept++] = row;
    }
    g_autoptr(data_table) kept = table_take_rows(sorted, rows, n_kept);
    return draw_rows(kept, 0, n_kept, 1, stream);
}

void target_add_rearranged_runs(test_case *asker)
{
    target_search *search = asker->state;
    g_autoptr(data_table) train = target_training_rows(search);
    g_autofree size_t *order = order_by_label(train), *reversed = g_new(size_t, train->n_rows);
    for (size_t i = 0; i < train->n_rows; i++)
        reversed[i] = order[train->n_rows - 1 - i];
    for (int descends = FALSE; descends <= TRUE; descends++) {
        g_autoptr(data_table) sorted = table_take_rows(train, descends ? reversed : order, train->n_rows);
        const gboolean has_classes = search->base->task == TASK_CLASSIFICATION;
        if (has_classes)
            probe_add(asker, target_problem(search, with_unequal_classes(sorted, &search->stream)));
        /* Classes that first appear in sorted order are numbered alike either way, so they show nothing. */
        if (descends || !has_classes)
            probe_add(asker, target_problem(search, g_steal_pointer(&sorted)));
    }
}
