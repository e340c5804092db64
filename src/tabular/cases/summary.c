/* Puts the evidence of many pairs into an outcome's words and fields. */
#include "base/text.h"
#include "engine/verdict.h"
#include "tabular/cases/pair.h"

enum { MAX_LISTED_ROWS = 10000 };

static json_t *violating_rows(outcome *result)
{
    if (!json_object_get(result->evidence, "violating_rows"))
        json_object_set_new(result->evidence, "violating_rows", json_array());
    return json_object_get(result->evidence, "violating_rows");
}

void record_pair(const test_case *violated, outcome *result)
{
    const problem *followup = pair_input(violated, FOLLOWUP);
    const char *const *classes = followup->train->classes;
    const uint32_t *labels = answers_of(violated->runs[FOLLOWUP].output).labels;
    const GArray *rows = violated->state;
    json_t *listed = violating_rows(result);
    for (guint i = 0; i < rows->len && json_array_size(listed) < MAX_LISTED_ROWS; i++) {
        const uint32_t row = g_array_index(rows, uint32_t, i);
        json_array_append_new(
            listed, json_pack("{sI,sI,sI,so,so}", "case", (json_int_t)violated->index + 1, "split",
                              (json_int_t)violated->sample + 1, "row", (json_int_t)followup->rows[row].id + 1,
                              "expected", json_from_text(classes[followup->rows[row].expected]), "predicted",
                              json_from_text(labels[row] == LABEL_ABSTAINED ? "?" : classes[labels[row]])));
    }
}

void set_evidence_fields(const evidence *gathered, outcome *result)
{
    const row_counts *rows = &gathered->rows;
    json_t *steps = json_array();
    for (guint i = 0; i < gathered->check->steps->len; i++)
        json_array_append_new(steps, json_string(check_step(gathered->check, i)->name));
    json_t *fields =
        json_pack("{sI,sI,sI,sI,sI,sn,sI,sb,so,sO}", "cases", (json_int_t)evidence_finished(gathered),
                  "comparisons", (json_int_t)rows->compared, "violations",
                  (json_int_t)rows->violating + gathered->n_cases[CASE_CRASHED], "ties",
                  (json_int_t)rows->excused, "skipped", (json_int_t)rows->skipped + rows->abstained,
                  "counterexample", "violating_cases", (json_int_t)evidence_violations(gathered), "required",
                  !gathered->check->advisory, "steps", steps, "violating_rows", violating_rows(result));
    json_object_update_missing_new(fields, result->evidence);
    result->evidence = fields;
}

static void append_left_out(const evidence *gathered, GString *detail)
{
    const size_t n_ties = gathered->rows.excused, n_skipped = gathered->n_cases[CASE_SKIPPED];
    if (n_ties)
        g_string_append_printf(detail, "; %zu tie%s left out", n_ties, text_plural(n_ties));
    if (n_skipped)
        g_string_append_printf(detail, "; %zu case%s skipped", n_skipped, text_plural(n_skipped));
}

static void tell_violations(const evidence *gathered, GString *detail)
{
    const size_t n_crashed = gathered->n_cases[CASE_CRASHED];
    g_string_printf(detail, "violated in %zu of %zu cases", evidence_violations(gathered),
                    evidence_finished(gathered));
    if (gathered->rows.violating)
        g_string_append_printf(detail, ", on %zu of %zu rows", gathered->rows.violating,
                               gathered->rows.compared);
    append_left_out(gathered, detail);
    if (gathered->n_excused == evidence_violations(gathered))
        g_string_append_printf(detail, "\n%s", gathered->excuse);
    else if (!gathered->n_failing)
        g_string_append_printf(detail, "\nadvisory: %s", gathered->check->advisory);
    if (n_crashed)
        g_string_append_printf(detail, "\nthe source ran, but %zu follow-up%s did not: %s", n_crashed,
                               text_plural(n_crashed), gathered->crash);
}

void summarize_pairs(const evidence *gathered, outcome *result)
{
    const row_counts *rows = &gathered->rows;
    const size_t n_held = gathered->n_cases[CASE_HELD],
                 n_rows = rows->compared + rows->excused + rows->abstained;
    const char *const *reasons = gathered->reasons;
    GString *detail = result->detail;
    set_evidence_fields(gathered, result);
    if (result->status == STATUS_ERROR) {
        g_string_printf(detail, "only %zu of %zu cases ran%s%s", evidence_finished(gathered),
                        gathered->n_planned, gathered->error ? ": " : "",
                        gathered->error ? gathered->error : "");
    } else if (evidence_violations(gathered)) {
        tell_violations(gathered, detail);
    } else if (result->status == STATUS_SKIP) {
        g_string_assign(detail, reasons[CASE_SKIPPED] ? reasons[CASE_SKIPPED] : "it has no cases");
    } else if (!verdict_compared_enough(rows)) {
        g_string_printf(detail, "%zu of %zu rows could not be compared, as %s", n_rows - rows->compared,
                        n_rows,
                        reasons[CASE_UNCLEAR] ? reasons[CASE_UNCLEAR] : "they were ties or had no answer");
    } else {
        g_string_printf(detail, "held on %zu row%s in %zu case%s", rows->compared,
                        text_plural(rows->compared), n_held, text_plural(n_held));
        append_left_out(gathered, detail);
    }
}
