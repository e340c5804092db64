#include "tabular/tally.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

void tally_init(tally *self, const agenda_entry *entry, gboolean explains)
{
    *self = (tally){ .entry = entry,
                     .result = outcome_new(entry->relation, entry->name),
                     .explains = explains,
                     .given_up = &self->own_flag,
                     .violating_rows = json_array() };
    self->result->advisory = entry->doubt != NULL;
    self->result->composite = entry->steps->len != 1;
    g_array_set_size(self->result->cases, entry->n_cases);
    for (size_t i = 0; i < entry->n_cases; i++)
        g_array_index(self->result->cases, case_record, i).state = CASE_NOT_JUDGED;
}

void tally_clear(tally *self)
{
    if (!self->published)
        outcome_free(self->result);
    g_free(self->crash);
    g_clear_error(&self->error);
    g_free(self->mildest_extreme);
    json_decref(self->violating_rows);
}

static guint64 digest_answers(guint64 digest, const subject_run *run)
{
    return run->answers ? hash_digest(digest, run_answers(run), g_bytes_get_size(run->answers)) : digest;
}

static case_record record_of(const trial *done)
{
    if (done->result == TRIAL_BROKEN && !trial_error(done))
        return (case_record){ .state = CASE_NOT_JUDGED };
    case_record record = { .state = CASE_NOT_JUDGED,
                           .digest = digest_answers(digest_answers(0, &done->source), &done->followup),
                           .firm_digest = done->firm_digest };
    if (done->result == TRIAL_HELD)
        record.state = CASE_HELD;
    else if (done->steps->extremity) /* It would be no FAIL, so it is no kill. */
        return record;
    else if (g_error_matches(trial_error(done), INSTAR_ERROR, ERROR_TIMEOUT))
        record.state = CASE_TIMED_OUT;
    else if (g_error_matches(trial_error(done), INSTAR_ERROR, ERROR_SUBJECT))
        record.state = CASE_CRASHED;
    else if (done->result == TRIAL_VIOLATED)
        record.state = CASE_VIOLATED;
    record.violations = record.state == CASE_VIOLATED ? done->counts.violations : 0;
    return record;
}

static void list_violating_rows(tally *self, size_t case_index, size_t split, const trial *done)
{
    const problem *followup = done->followup.input;
    for (guint i = 0; i < done->violating->len && json_array_size(self->violating_rows) < MAX_LISTED_ROWS;
         i++) {
        const uint32_t row = g_array_index(done->violating, uint32_t, i);
        const char *const *classes = followup->train->classes;
        json_array_append_new(self->violating_rows,
                              json_pack("{sI,sI,sI,so,so}", "case", (json_int_t)case_index + 1, "split",
                                        (json_int_t)split + 1, "row", (json_int_t)followup->rows[row].id + 1,
                                        "expected", json_from_text(classes[followup->rows[row].expected]),
                                        "predicted",
                                        json_from_text(classes[run_answers(&done->followup)[row].label])));
    }
}

static void add_extreme(tally *self, const trial *done)
{
    if (self->n_extreme++ && done->steps->extremity >= self->mildest_extremity)
        return;
    GString *story = g_string_new(NULL);
    problem_free(trial_rebuild(done, run_answers(&done->source), story));
    g_free(self->mildest_extreme);
    self->mildest_extreme = g_string_free(story, FALSE);
    self->mildest_extremity = done->steps->extremity;
}

static void add_violation(tally *self, size_t case_index, const trial *done)
{
    const gboolean crashed = done->result == TRIAL_CRASHED;
    if (crashed && !self->n_crashed++)
        self->crash = g_strdup(done->followup.error->message);
    if (done->steps->extremity) {
        add_extreme(self, done);
    } else if (!self->entry->doubt || (crashed && self->entry->crash_fails)) {
        if (self->n_failed < KEPT_FAILURES)
            self->failures[self->n_failed] = case_index;
        self->n_failed++;
    } else if (!self->n_doubted++ && !self->n_failed) {
        self->failures[0] = case_index;
    }
}

void tally_add(tally *self, size_t case_index, size_t split, const trial *done)
{
    g_array_index(self->result->cases, case_record, case_index) = record_of(done);
    self->n_added += done->result != TRIAL_BROKEN;
    self->counts.comparisons += done->counts.comparisons;
    self->counts.violations += done->counts.violations;
    self->counts.ties += done->counts.ties;
    self->counts.skipped += done->counts.skipped;
    if (done->result == TRIAL_SKIPPED && !self->n_skipped++)
        self->obstacle = done->obstacle;
    if (done->result == TRIAL_BROKEN && trial_error(done) && !self->error)
        self->error = g_error_copy(trial_error(done));
    if (done->counts.violations)
        add_violation(self, case_index, done);
    if (done->violating && self->explains)
        list_violating_rows(self, case_index, split, done);
}

static void set_evidence(const tally *self)
{
    json_t *steps = json_array();
    for (guint i = 0; i < self->entry->steps->len; i++)
        json_array_append_new(
            steps, json_string(relation_get(g_array_index(self->entry->steps, relation_id, i))->name));
    json_object_update_new(
        self->result->evidence,
        json_pack("{sI,sI,sI,sI,sI,sn,sI,sb,so,sO}", "cases", (json_int_t)self->n_added, "comparisons",
                  (json_int_t)self->counts.comparisons, "violations", (json_int_t)self->counts.violations,
                  "ties", (json_int_t)self->counts.ties, "skipped", (json_int_t)self->counts.skipped,
                  "counterexample", "violating_cases",
                  (json_int_t)self->n_failed + self->n_doubted + self->n_extreme, "required",
                  !self->entry->doubt, "steps", steps, "violating_rows", self->violating_rows));
}

static void append_left_out(const tally *self, GString *detail)
{
    if (self->counts.ties)
        g_string_append_printf(detail, "; %zu tie%s left out", self->counts.ties,
                               text_plural(self->counts.ties));
    if (self->n_skipped)
        g_string_append_printf(detail, "; %zu case%s skipped", self->n_skipped, text_plural(self->n_skipped));
}

static void conclude_violated(const tally *self)
{
    outcome *result = self->result;
    outcome_set(result, self->n_failed ? STATUS_FAIL : STATUS_WARN, "violated in %zu of %zu cases",
                self->n_failed + self->n_doubted + self->n_extreme, self->n_added);
    if (self->counts.violations > self->n_crashed)
        g_string_append_printf(result->detail, ", on %zu of %zu rows",
                               self->counts.violations - self->n_crashed, self->counts.comparisons);
    append_left_out(self, result->detail);
    if (self->n_extreme && !self->n_failed && !self->n_doubted)
        g_string_append_printf(result->detail, "\nonly extreme numbers broke it; the limit seen: %s",
                               self->mildest_extreme);
    else if (!self->n_failed)
        g_string_append_printf(result->detail, "\nadvisory: %s", self->entry->doubt);
    if (self->crash)
        g_string_append_printf(result->detail, "\nthe source ran, but %zu follow-up%s did not: %s",
                               self->n_crashed, text_plural(self->n_crashed), self->crash);
}

void tally_conclude(tally *self)
{
    outcome *result = self->result;
    set_evidence(self);
    if (!self->n_failed && self->n_added < self->entry->n_cases) {
        outcome_set(result, STATUS_ERROR, "only %zu of %zu cases ran%s%s", self->n_added,
                    self->entry->n_cases, self->error ? ": " : "", self->error ? self->error->message : "");
    } else if (self->counts.violations) {
        conclude_violated(self);
    } else if (!self->counts.comparisons) {
        outcome_set(result, STATUS_SKIP, "%s", self->obstacle);
    } else {
        const size_t n_held = self->n_added - self->n_skipped;
        outcome_set(result, STATUS_PASS, "held on %zu row%s in %zu case%s", self->counts.comparisons,
                    text_plural(self->counts.comparisons), n_held, text_plural(n_held));
        append_left_out(self, result->detail);
    }
}
