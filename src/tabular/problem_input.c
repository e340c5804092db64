/* A problem as the engine's input: how it is told apart, screened for ties and shrunk. */
#include <string.h>

#include "tabular/problem.h"
#include "tabular/ties/screen.h"

static uint64_t mix(uint64_t word)
{
    const __uint128_t product = (__uint128_t)(word ^ 0xa0761d6478bd642fU) * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* On a small table, hash_digest would take a good part of a case's time. */
static uint64_t absorb(uint64_t digest, const void *bytes, size_t size)
{
    const unsigned char *next = bytes;
    uint64_t word;
    digest = mix(digest + size);
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        digest = mix(digest ^ word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *next++;
    return mix(digest ^ word);
}

static uint64_t digest_text(uint64_t digest, const char *text)
{
    return absorb(digest, text, strlen(text));
}

static uint64_t digest_problem(const test_input *input)
{
    const problem *state = (const problem *)input;
    const data_table *train = state->train, *test = state->test;
    uint64_t digest =
        state->usage ? digest_text(0, state->usage) + state->labels_as_text : (uint64_t)state->labels_as_text;
    digest = absorb(digest, train->cells, train->n_rows * train->n_columns * sizeof *train->cells);
    digest = absorb(digest, test->cells, test->n_rows * test->n_columns * sizeof *test->cells);
    digest = absorb(digest, train->labels, train->n_rows * sizeof *train->labels);
    if (state->weights)
        digest = absorb(digest, state->weights, train->n_rows * sizeof *state->weights);
    /* A column's name and count stand for its values. */
    for (size_t column = 0; column < train->n_columns; column++)
        digest = digest_text(digest + train->columns[column].n_values, train->columns[column].name);
    for (size_t column = 0; state->is_respelled && column < train->n_columns; column++)
        for (size_t value = 0; value < train->columns[column].n_values; value++)
            digest = digest_text(digest, train->columns[column].values[value]);
    for (size_t label = 0; label < train->n_classes; label++)
        digest = digest_text(digest, train->classes[label]);
    return digest;
}

static void free_problem(test_input *input)
{
    problem_free((problem *)input);
}

static void screen_for_ties(const test_input *input, output_writer *output)
{
    const problem *state = (const problem *)input;
    if (state->screen && state->screen->mark)
        state->screen->mark(state->screen, state, output_edit(output, OUTPUT_TIES));
}

static size_t count_training_rows(const test_input *input)
{
    return ((const problem *)input)->train->n_rows;
}

static size_t count_test_rows(const test_input *input)
{
    return ((const problem *)input)->test->n_rows;
}

static size_t count_columns(const test_input *input)
{
    return ((const problem *)input)->train->n_columns;
}

static test_input *keep_training_rows(const test_input *input, const size_t *rows, size_t n_rows)
{
    g_autoptr(problem) smaller = problem_copy((const problem *)input);
    problem_take_train_rows(smaller, rows, n_rows);
    /* With one class left, learners do all sorts of things that are beside the point. */
    return smaller->task != TASK_TRANSFORM && problem_present_classes(smaller, NULL) < 2
               ? NULL
               : &g_steal_pointer(&smaller)->input;
}

static test_input *keep_test_rows(const test_input *input, const size_t *rows, size_t n_rows)
{
    problem *smaller = problem_copy((const problem *)input);
    problem_take_test_rows(smaller, rows, n_rows);
    return &smaller->input;
}

static test_input *keep_columns(const test_input *input, const size_t *columns, size_t n_columns)
{
    problem *smaller = problem_copy((const problem *)input);
    problem_take_columns(smaller, columns, n_columns);
    return &smaller->input;
}

static const input_dimension dimensions[] = {
    { "training row", count_training_rows, keep_training_rows, .fewest = 2 },
    { "test row", count_test_rows, keep_test_rows, .fewest = 1, .kept_until_last = 64 },
    { "column", count_columns, keep_columns, .fewest = 1 },
    { 0 },
};

const input_type problem_type = {
    .free = free_problem,
    .digest = digest_problem,
    .annotate = screen_for_ties,
    .dimensions = dimensions,
    .shrink_budget = 400,
};
