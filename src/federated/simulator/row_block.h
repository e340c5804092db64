/* Rows as Python gets them. python/instar/adapters/federated/rows.py is the other end. */
#pragma once

#include "base/json.h"
#include "data/rows/labelled_data.h"
#include "nn/nn.h"

/* The form, type and shape of a row, and what a model is to make of it. */
json_t *row_block_describe(const labelled_data *data);

/* Appends the labels or targets, then the patches' sizes, their values, and x. */
void row_block_append(GString *block, const labelled_data *data, const nn_sample *samples, size_t n);
