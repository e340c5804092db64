#include "mutation/mutant_result.h"

const char *mutant_status_name(mutant_status status)
{
    static const char *const names[N_MUTANT_STATUSES] = {
        [MUTANT_KILLED] = "killed",   [MUTANT_SURVIVED] = "survived", [MUTANT_UNCHANGED] = "unchanged",
        [MUTANT_CRASHED] = "crashed", [MUTANT_TIMEOUT] = "timeout",   [MUTANT_BUILD_FAILED] = "build_failed",
    };
    return names[status];
}

static size_t mutant_result_size(const observation *baseline)
{
    return sizeof(mutant_result) + baseline->found->outcomes->len * sizeof(kill_cell);
}

GBytes *mutant_result_unchecked(const observation *baseline, mutant_status status, const char *cause)
{
    mutant_result *result = g_malloc0(mutant_result_size(baseline));
    result->status = status;
    g_strlcpy(result->cause, cause, sizeof result->cause);
    return g_bytes_new_take(result, mutant_result_size(baseline));
}

typedef struct {
    gboolean killed, differs, wrong, timed_out, crashed;
} signs;

static const case_record *case_at(const check_record *record, size_t index)
{
    return &g_array_index(record->cases, case_record, index);
}

static gboolean is_newly_violated(const check_record *before, const check_record *after, size_t index)
{
    return before && index < before->cases->len && case_at(before, index)->state == RECORD_HELD &&
           case_at(after, index)->state == RECORD_VIOLATED;
}

gboolean case_kills(const check_record *before, const check_record *after, size_t index)
{
    return is_newly_violated(before, after, index) && before->can_kill;
}

static void compare_cases(const check_record *before, const check_record *after, kill_cell *cell, signs *seen)
{
    for (guint i = 0; i < MIN(before->cases->len, after->cases->len); i++) {
        const case_record *was = case_at(before, i), *is = case_at(after, i);
        if (was->state == RECORD_CRASHED || was->state == RECORD_TIMED_OUT)
            continue;
        if (is->state == RECORD_CRASHED || is->state == RECORD_TIMED_OUT) {
            seen->timed_out |= is->state == RECORD_TIMED_OUT;
            seen->crashed = TRUE;
            continue;
        }
        const gboolean differs = is->digests.all && is->digests.all != was->digests.all;
        seen->differs |= differs;
        /* A tie in the source run can decide whether there is a follow-up at all. */
        const gboolean both_judged = was->state != RECORD_NOT_JUDGED && is->state != RECORD_NOT_JUDGED;
        seen->wrong |= differs && (!was->digests.decided ||
                                   (both_judged && is->digests.decided != was->digests.decided));
        seen->killed |= case_kills(before, after, i);
        if (is_newly_violated(before, after, i)) {
            cell->violations += is->violations;
            cell->violated_cases++;
        }
    }
}

/* The first outcome that is an ERROR or, if none reached a verdict, the first of all. Else NULL. */
static const outcome *find_breakdown(const findings *found)
{
    for (guint i = 0; i < found->outcomes->len; i++) {
        const outcome *each = found->outcomes->pdata[i];
        if (each->status == STATUS_ERROR)
            return each;
    }
    /* One that abstains on every row fails a check as a crash does, with no relation's help. */
    const size_t n_unjudged = findings_count(found, STATUS_SKIP) + findings_count(found, STATUS_INCONCLUSIVE);
    return n_unjudged && n_unjudged == found->outcomes->len ? found->outcomes->pdata[0] : NULL;
}

static mutant_status status_from(const signs *seen)
{
    if (seen->killed)
        return MUTANT_KILLED;
    if (seen->timed_out)
        return MUTANT_TIMEOUT;
    if (seen->crashed)
        return MUTANT_CRASHED;
    return seen->differs ? MUTANT_SURVIVED : MUTANT_UNCHANGED;
}

GBytes *mutant_result_judge(const observation *baseline, const observation *mutated)
{
    mutant_result *result = g_malloc0(mutant_result_size(baseline));
    const outcome *breakdown = find_breakdown(mutated->found);
    signs seen = { .crashed = breakdown != NULL, .timed_out = mutated->found->timed_out };
    const char *cause = NULL;
    g_autoptr(GPtrArray) rows = observation_cases_by_outcome(baseline);
    for (guint i = 0; i < mutated->checks->len; i++) {
        const check_record *after = mutated->checks->pdata[i];
        const check_record *before = observation_counterpart(baseline, mutated, after);
        /* A hidden control has no outcome, and so no row in the matrix. */
        kill_cell unlisted = { 0 };
        guint row;
        if (before)
            compare_cases(before, after,
                          g_ptr_array_find(rows, before->cases, &row) ? &result->cells[row] : &unlisted,
                          &seen);
        if (unlisted.violated_cases)
            cause = "it does not repeat itself, which the control `rerun` shows";
    }
    result->status = status_from(&seen);
    result->wrong = seen.wrong || seen.killed;
    if (result->status == MUTANT_CRASHED)
        cause = breakdown ? breakdown->detail->str : mutated->first_crash;
    g_strlcpy(result->cause, cause ? cause : "", sizeof result->cause);
    return g_bytes_new_take(result, mutant_result_size(baseline));
}
