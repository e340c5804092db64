#include "mutation/reports.h"

#include "base/text_table.h"

enum { SURVIVORS_SHOWN = 10, MUTANTS_A_BLOCK = 8 };

static void add_row(text_table *grid, const char *const *cells)
{
    for (; *cells; cells++)
        text_table_cell(grid, "%s", *cells);
    text_table_end_row(grid);
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void add_operator_row(text_table *grid, const kill_matrix *matrix, const mutation_operator *made_by)
{
    const mutant_counts counts = matrix_count(matrix, made_by);
    if (!counts.total)
        return;
    text_table_cell(grid, "%s", made_by ? made_by->name : "all");
    text_table_cell(grid, "%u", counts.total);
    for (mutant_status status = 0; status < N_MUTANT_STATUSES; status++)
        text_table_cell(grid, "%u", counts.by_status[status]);
    if (counts.judged)
        text_table_cell(grid, "%.0f%%", 100 * counts.score);
    text_table_end_row(grid);
}

static void append_operators(const kill_matrix *matrix, GString *out)
{
    g_autoptr(text_table) grid = text_table_new();
    text_table_cell(grid, "operator");
    text_table_cell(grid, "mutants");
    for (mutant_status status = 0; status < N_MUTANT_STATUSES; status++)
        text_table_cell(grid, "%s", mutant_status_name(status));
    add_row(grid, (const char *const[]){ "score", NULL });
    for (const mutation_operator *const *each = all_mutation_operators; *each; each++)
        add_operator_row(grid, matrix, *each);
    add_operator_row(grid, matrix, NULL);
    g_string_append(out, "\nMutants\n");
    text_table_print(grid, "  ", out);
}

static void append_relations(const kill_matrix *matrix, gboolean advisory, GString *out)
{
    g_autoptr(text_table) grid = text_table_new();
    add_row(grid, (const char *const[]){ "relation", "cases", "violations", "kills", "kill rate",
                                         advisory ? "of survivors" : "by it alone", NULL });
    const guint n_judged = matrix_count(matrix, NULL).judged;
    gboolean any = FALSE;
    for (guint row = 0; row < matrix->relations->len; row++) {
        const relation_figures counts = matrix_count_row(matrix, row);
        if (!matrix_relation(matrix, row)->advisory != !advisory)
            continue;
        any = TRUE;
        text_table_cell(grid, "%s", matrix_relation(matrix, row)->name);
        text_table_cell(grid, "%u", counts.cases);
        text_table_cell(grid, "%" G_GUINT64_FORMAT, counts.violations);
        text_table_cell(grid, "%u", counts.kills);
        text_table_cell(grid, "%.0f%%", 100.0 * counts.kills / n_judged);
        text_table_cell(grid, "%u", counts.sole_kills);
        text_table_end_row(grid);
    }
    if (!any)
        return;
    g_string_append(out, advisory ? "\nAdvisory relations, whose kills are not in the score\n"
                                  : "\nRequired relations\n");
    text_table_print(grid, "  ", out);
}

static void append_block(const kill_matrix *matrix, const guint *columns, guint count, GString *out)
{
    g_autoptr(text_table) grid = text_table_new();
    text_table_cell(grid, "relation");
    for (guint i = 0; i < count; i++)
        text_table_cell(grid, "%s", matrix_mutant(matrix, columns[i])->id);
    text_table_end_row(grid);
    for (guint row = 0; row < matrix->relations->len; row++) {
        text_table_cell(grid, "%s", matrix_relation(matrix, row)->name);
        for (guint i = 0; i < count; i++)
            text_table_cell(grid, "%u", matrix_result(matrix, columns[i])->cells[row].violations);
        text_table_end_row(grid);
    }
    g_string_append(out, "\nKill matrix: violations\n");
    text_table_print(grid, "  ", out);
}

static void append_cells(const kill_matrix *matrix, GString *out)
{
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint column = 0; column < matrix->mutants->len; column++)
        if (matrix_count_killers(matrix, column, FALSE) || matrix_count_killers(matrix, column, TRUE))
            g_array_append_val(columns, column);
    for (guint first = 0; first < columns->len; first += MUTANTS_A_BLOCK)
        append_block(matrix, &g_array_index(columns, guint, first),
                     MIN(MUTANTS_A_BLOCK, columns->len - first), out);
}

static void append_comparisons(const json_t *comparisons, GString *out)
{
    if (!json_array_size(comparisons))
        return;
    g_autoptr(text_table) grid = text_table_new();
    add_row(grid, (const char *const[]){ "relations", "single cases", "kill", "composite cases", "kill",
                                         "gain", NULL });
    for (size_t i = 0; i < json_array_size(comparisons); i++) {
        const json_t *each = json_array_get(comparisons, i);
        const json_t *groups[] = { json_object_get(each, "singles"), json_object_get(each, "composites") };
        text_table_cell(grid, json_is_true(json_object_get(each, "with_advisory")) ? "all" : "required");
        for (size_t g = 0; g < G_N_ELEMENTS(groups); g++) {
            text_table_cell(grid, "%.0f", number_at(groups[g], "cases"));
            text_table_cell(grid, "%.1f", number_at(groups[g], "kills"));
        }
        if (number_at(groups[0], "kills") > 0)
            text_table_cell(grid, "%+.1f%%",
                            100 * (number_at(groups[1], "kills") / number_at(groups[0], "kills") - 1));
        text_table_end_row(grid);
    }
    g_string_append(out,
                    "\nSingles against composites (for fewer cases than ran, the mean over every choice)\n");
    text_table_print(grid, "  ", out);
}

static void append_smallest_set(const json_t *set, GString *out)
{
    const json_t *names = json_object_get(set, "relations");
    if (!json_array_size(names))
        return;
    g_string_append_printf(out, "\nThe smallest set of relations%s that keeps the score\n",
                           json_is_true(json_object_get(set, "proven")) ? "" : " found");
    for (size_t i = 0; i < json_array_size(names); i++)
        g_string_append_printf(out, "  %s\n", json_string_value(json_array_get(names, i)));
}

static void append_survivors(const kill_matrix *matrix, guint limit, GString *out)
{
    guint count = 0;
    /* Those with wrong answers come first: they are the gaps in the relations. */
    for (gboolean wrong = TRUE; wrong >= FALSE; wrong--)
        for (guint column = 0; column < matrix->mutants->len; column++) {
            const mutant_result *result = matrix_result(matrix, column);
            const mutant *fault = matrix_mutant(matrix, column);
            if (result->status != MUTANT_SURVIVED || result->wrong != wrong || ++count > limit)
                continue;
            g_string_append_printf(out, "%s  %s:%u:%u: %s%s\n", count == 1 ? "\nSurvivors\n" : "",
                                   fault->source->path, fault->from.line, fault->from.column, fault->id,
                                   wrong ? "" : " (differs on ties only)");
            mutant_append_change(fault, "      ", out);
        }
    if (count > limit)
        g_string_append_printf(out, "  and %u more, in the report or with --verbose\n", count - limit);
}

void mutation_append_tables(const kill_matrix *matrix, const json_t *fields, gboolean everything,
                            GString *out)
{
    append_survivors(matrix, everything ? G_MAXUINT : SURVIVORS_SHOWN, out);
    if (json_object_get(fields, "matrix")) {
        if (everything)
            append_cells(matrix, out);
        append_relations(matrix, FALSE, out);
        append_relations(matrix, TRUE, out);
        append_comparisons(json_object_get(fields, "singles_against_composites"), out);
        append_smallest_set(json_object_get(fields, "smallest_set"), out);
    }
    if (matrix->mutants->len)
        append_operators(matrix, out);
}
