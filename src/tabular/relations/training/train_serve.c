/* Training may rightly see other features than serving: out-of-fold encodings, added noise, made-up rows. All
 * of those change with the labels or the order of the rows, so only features that survive both are judged. */
#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { AS_GIVEN, SHUFFLED, LOWER_CASE, UPPER_CASE, LEAST_ROWS = 3 };
static const double ROUNDING = 1e-4, STEADY_VALUES = 0.9, STEADY_ROWS = 0.6;

typedef struct {
    inner_model seen;
    double *tolerances; /* One for each column. Infinite for one that is left out. */
} features;

static const double *row_of(const features *self, inner_rows rows, size_t row)
{
    return rows.cells + row * self->seen.width;
}

/* In the columns from `first` to before `end`. */
static gboolean is_among(const features *self, const double *cells, inner_rows rows, size_t first, size_t end)
{
    for (size_t row = 0; row < rows.n_rows; row++) {
        size_t column = first;
        while (column < end &&
               fabs(cells[column] - row_of(self, rows, row)[column]) <= self->tolerances[column])
            column++;
        if (column == end)
            return TRUE;
    }
    return FALSE;
}

static size_t count_missing_from(const features *self, inner_rows rows, inner_rows others, size_t first,
                                 size_t end)
{
    size_t count = 0;
    for (size_t row = 0; row < rows.n_rows; row++)
        count += !is_among(self, row_of(self, rows, row), others, first, end);
    return count;
}

static features read_features(const subject_run *run, size_t index)
{
    features self = { .seen = inner_model_at(run, index) };
    self.tolerances = g_new0(double, self.seen.width + 1);
    for (size_t i = 0; i < self.seen.trained.n_rows * self.seen.width; i++) {
        const double size = fabs(self.seen.trained.cells[i]);
        double *tolerance = &self.tolerances[i % self.seen.width];
        *tolerance = fmax(*tolerance, ROUNDING * (size < G_MAXFLOAT ? fmax(size, ROUNDING) : 0));
    }
    return self;
}

/* The inner model must have served each row once, and trained on about as many. */
static gboolean can_be_judged(const inner_model *seen, size_t n_rows)
{
    return seen->n_served >= n_rows && seen->served.n_rows <= n_rows &&
           2 * seen->trained.n_rows >= seen->served.n_rows;
}

/* Training rows that serving never makes, and that are there `again`. 0 unless serving makes others instead.
 */
static size_t count_skewed(const features *self, inner_rows again)
{
    const inner_model *seen = &self->seen;
    size_t n_unserved = 0, n_steady = 0;
    for (size_t row = 0; row < seen->trained.n_rows; row++) {
        const double *cells = row_of(self, seen->trained, row);
        if (!is_among(self, cells, seen->served, 0, seen->width)) {
            n_unserved++;
            n_steady += is_among(self, cells, again, 0, seen->width);
        }
    }
    const size_t n_untrained = count_missing_from(self, seen->served, seen->trained, 0, seen->width);
    const gboolean is_skewed = n_steady >= LEAST_ROWS &&
                               (double)n_steady >= STEADY_ROWS * (double)n_unserved &&
                               2 * n_untrained >= n_steady;
    return is_skewed ? n_steady : 0;
}

static void add_runs(test_case *self)
{
    if (!self->n_runs) {
        probe_add(self, watched_on_own_rows((const problem *)self->base, FALSE));
        return;
    }
    const size_t n_rows = ((const problem *)self->runs->input)->test->n_rows;
    for (size_t i = 0; self->n_runs == SHUFFLED && inner_model_at(self->runs, i).name; i++) {
        const features own = read_features(self->runs, i);
        if (can_be_judged(&own.seen, n_rows) &&
            count_missing_from(&own, own.seen.trained, own.seen.served, 0, own.seen.width) >= LEAST_ROWS)
            probe_add(self, watched_on_own_rows((const problem *)self->base, TRUE));
        g_free(own.tolerances);
    }
}

/* Returns how many are left. */
static size_t leave_out_unsteady_columns(features *self, inner_rows again)
{
    const inner_rows trained = self->seen.trained;
    size_t n_left = 0;
    const double share_kept = fmin(1, (double)trained.n_rows / (double)self->seen.served.n_rows);
    for (size_t column = 0; column < self->seen.width; column++)
        if ((double)count_missing_from(self, trained, again, column, column + 1) >
            (1 - STEADY_VALUES * share_kept) * (double)trained.n_rows)
            self->tolerances[column] = INFINITY;
        else
            n_left++;
    return n_left;
}

static gboolean is_constant_when_served(const features *self, size_t column)
{
    const inner_rows served = self->seen.served;
    return !count_missing_from(self, served, (inner_rows){ served.cells, 1 }, column, column + 1);
}

static void respell_categories(problem *asked, char *(*respell)(const char *, gssize))
{
    asked->is_respelled = TRUE;
    for (size_t i = 0; i < asked->train->n_columns; i++) {
        table_column *column = &asked->train->columns[i];
        const char **values = table_keep(asked->train, g_new(const char *, column->n_values + 1));
        for (size_t value = 0; value < column->n_values; value++)
            values[value] = table_keep(asked->train, g_strstrip(respell(column->values[value], -1)));
        column->values = values;
        asked->test->columns[i] = *column;
    }
}

/* Features that serving fixes on purpose stay fixed however the categories are spelled. */
static gboolean is_down_to_spelling(test_case *self, size_t index)
{
    for (size_t run = self->n_runs; run <= UPPER_CASE; run++) {
        problem *asked = watched_on_own_rows((const problem *)self->base, FALSE);
        respell_categories(asked, run == LOWER_CASE ? g_utf8_strdown : g_utf8_strup);
        probe_add(self, asked);
    }
    gboolean is_gone = FALSE;
    for (const subject_run *run = &self->runs[LOWER_CASE]; run <= &self->runs[UPPER_CASE]; run++) {
        const features own = read_features(run, index);
        size_t n_fixed = 0;
        for (size_t column = 0; column < own.seen.width; column++)
            n_fixed += is_constant_when_served(&own, column) &&
                       count_missing_from(&own, own.seen.trained, own.seen.served, column, column + 1);
        is_gone |= own.seen.name && !n_fixed;
        g_free(own.tolerances);
    }
    return is_gone;
}

static void tell_skew(test_case *self, features *own, size_t index, size_t n_skewed, inner_rows again)
{
    const inner_model *seen = &own->seen;
    test_case_conclude(self, CASE_VIOLATED,
                       "its %s was trained on %zu rows that predict never makes from the same table",
                       seen->name, n_skewed);
    for (size_t column = 0, n_told = 0; column < seen->width && !n_told; column++)
        for (size_t row = 0; row < seen->trained.n_rows && !n_told; row++) {
            const double *cells = row_of(own, seen->trained, row);
            if (fabs(cells[column]) < G_MAXFLOAT && !is_among(own, cells, seen->served, column, column + 1) &&
                ++n_told)
                g_string_append_printf(self->account->detail,
                                       "; its feature %zu of %zu is %.6g only in training", column + 1,
                                       seen->width, cells[column]);
        }
    for (size_t column = 0; column < seen->width; column++)
        if (is_constant_when_served(own, column))
            own->tolerances[column] = INFINITY;
    if (!count_skewed(own, again) && !is_down_to_spelling(self, index))
        self->excuse =
            g_strdup("those features are constant in serving, which may be meant to take out their effect");
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const size_t n_rows = ((const problem *)self->runs->input)->test->n_rows;
    test_case_conclude(self, CASE_SKIPPED,
                       "no model inside it was seen to get these rows in both fit and predict");
    for (size_t i = 0; self->result != CASE_VIOLATED && inner_model_at(self->runs, i).name; i++) {
        features own = read_features(self->runs, i);
        const inner_model again =
            self->n_runs > SHUFFLED ? inner_model_at(&self->runs[SHUFFLED], i) : own.seen;
        if (can_be_judged(&own.seen, n_rows) && again.width == own.seen.width &&
            leave_out_unsteady_columns(&own, again.trained)) {
            const size_t n_skewed = count_skewed(&own, again.trained);
            if (n_skewed)
                tell_skew(self, &own, i, n_skewed, again.trained);
            else
                test_case_conclude(
                    self, CASE_HELD,
                    "its %s got the same features for %zu rows, those apart that depend on labels or chance",
                    own.seen.name, n_rows);
        }
        g_free(own.tolerances);
    }
}

const tabular_relation relation_train_serve = {
    .base.name = "train_serve",
    .base.summary = "Predict the training rows; a model inside must get the same features as in training.",
    .base.meaning = "Rows are prepared otherwise for predict than for fit.",
    .base.usual_cause =
        "a transform, fill value, unit, encoding or order of columns that only one of the two has",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
