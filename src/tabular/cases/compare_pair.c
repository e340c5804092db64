/* Decides which test rows of a pair are excused as ties, and compares the others. */
#include "base/hash.h"
#include "tabular/cases/pair.h"
#include "tabular/ties/leaves.h"

enum { LEAST_ROWS_TO_COLLAPSE = 10 }; /* Fewer may all be ties by chance. */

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
                        .same_model = pair->n_steps > 0 };
    for (size_t i = 0; i < pair->n_steps; i++) {
        const tabular_relation *relation = step_relation(&pair->steps[i]);
        self.same_model &= relation->keeps_training;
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
    return pair->n_runs > FOLLOWUP_LEAVES && pair->runs[SOURCE_LEAVES].output &&
           pair->runs[FOLLOWUP_LEAVES].output &&
           leaves_were_tied(pair_input(pair, SOURCE), answers_of(pair->runs[SOURCE_LEAVES].output).labels,
                            self->followup, answers_of(pair->runs[FOLLOWUP_LEAVES].output).labels,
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
        pair->n_runs > SOURCE_LEAVES)
        return;
    for (size_t side = SOURCE; side <= FOLLOWUP; side++)
        test_case_add_run(pair, (subject_run){ .input = &leaves_question(pair_input(pair, side))->input,
                                               .role = RUN_PROBE,
                                               .owns_input = TRUE });
}

static void excuse_at_limit(const comparison *self)
{
    test_case *pair = self->pair;
    const profile_def *profile = self->required->profile;
    for (size_t i = 0; profile && !pair->excuse && i < pair->n_steps; i++)
        if (relation_is_among(pair->steps[i].relation->name, profile->limit.relations) &&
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
    const uint32_t *labels = answers_of(pair->runs[SOURCE].output).labels;
    for (size_t row = 1; row < pair_input(pair, SOURCE)->test->n_rows; row++)
        if (labels[row] != labels[0])
            g_atomic_int_set(&context->answers_vary, TRUE);
}

void compare_pair(test_case *pair)
{
    if (!g_atomic_int_get(&((tabular_context *)pair->plan->context)->answers_vary))
        note_whether_answers_vary(pair);
    comparison self = start_comparison(pair);
    GArray *violating = pair->state ? g_array_set_size(pair->state, 0) : NULL;
    for (uint32_t row = 0; row < self.followup->test->n_rows; row++) {
        const test_row *source = &self.followup->rows[row];
        if (source->expected == ROW_UNCHECKED)
            continue;
        const row_result result =
            compare_labels(source->expected, self.got.labels[row], is_excused(&self, row));
        row_counts_add(&pair->rows, result);
        pair->rows.open += result == ROW_EXCUSED && source->tie & TIE_SCREENED;
        if (result != ROW_DIFFERS)
            continue;
        if (!violating) {
            pair->state = violating = g_array_new(FALSE, FALSE, sizeof row);
            pair->free_state = (GDestroyNotify)g_array_unref;
        }
        g_array_append_val(violating, row);
        pair->culprit = pair->culprit ? pair->culprit : source->source_row + 1;
    }
    g_free(self.screened);
    pair->result = row_counts_result(&pair->rows);
    if (pair->result == CASE_UNCLEAR)
        pair->reason = why_undecided(&self);
    if (pair->result == CASE_VIOLATED) {
        excuse_at_limit(&self);
        look_for_tied_leaves(&self);
    }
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
