#include "tabular/cases/pair.h"
#include "tabular/probes/column_effect.h"
#include "tabular/probes/planted_target.h"

enum { MOST_COLUMNS = 40, MOST_SUSPECTS = 4 };

static GArray *start_columns(test_case *self)
{
    const problem *base = (const problem *)self->base;
    g_autoptr(data_table) rows = table_copy(base->train);
    rows->n_rows = MIN(rows->n_rows, PROBE_MOST_ROWS);
    size_t n_columns;
    g_autofree size_t *columns = planted_choose_columns(rows, base->task, MOST_COLUMNS, &n_columns);
    self->free_state = (GDestroyNotify)g_array_unref;
    return self->state = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(size_t)), columns, n_columns);
}

/* The state holds the columns that can be tried, and after the first run those that had no effect in it. */
static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    GArray *columns = self->state ? self->state : start_columns(self);
    if (!self->n_runs && columns->len) {
        probe_source_model(self, column_effect_question(base, table_copy(base->train),
                                                        (size_t *)columns->data, columns->len));
    } else if (self->n_runs == 1 && self->runs->output && columns->len) {
        for (size_t n_tried = columns->len, i = n_tried; i-- > 0;)
            if (column_had_effect(self->runs, i, n_tried))
                g_array_remove_index(columns, i);
        g_array_set_size(columns, MIN(columns->len, MOST_SUSPECTS));
        for (guint i = 0; i < columns->len; i++)
            probe_add(self, column_effect_question_if_decisive(base, g_array_index(columns, size_t, i)));
    }
}

static void compare(test_case *self)
{
    const GArray *columns = self->state;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 1; i < self->n_runs; i++)
        if (self->runs[i].output && !column_had_effect(&self->runs[i], 0, 1))
            g_string_append_printf(
                names, "%s'%s'", names->len ? ", " : "",
                ((const problem *)self->base)->train->columns[g_array_index(columns, size_t, i - 1)].name);
    gboolean any_refused = FALSE;
    for (size_t i = 1; i < self->n_runs; i++)
        any_refused |= !self->runs[i].output;
    if (probe_timed_out(self))
        return;
    if (!self->n_runs || !self->runs->output)
        test_case_conclude(self, CASE_SKIPPED, "no column could be tried");
    else if (names->len)
        test_case_conclude(self, CASE_VIOLATED, "no answer depends on %s", names->str);
    else if (any_refused)
        test_case_conclude(self, CASE_SKIPPED,
                           "a column has no effect, and the subject refuses the rows that could tell why");
    else
        test_case_conclude(self, CASE_HELD, "each column that was tried has an effect");
}

const tabular_relation relation_ignored_column = {
    .base.name = "ignored_column",
    .base.summary = "A column has no effect, even when the labels follow from it alone.",
    .base.meaning = "As a design: it is an id, or must not count. As a fault: a slice is one short, or a "
                    "name or dtype is missed.",
    .base.method = PROBE_METHOD(add_runs, compare),
    .role = ROLE_TRAIT,
    .tasks = FOR_PREDICTORS,
    .serves_first = TRUE,
};
