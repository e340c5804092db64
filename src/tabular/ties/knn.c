/* A test row is clear if one class wins the vote however equal distances at rank k are resolved. */
#include "base/interrupt.h"
#include "tabular/ties/nearest.h"

static gboolean has_clear_winner(const data_table *train, const GArray *found, size_t k, double radius)
{
    g_autofree size_t *inside = g_new0(size_t, 2 * train->n_classes);
    size_t *on_edge = inside + train->n_classes;
    size_t n_open = k, n_on_edge = 0;
    for (guint i = 0; i < found->len; i++) {
        const neighbor *each = &g_array_index(found, neighbor, i);
        if (each->distance < radius * (1 - DISTANCE_TOLERANCE)) {
            inside[each->label]++;
            n_open--;
        } else if (each->distance <= radius * (1 + DISTANCE_TOLERANCE)) {
            on_edge[each->label]++;
            n_on_edge++;
        }
    }
    size_t leader = 0, leader_votes = 0;
    for (size_t label = 0; label < train->n_classes; label++) {
        const size_t certain = inside[label] + n_open - MIN(n_open, n_on_edge - on_edge[label]);
        if (certain > leader_votes) {
            leader = label;
            leader_votes = certain;
        }
    }
    /* A rival may fill the open places, and some learners let every row on the edge vote. */
    for (size_t label = 0; label < train->n_classes; label++)
        if (label != leader && (inside[label] + MIN(n_open, on_edge[label]) >= leader_votes ||
                                inside[label] + on_edge[label] >= inside[leader] + on_edge[leader]))
            return FALSE;
    return TRUE;
}

void screen_knn(const tie_screen *self, const problem *state, uint32_t *ties)
{
    const data_table *train = state->train;
    const size_t most = MIN(self->neighbors ? self->neighbors : MOST_GUESSED_NEIGHBORS, train->n_rows);
    if (!most)
        return;
    g_autoptr(neighbor_tree) tree = neighbor_tree_new(self, train);
    g_autofree double *nearest = g_new(double, most);
    for (size_t tested = 0; tested < state->test->n_rows; tested++) {
        const GArray *found = interrupt_signal()
                                  ? NULL
                                  : neighbor_tree_find(tree, table_row(state->test, tested), nearest, most);
        for (size_t k = self->neighbors ? most : 1; k <= most; k++)
            if (!found || !has_clear_winner(train, found, k, nearest[k - 1]))
                ties[tested] |= TIE_SCREENED;
    }
}
