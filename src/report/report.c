#include "report/report.h"

#include "base/text.h"

char *report_path(const findings *found, const char *folder, const char *suffix)
{
    g_autofree char *stem = text_file_name(found->name);
    g_autofree char *file = g_strconcat(stem, "_", found->kind, suffix, NULL);
    return g_build_filename(folder, file, NULL);
}

char *report_command(const report_source *source)
{
    const invocation *called = source->called;
    return called ? g_strconcat(called->head, called->only, called->tail, NULL) : NULL;
}

char *report_replay_command(const report_source *source, const outcome *result)
{
    const invocation *called = source->called;
    if (result->replay)
        return g_strdup(result->replay);
    if (result->status != STATUS_WARN && outcome_exit_code(result, source->strict) == EXIT_PASSED)
        return NULL;
    /* A rerun that nobody listed has no name to choose it by, but runs whatever is chosen. */
    if (!called || !called->narrows || g_str_equal(result->relation, "rerun"))
        return report_command(source);
    g_autofree char *name = text_shell_word(result->name);
    return g_strconcat(called->head, " --only ", name, called->tail, NULL);
}

char *report_exit_remark(const report_source *source)
{
    const findings *found = source->found;
    if (findings_exit_code(found, source->strict) != findings_exit_code(found, FALSE))
        return g_strdup("--strict turns the warnings into a failure.");
    const gboolean is_plain = json_array_size(found->runs) || findings_count(found, STATUS_ERROR) ||
                              findings_count(found, STATUS_FAIL);
    return is_plain ? NULL : findings_shortfall(found);
}
