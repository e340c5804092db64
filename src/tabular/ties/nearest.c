#include "tabular/ties/nearest.h"

#include <math.h>
#include <string.h>

#include "base/stable_math.h"

enum { LEAF_ROWS = 64, MOST_DEPTH = 64, NO_VALUE = -1 };

typedef struct {
    gboolean nominal;
    double factor; /* Applied to a difference. */
    double filler; /* For a missing cell. */
} column_measure;

typedef struct tree_node {
    size_t first, end;
    struct tree_node *halves[2]; /* NULL in a leaf. */
    double box[];                /* Each column's least cell, and then each one's greatest. */
} tree_node;

struct neighbor_tree {
    const tie_screen *screen;
    size_t width;
    column_measure *measures;
    gboolean is_plain; /* Euclidean, on numbers as they are: the usual case, and worth a loop of its own. */
    double *cells;     /* Filled in, and with the rows of each node side by side. */
    uint32_t *labels;
    tree_node *root;

    double *query, *corner; /* From here on, of the latest search. */
    double *nearest;
    size_t k;
    GArray *found;
};

static column_measure measure_column(const tie_screen *screen, const data_table *train, size_t column)
{
    if (train->columns[column].nominal)
        return (column_measure){ TRUE, 1, NO_VALUE };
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

static void fill_row(const neighbor_tree *tree, const double *row, double *out)
{
    for (size_t column = 0; column < tree->width; column++)
        out[column] = isnan(row[column]) ? tree->measures[column].filler : row[column];
}

/* One indicator a value differs in two places, or in one against a missing value. */
static double nominal_term(const tie_screen *screen, double x, double y)
{
    const double term = x == y && x != NO_VALUE ? 0
                        : screen->normalized    ? 1
                                                : (x != NO_VALUE) + (y != NO_VALUE);
    return isinf(screen->power) ? fmin(term, 1) : term;
}

static double squared_distance(const double *a, const double *b, size_t width)
{
    double total = 0;
    for (size_t column = 0; column < width; column++)
        total += (a[column] - b[column]) * (a[column] - b[column]);
    return total;
}

static double distance_to(const neighbor_tree *tree, const double *row)
{
    if (tree->is_plain)
        return squared_distance(tree->query, row, tree->width);
    const double power = tree->screen->power;
    double total = 0;
    for (size_t column = 0; column < tree->width; column++) {
        const double x = tree->query[column], y = row[column];
        double term = fabs(x - y) * tree->measures[column].factor;
        if (tree->measures[column].nominal)
            term = nominal_term(tree->screen, x, y);
        else if (power == 2)
            term *= term;
        else if (power != 1 && isfinite(power) && term > 0)
            term = stable_exp(power * stable_log(term));
        total = isinf(power) ? fmax(total, term) : total + term;
    }
    return total;
}

/* No row of the node is nearer. */
static double distance_to_box(const neighbor_tree *tree, const tree_node *node)
{
    for (size_t column = 0; column < tree->width; column++) {
        const double x = tree->query[column], low = node->box[column], high = node->box[tree->width + column];
        const gboolean may_lack_value = tree->measures[column].nominal && x > high && low == NO_VALUE;
        tree->corner[column] = may_lack_value ? NO_VALUE : CLAMP(x, low, high);
    }
    return distance_to(tree, tree->corner);
}

static double *row_at(const neighbor_tree *tree, size_t row)
{
    return tree->cells + row * tree->width;
}

static void swap_rows(neighbor_tree *tree, size_t a, size_t b)
{
    const size_t size = tree->width * sizeof(double);
    const uint32_t label = tree->labels[a];
    tree->labels[a] = tree->labels[b];
    tree->labels[b] = label;
    memcpy(tree->corner, row_at(tree, a), size);
    memmove(row_at(tree, a), row_at(tree, b), size);
    memcpy(row_at(tree, b), tree->corner, size);
}

/* Returns the column in which the box is widest. */
static size_t measure_box(const neighbor_tree *tree, tree_node *node)
{
    double *low = node->box, *high = node->box + tree->width;
    for (size_t row = node->first; row < node->end; row++)
        for (size_t column = 0; column < tree->width; column++) {
            const double cell = row_at(tree, row)[column];
            low[column] = row == node->first || cell < low[column] ? cell : low[column];
            high[column] = row == node->first || cell > high[column] ? cell : high[column];
        }
    size_t widest = 0;
    double most = 0;
    for (size_t column = 0; column < tree->width; column++) {
        const double span = (high[column] - low[column]) * tree->measures[column].factor;
        const double reach = tree->measures[column].nominal ? MIN(span, 1) : span;
        widest = reach > most ? column : widest;
        most = fmax(most, reach);
    }
    return widest;
}

static tree_node *grow(neighbor_tree *tree, size_t first, size_t end, unsigned depth)
{
    tree_node *node = g_malloc0(sizeof *node + 2 * tree->width * sizeof(double));
    node->first = first;
    node->end = end;
    const size_t column = measure_box(tree, node);
    if (end - first <= LEAF_ROWS || depth == MOST_DEPTH || !tree->width)
        return node;
    double mean = 0;
    for (size_t row = first; row < end; row++)
        mean += row_at(tree, row)[column] / (double)(end - first);
    size_t middle = first;
    for (size_t row = first; row < end; row++)
        if (row_at(tree, row)[column] < mean)
            swap_rows(tree, row, middle++);
    if (middle > first && middle < end) {
        node->halves[0] = grow(tree, first, middle, depth + 1);
        node->halves[1] = grow(tree, middle, end, depth + 1);
    }
    return node;
}

neighbor_tree *neighbor_tree_new(const tie_screen *screen, const data_table *train)
{
    const size_t width = train->n_columns;
    neighbor_tree *tree = g_new(neighbor_tree, 1);
    *tree = (neighbor_tree){ .screen = screen,
                             .width = width,
                             .measures = g_new(column_measure, width + 1),
                             .cells = g_new(double, train->n_rows *width + 1),
                             .labels = g_memdup2(train->labels, train->n_rows * sizeof *train->labels),
                             .query = g_new(double, width + 1),
                             .corner = g_new(double, width + 1),
                             .found = g_array_new(FALSE, FALSE, sizeof(neighbor)) };
    tree->is_plain = screen->power == 2 && !screen->normalized;
    for (size_t column = 0; column < width; column++) {
        tree->measures[column] = measure_column(screen, train, column);
        tree->is_plain &= !train->columns[column].nominal;
    }
    for (size_t row = 0; row < train->n_rows; row++)
        fill_row(tree, table_row(train, row), row_at(tree, row));
    tree->root = grow(tree, 0, train->n_rows, 0);
    return tree;
}

static void free_node(tree_node *node)
{
    for (size_t i = 0; i < 2 && node->halves[i]; i++)
        free_node(node->halves[i]);
    g_free(node);
}

void neighbor_tree_free(neighbor_tree *tree)
{
    free_node(tree->root);
    g_array_unref(tree->found);
    g_free(tree->measures);
    g_free(tree->cells);
    g_free(tree->labels);
    g_free(tree->query);
    g_free(tree->corner);
    g_free(tree);
}

static gboolean is_out_of_reach(const neighbor_tree *tree, double distance)
{
    return distance > tree->nearest[tree->k - 1] * (1 + 2 * DISTANCE_TOLERANCE);
}

static void consider(neighbor_tree *tree, size_t row)
{
    const neighbor seen = { distance_to(tree, row_at(tree, row)), tree->labels[row] };
    if (is_out_of_reach(tree, seen.distance))
        return;
    g_array_append_val(tree->found, seen);
    size_t place = tree->k;
    for (; place > 0 && seen.distance < tree->nearest[place - 1]; place--)
        if (place < tree->k)
            tree->nearest[place] = tree->nearest[place - 1];
    if (place < tree->k)
        tree->nearest[place] = seen.distance;
}

static void search(neighbor_tree *tree, const tree_node *node)
{
    if (!node->halves[0]) {
        for (size_t row = node->first; row < node->end; row++)
            consider(tree, row);
        return;
    }
    const double least[] = { distance_to_box(tree, node->halves[0]), distance_to_box(tree, node->halves[1]) };
    for (size_t turn = 0, half = least[1] < least[0]; turn < 2; turn++, half = !half)
        if (!is_out_of_reach(tree, least[half]))
            search(tree, node->halves[half]);
}

const GArray *neighbor_tree_find(neighbor_tree *tree, const double *row, double *nearest, size_t k)
{
    for (size_t i = 0; i < k; i++)
        nearest[i] = INFINITY;
    tree->nearest = nearest;
    tree->k = k;
    fill_row(tree, row, tree->query);
    g_array_set_size(tree->found, 0);
    search(tree, tree->root);
    return tree->found;
}
