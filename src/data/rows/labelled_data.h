/* The training and test rows of a federated run: images, a prepared table, or the user's arrays. */
#pragma once

#include "data/npy.h"

typedef enum {
    FORM_IMAGES, /* x is [channel][32][32] bytes, and y is the label. */
    FORM_TABLE,  /* x is float32 features. y is an int64 class, or a float32 number. */
    FORM_RAW,    /* x and y are as the user saved them. */
} data_form;

typedef enum {
    TARGET_CLASS,
    TARGET_NUMBER,
    TARGET_OTHER, /* Several values a row, or ids of too many kinds. Only the user's own code can learn it. */
} target_kind;

typedef struct {
    size_t n_rows;
    /* Each row's class, counted from 0 in the order of y. Other targets are cut into ranges that stand in for
     * classes, wherever rows are dealt out or given a wrong target. */
    const uint32_t *labels;
    const uint8_t *x, *y; /* The rows lie end to end. Images have no y. */
} row_set;

typedef struct {
    unsigned channels;   /* Of images; else 0. */
    unsigned classes;    /* Every label is below it. */
    row_set train, test; /* The training rows are in the order of fixed_shuffle.h. */
    data_form form;
    target_kind target;

    /* These are not for images. */
    npy_array x_row, y_row;           /* The type and shape of one row; they have no data. */
    const uint8_t *typical_y;         /* [label]: the y of that label's middle row. */
    unsigned n_outputs;               /* That a model of the user's needs. */
    double target_mean, target_scale; /* Instar's own training learns (y - mean) / scale. */

    /* Who holds each training row, in the order before the shuffle; or NULL. */
    const uint32_t *sites;
    size_t n_sites;
    GPtrArray *notes; /* Texts for the user on how it was read; may be NULL. */
} labelled_data;

void labelled_data_free(labelled_data *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(labelled_data, labelled_data_free)

void labelled_data_note(labelled_data *data, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The bytes of one row in a row_set. */
size_t data_x_size(const labelled_data *data);
size_t data_y_size(const labelled_data *data);

/* The number that Instar's own training learns for a row, if the target is one. */
float data_scaled_target(const labelled_data *data, const row_set *set, size_t row);

/* What the user's code is told: the size of a model's output, and "classification" or "regression". */
unsigned data_n_outputs(const labelled_data *data);
const char *data_task_name(const labelled_data *data);

/* Whether y is a class, and a label is that class's own number. */
gboolean data_classes_are_outputs(const labelled_data *data);

const char *data_form_name(size_t form);     /* "images", "table", "raw", then NULL. */
const char *data_target_name(size_t target); /* "class", "number", "other", then NULL. */

/* The same data with each training row under the label after its own. It borrows all else, and is one block,
 * to free with g_free. */
labelled_data *labelled_data_relabel(const labelled_data *data);
