#include "engine/shrink.h"

#include <string.h>

#include "base/interrupt.h"

enum { SAMPLES_PER_SIZE = 6 };

typedef struct {
    runner *means;
    test_case **best;
    int *budget;
} search;

/* Messages about the same crash differ in counts and quoted values, which come after the first words. */
static gboolean same_complaint(const char *a, const char *b)
{
    const char *const variable = "0123456789'\"[\n";
    const size_t length = strcspn(a, variable);
    return length == strcspn(b, variable) && strncmp(a, b, length) == 0;
}

static gboolean same_failure(const test_case *a, const test_case *b)
{
    return a->result == b->result && !b->excuse && g_strcmp0(a->reason, b->reason) == 0 &&
           (a->result != CASE_CRASHED || same_complaint(a->error->message, b->error->message));
}

static gboolean may_go_on(const search *s)
{
    return *s->budget > 0 && !interrupt_signal();
}

/* The one gate for candidates. Takes `smaller`; if that is NULL, the base stays and only the steps differ. */
static gboolean try_candidate(const search *s, test_input *smaller, const relation_step *steps,
                              size_t n_steps)
{
    test_case *best = *s->best;
    --*s->budget;
    g_autoptr(test_case) candidate = test_case_try(
        s->means, best->plan, best->check, smaller ? smaller : best->base, smaller != NULL, steps, n_steps);
    if (g_error_matches(candidate->error, INSTAR_ERROR, ERROR_TIMEOUT))
        *s->budget -= best->base->type->shrink_budget / 4;
    if (!same_failure(best, candidate))
        return FALSE;
    if (!smaller) {
        candidate->owns_base = best->owns_base;
        best->owns_base = FALSE;
    }
    test_case_free(best);
    *s->best = g_steal_pointer(&candidate);
    return TRUE;
}

static size_t count_parts(const search *s, const input_dimension *dimension)
{
    return dimension->count((*s->best)->base);
}

static gboolean try_keeping(const search *s, const input_dimension *dimension, const size_t *parts,
                            size_t n_parts)
{
    test_input *smaller = may_go_on(s) ? dimension->keep((*s->best)->base, parts, n_parts) : NULL;
    return smaller && try_candidate(s, smaller, (*s->best)->steps, (*s->best)->n_steps);
}

static void drop_steps(const search *s)
{
    for (size_t dropped = (*s->best)->n_steps; dropped-- > 0 && (*s->best)->n_steps > 1 && may_go_on(s);) {
        const size_t n_steps = (*s->best)->n_steps;
        g_autofree relation_step *steps = g_memdup2((*s->best)->steps, n_steps * sizeof *steps);
        memmove(steps + dropped, steps + dropped + 1, (n_steps - dropped - 1) * sizeof *steps);
        try_candidate(s, NULL, steps, n_steps - 1);
    }
}

/* Cuts out halves, then quarters and so on, until `enough` parts are left. TRUE if anything went. */
static gboolean cut_chunks(const search *s, const input_dimension *dimension, size_t enough)
{
    const size_t n_before = count_parts(s, dimension);
    size_t n_parts = n_before;
    g_autofree size_t *kept = g_new(size_t, n_parts);
    for (size_t chunk = n_parts; chunk > 1;) {
        chunk = (MIN(chunk, n_parts) + 1) / 2;
        for (size_t start = 0; start < n_parts && n_parts > enough && may_go_on(s);) {
            size_t n_kept = 0;
            for (size_t part = 0; part < n_parts; part++)
                if (part < start || part >= start + chunk)
                    kept[n_kept++] = part;
            if (n_kept && try_keeping(s, dimension, kept, n_kept))
                n_parts = n_kept;
            else
                start += chunk;
        }
    }
    return n_parts < n_before;
}

/* Tries the fewest parts first, and then twice as many each time. */
static void cut_end(const search *s, const input_dimension *dimension)
{
    const size_t n_parts = count_parts(s, dimension);
    g_autofree size_t *kept = g_new(size_t, n_parts);
    for (size_t part = 0; part < n_parts; part++)
        kept[part] = part;
    for (size_t n_kept = dimension->fewest; n_kept < n_parts; n_kept *= 2)
        if (try_keeping(s, dimension, kept, n_kept))
            return;
}

/* Most faults show on almost any few rows, and a lucky sample skips the whole descent. */
static void sample_parts(const search *s, const input_dimension *dimension, uint64_t seed)
{
    const size_t n_parts = count_parts(s, dimension);
    const int n_attempts = CLAMP(*s->budget / 10, 1, SAMPLES_PER_SIZE);
    g_autofree size_t *kept = g_new(size_t, n_parts);
    rng stream = rng_stream(seed, "shrink", 0, 0);
    for (size_t size = SMALL_ENOUGH; 2 * size <= n_parts; size *= 3) {
        for (int attempt = 0; attempt < n_attempts; attempt++) {
            size_t n_kept = 0;
            for (size_t part = 0; part < n_parts; part++)
                if (rng_below(&stream, n_parts - part) < size - n_kept)
                    kept[n_kept++] = part;
            if (try_keeping(s, dimension, kept, n_kept))
                return;
        }
    }
}

void shrink(runner *means, test_case **failure, uint64_t seed, int *budget)
{
    const search s = { means, failure, budget };
    const input_dimension *dimensions = (*failure)->base->type->dimensions;
    drop_steps(&s);
    for (const input_dimension *each = dimensions; each->part; each++) {
        if (each->only_count_matters)
            cut_end(&s, each);
        else if (each->kept_until_last)
            cut_chunks(&s, each, each->kept_until_last);
    }
    sample_parts(&s, dimensions, seed);
    for (gboolean helped = TRUE; helped;) {
        helped = FALSE;
        for (const input_dimension *each = dimensions; each->part; each++)
            if (!each->only_count_matters && !each->kept_until_last)
                helped |= cut_chunks(&s, each, each->fewest);
    }
    drop_steps(&s);
}

void shrink_last(runner *means, test_case **failure, int *budget)
{
    const search s = { means, failure, budget };
    for (const input_dimension *each = (*failure)->base->type->dimensions; each->part; each++) {
        if (!each->kept_until_last)
            continue;
        if ((*failure)->culprit && count_parts(&s, each) > 1)
            try_keeping(&s, each, &(size_t){ (*failure)->culprit - 1 }, 1);
        cut_chunks(&s, each, each->fewest);
    }
}
