/* Decides which test rows of a pair are excused as ties, and compares the others. */
#include <string.h>

#include "base/hash.h"
#include "tabular/cases/compare_scores.h"
#include "tabular/probes/probe.h"
#include "tabular/ties/leaves.h"

enum { LEAST_ROWS_TO_COLLAPSE = 10 }; /* Fewer may all be ties by chance. */

static const char tied_leaves[] = "the training rows as test rows";

typedef struct {
    test_case *pair;
    const requirements *required;
    const problem *followup;
    answers got;
    uint32_t excusing_ties; /* The bits of the mask that excuse a row. */
    gboolean may_add_ties; /* The steps change the evidence for a class, so a decided row may become a tie. */
    gboolean same_model;   /* Both runs train on the same rows. */
    uint32_t *screened;    /* As costly as a run, so left until some row differs. */
} comparison;

static uint32_t *screen_followup(const tie_screen *screen, const problem *followup)
{
    uint32_t *ties = g_new0(uint32_t, followup->test->n_rows);
    g_autoptr(problem) plain = followup->weights ? problem_copy(followup) : NULL;
    if (plain)
        problem_spell_out_weights(plain);
    screen->mark(screen, plain ? plain : followup, ties);
    return ties;
}

static gboolean is_undecided(answers got, size_t row)
{
    return got.labels[row] == LABEL_ABSTAINED || got.ties[row] & TIE_MARKED;
}

static gboolean has_collapsed(answers got, size_t n_rows)
{
    for (size_t row = 0; row < n_rows; row++)
        if (!is_undecided(got, row))
            return FALSE;
    return n_rows >= LEAST_ROWS_TO_COLLAPSE;
}

static comparison start_comparison(test_case *pair)
{
    comparison self = { .pair = pair,
                        .required = ((const tabular_context *)pair->plan->context)->required,
                        .followup = pair_input(pair, FOLLOWUP),
                        .got = answers_of(pair->runs[FOLLOWUP].output),
                        .same_model = pair_keeps_training(pair) };
    for (size_t i = 0; i < pair->n_steps; i++) {
        const tabular_relation *relation = step_relation(&pair->steps[i]);
        self.may_add_ties |= relation->narrows || relation->dictates_labels;
    }
    self.may_add_ties = self.may_add_ties && !has_collapsed(self.got, self.followup->test->n_rows);
    /* The data's ties explain no difference between two runs on the same data. */
    const gboolean screens = self.required->screen.mark && !pair->runs[FOLLOWUP].fresh;
    self.excusing_ties = TIE_MARKED | (screens ? TIE_SCREENED : 0) | (self.same_model ? 0 : TIE_UNCONVERGED);
    return self;
}

static gboolean leaves_explain(const comparison *self, uint32_t row)
{
    const test_case *pair = self->pair;
    const subject_run *leaves = pair_find_probes(pair, tied_leaves);
    return leaves && leaves[SOURCE].output && leaves[FOLLOWUP].output &&
           leaves_were_tied(pair_input(pair, SOURCE), answers_of(leaves[SOURCE].output).labels,
                            self->followup, answers_of(leaves[FOLLOWUP].output).labels,
                            self->followup->rows[row].expected, self->got.labels[row]);
}

/* A follow-up's own word that a row is undecided is not enough where the source decided it clearly. A fault
 * that wipes out the scores would excuse itself. */
static gboolean is_excused(comparison *self, uint32_t row)
{
    const test_row *source = &self->followup->rows[row];
    const uint32_t tie = self->got.ties[row];
    if (self->got.labels[row] == source->expected)
        return ((source->tie | tie) & self->excusing_ties) != 0;
    if (source->expected == LABEL_ABSTAINED || (source->tie | (tie & ~TIE_MARKED)) & self->excusing_ties)
        return TRUE;
    if (is_undecided(self->got, row) &&
        (self->may_add_ties || source->tie & TIE_NEARLY || tie & TIE_BY_TOLERANCE))
        return TRUE;
    if (self->excusing_ties & TIE_SCREENED && !self->screened)
        self->screened = screen_followup(&self->required->screen, self->followup);
    return (self->screened && self->screened[row]) || leaves_explain(self, row);
}

static void look_for_tied_leaves(const comparison *self)
{
    test_case *pair = self->pair;
    const profile_def *profile = self->required->profile;
    if (!profile || !profile->votes_in_leaves || subject_can(pair->plan->subject, SUBJECT_GIVES_SCORES) ||
        self->same_model || self->may_add_ties || self->followup->weights || !self->followup->has_train_ids ||
        pair_find_probes(pair, tied_leaves))
        return;
    for (size_t side = SOURCE; side <= FOLLOWUP; side++)
        pair_add_probe(pair, tied_leaves, leaves_question(pair_input(pair, side)));
}

static void excuse_at_limit(const comparison *self)
{
    test_case *pair = self->pair;
    const profile_def *profile = self->required->profile;
    for (size_t i = 0; profile && !pair->excuse && i < pair->n_steps; i++)
        if (!step_relation(&pair->steps[i])->rule &&
            relation_is_among(pair->steps[i].relation->name, profile->limit.relations) &&
            profile->limit.is_reached(pair_input(pair, SOURCE)->train))
            pair->excuse = g_strdup(profile->limit.reason);
}

static const char *why_undecided(const comparison *self)
{
    if (self->pair->rows.abstained > self->pair->rows.excused)
        return "the subject abstained";
    return (self->followup->rows->tie | *self->got.ties) & self->excusing_ties & TIE_UNCONVERGED
               ? "the subject's solver did not converge; raise max_iter, or scale the columns"
               : "they were ties";
}

static void note_whether_answers_vary(const test_case *pair)
{
    tabular_context *context = pair->plan->context;
    const problem *source = pair_input(pair, SOURCE);
    const uint32_t *labels = answers_of(pair->runs[SOURCE].output).labels;
    const scores values = source->task == TASK_CLASSIFICATION
                              ? (scores){ 0 }
                              : scores_of(pair->runs[SOURCE].output, source->test->n_rows);
    for (size_t row = 1; row < source->test->n_rows; row++)
        if (labels[row] != labels[0] ||
            (values.width &&
             memcmp(values.items, values.items + row * values.width, values.width * sizeof(double)) != 0))
            g_atomic_int_set(&context->answers_vary, TRUE);
}

static gboolean has_untrained_category(const problem *state, uint32_t row)
{
    for (size_t column = 0; column < state->train->n_columns; column++) {
        const double cell = table_row(state->test, row)[column];
        gboolean is_new = state->train->columns[column].nominal;
        for (size_t i = 0; is_new && i < state->train->n_rows; i++)
            is_new = !is_same_cell(cell, table_row(state->train, i)[column]);
        if (is_new)
            return TRUE;
    }
    return FALSE;
}

/* A rule of the user's may give a row a category that training lacks, or take one away. Its missing answer is
 * then Instar's doing, and not the subject's. */
static gboolean was_spared(const comparison *self, uint32_t row)
{
    gboolean has_rule = FALSE;
    for (size_t i = 0; i < self->pair->n_steps; i++)
        has_rule |= step_relation(&self->pair->steps[i])->role == ROLE_RULE;
    const test_row *about = &self->followup->rows[row];
    return has_rule && subject_can(self->pair->plan->subject, SUBJECT_IS_SPARED) &&
           ((self->got.labels[row] == LABEL_ABSTAINED && has_untrained_category(self->followup, row)) ||
            (about->expected == LABEL_ABSTAINED &&
             has_untrained_category(pair_input(self->pair, SOURCE), about->source_row)));
}

/* By its label alone. A regressor's says only whether it answered. */
static row_result compare_row(comparison *self, uint32_t row)
{
    const problem *followup = self->followup;
    const uint32_t expected = followup->rows[row].expected, got = self->got.labels[row];
    if (expected == ROW_UNCHECKED)
        return ROW_NOT_CHECKED;
    if (was_spared(self, row))
        return ROW_UNANSWERED;
    if (followup->task != TASK_CLASSIFICATION && (expected == LABEL_ABSTAINED || got == LABEL_ABSTAINED))
        return self->same_model && expected != got && !followup->direction ? ROW_DIFFERS : ROW_UNANSWERED;
    const row_result result = compare_labels(expected, got, is_excused(self, row));
    const gboolean is_wrong_way = (followup->direction > 0 ? expected : got) == followup->watched;
    return result == ROW_DIFFERS && followup->direction && !is_wrong_way ? ROW_EQUAL : result;
}

static void count_rows(test_case *pair, const row_result *results)
{
    const problem *followup = pair_input(pair, FOLLOWUP);
    GArray *violating = pair->state ? g_array_set_size(pair->state, 0) : NULL;
    for (uint32_t row = 0; row < followup->test->n_rows; row++) {
        row_counts_add(&pair->rows, results[row]);
        pair->rows.open += results[row] == ROW_EXCUSED && followup->rows[row].tie & TIE_SCREENED;
        if (results[row] != ROW_DIFFERS)
            continue;
        if (!violating) {
            pair->state = violating = g_array_new(FALSE, FALSE, sizeof row);
            pair->free_state = (GDestroyNotify)g_array_unref;
        }
        g_array_append_val(violating, row);
        pair->culprit = pair->culprit ? pair->culprit : followup->rows[row].source_row + 1;
    }
    pair->result = row_counts_result(&pair->rows);
}

/* The source or the follow-up was a probe, which the subject is free to refuse, or its usage was declined. */
static gboolean skip_if_unanswered(test_case *pair)
{
    const subject_run *last = &pair->runs[MIN(pair->n_runs - 1, FOLLOWUP)];
    if (last->error && probe_timed_out(pair))
        return TRUE;
    const char *reason = last->error                             ? "the subject refuses such rows"
                         : ((const problem *)last->input)->usage ? output_text(last->output, OUTPUT_DECLINED)
                                                                 : NULL;
    if (reason)
        pair_skip(pair, g_intern_string(reason));
    return reason != NULL;
}

void compare_pair(test_case *pair)
{
    if (skip_if_unanswered(pair))
        return;
    if (!g_atomic_int_get(&((tabular_context *)pair->plan->context)->answers_vary))
        note_whether_answers_vary(pair);
    comparison self = start_comparison(pair);
    const size_t n_runs = pair->n_runs;
    g_autofree row_result *results = g_new0(row_result, self.followup->test->n_rows);
    for (uint32_t row = 0; row < self.followup->test->n_rows; row++)
        results[row] = compare_row(&self, row);
    g_free(self.screened);
    const gboolean has_numbers = options_of(pair)->with_scores || self.followup->task != TASK_CLASSIFICATION;
    if (self.same_model && has_numbers)
        compare_within_rounding(pair, results);
    else if (!self.same_model && (has_numbers || options_of(pair)->within_noise))
        compare_within_noise(pair, results);
    count_rows(pair, results);
    if (pair->result == CASE_UNCLEAR)
        pair->reason = why_undecided(&self);
    if (pair->result != CASE_VIOLATED || pair->n_runs > n_runs)
        return;
    excuse_at_limit(&self);
    look_for_tied_leaves(&self);
    for (size_t i = 0; i < pair->n_steps && pair->result == CASE_VIOLATED && pair->n_runs == n_runs; i++)
        if (step_relation(&pair->steps[i])->review)
            step_relation(&pair->steps[i])->review(pair);
}

static void add_to_digests(case_digests *digests, const test_case *pair, size_t side,
                           const uint32_t *screened)
{
    const answers got = answers_of(pair->runs[side].output);
    for (size_t row = 0; row < pair_input(pair, side)->test->n_rows; row++) {
        const uint32_t answer[] = { got.labels[row], got.ties[row] & TIE_ANY };
        digests->all = hash_digest(digests->all, answer, sizeof answer);
        if (!answer[1] && !(screened && screened[row]))
            digests->decided = hash_digest(digests->decided + row, answer, sizeof *answer);
    }
    if (pair_input(pair, side)->task != TASK_CLASSIFICATION) {
        const output_array values = output_find(pair->runs[side].output, OUTPUT_SCORES);
        digests->decided = digests->all = hash_digest(digests->all, values.items, output_array_size(&values));
    }
}

case_digests digest_pair(const test_case *pair)
{
    const tie_screen *screen = &((const tabular_context *)pair->plan->context)->required->screen;
    case_digests digests = { .decided = 1 };
    if (pair->n_runs > SOURCE && pair->runs[SOURCE].output)
        add_to_digests(&digests, pair, SOURCE, NULL);
    if (pair->n_runs > FOLLOWUP && pair->runs[FOLLOWUP].output) {
        g_autofree uint32_t *screened =
            screen->mark ? screen_followup(screen, pair_input(pair, FOLLOWUP)) : NULL;
        add_to_digests(&digests, pair, FOLLOWUP, screened);
    }
    return digests;
}
