/* The few hundred images that probes train and test on, drawn from the config's data set by its seed. */
#pragma once

#include "data/images/image_data.h"

enum { N_CLIENTS = 5, MOST_CLIENT_ROWS = 110, N_MIXED_ROWS = 286, N_AMBIGUOUS_ROWS = 100, LONE_CLIENT = 3 };

/* Short last batches, but never of one row; and shares of batches that differ from shares of rows. */
extern const size_t probe_client_sizes[N_CLIENTS];

/* Where each kind of training row starts. */
enum {
    ROWS_MIXED = 0,                            /* Of every class. */
    ROWS_PLANTED = ROWS_MIXED + N_MIXED_ROWS,  /* A pattern for each class, which any network can learn. */
    ROWS_SKEWED = ROWS_PLANTED + N_MIXED_ROWS, /* Five groups that share no class, or are marked apart. */
    ROWS_AMBIGUOUS = ROWS_SKEWED + N_CLIENTS * MOST_CLIENT_ROWS, /* One image, under each label in turn. */
    N_PLAIN_ROWS = ROWS_AMBIGUOUS + N_AMBIGUOUS_ROWS,
    /* Add one of these to a row's number to get its changed copy. */
    ROW_RELABELLED = N_PLAIN_ROWS, /* The label after its own. */
    ROW_DIMMED = 2 * N_PLAIN_ROWS, /* x becomes -x/2, so that even a constant pixel changes. */
};

/* Each has equally many rows of each label, so that plain and balanced accuracy agree. */
typedef enum {
    TEST_RIGHT,
    TEST_WRONG, /* Fewer rows, each under another class's label. */
    TEST_RIGHT_THEN_WRONG,
    TEST_WRONG_THEN_RIGHT,
    TEST_LONE_CLIENT, /* Unlike the others: the training rows of the skewed client LONE_CLIENT. */
    N_TEST_KINDS,
} test_kind;

typedef struct {
    const labelled_data *source;
    uint64_t seed;
    labelled_data sets[2]
                      [N_TEST_KINDS]; /* By whether the test rows are planted. All share the training rows. */
    double chance;                    /* The accuracy of always naming one class. */
} probe_data;

/* One block, to free with g_free. */
probe_data *probe_data_new(const labelled_data *source, uint64_t seed);
