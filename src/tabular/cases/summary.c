/* Puts the evidence of many pairs into an outcome's words and fields. */
#include "base/text.h"
#include "engine/verdict.h"
#include "tabular/cases/answer_text.h"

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
    const GArray *rows = violated->state;
    json_t *listed = violating_rows(result);
    for (guint i = 0; i < rows->len && json_array_size(listed) < MAX_LISTED_ROWS; i++) {
        const uint32_t row = g_array_index(rows, uint32_t, i);
        g_autofree char *expected = expected_text(violated, row),
                        *predicted = answer_text(violated, FOLLOWUP, row);
        json_array_append_new(
            listed, json_pack("{sI,sI,sI,so,so}", "case", (json_int_t)violated->index + 1, "split",
                              (json_int_t)violated->sample + 1, "row", (json_int_t)followup->rows[row].id + 1,
                              "expected", json_from_text(expected), "predicted", json_from_text(predicted)));
    }
    for (const subject_run *run = violated->runs; run < violated->runs + violated->n_runs; run++) {
        const char *hint = run->output ? output_text(run->output, OUTPUT_HINT) : NULL;
        if (hint && *hint)
            json_object_set_new(result->evidence, "unseeded_step", json_from_text(hint));
    }
}

static void set_evidence_fields(const evidence *gathered, outcome *result)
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
    const relation_role role = gathered->check->steps->len
                                   ? ((const tabular_relation *)check_step(gathered->check, 0))->role
                                   : ROLE_BY_PROFILE;
    result->is_trait = role == ROLE_TRAIT;
    result->is_general = role == ROLE_GENERAL || result->is_trait;
}

static void append_meaning(const evidence *gathered, outcome *result)
{
    const check *judged = gathered->check;
    const relation_def *relation = judged->steps->len == 1 ? check_step(judged, 0) : NULL;
    const char *step = json_string_value(json_object_get(result->evidence, "unseeded_step"));
    if (step)
        g_string_append_printf(result->detail, "\nThe unseeded step: %s.", step);
    if (relation && relation->meaning)
        g_string_append_printf(result->detail, "\n%s", relation->meaning);
    if (relation && relation->usual_cause)
        g_string_append_printf(result->detail, "%cUsual cause: %s.", relation->meaning ? ' ' : '\n',
                               relation->usual_cause);
}

static void append_why_no_failure(const evidence *gathered, GString *detail)
{
    if (gathered->n_excused == evidence_violations(gathered))
        g_string_append_printf(detail, "\n%s", gathered->excuse);
    else if (!gathered->n_failing && gathered->is_expected)
        g_string_append_printf(detail, "\nexpected: %s",
                               gathered->check->expected ? gathered->check->expected
                                                         : "an earlier WARN stands for its group");
    else if (!gathered->n_failing)
        g_string_append_printf(detail, "\nadvisory: %s", gathered->check->advisory);
}

void summarize_one_case(const evidence *gathered, outcome *result)
{
    set_evidence_fields(gathered, result);
    if (evidence_violations(gathered)) {
        append_why_no_failure(gathered, result->detail);
        append_meaning(gathered, result);
    }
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
    append_why_no_failure(gathered, detail);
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
        append_meaning(gathered, result);
    } else if (result->status == STATUS_SKIP) {
        g_string_assign(detail, reasons[CASE_SKIPPED] ? reasons[CASE_SKIPPED] : "it has no cases");
    } else if (!verdict_compared_enough(rows)) {
        g_string_printf(detail, "%zu of %zu rows could not be compared, as %s", n_rows - rows->compared,
                        n_rows,
                        reasons[CASE_UNCLEAR] ? reasons[CASE_UNCLEAR] : "they were ties or had no answer");
    } else {
        g_string_printf(detail, "held on %zu row%s in %zu case%s", rows->compared,
                        text_plural(rows->compared), n_held, text_plural(n_held));
        if (((const pair_options *)gathered->check->settings)->within_noise)
            g_string_append(detail, ", within the subject's own noise");
        append_left_out(gathered, detail);
    }
}
