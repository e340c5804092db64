#include "tabular/relations/own/own_relation.h"

#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "tabular/relations/edits.h"

enum { MOST_COLUMNS_TOLD = 4 };

static gboolean has_new_values(const data_table *old, const data_table *changed)
{
    for (size_t column = 0; column < old->n_columns; column++)
        if (changed->columns[column].n_values > old->columns[column].n_values)
            return TRUE;
    return FALSE;
}

/* Their names. Where rows came or went, that is all of them. */
static GPtrArray *find_changed_columns(const data_table *old, const data_table *changed)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t column = 0; column < old->n_columns; column++) {
        gboolean differs = old->n_rows != changed->n_rows;
        for (size_t row = 0; row < old->n_rows && !differs; row++)
            differs = !is_same_cell(table_row(old, row)[column], table_row(changed, row)[column]);
        if (differs)
            g_ptr_array_add(names, (void *)old->columns[column].name);
    }
    return names;
}

/* Once shrinking has cut a column, X[:, 2] is another one, and the function no longer says what the user
 * meant. So it must still change the columns that it changed at first, or again all of them. */
static gboolean changes_the_same_columns(const problem *state, relation_step *step, const GPtrArray *names)
{
    enum { CHANGED, WIDTH };
    const gboolean moves_rows = !step_relation(step)->keeps_training && names->len == state->train->n_columns;
    uint32_t key = 0;
    for (guint i = 0; i < names->len && !moves_rows; i++)
        key = (uint32_t)hash_digest(key, names->pdata[i], strlen(names->pdata[i]) + 1);
    if (step->choices[WIDTH].set && step->choices[WIDTH].value != state->train->n_columns)
        return step->choices[CHANGED].value == key;
    step->choices[WIDTH].set = TRUE;
    step->choices[WIDTH].value = state->train->n_columns;
    step->choices[CHANGED].value = key;
    return TRUE;
}

static void tell_changed_columns(problem *state, const GPtrArray *names)
{
    TELL(state, "change");
    for (guint i = 0; i < MIN(names->len, MOST_COLUMNS_TOLD); i++)
        TELL(state, "%s '%s'", i ? "," : "", (const char *)names->pdata[i]);
    TELL(state, "%s in the test rows", names->len > MOST_COLUMNS_TOLD ? " and others" : "");
}

/* Takes `changed`. A row that stays as it was could show nothing, and is no longer checked. */
static void replace_test_rows(problem *state, data_table *changed)
{
    for (size_t row = 0; row < changed->n_rows; row++) {
        gboolean differs = FALSE;
        for (size_t column = 0; column < changed->n_columns; column++)
            differs |= !is_same_cell(table_row(state->test, row)[column], table_row(changed, row)[column]);
        if (!differs)
            state->rows[row].expected = ROW_UNCHECKED;
        changed->labels[row] = TABLE_NO_LABEL;
    }
    const data_table *old = state->train;
    data_table *train = table_derive(changed, old->n_rows, old->n_columns, old->n_classes);
    memcpy(train->cells, old->cells, old->n_rows * old->n_columns * sizeof *old->cells);
    memcpy(train->labels, old->labels, old->n_rows * sizeof *old->labels);
    table_free(state->train);
    table_free(state->test);
    state->train = train;
    state->test = changed;
}

/* Takes `changed`. Nothing tells which of its rows are old ones, so all get new ids. */
static void replace_training_rows(problem *state, data_table *changed)
{
    TELL(state, "turn the %zu training row%s into %zu other%s", state->train->n_rows,
         text_plural(state->train->n_rows), changed->n_rows, text_plural(changed->n_rows));
    table_free(state->train);
    state->train = changed;
    memcpy(state->test->columns, changed->columns, changed->n_columns * sizeof *changed->columns);
    state->train_ids = g_renew(uint32_t, state->train_ids, changed->n_rows);
    for (uint32_t row = 0; row < changed->n_rows; row++)
        state->train_ids[row] = ~row;
    state->has_train_ids = FALSE;
}

static const char *apply(problem *state, relation_step *step)
{
    const domain_rule *rule = step_relation(step)->rule;
    const gboolean on_training = !step_relation(step)->keeps_training;
    if (on_training && state->weights)
        return "weights cannot follow the training rows through your function";
    const char *obstacle = rule->direction ? expect_direction(state, rule) : NULL;
    if (obstacle)
        return obstacle;
    g_autoptr(data_table) changed =
        own_code_change(rule->code, rule->function, state, on_training, step->seed, state->error);
    if (!changed)
        return "your function failed";
    const gboolean adds_values = has_new_values(state->train, changed);
    /* One more one-hot column would make another model of the same training rows. */
    if (adds_values && !state->takes_new_values)
        return "it makes a category that the table lacks, and the subject does not take categories as text";
    g_autoptr(GPtrArray) names = find_changed_columns(on_training ? state->train : state->test, changed);
    if (!changes_the_same_columns(state, step, names))
        return CHOICE_IS_GONE;
    if (!on_training && !names->len)
        return "your function left the test rows as they were";
    state->is_respelled |= adds_values;
    if (on_training) {
        replace_training_rows(state, g_steal_pointer(&changed));
    } else {
        tell_changed_columns(state, names);
        replace_test_rows(state, g_steal_pointer(&changed));
    }
    return NULL;
}

static const tabular_relation on_test_rows = {
    .base.name = "own relation",
    .base.method = &label_pairs,
    .role = ROLE_RULE,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .tasks = FOR_ALL_TASKS,
    .default_cases = 10,
    .apply = apply,
};

static const tabular_relation on_training_rows = {
    .base.name = "own relation",
    .base.method = &label_pairs,
    .role = ROLE_RULE,
    .keeps_scores = TRUE,
    .tasks = FOR_ALL_TASKS,
    .default_cases = 10,
    .apply = apply,
};

const char *own_relation_side(const tabular_relation *relation)
{
    return relation->apply != apply ? NULL : relation->keeps_training ? "test" : "train";
}

const tabular_relation *own_relation_of_side(const char *side)
{
    return g_strcmp0(side, "test") == 0    ? &on_test_rows
           : g_strcmp0(side, "train") == 0 ? &on_training_rows
                                           : NULL;
}

gboolean own_relation_is_named(const char *text)
{
    return text && strchr(text, ':');
}

gboolean own_relation_load(tabular_relation *relation, domain_rule *rule, own_code *code,
                           const config_node *target, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) description = own_code_describe(code, target->text, &cause);
    if (g_error_matches(cause, INSTAR_ERROR, ERROR_INTERRUPTED)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    if (!description)
        return FAIL_AT(target, error, "%s", cause->message);
    const char *name, *expect, *side;
    if (json_unpack(description, "{ss,ss,ss}", "name", &name, "expect", &expect, "on", &side) ||
        !own_relation_of_side(side))
        return FAIL_AT(target, error, "%s is no relation that this version of Instar knows", target->text);
    *relation = *own_relation_of_side(side);
    relation->base.name = g_intern_string(name);
    relation->rule = rule;
    *rule = (domain_rule){ .node = target,
                           .label = g_intern_string(json_string_value(json_object_get(description, "label"))),
                           .direction =
                               g_str_equal(expect, "non_decreasing") - g_str_equal(expect, "non_increasing"),
                           .function = target->text,
                           .code = code };
    return TRUE;
}
