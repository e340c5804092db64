/* The few hundred rows that probes train and test on, drawn from the config's data set by its seed. */
#pragma once

#include "data/rows/labelled_data.h"

enum { N_CLIENTS = 5, MOST_CLIENT_ROWS = 110, N_MIXED_ROWS = 286, N_AMBIGUOUS_ROWS = 100, LONE_CLIENT = 3 };

/* Short last batches, but never of one row; and shares of batches that differ from shares of rows. */
extern const size_t probe_client_sizes[N_CLIENTS];

/* Where each kind of training row starts. */
enum {
    ROWS_MIXED = 0,                            /* Of every class. */
    ROWS_PLANTED = ROWS_MIXED + N_MIXED_ROWS,  /* A pattern for each class, which any network can learn. */
    ROWS_SKEWED = ROWS_PLANTED + N_MIXED_ROWS, /* Five groups that share no class, or are marked apart. */
    ROWS_AMBIGUOUS = ROWS_SKEWED + N_CLIENTS * MOST_CLIENT_ROWS, /* One x, under each label in turn. */
    N_PLAIN_ROWS = ROWS_AMBIGUOUS + N_AMBIGUOUS_ROWS,
    /* Add one of these to a row's number to get its changed copy. */
    ROW_RELABELLED = N_PLAIN_ROWS, /* The class after its own, or a number far from its own. */
    ROW_DIMMED = 2 * N_PLAIN_ROWS, /* An image x becomes -x/2; a row, another row. */
    N_TRAINING_ROWS = 3 * N_PLAIN_ROWS,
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
    size_t n_distinct_test_rows;      /* Not for images: about how many the accuracy rests on. */
} probe_data;

/* One block, to free with g_free. */
probe_data *probe_data_new(const labelled_data *source, uint64_t seed);

/* ---- For the two ways to make it ---- */

/* Together they pass 256 rows, so that evaluation in batches has a short last one. */
enum { RIGHT_TEST_ROWS = 230, WRONG_TEST_ROWS = 70 };
enum { PROBE_ROW_CAPACITY = N_TRAINING_ROWS + 2 * 3 * RIGHT_TEST_ROWS };

probe_data *probe_images_new(const labelled_data *source, uint64_t seed);
probe_data *probe_rows_new(const labelled_data *source, uint64_t seed);

/* Fills data->sets[is_planted]. `all` has the training rows first, and from `start` the right test rows, the
 * wrong ones, and the right ones again. */
void probe_data_cut(probe_data *data, const row_set *all, gboolean is_planted, size_t start, size_t n_right,
                    size_t n_wrong);
