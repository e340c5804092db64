#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"
#include "tabular/probes/skill.h"

/* With fewer rows for each column, an honest projection such as LDA's fits noise as well. */
enum { LEAST_ROWS = 100, LEAST_ROWS_A_COLUMN = 10, LEAST_ROWS_A_CLASS = 20 };

/* The feature then explains two fifths of labels that are pure noise. */
static const double LEAKS = 0.65;

/* A weak target encoding can be a design. A stack has no such excuse. */
static const double LEAKS_IN_A_STACK = 0.45, ARE_THE_LABELS = 0.8;

/* All the rows train, since fewer would make every category look rare. */
static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    if (self->n_runs || base->train->n_rows < MAX(LEAST_ROWS, LEAST_ROWS_A_COLUMN * base->train->n_columns))
        return;
    if (base->train->n_rows <= MOST_WATCHED_ROWS) {
        probe_add(self, watched_on_own_rows(base, TRUE)); /* Other relations share this run. */
        return;
    }
    problem *asked = watched_on_all_rows(base);
    rng stream = rng_stream(self->steps->seed, "", 0, 0);
    rng_shuffle(&stream, asked->train->labels, asked->train->n_rows);
    probe_add(self, asked);
}

static double strongest_correlation(const problem *asked, const double *feature)
{
    const data_table *train = asked->train;
    g_autofree double *labels = g_new(double, train->n_rows);
    if (asked->task == TASK_REGRESSION) {
        for (size_t row = 0; row < train->n_rows; row++)
            labels[row] = class_value(train, train->labels[row]);
        replace_by_ranks(labels, train->n_rows);
        return fabs(correlation(labels, feature, train->n_rows));
    }
    g_autofree size_t *counts = table_count_classes(train);
    double strongest = NAN; /* If every class is too small. */
    for (uint32_t label = 0; label < train->n_classes; label++) {
        if (MIN(counts[label], train->n_rows - counts[label]) < LEAST_ROWS_A_CLASS)
            continue;
        for (size_t row = 0; row < train->n_rows; row++)
            labels[row] = train->labels[row] == label;
        strongest = fmax(strongest, fabs(correlation(labels, feature, train->n_rows)));
    }
    return strongest;
}

/* Whether the feature is served as another model's answer, to a model that is to learn the labels. */
static gboolean is_stacked(const subject_run *run, const inner_model *seen, size_t feature)
{
    const problem *asked = (const problem *)run->input;
    const size_t n_rows = asked->test->n_rows;
    if (!serves_row_by_row(seen, run) || seen->target.count != asked->train->n_rows)
        return FALSE;
    g_autofree double *targets = g_memdup2(seen->target.items, seen->target.count * sizeof *targets);
    replace_by_ranks(targets, seen->target.count);
    for (size_t i = 0; strongest_correlation(asked, targets) >= ARE_THE_LABELS && inner_model_at(run, i).name;
         i++) {
        const inner_model member = inner_model_at(run, i);
        const size_t width = member.served.cells == seen->served.cells ? 0 : member.answers.count / n_rows;
        for (size_t column = 0; column < width; column++) {
            size_t row = 0;
            while (row < n_rows && output_array_at(&member.answers, row * width + column) ==
                                       inner_cell(seen, seen->served, row, feature))
                row++;
            if (row == n_rows)
                return TRUE;
        }
    }
    return FALSE;
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    test_case_conclude(self, CASE_SKIPPED,
                       "the table is small, or no model inside the subject was seen to get its rows");
    double strongest = -1;
    for (size_t i = 0; self->n_runs && inner_model_at(self->runs, i).name; i++) {
        const problem *asked = (const problem *)self->runs->input;
        const inner_model seen = inner_model_at(self->runs, i);
        const size_t n_rows = asked->train->n_rows;
        g_autofree double *feature = g_new(double, n_rows);
        for (size_t column = 0; seen.trained.n_rows >= n_rows && column < seen.width; column++) {
            for (size_t row = 0; row < n_rows; row++)
                feature[row] = seen.trained.cells[row * seen.width + column];
            replace_by_ranks(feature, n_rows);
            const double own = strongest_correlation(asked, feature);
            const gboolean leaks =
                own >= LEAKS || (own >= LEAKS_IN_A_STACK && is_stacked(self->runs, &seen, column));
            if (self->result == CASE_VIOLATED ? leaks && own > strongest : leaks || own > strongest)
                test_case_conclude(
                    self, leaks ? CASE_VIOLATED : CASE_HELD,
                    "feature %zu of the %zu that its %s trains on correlates %.2f with shuffled labels",
                    column + 1, seen.width, seen.name, own);
            strongest = fmax(strongest, own);
        }
    }
    if (self->result == CASE_VIOLATED && ((const tabular_context *)self->plan->context)->settings->file_rows)
        self->excuse =
            g_strdup("in a sample, categories are rarer than in the whole table; --rows 0 can tell");
}

const tabular_relation relation_label_leak = {
    .base.name = "label_leak",
    .base.summary = "Shuffle the labels; no feature that a model inside is trained on may follow them.",
    .base.meaning =
        "A feature gives each training row's own label away, so the model trusts it, and new rows lack it.",
    .base.usual_cause = "a target encoding or a stacked model that is fitted on the very rows that it then "
                        "describes; use out-of-fold values",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
