#include "engine/explain.h"

#include "base/text.h"
#include "engine/compose.h"
#include "engine/counterexample.h"
#include "engine/shrink.h"

/* A nondeterministic subject may well behave on the first few tries. */
enum { TRIES_TO_REPRODUCE = 10 };

/* The share of the budget that is kept for the dimensions that shrink last. */
enum { LAST_DIMENSIONS_DIVISOR = 10 };

static test_case *reproduce(runner *means, const test_plan *setup, const check *source, size_t index)
{
    const size_t n_samples = MAX(setup->n_samples, 1);
    size_t n_steps;
    g_autofree relation_step *steps = compose_draw_steps(source, index, n_samples, &n_steps);
    for (int attempt = 0; attempt < TRIES_TO_REPRODUCE; attempt++) {
        const test_input *base =
            setup->n_samples ? setup->draw_sample(setup, index % n_samples) : source->base;
        g_autoptr(test_case) again =
            test_case_try(means, setup, source, base, setup->n_samples > 0, steps, n_steps);
        if (test_case_is_violation(again))
            return g_steal_pointer(&again);
        if (again->result == CASE_ERROR)
            break;
    }
    return NULL;
}

static void name_first_breaking_step(runner *means, const test_case *failure, outcome *result)
{
    size_t length = 1;
    for (; length < failure->n_steps; length++) {
        g_autoptr(test_case) start =
            test_case_try(means, failure->plan, failure->check, failure->base, FALSE, failure->steps, length);
        if (test_case_is_violation(start))
            break;
    }
    const char *name = failure->steps[length - 1].relation->name;
    g_string_append_printf(result->detail, "\nfirst breaks at step %zu of %zu: %s", length, failure->n_steps,
                           name);
    json_object_set_new(result->evidence, "first_breaking_step",
                        json_pack("{sI,ss}", "step", (json_int_t)length, "relation", name));
}

static size_t size_of(const test_case *failure)
{
    return failure->base->type->dimensions->count(failure->base);
}

/* Takes `first`. A descent can get stuck, so other failing cases are tried while the budget lasts. */
static test_case *find_smallest(runner *means, const evidence *gathered, test_case *first, int *budget)
{
    const size_t n_starts = gathered->n_planned > 1 ? 2 * KEPT_FAILURES : 1;
    int reserve = *budget / LAST_DIMENSIONS_DIVISOR;
    test_case *best = first;
    *budget -= reserve;
    shrink(means, &best, 0, budget);
    for (size_t start = 1; start < n_starts && size_of(best) > SMALL_ENOUGH && *budget >= 1; start++) {
        --*budget;
        const size_t index = gathered->failures[start % MIN(gathered->n_failing, KEPT_FAILURES)];
        g_autoptr(test_case) other = reproduce(means, best->plan, best->check, index);
        if (!other)
            break;
        shrink(means, &other, start, budget);
        if (size_of(other) < size_of(best)) {
            test_case_free(best);
            best = g_steal_pointer(&other);
        }
    }
    shrink_last(means, &best, &reserve);
    return best;
}

static int budget_for(const test_case *failure)
{
    return failure->check->shrink_budget ? failure->check->shrink_budget : failure->base->type->shrink_budget;
}

/* "Shrunk from 112 to 3 training rows, with 1 test row and 1 column." */
static void tell_size(const test_case *failure, size_t size_before, gboolean ran_out, GString *out)
{
    const test_input *small = failure->base;
    const input_dimension *first = small->type->dimensions;
    g_string_append_printf(out, "Shrunk from %zu to %zu %s%s", size_before, first->count(small), first->part,
                           text_plural(first->count(small)));
    for (const input_dimension *each = first + 1; each->part; each++) {
        const char *joint = each == first + 1 ? ", with" : each[1].part ? "," : " and";
        g_string_append_printf(out, "%s %zu %s%s", joint, each->count(small), each->part,
                               text_plural(each->count(small)));
    }
    if (ran_out)
        g_string_append_printf(out, ", when the budget of %d tries ran out", budget_for(failure));
    g_string_append(out, ".\n");
}

void explain(runner *means, const test_plan *setup, const evidence *gathered, const char *folder,
             outcome *result)
{
    const check *source = gathered->check;
    const gboolean is_saved = gathered->n_failing && source->on_failure != FAILURE_DESCRIBED;
    if (!is_saved && !(result->composite && evidence_violations(gathered) > gathered->n_excused))
        return;
    g_autoptr(test_case) failure = reproduce(means, setup, source, gathered->failures[0]);
    if (!failure) {
        g_string_append(result->detail, "\nthe violation did not show again, so it has no counterexample");
        return;
    }
    if (result->composite)
        name_first_breaking_step(means, failure, result);
    if (!is_saved)
        return;
    if (source->on_failure == FAILURE_SHRUNK_AND_SAVED) {
        const size_t size_before = size_of(failure);
        int budget = budget_for(failure);
        failure = find_smallest(means, gathered, g_steal_pointer(&failure), &budget);
        tell_size(failure, size_before, budget <= 0, result->display);
    }
    source->method->show(failure, result);
    counterexample_save(failure, folder, result);
}
