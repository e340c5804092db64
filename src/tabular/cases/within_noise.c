#include <math.h>

#include "tabular/cases/compare_scores.h"
#include "tabular/cases/score_gaps.h"
#include "tabular/probes/probe.h"

static const char fewer_rows[] = "a few rows dropped";
enum { N_NOISE_RUNS = 3, ONE_DROPPED_IN = 30, CLEAR_OF_NOISE = 3 };

/* Mean gaps below these never count. A solver's tolerance alone moves probabilities by up to 0.01. */
static const double LEAST_REQUIRED_VALUE_GAP = 1e-3, LEAST_GAP = 0.03, LEAST_LABEL_SHARE = 0.05;

typedef struct {
    const problem *followup;
    reference_run source;
    const row_result *results;
    size_t n_series; /* Each is one number a row, and is compared by itself. */
} comparison;

/* The runs so far. Each further one can only allow more, so they end once the change lies within them. */
typedef struct {
    const subject_run *runs;
    size_t count;
} noise_runs;

static noise_runs find_noise(const test_case *pair)
{
    noise_runs noise = { pair_find_probes(pair, fewer_rows), 0 };
    while (noise.runs && noise.runs + noise.count < pair->runs + pair->n_runs &&
           noise.runs[noise.count].label == fewer_rows)
        noise.count++;
    return noise;
}

static gboolean is_compared(const comparison *self, size_t row)
{
    return self->results[row] == ROW_EQUAL || self->results[row] == ROW_DIFFERS;
}

/* A classifier's one series is the score of the label that is watched, or else of the one that it gave. */
static double series_gap(const comparison *self, size_t series, scores got, size_t row, gboolean is_followup)
{
    const problem *followup = self->followup;
    const test_row *about = &followup->rows[row];
    size_t from = series, to = series;
    if (followup->task == TASK_CLASSIFICATION) {
        from = followup->direction ? followup->source_watched : self->source.labels[about->source_row];
        to = !is_followup ? from : followup->direction ? followup->watched : about->expected;
    }
    if (got.width != self->source.values.width)
        return 1;
    const double value = score_at(got, is_followup ? row : about->source_row, to);
    return fmin(gap_at(&self->source, about->source_row, from, value, is_followup ? followup->direction : 0),
                10);
}

static double mean_gap(const comparison *self, size_t series, const subject_run *run, gboolean is_followup)
{
    const scores got = scores_of(run->output, ((const problem *)run->input)->test->n_rows);
    double sum = 0, count = 0;
    for (size_t row = 0; row < self->followup->test->n_rows; row++)
        if (is_compared(self, row)) {
            sum += series_gap(self, series, got, row, is_followup);
            count++;
        }
    return count > 0 ? sum / count : 0;
}

/* `noise` is NULL for the follow-up's own. */
static double changed_labels(const comparison *self, const subject_run *noise, double *n_compared)
{
    const uint32_t *labels = noise ? answers_of(noise->output).labels : NULL;
    double count = *n_compared = 0;
    for (size_t row = 0; row < self->followup->test->n_rows; row++) {
        const uint32_t from = self->followup->rows[row].source_row;
        *n_compared += is_compared(self, row);
        count += labels ? is_compared(self, row) && labels[from] != self->source.labels[from]
                        : self->results[row] == ROW_DIFFERS;
    }
    return count;
}

static gboolean labels_are_beyond(const comparison *self, noise_runs noise)
{
    double n_compared, most = 0;
    for (size_t i = 0; i < noise.count; i++)
        if (probe_answered(&noise.runs[i]))
            most = fmax(most, changed_labels(self, &noise.runs[i], &n_compared));
    const double count = changed_labels(self, NULL, &n_compared);
    return count >= LEAST_CHANGED_LABELS && count > 2 * most + LEAST_LABEL_SHARE * n_compared;
}

static double allowed_gap(const test_case *pair, const comparison *self, size_t series, noise_runs noise)
{
    const gboolean is_strict = self->followup->task != TASK_CLASSIFICATION && !options_of(pair)->within_noise;
    double allowed = is_strict ? LEAST_REQUIRED_VALUE_GAP : LEAST_GAP;
    for (size_t i = 0; i < noise.count; i++)
        if (probe_answered(&noise.runs[i]))
            allowed = fmax(allowed, CLEAR_OF_NOISE * mean_gap(self, series, &noise.runs[i], FALSE));
    return allowed;
}

/* The first series that has moved too far, or n_series. */
static size_t find_moved_series(const test_case *pair, const comparison *self, noise_runs noise)
{
    size_t series = 0;
    while (series < self->n_series &&
           mean_gap(self, series, &pair->runs[FOLLOWUP], TRUE) <= allowed_gap(pair, self, series, noise))
        series++;
    return series;
}

problem *drop_some_rows(const test_case *pair, size_t index)
{
    /* Dropping rows leaves a network's first weights, or a tree's draw of columns, as they were. */
    const gboolean reseeds =
        index && options_of(pair)->within_noise && subject_can(pair->plan->subject, SUBJECT_KEEPS_MODEL);
    problem *asked = pair_source_for(pair, reseeds ? USAGE_RESEEDED : NULL, MODEL_FRESH);
    const size_t n_rows = asked->train->n_rows, n_kept = n_rows - MAX(n_rows / ONE_DROPPED_IN, 1);
    g_autofree uint32_t *order = g_new(uint32_t, n_rows);
    g_autofree size_t *rows = g_new(size_t, n_rows);
    rng stream = rng_stream(index, "noise", 0, 0);
    rng_permutation(&stream, order, n_rows);
    for (size_t row = 0, next = 0; row < n_rows; row++)
        if (order[row] < n_kept)
            rows[next++] = row;
    problem_take_train_rows(asked, rows, n_kept);
    return asked;
}

static size_t count_series(const test_case *pair, const reference_run *source)
{
    if (source->asked->task != TASK_CLASSIFICATION)
        return source->values.width;
    const profile_def *profile = ((const tabular_context *)pair->plan->context)->required->profile;
    gboolean are_kept =
        source->values.width && !(profile && profile->ties_move_scores) &&
        scores_of(pair->runs[FOLLOWUP].output, pair_input(pair, FOLLOWUP)->test->n_rows).width;
    for (size_t i = 0; i < pair->n_steps; i++)
        are_kept &=
            step_relation(&pair->steps[i])->keeps_scores || step_relation(&pair->steps[i])->keeps_training;
    return are_kept;
}

void compare_within_noise(test_case *pair, row_result *results)
{
    g_auto(reference_run) source = reference_from(&pair->runs[SOURCE], options_of(pair)->with_scores);
    const comparison self = { pair_input(pair, FOLLOWUP), source, results, count_series(pair, &source) };
    const noise_runs noise = find_noise(pair);
    const gboolean is_tolerant = options_of(pair)->within_noise;
    const gboolean labels_moved = is_tolerant && labels_are_beyond(&self, noise);
    const size_t moved = find_moved_series(pair, &self, noise);
    if (noise.count < N_NOISE_RUNS && (labels_moved || moved < self.n_series)) {
        pair_add_probe(pair, fewer_rows, drop_some_rows(pair, noise.count));
        return;
    }
    const scores got = scores_of(pair->runs[FOLLOWUP].output, self.followup->test->n_rows);
    const double allowed = moved < self.n_series ? allowed_gap(pair, &self, moved, noise) : INFINITY;
    const gboolean labels_count =
        labels_moved || (!is_tolerant && !(self.followup->direction && self.n_series));
    for (size_t row = 0; row < self.followup->test->n_rows; row++) {
        if (is_compared(&self, row) && moved < self.n_series &&
            series_gap(&self, moved, got, row, TRUE) > allowed)
            results[row] = ROW_DIFFERS;
        else if (results[row] == ROW_DIFFERS && !labels_count)
            results[row] = ROW_EQUAL;
    }
}
