/* A node splits on the first column of highest gain. It is a leaf when no column has any, and answers with
 * its majority, as it does for a value that it has not seen. The earliest row wins a tied vote.
 *
 * No tree is stored: test rows go down with the training rows, so only the branches that they reach are
 * grown. They also go down every other best split, which shows whether a tie decided their label. */
#include "id3.h"

#include <math.h>
#include <stdlib.h>

#define GAIN_TOLERANCE 1e-9
#define MOST_PATHS 256 /* Rows with more tied paths than this are marked without walking them all. */
#define NO_LABEL (-1)

typedef struct {
    int row;
    int value; /* In the column that was last split on. */
} member;

/* Its training rows come first, in their order in the table. */
typedef struct {
    member *members;
    int n_train, n_test;
} node;

typedef struct {
    int label;
    int tie;
    int pure;
    double disorder; /* The labels' entropy, times the number of rows. */
} vote;

typedef struct {
    const id3_problem *problem;
    id3_answer *answers;
    int *class_counts, *value_counts, *pair_counts; /* All zero between uses. */
} grower;

static int cell(const id3_problem *problem, int row, int column)
{
    return problem->cells[(size_t)row * problem->n_columns + column];
}

/* n log2 n for a count, which is reset so that it adds to a sum only once. */
static double take_term(int *count)
{
    const int n = *count;
    *count = 0;
    return n > 1 ? n * log2(n) : 0;
}

static vote hold_vote(const grower *tree, node here)
{
    const int *labels = tree->problem->labels;
    int *counts = tree->class_counts;
    for (int i = 0; i < here.n_train; i++)
        counts[labels[here.members[i].row]] += 1;

    vote result = { .disorder = here.n_train * log2(here.n_train) };
    int most = 0;
    for (int i = 0; i < here.n_train; i++) {
        const int label = labels[here.members[i].row];
        if (counts[label] > most) {
            most = counts[label];
            result.label = label;
            result.tie = 0;
        } else if (counts[label] == most) {
            result.tie = 1;
        }
        result.disorder -= take_term(&counts[label]);
    }
    result.pure = most == here.n_train;
    return result;
}

static int *pair_count(const grower *tree, int row, int value)
{
    return &tree->pair_counts[(size_t)value * tree->problem->n_classes + tree->problem->labels[row]];
}

/* The sum of the branches' disorders. */
static double disorder_after_split(const grower *tree, node here, int column)
{
    for (int i = 0; i < here.n_train; i++) {
        const int row = here.members[i].row;
        const int value = cell(tree->problem, row, column);
        tree->value_counts[value] += 1;
        *pair_count(tree, row, value) += 1;
    }
    double disorder = 0;
    for (int i = 0; i < here.n_train; i++) {
        const int row = here.members[i].row;
        const int value = cell(tree->problem, row, column);
        disorder += take_term(&tree->value_counts[value]) - take_term(pair_count(tree, row, value));
    }
    return disorder;
}

/* Lists the columns of highest gain and returns their number, which is 0 if none has a gain. */
static int find_best_columns(const grower *tree, node here, double disorder, int *columns)
{
    int count = 0;
    double best = 0;
    for (int column = 0; column < tree->problem->n_columns; column++) {
        const double gain = (disorder - disorder_after_split(tree, here, column)) / here.n_train;
        if (gain > best + GAIN_TOLERANCE) {
            best = gain;
            columns[0] = column;
            count = 1;
        } else if (count > 0 && gain > best - GAIN_TOLERANCE) {
            columns[count++] = column;
        }
    }
    return count;
}

/* The first path to reach a row is the tree's own. Later ones can only mark it. */
static void answer_rows(const grower *tree, node here, vote majority)
{
    for (int i = 0; i < here.n_test; i++) {
        id3_answer *answer = &tree->answers[here.members[here.n_train + i].row - tree->problem->n_train];
        if (answer->label == NO_LABEL)
            answer->label = majority.label;
        if (majority.tie || answer->label != majority.label)
            answer->tie = 1;
    }
}

static int by_value_then_row(const void *left, const void *right)
{
    const member *a = left, *b = right;
    return a->value != b->value ? a->value - b->value : a->row - b->row;
}

static int grow(const grower *tree, node here, long paths);

static int split(const grower *tree, node here, int column, vote majority, long paths)
{
    const int count = here.n_train + here.n_test;
    for (int i = 0; i < count; i++)
        here.members[i].value = cell(tree->problem, here.members[i].row, column);
    qsort(here.members, count, sizeof(member), by_value_then_row);

    for (int next = 0; next < count;) {
        node branch = { .members = &here.members[next] };
        for (; next < count && here.members[next].value == branch.members->value; next++) {
            if (here.members[next].row < tree->problem->n_train)
                branch.n_train += 1;
            else
                branch.n_test += 1;
        }
        if (branch.n_train == 0)
            answer_rows(tree, branch, majority);
        else if (branch.n_test > 0 && !grow(tree, branch, paths))
            return 0;
    }
    return 1;
}

/* `paths` is the product of the numbers of best columns at the nodes above. */
static int grow(const grower *tree, node here, long paths)
{
    vote majority = hold_vote(tree, here);
    int *columns = malloc((tree->problem->n_columns + 1) * sizeof(int));
    if (!columns)
        return 0;
    int n_best = majority.pure ? 0 : find_best_columns(tree, here, majority.disorder, columns);
    if (n_best == 0)
        answer_rows(tree, here, majority);
    if (paths * n_best > MOST_PATHS) {
        answer_rows(tree, here, (vote){ .label = NO_LABEL, .tie = 1 });
        n_best = 1;
    }
    int grown = 1;
    for (int i = 0; i < n_best && grown; i++)
        grown = split(tree, here, columns[i], majority, paths * n_best);
    free(columns);
    return grown;
}

int id3_classify(const id3_problem *problem, id3_answer *answers)
{
    const size_t n_rows = (size_t)problem->n_train + problem->n_test;
    const size_t n_values = problem->n_values, n_classes = problem->n_classes;
    member *members = calloc(n_rows, sizeof(member));
    int *counts = calloc(n_classes + n_values + n_values * n_classes, sizeof(int));
    int grown = 0;
    if (members && counts) {
        for (size_t row = 0; row < n_rows; row++)
            members[row].row = (int)row;
        for (int i = 0; i < problem->n_test; i++)
            answers[i] = (id3_answer){ .label = NO_LABEL };
        const grower tree = { problem, answers, counts, counts + n_classes, counts + n_classes + n_values };
        grown = grow(&tree, (node){ members, problem->n_train, problem->n_test }, 1);
    }
    free(members);
    free(counts);
    return grown;
}
