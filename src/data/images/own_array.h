/* One of a user's own files, and what its array means as images or as labels. Messages start with the path.
 */
#pragma once

#include "data/images/image_builder.h"
#include "data/npy.h"

enum { OWN_MAX_ROWS = 1000000, OWN_MAX_CLASSES = 1000 };

/* A .npy or IDX file, gzipped or not. */
npy_array *own_array_read(const char *path, GError **error);
npy_array *own_array_read_any(const char *path, GError **error); /* As npy_parse_any. */

/* The values that stand for black and for white. */
typedef struct {
    double black, white;
} pixel_scale;

typedef struct {
    npy_array *array;
    image_shape shape;
    gboolean channels_last;
    pixel_scale scale;
} own_images;

/* Declare it as `g_auto(own_images) images = { 0 };`. */
gboolean own_images_read(own_images *images, const char *path, GError **error);
void own_images_clear(own_images *images);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(own_images, own_images_clear)

/* `labels` has one item for each image. */
gboolean own_images_convert(const own_images *images, const uint32_t *labels, row_set *set, GError **error);

/* Reads one label for each of the `n_rows` images in `images_path`. Free with g_free. */
uint32_t *own_labels_read(const char *path, size_t n_rows, const char *images_path, GError **error);
