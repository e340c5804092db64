#include "mutation/observation.h"

static void check_record_free(void *data)
{
    check_record *record = data;
    g_free(record->name);
    g_array_unref(record->cases);
    g_free(record);
}

observation *observation_new(void)
{
    observation *seen = g_new(observation, 1);
    *seen = (observation){ .checks = g_ptr_array_new_with_free_func(check_record_free),
                           .by_check = g_hash_table_new(NULL, NULL) };
    return seen;
}

void observation_free(observation *seen)
{
    if (!seen)
        return;
    findings_free(seen->found);
    g_free(seen->first_crash);
    g_ptr_array_unref(seen->checks);
    g_hash_table_unref(seen->by_check);
    g_free(seen);
}

check_record *observation_add_check(observation *seen, const char *name, size_t n_cases)
{
    check_record *record = g_new(check_record, 1);
    *record = (check_record){ .name = g_strdup(name),
                              .can_kill = TRUE,
                              .cases = g_array_new(FALSE, TRUE, sizeof(case_record)) };
    g_array_set_size(record->cases, n_cases);
    g_ptr_array_add(seen->checks, record);
    return record;
}

static case_record record_case(const test_case *finished)
{
    if (g_error_matches(finished->error, INSTAR_ERROR, ERROR_INTERRUPTED))
        return (case_record){ .state = RECORD_NOT_JUDGED };
    case_record record = { .digests = finished->check->method->digest(finished) };
    if (finished->result == CASE_HELD)
        record.state = RECORD_HELD;
    else if (finished->excuse) /* It would be no FAIL, so it is no kill. */
        record.state = RECORD_NOT_JUDGED;
    else if (finished->error)
        record.state = finished->error->code == ERROR_TIMEOUT ? RECORD_TIMED_OUT : RECORD_CRASHED;
    else if (finished->result == CASE_VIOLATED)
        record.state = RECORD_VIOLATED;
    record.violations = record.state == RECORD_VIOLATED ? MAX(finished->rows.violating, 1) : 0;
    return record;
}

const check_record *observation_add_case(observation *seen, const test_case *finished)
{
    const check *source = finished->check;
    check_record *record = g_hash_table_lookup(seen->by_check, source);
    if (!record) {
        record = observation_add_check(seen, source->name, source->n_cases);
        record->can_kill = !source->advisory && !source->known_failure;
        record->hidden = source->hidden;
        g_hash_table_insert(seen->by_check, (void *)source, record);
    }
    if (finished->result == CASE_CRASHED && !finished->excuse && !seen->first_crash)
        seen->first_crash = g_strdup_printf("under %s: %s", source->name, finished->error->message);
    g_array_index(record->cases, case_record, finished->index) = record_case(finished);
    return record;
}

const check_record *observation_counterpart(const observation *baseline, const observation *seen,
                                            const check_record *wanted)
{
    size_t n_earlier = 0;
    for (guint i = 0; seen->checks->pdata[i] != wanted; i++)
        n_earlier += g_str_equal(((const check_record *)seen->checks->pdata[i])->name, wanted->name);
    for (guint i = 0; i < baseline->checks->len; i++) {
        const check_record *each = baseline->checks->pdata[i];
        if (g_str_equal(each->name, wanted->name) && n_earlier-- == 0)
            return each;
    }
    return NULL;
}

GPtrArray *observation_cases_by_outcome(const observation *seen)
{
    GPtrArray *cases = g_ptr_array_new();
    for (guint i = 0; i < seen->checks->len; i++) {
        const check_record *each = seen->checks->pdata[i];
        if (!each->hidden)
            g_ptr_array_add(cases, each->cases);
    }
    return cases;
}
