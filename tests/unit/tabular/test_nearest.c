#include <math.h>

#include "base/rng.h"
#include "tabular/ties/nearest.h"

enum { N_ROWS = 1500, N_QUERIES = 40, WIDTH = 4, K = 5, N_VALUES = 3 };

/* Column 0 is nominal and has gaps. The others hold whole numbers from 0 to 9, so that many distances tie. */
static data_table *draw_table(size_t n_rows, uint64_t seed)
{
    data_table *table = table_new(n_rows, WIDTH, 1);
    table->columns[0].nominal = TRUE;
    rng stream = rng_stream(seed, "cells", 0, 0);
    for (size_t i = 0; i < n_rows * WIDTH; i++) {
        const double cell = (double)(rng_next(&stream) % (i % WIDTH ? 10 : N_VALUES + 1));
        table->cells[i] = i % WIDTH || cell < N_VALUES ? cell : NAN;
    }
    return table;
}

static double plain_distance(const tie_screen *screen, const double *a, const double *b)
{
    double total = screen->normalized ? a[0] != b[0] : 0;
    for (int value = 0; !screen->normalized && value < N_VALUES; value++)
        total += (a[0] == value) != (b[0] == value);
    total = isinf(screen->power) ? fmin(total, 1) : total;
    for (size_t column = 1; column < WIDTH; column++) {
        const double gap = fabs(a[column] - b[column]) / (screen->normalized ? 9 : 1);
        total = isinf(screen->power) ? fmax(total, gap) : total + pow(gap, screen->power);
    }
    return total;
}

static void check_query(const tie_screen *screen, const data_table *train, neighbor_tree *tree,
                        const double *query)
{
    double nearest[K];
    const GArray *found = neighbor_tree_find(tree, query, nearest, K);
    const double reach = nearest[K - 1] * (1 + DISTANCE_TOLERANCE);
    size_t n_inside = 0, n_within = 0, n_found = 0;
    for (size_t row = 0; row < N_ROWS; row++) {
        const double distance = plain_distance(screen, query, table_row(train, row));
        n_inside += distance < nearest[K - 1] * (1 - DISTANCE_TOLERANCE);
        n_within += distance <= reach;
    }
    for (guint i = 0; i < found->len; i++)
        n_found += g_array_index(found, neighbor, i).distance <= reach;
    g_assert_cmpuint(n_inside, <, K);
    g_assert_cmpuint(n_within, >=, K);
    g_assert_cmpuint(n_found, ==, n_within);
}

static void test_the_tree_finds_what_a_look_at_every_row_finds(void)
{
    const tie_screen screens[] = { { .power = 1 },
                                   { .power = 2 },
                                   { .power = 3 },
                                   { .power = INFINITY },
                                   { .power = 2, .normalized = TRUE } };
    for (size_t i = 0; i < G_N_ELEMENTS(screens); i++) {
        g_autoptr(data_table) train = draw_table(N_ROWS, i);
        g_autoptr(data_table) queries = draw_table(N_QUERIES, 100 + i);
        g_autoptr(neighbor_tree) tree = neighbor_tree_new(&screens[i], train);
        for (size_t row = 0; row < N_QUERIES; row++)
            check_query(&screens[i], train, tree, table_row(queries, row));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/nearest/all_rows", test_the_tree_finds_what_a_look_at_every_row_finds);
    return g_test_run();
}
