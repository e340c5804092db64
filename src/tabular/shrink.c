#include "tabular/shrink.h"

#include <string.h>

#include "base/interrupt.h"
#include "base/rng.h"

enum { SAMPLES_PER_SIZE = 6, ROOMY_TEST_ROWS = 64 };

specimen *specimen_new(const examiner *exam, problem *base, const relation_step *steps, size_t n_steps)
{
    specimen *self = g_new(specimen, 1);
    *self = (specimen){
        base, { .base = base, .steps = g_memdup2(steps, n_steps * sizeof *steps), .n_steps = n_steps }
    };
    trials_run(exam, &self->run, 1, NULL);
    return self;
}

void specimen_free(specimen *self)
{
    if (!self)
        return;
    trial_clear(&self->run);
    problem_free(self->base);
    g_free(self);
}

typedef struct {
    const examiner *exam;
    specimen **best;
    int *budget;
} search;

/* Messages about the same crash differ in counts and quoted values, which come after the first words. */
static gboolean same_complaint(const char *a, const char *b)
{
    const char *const variable = "0123456789'\"[\n";
    const size_t length = strcspn(a, variable);
    return length == strcspn(b, variable) && strncmp(a, b, length) == 0;
}

static gboolean same_failure(const trial *a, const trial *b)
{
    return a->result == b->result && (a->result != TRIAL_CRASHED ||
                                      same_complaint(a->followup.error->message, b->followup.error->message));
}

static gboolean may_go_on(const search *s)
{
    return *s->budget > 0 && !interrupt_signal();
}

/* The one gate for candidates. Takes `base`. */
static gboolean try_candidate(const search *s, problem *base, const relation_step *steps, size_t n_steps)
{
    /* With one class left, learners do all sorts of things that are beside the point. */
    if (!may_go_on(s) || problem_present_classes(base, NULL) < 2) {
        problem_free(base);
        return FALSE;
    }
    --*s->budget;
    g_autoptr(specimen) candidate = specimen_new(s->exam, base, steps, n_steps);
    if (g_error_matches(trial_error(&candidate->run), INSTAR_ERROR, ERROR_TIMEOUT))
        *s->budget -= SHRINK_BUDGET / 4;
    if (!same_failure(&(*s->best)->run, &candidate->run))
        return FALSE;
    specimen_free(*s->best);
    *s->best = g_steal_pointer(&candidate);
    return TRUE;
}

typedef void (*taker)(problem *state, const size_t *items, size_t n_items);

static gboolean try_keeping(const search *s, taker take, const size_t *items, size_t n_items)
{
    problem *base = problem_copy((*s->best)->base);
    take(base, items, n_items);
    return try_candidate(s, base, (*s->best)->run.steps, (*s->best)->run.n_steps);
}

static void drop_steps(const search *s)
{
    for (size_t dropped = (*s->best)->run.n_steps; dropped-- > 0 && (*s->best)->run.n_steps > 1;) {
        const trial *run = &(*s->best)->run;
        g_autofree relation_step *steps = g_memdup2(run->steps, run->n_steps * sizeof *steps);
        memmove(steps + dropped, steps + dropped + 1, (run->n_steps - dropped - 1) * sizeof *steps);
        try_candidate(s, problem_copy((*s->best)->base), steps, run->n_steps - 1);
    }
}

/* Cuts out halves, then quarters and so on, until `enough` items are left. TRUE if anything went. */
static gboolean cut_chunks(const search *s, taker take, size_t n_items, size_t enough)
{
    const size_t n_before = n_items;
    g_autofree size_t *kept = g_new(size_t, n_items);
    for (size_t chunk = n_items; chunk > 1;) {
        chunk = (MIN(chunk, n_items) + 1) / 2;
        for (size_t start = 0; start < n_items && n_items > enough && may_go_on(s);) {
            size_t n_kept = 0;
            for (size_t item = 0; item < n_items; item++)
                if (item < start || item >= start + chunk)
                    kept[n_kept++] = item;
            if (n_kept && try_keeping(s, take, kept, n_kept))
                n_items = n_kept;
            else
                start += chunk;
        }
    }
    return n_items < n_before;
}

/* Most faults show on almost any few rows, and a lucky sample skips the whole descent. */
static void sample_training_rows(const search *s, uint64_t seed)
{
    const size_t n_rows = (*s->best)->base->train->n_rows;
    g_autofree size_t *kept = g_new(size_t, n_rows);
    rng stream = rng_stream(seed, "shrink", 0, 0);
    for (size_t size = SMALL_ENOUGH; 2 * size <= n_rows; size *= 3) {
        for (int attempt = 0; attempt < SAMPLES_PER_SIZE; attempt++) {
            size_t n_kept = 0;
            for (size_t row = 0; row < n_rows; row++)
                if (rng_below(&stream, n_rows - row) < size - n_kept)
                    kept[n_kept++] = row;
            if (try_keeping(s, problem_take_train_rows, kept, n_kept))
                return;
        }
    }
}

void shrink_training(const examiner *exam, specimen **failure, uint64_t seed, int *budget)
{
    const search s = { exam, failure, budget };
    drop_steps(&s);
    cut_chunks(&s, problem_take_test_rows, (*failure)->base->test->n_rows, ROOMY_TEST_ROWS);
    sample_training_rows(&s, seed);
    for (gboolean helped = TRUE; helped;) {
        helped = cut_chunks(&s, problem_take_train_rows, (*failure)->base->train->n_rows, 2);
        helped |= cut_chunks(&s, problem_take_columns, (*failure)->base->train->n_columns, 1);
    }
    drop_steps(&s);
}

void shrink_test_rows(const examiner *exam, specimen **failure, int *budget)
{
    const search s = { exam, failure, budget };
    const trial *run = &(*failure)->run;
    if (run->violating && run->base->test->n_rows > 1) {
        const size_t row = run->followup.input->rows[g_array_index(run->violating, uint32_t, 0)].source_row;
        try_keeping(&s, problem_take_test_rows, &row, 1);
    }
    cut_chunks(&s, problem_take_test_rows, (*failure)->base->test->n_rows, 1);
}
