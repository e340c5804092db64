/* A test row is clear if one class wins the vote however equal distances at rank k are resolved. */
#include <math.h>
#include <string.h>

#include "base/stable_math.h"
#include "tabular/ties/screen.h"

/* Relative. Wide enough for distances computed as |a|^2 - 2ab + |b|^2. */
#define DISTANCE_TOLERANCE 1e-6

typedef struct {
    double factor; /* Applied to a difference. */
    double filler; /* For a missing number. */
} column_measure;

static column_measure measure_column(const tie_screen *screen, const data_table *train, size_t column)
{
    double low = INFINITY, high = -INFINITY, sum = 0, count = 0;
    for (size_t row = 0; row < train->n_rows; row++) {
        const double cell = table_row(train, row)[column];
        if (isnan(cell))
            continue;
        low = fmin(low, cell);
        high = fmax(high, cell);
        sum += cell;
        count++;
    }
    return (column_measure){ .factor = !screen->normalized ? 1
                                       : high > low        ? 1 / (high - low)
                                                           : 0,
                             .filler = count ? sum / count : 0 };
}

/* The distance before its root is taken, which keeps the order. */
static double distance(const tie_screen *screen, const data_table *train, const column_measure *measures,
                       const double *a, const double *b)
{
    double total = 0;
    for (size_t column = 0; column < train->n_columns; column++) {
        const double x = a[column], y = b[column], filler = measures[column].filler;
        double term;
        if (train->columns[column].nominal) {
            /* One indicator a value differs in two places, or in one against a missing value. */
            term = x == y ? 0 : screen->normalized ? 1 : !isnan(x) + !isnan(y);
            term = isinf(screen->power) ? fmin(term, 1) : term;
        } else {
            term = fabs((isnan(x) ? filler : x) - (isnan(y) ? filler : y)) * measures[column].factor;
            if (screen->power == 2)
                term *= term;
            else if (screen->power != 1 && isfinite(screen->power) && term > 0)
                term = stable_exp(screen->power * stable_log(term));
        }
        total = isinf(screen->power) ? fmax(total, term) : total + term;
    }
    return total;
}

/* Fills `nearest` with the k smallest distances, ascending. */
static void find_nearest(const double *distances, size_t n_rows, double *nearest, size_t k)
{
    for (size_t i = 0; i < k; i++)
        nearest[i] = INFINITY;
    for (size_t row = 0; row < n_rows; row++) {
        size_t place = k;
        for (; place > 0 && distances[row] < nearest[place - 1]; place--)
            if (place < k)
                nearest[place] = nearest[place - 1];
        if (place < k)
            nearest[place] = distances[row];
    }
}

static gboolean has_clear_winner(const data_table *train, const double *distances, size_t k, double radius)
{
    g_autofree size_t *inside = g_new0(size_t, 2 * train->n_classes);
    size_t *on_edge = inside + train->n_classes;
    size_t n_open = k, n_on_edge = 0;
    for (size_t row = 0; row < train->n_rows; row++) {
        if (distances[row] < radius * (1 - DISTANCE_TOLERANCE)) {
            inside[train->labels[row]]++;
            n_open--;
        } else if (distances[row] <= radius * (1 + DISTANCE_TOLERANCE)) {
            on_edge[train->labels[row]]++;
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
    g_autofree column_measure *measures = g_new(column_measure, train->n_columns);
    g_autofree double *distances = g_new(double, train->n_rows);
    g_autofree double *nearest = g_new(double, most);
    for (size_t column = 0; column < train->n_columns; column++)
        measures[column] = measure_column(self, train, column);
    for (size_t tested = 0; tested < state->test->n_rows; tested++) {
        for (size_t row = 0; row < train->n_rows; row++)
            distances[row] =
                distance(self, train, measures, table_row(state->test, tested), table_row(train, row));
        find_nearest(distances, train->n_rows, nearest, most);
        for (size_t k = self->neighbors ? most : 1; k <= most; k++)
            if (!has_clear_winner(train, distances, k, nearest[k - 1]))
                ties[tested] |= TIE_SCREENED;
    }
}
