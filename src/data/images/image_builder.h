/* Fills an row_set from rows in their files' order, resizing and shuffling them as they come. */
#pragma once

#include "data/images/image_data.h"
#include "data/images/resize.h"

typedef struct {
    size_t channels, height, width;
} image_shape;

typedef struct image_builder image_builder;

/* Allocates the arrays of `set`, which labelled_data_free releases. */
image_builder *image_builder_new(row_set *set, size_t n_rows, image_shape shape, GError **error);
void image_builder_free(image_builder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(image_builder, image_builder_free)

/* Call it once for each row. `image` is [channel][height][width]. */
void image_builder_add(image_builder *builder, const uint8_t *image, uint32_t label);

/* Or add them all at once, from rows that lie end to end. */
void image_builder_add_all(image_builder *builder, thread_pool *pool, const uint8_t *images,
                           const uint8_t *labels);
