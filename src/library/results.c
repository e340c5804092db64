#include "library/results.h"

#include "report/console.h"

struct instar_results {
    exit_code code;
    GArray *outcomes; /* instar_outcome */
    findings *found;  /* Holds their texts. */
    char *text, *json;
};

static const instar_verdict verdicts[N_STATUSES] = {
    [STATUS_PASS] = INSTAR_VERDICT_PASS,
    [STATUS_FAIL] = INSTAR_VERDICT_FAIL,
    [STATUS_SKIP] = INSTAR_VERDICT_SKIP,
    [STATUS_WARN] = INSTAR_VERDICT_WARN,
    [STATUS_INCONCLUSIVE] = INSTAR_VERDICT_INCONCLUSIVE,
    [STATUS_ERROR] = INSTAR_VERDICT_ERROR,
};

instar_results *results_new(findings *found, const report_source *source)
{
    found->is_brief = FALSE; /* A program may look for any outcome in the text. */
    instar_results *results = g_new(instar_results, 1);
    *results = (instar_results){ .code = findings_exit_code(found, source->strict),
                                 .outcomes = g_array_new(FALSE, FALSE, sizeof(instar_outcome)),
                                 .found = found,
                                 .text = console_report(found, FALSE),
                                 .json = report_json.render(source) };
    for (guint i = 0; i < found->outcomes->len; i++) {
        const outcome *result = found->outcomes->pdata[i];
        const instar_outcome copy = {
            .verdict = verdicts[result->status],
            .status = status_name(result->status),
            .relation = result->relation,
            .name = result->name,
            .detail = result->detail->str,
            .counterexample = json_string_value(json_object_get(result->evidence, "counterexample")),
        };
        g_array_append_val(results->outcomes, copy);
    }
    return results;
}

int instar_results_exit_code(const instar_results *results)
{
    return (int)(results ? results->code : EXIT_BAD_INPUT);
}

const instar_outcome *instar_results_outcome(const instar_results *results, size_t index)
{
    return index < results->outcomes->len ? &g_array_index(results->outcomes, instar_outcome, index) : NULL;
}

const char *instar_results_text(const instar_results *results)
{
    return results->text;
}

const char *instar_results_json(const instar_results *results)
{
    return results->json;
}

void instar_results_free(instar_results *results)
{
    if (!results)
        return;
    g_array_unref(results->outcomes);
    findings_free(results->found);
    g_free(results->text);
    g_free(results->json);
    g_free(results);
}
