#include "tabular/explain.h"

#include "base/text.h"
#include "tabular/counterexample.h"
#include "tabular/exhibit.h"
#include "tabular/shrink.h"
#include "tabular/split.h"

/* A nondeterministic subject may well behave on the first few tries. */
enum { TRIES_TO_REPRODUCE = 10, TEST_ROW_BUDGET = 40 };

typedef struct {
    const tabular_settings *settings;
    const promises *made;
    const examiner *exam;
    const tally *counted;
} inquiry;

static specimen *reproduce(const inquiry *q, size_t case_index)
{
    const size_t n_splits = q->settings->n_splits;
    size_t n_steps;
    g_autofree relation_step *steps = agenda_draw_steps(q->counted->entry, case_index, n_splits, &n_steps);
    for (int attempt = 0; attempt < TRIES_TO_REPRODUCE; attempt++) {
        g_autoptr(specimen) again =
            specimen_new(q->exam, split_draw(q->settings, q->made, case_index % n_splits), steps, n_steps);
        if (specimen_fails(again))
            return g_steal_pointer(&again);
        if (again->run.result == TRIAL_BROKEN)
            break;
    }
    return NULL;
}

static void name_first_breaking_step(const inquiry *q, const specimen *failure)
{
    const trial *run = &failure->run;
    size_t length = 1;
    for (; length < run->n_steps; length++) {
        g_autoptr(specimen) start = specimen_new(q->exam, problem_copy(failure->base), run->steps, length);
        if (specimen_fails(start))
            break;
    }
    const char *name = relation_get(run->steps[length - 1].relation)->name;
    outcome *result = q->counted->result;
    g_string_append_printf(result->detail, "\nfirst breaks at step %zu of %zu: %s", length, run->n_steps,
                           name);
    json_object_set_new(result->evidence, "first_breaking_step",
                        json_pack("{sI,ss}", "step", (json_int_t)length, "relation", name));
}

static size_t training_rows(const specimen *failure)
{
    return failure->base->train->n_rows;
}

/* Takes `first`. A descent can get stuck, so other failing cases are tried while the budget lasts. */
static specimen *shrink(const inquiry *q, specimen *first, int *budget)
{
    const size_t n_starts = MIN(q->counted->n_failed, KEPT_FAILURES);
    specimen *best = first;
    *budget -= TEST_ROW_BUDGET;
    shrink_training(q->exam, &best, 0, budget);
    for (size_t start = 1; start<2 * KEPT_FAILURES && * budget> 0 && training_rows(best) > SMALL_ENOUGH;
         start++) {
        --*budget;
        g_autoptr(specimen) other = reproduce(q, q->counted->failures[start % n_starts]);
        if (!other)
            break;
        shrink_training(q->exam, &other, start, budget);
        if (training_rows(other) < training_rows(best)) {
            specimen_free(best);
            best = g_steal_pointer(&other);
        }
    }
    int reserve = TEST_ROW_BUDGET;
    shrink_test_rows(q->exam, &best, &reserve);
    return best;
}

static void save(const inquiry *q, const specimen *failure, const char *folder)
{
    outcome *result = q->counted->result;
    g_autoptr(GError) error = NULL;
    if (!counterexample_save(folder, q->settings, q->made, result, &failure->run, &error)) {
        g_string_append_printf(result->exhibit, "It could not be saved: %s\n", error->message);
        return;
    }
    json_object_set_new(result->evidence, "counterexample", json_from_text(folder));
    g_autofree char *argument = text_shell_word(folder);
    if (node_get(q->settings->subject, "callback"))
        g_string_append_printf(result->exhibit, "Saved for instar_replay in %s\n", folder);
    else
        result->replay = g_strconcat("instar replay ", *folder == '-' ? "./" : "", argument, NULL);
}

void explain(const tabular_settings *settings, const promises *made, const examiner *exam, tally *counted,
             const char *folder)
{
    const inquiry q = { settings, made, exam, counted };
    const gboolean composite = counted->entry->steps->len != 1;
    if (!counted->n_failed && !(composite && counted->n_doubted))
        return;
    g_autoptr(specimen) failure = reproduce(&q, counted->failures[0]);
    if (!failure) {
        g_string_append(counted->result->detail,
                        "\nthe violation did not show again, so it has no counterexample");
        return;
    }
    if (composite)
        name_first_breaking_step(&q, failure);
    if (!counted->n_failed)
        return;
    const size_t n_before = training_rows(failure);
    int budget = SHRINK_BUDGET;
    failure = shrink(&q, g_steal_pointer(&failure), &budget);
    const problem *small = failure->base;
    GString *exhibit = counted->result->exhibit;
    g_string_append_printf(
        exhibit, "Shrunk from %zu to %zu training rows, with %zu test row%s and %zu column%s", n_before,
        small->train->n_rows, small->test->n_rows, text_plural(small->test->n_rows), small->train->n_columns,
        text_plural(small->train->n_columns));
    if (budget <= 0)
        g_string_append_printf(exhibit, ", when the budget of %d tries ran out", SHRINK_BUDGET);
    g_string_append(exhibit, ".\n");
    exhibit_steps(&failure->run, exhibit);
    exhibit_runs(&failure->run, counted->result);
    save(&q, failure, folder);
}
