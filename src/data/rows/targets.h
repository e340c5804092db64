/* Whether y holds classes or numbers, and each row's label. */
#pragma once

#include "data/rows/raw_data.h"

/* Few whole numbers, or all from 0 up to some count, are taken for classes. `sorted` are distinct. */
gboolean numbers_look_like_classes(const double *sorted, size_t count);

/* `y` has the training rows and then the test rows. Sets what `data` says of its target, and returns each
 * row's label, to free with g_free. Messages start with `name`. */
uint32_t *targets_label(labelled_data *data, const npy_array *y, target_reading reading, const char *name,
                        GError **error);
