/* A table as labelled data: read, split, and turned into features. */
#pragma once

#include "data/rows/raw_data.h"
#include "data/tables/table.h"

typedef struct {
    const char *path;
    table_options options;
    target_reading reading;

    double test_share;     /* Held out; or 0. */
    const char *test_path; /* A file of test rows. With neither, the training rows are the test rows. */

    const char *site_column; /* By name or position. It is no feature. */
    const char *site_path;   /* Or a file with an id for each row. Both may be NULL. */
} table_source;

labelled_data *table_data_read(const table_source *source, GError **error);
