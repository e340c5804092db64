/* What a subject is run on. Each kind of subject has its own struct, which starts with a test_input. */
#pragma once

#include "engine/output.h"

typedef struct input_type input_type;

typedef struct {
    const input_type *type;
    uint64_t digest; /* 0 until input_digest has worked it out. Reset it when the input changes. */
} test_input;

/* One way in which an input can shrink: a list of parts, such as its rows, of which some can be kept. */
typedef struct {
    const char *part; /* What one of them is called, such as "training row". */
    size_t (*count)(const test_input *input);
    /* A copy with only these parts, which ascend. NULL if that is too little to test. */
    test_input *(*keep)(const test_input *input, const size_t *parts, size_t n_parts);
    size_t fewest;
    gboolean only_count_matters; /* As with rounds. `keep` is then always given the first few. */
    /* Unless 0, this many are kept until all else has shrunk. A failure has more ways to survive while it has
     * many test rows. */
    size_t kept_until_last;
} input_dimension;

struct input_type {
    void (*free)(test_input *input);
    uint64_t (*digest)(const test_input *input); /* Equal for inputs that no subject can tell apart. */
    double (*cost)(const test_input *input);     /* Of a run, in any unit. NULL: all cost the same. */
    /* Adds to a source run's output what follows from its input alone. May be NULL. */
    void (*annotate)(const test_input *input, output_writer *output);

    /* The first dimension is the one by which a failure's size is judged. The last has no `part`. */
    const input_dimension *dimensions;
    int shrink_budget; /* The most candidates to try for one failure. */
};

static inline uint64_t input_digest(test_input *input)
{
    return input->digest ? input->digest : (input->digest = input->type->digest(input));
}

static inline void input_free(test_input *input)
{
    if (input)
        input->type->free(input);
}
