/* Image data sets, ready to train on: 32x32, one byte a pixel, shuffled once. */
#pragma once

#include "base/progress.h"
#include "base/thread_pool.h"
#include "data/rows/labelled_data.h"

/* A user's own files, each .npy or IDX. */
typedef struct {
    const char *x, *y, *test_x, *test_y;
} image_files;

const char *image_dataset_name(size_t index); /* NULL past the last. */
const char *image_dataset_summary(size_t index);

/* Finds the named data set, or downloads it. `pool` may be NULL. Threads may share the result read-only. */
labelled_data *image_data_load(const char *name, thread_pool *pool, progress *bar, GError **error);
labelled_data *image_data_read(const image_files *files, GError **error);

/* Downloads the named data set unless it is here already. Returns where it is, for a message. */
char *image_dataset_fetch(const char *name, progress *bar, GError **error);
