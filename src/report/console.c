#include "report/console.h"

#include "base/text.h"

enum { RULE_WIDTH = 70, FOLD_WIDTH = 110 };

static const struct {
    const char *mark, *colour;
} looks[N_STATUSES] = {
    [STATUS_PASS] = { "✓", "32" }, [STATUS_FAIL] = { "✗", "1;31" },       [STATUS_SKIP] = { "–", "2" },
    [STATUS_WARN] = { "!", "33" }, [STATUS_INCONCLUSIVE] = { "?", "33" }, [STATUS_ERROR] = { "‼", "1;35" },
};

static void append_rule(GString *out, char stroke)
{
    g_autofree char *rule = g_strnfill(RULE_WIDTH, stroke);
    g_string_append_printf(out, "%s\n", rule);
}

static void append_indented(GString *out, int indent, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(printable), "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "%*s%s\n", **line ? indent : 0, "", *line);
}

static void append_status(GString *out, outcome_status status, gboolean colour)
{
    g_string_append(out, "  [");
    if (colour)
        g_string_append_printf(out, "\033[%sm", looks[status].colour);
    g_string_append_printf(out, "%s %s%s] ", looks[status].mark, status_name(status),
                           colour ? "\033[0m" : "");
}

static void append_outcome(GString *out, const char *kind, const outcome *result, gboolean colour)
{
    g_autofree char *name = g_strdelimit(text_printable(result->name), "\n", ' ');
    append_status(out, result->status, colour);
    g_string_append_printf(out, "%s: %s\n", kind, name);
    append_indented(out, 8, result->detail->str);
    append_indented(out, 10, result->display->str);
    if (result->replay) {
        g_autofree char *line = g_strconcat("Run it again: ", result->replay, NULL);
        append_indented(out, 10, line);
    }
    for (guint i = 0; i < result->warnings->len; i++) {
        const outcome_warning *warning = &g_array_index(result->warnings, outcome_warning, i);
        g_autofree char *line = g_strdup_printf("warning (%s): %s", warning->code, warning->message);
        append_indented(out, 8, line);
    }
}

/* The outcomes that share a fold are named in one line. */
typedef enum {
    UNFOLDED,
    FOLD_PASSED,
    FOLD_ABSENT,
    FOLD_EXPECTED,
    FOLD_SKIPPED,
    FOLD_WITHHELD,
    FOLD_SAME_ERROR,
    N_FOLDS
} fold;

/* Whether it says no more than the start of the first ERROR. */
static gboolean repeats_first_error(const findings *found, const outcome *result)
{
    for (guint i = 0; result->status == STATUS_ERROR && found->outcomes->pdata[i] != result; i++) {
        const outcome *earlier = found->outcomes->pdata[i];
        if (earlier->status == STATUS_ERROR)
            return g_str_has_prefix(earlier->detail->str, result->detail->str);
    }
    return FALSE;
}

static fold fold_of(const findings *found, const outcome *result)
{
    if (found->is_brief && repeats_first_error(found, result))
        return FOLD_SAME_ERROR;
    if (!found->is_brief || result->warnings->len || result->demanded)
        return UNFOLDED;
    if (result->status == STATUS_SKIP)
        return result->expected ? FOLD_EXPECTED : FOLD_SKIPPED;
    if (result->status == STATUS_INCONCLUSIVE && found->withheld)
        return FOLD_WITHHELD;
    return result->status != STATUS_PASS ? UNFOLDED : result->is_trait ? FOLD_ABSENT : FOLD_PASSED;
}

static void append_fold(GString *out, const findings *found, fold wanted, gboolean colour)
{
    static const char *const headings[] = { [FOLD_PASSED] = "held:",
                                            [FOLD_ABSENT] = "traits not found:",
                                            [FOLD_EXPECTED] = "violated, as expected:",
                                            [FOLD_SKIPPED] = "not checked:",
                                            [FOLD_WITHHELD] = "no verdict:",
                                            [FOLD_SAME_ERROR] = "the same error:" };
    size_t line_start = 0;
    for (guint i = 0; i < found->outcomes->len; i++) {
        const outcome *result = found->outcomes->pdata[i];
        if (fold_of(found, result) != wanted)
            continue;
        if (line_start) {
            g_string_append_c(out, ',');
        } else {
            line_start = out->len;
            append_status(out, result->status, colour);
            g_string_append(out, headings[wanted]);
        }
        if (out->len - line_start > FOLD_WIDTH) {
            line_start = out->len;
            g_string_append(out, "\n       ");
        }
        g_string_append_printf(out, " %s", result->relation);
    }
    g_string_append(out, line_start ? "\n" : "");
}

static void append_outcomes(GString *out, const findings *found, gboolean colour)
{
    for (guint i = 0; i < found->outcomes->len; i++)
        if (fold_of(found, found->outcomes->pdata[i]) == UNFOLDED)
            append_outcome(out, found->kind, found->outcomes->pdata[i], colour);
    for (fold each = FOLD_PASSED; each < N_FOLDS; each++)
        append_fold(out, found, each, colour);
    append_rule(out, '-');
    for (outcome_status status = 0; status < N_STATUSES; status++)
        if (status <= STATUS_SKIP || findings_count(found, status))
            g_string_append_printf(out, "  %s=%zu", status_name(status), findings_count(found, status));
    g_string_append_c(out, '\n');
    const relation_coverage counts = findings_coverage(found);
    if (counts.n_judged < counts.n_required && !findings_count(found, STATUS_ERROR))
        g_string_append_printf(out, "  %zu of %zu required relations reached a verdict.\n", counts.n_judged,
                               counts.n_required);
}

char *console_report(const findings *found, gboolean colour)
{
    GString *out = g_string_new("\n");
    append_rule(out, '=');
    append_indented(out, 0, found->heading);
    append_rule(out, '=');
    if (found->overview->len)
        append_indented(out, 0, found->overview->str);
    else
        append_outcomes(out, found, colour);
    append_rule(out, '=');
    for (guint i = 0; i < found->notes->len; i++)
        append_indented(out, 0, found->notes->pdata[i]);
    g_string_append_c(out, '\n');
    return g_string_free(out, FALSE);
}
