/* Set cover by branch and bound. The first branch at each level is the greedy choice, so a search that runs
 * out of steps still leaves a good set. */
#include "mutation/matrix.h"

enum { MAX_STEPS = 50 * 1000 * 1000 };

typedef struct {
    const kill_matrix *matrix;
    GArray *chosen, *best; /* Rows. */
    gboolean found;
    gint64 steps_left;
} search;

typedef struct {
    guint row;
    GArray *left; /* The columns that it leaves alive. */
} branch;

static void clear_branch(void *data)
{
    g_array_unref(((branch *)data)->left);
}

static int fewer_left_first(const void *left, const void *right)
{
    return (int)((const branch *)left)->left->len - (int)((const branch *)right)->left->len;
}

static GArray *left_alive(search *state, const GArray *alive, guint row)
{
    GArray *left = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < alive->len; i++)
        if (!matrix_kills(state->matrix, row, g_array_index(alive, guint, i)))
            g_array_append_val(left, g_array_index(alive, guint, i));
    state->steps_left -= alive->len + state->matrix->relations->len;
    return left;
}

/* Some relation must kill the first mutant alive, which has the fewest killers: try each. */
static void extend(search *state, const GArray *alive)
{
    if (alive->len == 0) {
        g_array_append_vals(g_array_set_size(state->best, 0), state->chosen->data, state->chosen->len);
        state->found = TRUE;
        return;
    }
    g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(branch));
    g_array_set_clear_func(branches, clear_branch);
    for (guint row = 0; row < state->matrix->relations->len; row++)
        if (!matrix_relation(state->matrix, row)->advisory &&
            matrix_kills(state->matrix, row, g_array_index(alive, guint, 0)))
            g_array_append_vals(branches, &(branch){ row, left_alive(state, alive, row) }, 1);
    g_array_sort(branches, fewer_left_first);
    for (guint i = 0; i < branches->len; i++) {
        const branch *next = &g_array_index(branches, branch, i);
        const guint least_size = state->chosen->len + 1 + (next->left->len > 0);
        if (state->found && (least_size >= state->best->len || state->steps_left <= 0))
            return;
        g_array_append_val(state->chosen, next->row);
        extend(state, next->left);
        g_array_set_size(state->chosen, state->chosen->len - 1);
    }
}

static int fewer_killers_first(const void *left, const void *right, void *matrix)
{
    return (int)matrix_count_killers(matrix, *(const guint *)left, FALSE) -
           (int)matrix_count_killers(matrix, *(const guint *)right, FALSE);
}

GArray *matrix_smallest_set(const kill_matrix *matrix, gboolean *proven)
{
    g_autoptr(GArray) killed = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint column = 0; column < matrix->mutants->len; column++)
        if (matrix_count_killers(matrix, column, FALSE))
            g_array_append_val(killed, column);
    g_array_sort_with_data(killed, fewer_killers_first, (void *)matrix);
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(guint));
    search state = { .matrix = matrix,
                     .chosen = chosen,
                     .best = g_array_new(FALSE, FALSE, sizeof(guint)),
                     .steps_left = MAX_STEPS };
    extend(&state, killed);
    *proven = state.steps_left > 0;
    return state.best;
}
