#include "tabular/relations/draws.h"

#include <stdlib.h>

#include "base/rng.h"

uint64_t draw_bits(const relation_step *step, uint64_t key)
{
    rng stream = { step->seed ^ (key * 0xd1342543de82ef95U) };
    return rng_next(&stream);
}

double draw_share(const relation_step *step, uint64_t key)
{
    return rng_uniform(&(rng){ draw_bits(step, key) });
}

uint32_t column_key(const problem *state, size_t column)
{
    return (uint32_t)rng_stream(0, state->train->columns[column].name, 0, 0).state;
}

gboolean draw_class(const problem *state, relation_step *step, uint32_t *label)
{
    g_autofree uint32_t *present = g_new(uint32_t, state->train->n_classes);
    const size_t n_present = problem_present_classes(state, present);
    if (!step->choices[CHOSEN_LABEL].set)
        step->choices[CHOSEN_LABEL].value = present[step->variant % n_present];
    step->choices[CHOSEN_LABEL].set = TRUE;
    *label = step->choices[CHOSEN_LABEL].value;
    for (size_t i = 0; i < n_present; i++)
        if (present[i] == *label)
            return TRUE;
    return FALSE;
}

static gboolean find_column(const problem *state, uint32_t key, size_t *column)
{
    for (*column = 0; *column < state->train->n_columns; ++*column)
        if (column_key(state, *column) == key)
            return TRUE;
    return FALSE;
}

gboolean draw_column(const problem *state, relation_step *step, size_t *column)
{
    if (step->choices[CHOSEN_COLUMN].set)
        return find_column(state, step->choices[CHOSEN_COLUMN].value, column);
    *column = step->variant % state->train->n_columns;
    step->choices[CHOSEN_COLUMN].value = column_key(state, *column);
    return step->choices[CHOSEN_COLUMN].set = TRUE;
}

gboolean draw_two_columns(const problem *state, relation_step *step, size_t *first, size_t *second)
{
    if (!draw_column(state, step, first))
        return FALSE;
    if (step->choices[CHOSEN_OTHER_COLUMN].set)
        return find_column(state, step->choices[CHOSEN_OTHER_COLUMN].value, second);
    const size_t n_columns = state->train->n_columns;
    *second = (*first + 1 + draw_bits(step, 0) % (n_columns - 1)) % n_columns;
    step->choices[CHOSEN_OTHER_COLUMN].value = column_key(state, *second);
    return step->choices[CHOSEN_OTHER_COLUMN].set = TRUE;
}

size_t draw_position(const problem *state, const relation_step *step)
{
    const size_t n_columns = state->train->n_columns;
    const size_t places[] = { 0, n_columns, (size_t)(draw_share(step, 1) * (double)(n_columns + 1)) };
    return places[draw_bits(step, 2) % G_N_ELEMENTS(places)];
}

static int ascending(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

size_t *draw_order(const relation_step *step, const uint32_t *keys, size_t n)
{
    g_autofree uint64_t *ranked = g_new(uint64_t, n);
    for (size_t i = 0; i < n; i++)
        ranked[i] = draw_bits(step, keys[i]) << 32 | i;
    qsort(ranked, n, sizeof *ranked, ascending);
    size_t *order = g_new(size_t, n);
    for (size_t i = 0; i < n; i++)
        order[i] = (uint32_t)ranked[i];
    return order;
}

uint32_t *draw_permutation(const relation_step *step, uint64_t key, size_t n)
{
    uint32_t *permutation = g_new(uint32_t, n);
    rng stream = { draw_bits(step, key) };
    for (gboolean moved = FALSE; !moved;) {
        rng_permutation(&stream, permutation, n);
        moved = n < 2;
        for (size_t i = 0; i < n; i++)
            moved |= permutation[i] != i;
    }
    return permutation;
}

int draw_extreme_exponent(relation_step *step)
{
    static const int exponents[] = { 30, -30, 20, -20, 10, -10 };
    if (!step->may_be_extreme || step->variant % 3 != 2)
        return 0;
    const int exponent = exponents[step->variant / 3 % G_N_ELEMENTS(exponents)];
    step->extremity = abs(exponent);
    return exponent;
}
