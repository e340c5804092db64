#include "mutation/reports.h"

#include "base/text.h"

static json_t *killers_to_json(const kill_matrix *matrix, guint column, gboolean advisory)
{
    json_t *names = json_array();
    for (guint row = 0; row < matrix->relations->len; row++)
        if (!matrix_relation(matrix, row)->advisory == !advisory && matrix_kills(matrix, row, column))
            json_array_append_new(names, json_from_text(matrix_relation(matrix, row)->name));
    return names;
}

static json_t *mutant_to_json(const kill_matrix *matrix, guint column)
{
    const mutant *fault = matrix_mutant(matrix, column);
    const mutant_result *result = matrix_result(matrix, column);
    g_autofree char *diff = mutant_diff(fault);
    return json_pack("{ss,ss,so,si,si,ss,so,so,sb,so,so}", "id", fault->id, "operator", fault->made_by->name,
                     "file", json_from_text(fault->source->path), "line", fault->from.line, "column",
                     fault->from.column, "status", mutant_status_name(result->status), "killed_by",
                     killers_to_json(matrix, column, FALSE), "advisory_killed_by",
                     killers_to_json(matrix, column, TRUE), "ties_only",
                     result->status == MUTANT_SURVIVED && !result->wrong, "cause",
                     json_from_text(*result->cause ? result->cause : NULL), "diff", json_from_text(diff));
}

static json_t *counts_to_json(const mutant_counts *counts)
{
    json_t *json = json_pack("{si}", "total", counts->total);
    for (mutant_status status = 0; status < N_MUTANT_STATUSES; status++)
        json_object_set_new(json, mutant_status_name(status), json_integer(counts->by_status[status]));
    json_object_set_new(json, "score", json_from_double(counts->score));
    return json;
}

static json_t *operators_to_json(const kill_matrix *matrix)
{
    json_t *json = json_object();
    for (const mutation_operator *const *each = all_mutation_operators; *each; each++) {
        const mutant_counts counts = matrix_count(matrix, *each);
        if (counts.total)
            json_object_set_new(json, (*each)->name, counts_to_json(&counts));
    }
    return json;
}

static json_t *row_to_json(const kill_matrix *matrix, guint row, guint n_judged)
{
    const outcome *relation = matrix_relation(matrix, row);
    const relation_figures counts = matrix_count_row(matrix, row);
    json_t *cells = json_object();
    for (guint column = 0; column < matrix->mutants->len; column++)
        if (matrix_kills(matrix, row, column))
            json_object_set_new(cells, matrix_mutant(matrix, column)->id,
                                json_integer(matrix_result(matrix, column)->cells[row].violations));
    return json_pack("{so,sb,sb,si,si,si,so,so}", "name", json_from_text(relation->name), "advisory",
                     relation->advisory, "composite", relation->composite, "cases", counts.cases, "kills",
                     counts.kills, "sole_kills", counts.sole_kills, "kill_rate",
                     json_from_double((double)counts.kills / n_judged), "violations", cells);
}

static json_t *comparison_to_json(const kill_matrix *matrix, gboolean with_advisory, guint n_singles,
                                  guint n_composites)
{
    const relation_group singles = { FALSE, with_advisory }, composites = { TRUE, with_advisory };
    return json_pack("{sb,s{si,sf},s{si,sf}}", "with_advisory", with_advisory, "singles", "cases", n_singles,
                     "kills", group_expected_kills(matrix, singles, n_singles), "composites", "cases",
                     n_composites, "kills", group_expected_kills(matrix, composites, n_composites));
}

/* All cases of both groups; then as many of each as the smaller has; then a few of each. */
static void add_comparisons(const kill_matrix *matrix, gboolean with_advisory, json_t *list)
{
    const guint n_singles = group_cases(matrix, (relation_group){ FALSE, with_advisory });
    const guint n_composites = group_cases(matrix, (relation_group){ TRUE, with_advisory });
    const guint fewer = MIN(n_singles, n_composites);
    if (fewer == 0)
        return;
    if (n_singles != n_composites)
        json_array_append_new(list, comparison_to_json(matrix, with_advisory, n_singles, n_composites));
    json_array_append_new(list, comparison_to_json(matrix, with_advisory, fewer, fewer));
    for (guint budget = 100; budget > 0; budget /= 10)
        if (budget < fewer)
            json_array_append_new(list, comparison_to_json(matrix, with_advisory, budget, budget));
}

static json_t *smallest_set_to_json(const kill_matrix *matrix)
{
    gboolean proven;
    g_autoptr(GArray) rows = matrix_smallest_set(matrix, &proven);
    json_t *names = json_array();
    for (guint i = 0; i < rows->len; i++)
        json_array_append_new(names,
                              json_from_text(matrix_relation(matrix, g_array_index(rows, guint, i))->name));
    return json_pack("{so,sb}", "relations", names, "proven", proven);
}

static void add_matrix(const kill_matrix *matrix, guint n_judged, json_t *fields)
{
    json_t *rows = json_array(), *comparisons = json_array();
    gboolean any_advisory = FALSE;
    for (guint row = 0; row < matrix->relations->len; row++) {
        json_array_append_new(rows, row_to_json(matrix, row, n_judged));
        any_advisory |= matrix_relation(matrix, row)->advisory;
    }
    add_comparisons(matrix, FALSE, comparisons);
    if (any_advisory)
        add_comparisons(matrix, TRUE, comparisons);
    json_object_set_new(fields, "matrix", rows);
    json_object_set_new(fields, "singles_against_composites", comparisons);
    json_object_set_new(fields, "smallest_set", smallest_set_to_json(matrix));
}

static void judge_score(outcome *result, const mutant_counts *counts, double min_score)
{
    if (counts->total == 0) {
        outcome_set(result, STATUS_INCONCLUSIVE, "the operators found nothing to change in the sources");
        return;
    }
    if (counts->judged == 0) {
        outcome_set(
            result, STATUS_INCONCLUSIVE, "no score: no mutant was killed or survived%s",
            counts->by_status[MUTANT_UNCHANGED] < counts->total
                ? ""
                : "; as none changed an answer, see that the subject is built from 'sources' and named by "
                  "relative paths");
        return;
    }
    outcome_set(result, counts->score < min_score ? STATUS_FAIL : STATUS_PASS,
                "score %.1f%%: %u killed of %u judged", 100 * counts->score, counts->by_status[MUTANT_KILLED],
                counts->judged);
    if (min_score > 0)
        g_string_append_printf(result->detail, "; min_score is %s", text_from_double(min_score).text);
    if (counts->tie_survivors)
        g_string_append_printf(result->detail, "\nsurvivors that only break ties another way: %u",
                               counts->tie_survivors);
    if (counts->advisory_kills)
        g_string_append_printf(result->detail, "\nsurvivors that an advisory relation objects to: %u",
                               counts->advisory_kills);
}

findings *mutation_findings(const kill_matrix *matrix, const char *name, double min_score)
{
    findings *found = findings_new("mutation", name);
    const mutant_counts counts = matrix_count(matrix, NULL);
    outcome *result = findings_add(found, "mutation_score", name);
    judge_score(result, &counts, min_score);
    if (counts.by_status[MUTANT_BUILD_FAILED] * 10 > counts.total)
        outcome_warn(result, "build_failed",
                     "%u of %u mutants did not build; the report has the causes, and -Werror is a common one",
                     counts.by_status[MUTANT_BUILD_FAILED], counts.total);
    json_object_update_new(result->evidence, counts_to_json(&counts));

    json_t *mutants = json_array();
    for (guint column = 0; column < matrix->mutants->len; column++)
        json_array_append_new(mutants, mutant_to_json(matrix, column));
    json_object_set_new(found->extra, "score", json_from_double(counts.score));
    json_object_set_new(found->extra, "operators", operators_to_json(matrix));
    if (!matrix->partial && counts.judged)
        add_matrix(matrix, counts.judged, found->extra);
    json_object_set_new(found->extra, "mutants", mutants);
    return found;
}
