#include "mutation/reports.h"

/* The viewer counts its own Timeout as a kill, so ours is a RuntimeError: both scores then agree. */
static const char *const viewer_statuses[N_MUTANT_STATUSES] = {
    [MUTANT_KILLED] = "Killed",        [MUTANT_SURVIVED] = "Survived",
    [MUTANT_UNCHANGED] = "Ignored",    [MUTANT_CRASHED] = "RuntimeError",
    [MUTANT_TIMEOUT] = "RuntimeError", [MUTANT_BUILD_FAILED] = "CompileError",
};

static json_t *position_to_json(text_position at)
{
    return json_pack("{si,si}", "line", at.line, "column", at.utf16_column);
}

static json_t *describe_mutant(const kill_matrix *matrix, guint column)
{
    const mutant *fault = matrix_mutant(matrix, column);
    const mutant_result *result = matrix_result(matrix, column);
    json_t *killers = json_array();
    for (guint row = 0; row < matrix->relations->len; row++)
        if (!matrix_relation(matrix, row)->advisory && matrix_kills(matrix, row, column))
            json_array_append_new(killers, json_sprintf("%u", row));
    g_autofree char *reason =
        g_strconcat(mutant_status_name(result->status), *result->cause ? ": " : "", result->cause, NULL);
    return json_pack("{ss,ss,ss,so,s{so,so},ss,so,so}", "id", fault->id, "mutatorName", fault->made_by->name,
                     "description", fault->made_by->summary, "replacement",
                     json_from_text(fault->replacement), "location", "start", position_to_json(fault->from),
                     "end", position_to_json(fault->to), "status", viewer_statuses[result->status],
                     "statusReason", json_from_text(reason), "killedBy", killers);
}

static json_t *mutants_of_file(json_t *files, const source_file *source)
{
    g_autofree char *path = g_utf8_make_valid(source->path, -1);
    if (!json_object_get(files, path))
        json_object_set_new(files, path,
                            json_pack("{ss,so,s[]}", "language",
                                      source->language == LANGUAGE_C ? "c" : "python", "source",
                                      json_from_text(g_bytes_get_data(source->bytes, NULL)), "mutants"));
    return json_object_get(json_object_get(files, path), "mutants");
}

json_t *mutation_stryker_report(const kill_matrix *matrix, const char *config_name)
{
    json_t *files = json_object(), *tests = json_array();
    for (guint column = 0; column < matrix->mutants->len; column++)
        json_array_append_new(mutants_of_file(files, matrix_mutant(matrix, column)->source),
                              describe_mutant(matrix, column));
    for (guint row = 0; row < matrix->relations->len; row++)
        json_array_append_new(tests, json_pack("{so,so}", "id", json_sprintf("%u", row), "name",
                                               json_from_text(matrix_relation(matrix, row)->name)));
    g_autofree char *test_file = g_utf8_make_valid(config_name, -1);
    return json_pack("{ss,s{si,si},s{ss},so,s{s{so}}}", "schemaVersion", "1", "thresholds", "high", 80, "low",
                     60, "framework", "name", "Instar", "files", files, "testFiles", test_file, "tests",
                     tests);
}
