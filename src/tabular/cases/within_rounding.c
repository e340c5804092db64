#include <math.h>

#include "tabular/cases/compare_scores.h"
#include "tabular/cases/score_gaps.h"
#include "tabular/probes/probe.h"

/* A row between equally near neighbours, or on a split, follows the rounding of whatever batch it is in. It
 * shows by moving as far when the numbers are nudged. */
static const char nudged[] = "nudged numbers";
enum { N_NUDGES = 8, CLEAR_OF_NUDGES = 10 };
static const double NUDGE = 4e-6, LARGE_GAP = 0.01, SOLVER_GAP = 0.02;

/* Whole numbers may be codes, so only every other nudge moves those. */
static problem *nudge(const test_case *pair, size_t index)
{
    problem *asked = pair_source_for(pair, NULL, MODEL_REUSE);
    for (size_t column = 0; column < asked->test->n_columns; column++) {
        const moments spread = column_moments(asked->train, column);
        if (asked->test->columns[column].nominal || (index % 2 && spread.are_whole))
            continue;
        for (size_t row = 0; row < asked->test->n_rows; row++) {
            rng stream = rng_stream(index, asked->train->columns[column].name, asked->rows[row].id, 0);
            table_row(asked->test, row)[column] += NUDGE * spread.deviation * rng_gaussian(&stream);
        }
    }
    return asked;
}

/* A nudge that moves most rows far has hit codes, and says nothing about ties. */
static void add_wobble(const reference_run *source, const subject_run *run, double *wobble)
{
    const size_t n_rows = source->asked->test->n_rows;
    const scores values = scores_of(run->output, n_rows);
    const uint32_t *labels = answers_of(run->output).labels;
    g_autofree double *gaps = g_new(double, n_rows);
    size_t n_far = 0;
    for (size_t row = 0, column; row < n_rows; row++) {
        gaps[row] = fmax(row_gap(source, row, values, row, &column), labels[row] != source->labels[row]);
        n_far += gaps[row] > LARGE_GAP;
    }
    for (size_t row = 0; (2 * n_far <= n_rows || n_far == 1) && row < n_rows; row++)
        wobble[row] = fmax(wobble[row], gaps[row]);
}

static void excuse_unsteady_rows(test_case *pair, const reference_run *source, const double *gaps,
                                 row_result *results)
{
    const problem *followup = pair_input(pair, FOLLOWUP);
    const subject_run *probes = pair_find_probes(pair, nudged);
    if (!probes) {
        for (size_t i = 0; i < N_NUDGES; i++)
            pair_add_probe(pair, nudged, nudge(pair, i));
        return;
    }
    g_autofree double *wobble = g_new0(double, source->asked->test->n_rows);
    for (size_t i = 0; i < N_NUDGES; i++)
        if (probe_answered(&probes[i]))
            add_wobble(source, &probes[i], wobble);
    for (size_t row = 0; row < followup->test->n_rows; row++) {
        const double moved = wobble[followup->rows[row].source_row];
        if (results[row] == ROW_DIFFERS && (moved > LARGE_GAP || gaps[row] <= CLEAR_OF_NUDGES * moved))
            results[row] = ROW_EXCUSED;
    }
}

/* A solver that stops when its whole batch has converged leaves each row a little elsewhere. That shows by a
 * small gap which is gone when it does not stop early. */
static void acquit_early_stops(test_case *pair, const double *gaps, row_result *results)
{
    static const char no_tolerance[] = "no tolerance";
    const problem *followup = pair_input(pair, FOLLOWUP);
    const subject_run *probes = pair_find_probes(pair, no_tolerance);
    for (size_t side = SOURCE; !probes && side <= FOLLOWUP; side++) {
        problem *asked = problem_copy(pair_input(pair, side));
        asked->usage = USAGE_WITHOUT_TOLERANCE;
        asked->model = MODEL_REUSE;
        pair_add_probe(pair, no_tolerance, asked);
    }
    if (!probes || !probe_answered(&probes[SOURCE]) || !probe_answered(&probes[FOLLOWUP]))
        return;
    g_auto(reference_run) source = reference_from(&probes[SOURCE], TRUE);
    const scores got = scores_of(probes[FOLLOWUP].output, followup->test->n_rows);
    for (size_t row = 0, column; row < followup->test->n_rows; row++)
        if (results[row] == ROW_DIFFERS && gaps[row] <= SOLVER_GAP &&
            row_gap(&source, followup->rows[row].source_row, got, row, &column) <= ROUNDING_GAP)
            results[row] = ROW_EQUAL;
}

static gboolean may_stop_early(const test_case *pair)
{
    const problem *followup = pair_input(pair, FOLLOWUP);
    return subject_can(pair->plan->subject, SUBJECT_KEEPS_MODEL) && followup->model == MODEL_REUSE &&
           !followup->usage && !followup->direction;
}

static gboolean may_round_otherwise(const test_case *pair)
{
    const problem *source = pair_input(pair, SOURCE);
    return !pair->runs[FOLLOWUP].fresh && !source->categorical &&
           count_nominal(source->train) < source->train->n_columns &&
           (scores_of(pair->runs[SOURCE].output, source->test->n_rows).width ||
            !((const tabular_context *)pair->plan->context)->required->profile);
}

void compare_within_rounding(test_case *pair, row_result *results)
{
    const problem *followup = pair_input(pair, FOLLOWUP);
    const size_t n_rows = followup->test->n_rows;
    g_auto(reference_run) source = reference_from(&pair->runs[SOURCE], TRUE);
    const scores got = scores_of(pair->runs[FOLLOWUP].output, n_rows);
    const gboolean is_directed = followup->direction && got.width && got.width == source.values.width;
    g_autofree double *gaps = g_new0(double, n_rows);
    gboolean any_differs = FALSE, any_differs_little = FALSE;
    for (size_t row = 0, column; row < n_rows; row++) {
        const test_row *about = &followup->rows[row];
        if (results[row] == ROW_NOT_CHECKED || results[row] == ROW_UNANSWERED || about->tie & TIE_SCREENED)
            continue;
        gaps[row] = is_directed ? gap_at(&source, about->source_row, followup->source_watched,
                                         score_at(got, row, followup->watched), followup->direction)
                                : fmax(row_gap(&source, about->source_row, got, row, &column),
                                       results[row] == ROW_DIFFERS);
        if (gaps[row] > ROUNDING_GAP)
            results[row] = ROW_DIFFERS;
        else if (is_directed || (source.values.width && results[row] == ROW_EXCUSED))
            results[row] = ROW_EQUAL;
        any_differs |= results[row] == ROW_DIFFERS;
        any_differs_little |= results[row] == ROW_DIFFERS && gaps[row] <= SOLVER_GAP;
    }
    if (any_differs_little && may_stop_early(pair))
        acquit_early_stops(pair, gaps, results);
    if (any_differs && may_round_otherwise(pair))
        excuse_unsteady_rows(pair, &source, gaps, results);
}
