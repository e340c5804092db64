/* Arrays of any shape and type as labelled data. No byte of a row changes. */
#pragma once

#include "data/rows/labelled_data.h"

typedef enum { RAW_X, RAW_Y, RAW_TEST_X, RAW_TEST_Y, N_RAW_PARTS } raw_part;

/* What a config says of the target. */
typedef enum { READ_AS_CLASSES, READ_AS_NUMBERS, READ_AS_IT_LOOKS } target_reading;

enum { DATA_MAX_ROWS = 10000000, DATA_MAX_CLASSES = 1000 };

/* `names` start the messages. */
labelled_data *raw_data_new(npy_array *const arrays[N_RAW_PARTS], const char *const names[N_RAW_PARTS],
                            target_reading reading, GError **error);

/* From .npy or IDX files. With `as_floats`, an x of numbers becomes float32, for the built-in models. */
labelled_data *raw_data_read(const char *const paths[N_RAW_PARTS], target_reading reading, gboolean as_floats,
                             GError **error);

/* Reads one id for each of `n_rows` rows, and numbers them in ascending order. Free with g_free. */
uint32_t *sites_read(const char *path, size_t n_rows, size_t *n_sites, GError **error);
