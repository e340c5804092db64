/* Puts an aggregator's cases into words. */
#include <math.h>

#include "aggregation/pair.h"
#include "base/text.h"
#include "base/text_table.h"
#include "engine/evidence.h"

static void tell_violations(const evidence *gathered, GString *detail)
{
    const relation_def *relation = check_step(gathered->check, 0);
    g_string_printf(detail, "violated in %zu of %zu cases", evidence_violations(gathered),
                    evidence_finished(gathered));
    if (gathered->reasons[CASE_VIOLATED])
        g_string_append_printf(detail, ": %s", gathered->reasons[CASE_VIOLATED]);
    if (gathered->crash)
        g_string_append_printf(detail, "\nthe source ran, but a follow-up did not: %s", gathered->crash);
    if (gathered->n_excused == evidence_violations(gathered)) {
        g_string_append_printf(detail, "\n%s", gathered->excuse);
        return;
    }
    g_string_append_printf(detail, "\nThe relation: %s", relation->summary);
    if (relation->usual_cause)
        g_string_append_printf(detail, "\nUsual cause: %s.", relation->usual_cause);
    if (!gathered->n_failing)
        g_string_append_printf(detail, "\nadvisory: %s", gathered->check->advisory);
}

void pair_summarize(const evidence *gathered, outcome *result)
{
    const size_t n_held = gathered->n_cases[CASE_HELD];
    json_object_update_new(result->evidence,
                           json_pack("{sI,sI,sI,sb,sn}", "cases", (json_int_t)evidence_finished(gathered),
                                     "comparisons", (json_int_t)gathered->rows.compared, "violating_cases",
                                     (json_int_t)evidence_violations(gathered), "required",
                                     !gathered->check->advisory, "counterexample"));
    if (result->status == STATUS_ERROR)
        g_string_printf(result->detail, "only %zu of %zu cases ran: %s", evidence_finished(gathered),
                        gathered->n_planned, gathered->error ? gathered->error : "it was stopped");
    else if (evidence_violations(gathered))
        tell_violations(gathered, result->detail);
    else if (result->status == STATUS_PASS)
        g_string_printf(result->detail, "held in %zu case%s", n_held, text_plural(n_held));
    else if (result->status == STATUS_SKIP)
        g_string_assign(result->detail, gathered->reasons[CASE_SKIPPED] ? gathered->reasons[CASE_SKIPPED]
                                                                        : "it has no cases");
    else
        g_string_assign(result->detail, "the aggregates are not finite");
}

static void add_row(text_table *grid, const char *name, const char *size, const double *numbers, size_t count)
{
    text_table_cell(grid, "%s", name);
    text_table_cell(grid, "%s", size);
    for (size_t i = 0; i < count; i++)
        text_table_cell(grid, "% g", isnan(numbers[i]) ? NAN : numbers[i]);
    text_table_end_row(grid);
}

static void add_run(text_table *grid, const test_case *shown, size_t run)
{
    const client_round *sent = (const client_round *)shown->runs[run].input;
    const gboolean has_sizes = subject_can(shown->plan->subject, SUBJECT_WEIGHS_ROWS);
    for (size_t client = 0; client < sent->n_clients; client++) {
        g_autofree char *name = g_strdup_printf("  client %zu", client);
        g_autofree char *size = g_strdup_printf("size %.0f", sent->sizes[client]);
        add_row(grid, name, has_sizes ? size : "", round_update(sent, client), sent->width);
    }
    if (shown->runs[run].output)
        add_row(grid, "  aggregate", "", pair_aggregate(shown, run), sent->width);
}

void pair_show(const test_case *failure, outcome *result)
{
    const round_pair *pair = failure->state;
    if (!pair || failure->result == CASE_SKIPPED)
        return;
    /* A relation that changes nothing, and has a comparator of its own, is not about the aggregate. */
    const aggregator_relation *relation = (const aggregator_relation *)failure->steps->relation;
    const gboolean expects_aggregate = relation->change || !relation->compare;
    g_autoptr(text_table) grid = text_table_new();
    if (pair->factor && expects_aggregate) {
        add_row(grid, "Source", "", NULL, 0);
        add_run(grid, failure, SOURCE);
        add_row(grid, relation->is_second_round ? "After the negated round" : "Follow-up", "", NULL, 0);
    }
    add_run(grid, failure, FOLLOWUP);
    double expected[ROUND_MAX_WIDTH];
    for (size_t i = 0; i < pair->source->width; i++)
        expected[i] = pair_expected(failure, i);
    if (expects_aggregate) {
        g_autofree char *tolerance = g_strdup_printf("±%.2g", pair->tolerance);
        add_row(grid, "  expected", tolerance, expected, pair->source->width);
    }
    text_table_print(grid, "", result->display);
}
