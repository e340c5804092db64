#include "tabular/relations/relation.h"

#define ADDRESS(name) &tabular_relation_##name,
static const relation_def *const relations[] = { RELATIONS(ADDRESS) };
G_STATIC_ASSERT(N_RELATIONS <= 8 * sizeof(relation_set));

const relation_def *relation_get(relation_id id)
{
    return relations[id];
}

static gboolean has_column_of_kind(const data_table *table, gboolean nominal)
{
    for (size_t column = 0; column < table->n_columns; column++)
        if (!table->columns[column].nominal == !nominal)
            return TRUE;
    return FALSE;
}

const char *relation_obstacle(relation_id id, const problem *state)
{
    const relation_def *relation = relations[id];
    if (state->train->n_columns < relation->min_columns)
        return "it needs at least 2 columns";
    if (relation->needs_numeric && !has_column_of_kind(state->train, FALSE))
        return "it needs a numeric column";
    if (relation->needs_nominal && !has_column_of_kind(state->train, TRUE))
        return "it needs a nominal column";
    if (relation->min_classes && problem_present_classes(state, NULL) < relation->min_classes)
        return relation->min_classes == 2 ? "it needs at least 2 classes" : "it needs at least 3 classes";
    return NULL;
}

const char *relation_apply(problem *state, relation_step *step)
{
    const char *obstacle = relation_obstacle(step->relation, state);
    return obstacle ? obstacle : relations[step->relation]->apply(state, step);
}
