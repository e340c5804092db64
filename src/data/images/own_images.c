#include <math.h>

#include "base/error.h"
#include "base/text.h"
#include "data/images/own_array.h"

enum { BLOCK_ITEMS = 4096 };

/* How far arithmetic may have carried a pixel past the end of its scale, as a share of white. */
static const double scale_slack = 0.001;

/* Fractional pixels that all lie below this are more likely standardized than nearly black. */
static const double dimmest_fractional_peak = 32;

static gboolean is_channel_count(size_t length)
{
    return length == 1 || length == 3;
}

/* NULL when the shape is understood; else what is wrong. */
static const char *find_layout(own_images *images)
{
    const npy_array *array = images->array;
    const size_t *length = array->shape;
    const size_t side = array->n_dims == 2 ? (size_t)sqrt((double)length[1]) : 0;
    if (side > 1 && side * side == length[1]) {
        images->shape = (image_shape){ 1, side, side };
    } else if (array->n_dims == 3) {
        images->shape = (image_shape){ 1, length[1], length[2] };
    } else if (array->n_dims != 4) {
        return "is not that of images; reshape it to (N, H, W), (N, C, H, W) or (N, H, W, C), or add raw: "
               "true to pass it on as it is";
    } else if (is_channel_count(length[1]) == is_channel_count(length[3])) {
        return is_channel_count(length[1]) ? "could have its channels first or last; use larger images"
                                           : "has neither 1 nor 3 channels; save grey or RGB images";
    } else {
        images->channels_last = is_channel_count(length[3]);
        images->shape = images->channels_last ? (image_shape){ length[3], length[1], length[2] }
                                              : (image_shape){ length[1], length[2], length[3] };
    }
    return array->n_items ? NULL : "holds no pixels";
}

static gboolean read_shape(own_images *images, const char *path, GError **error)
{
    g_autofree char *shape = npy_shape_text(images->array);
    const char *problem = find_layout(images);
    if (problem)
        return FAIL(error, ERROR_INPUT, "%s: the shape %s %s", path, shape, problem);
    if (MAX(images->shape.height, images->shape.width) > RESIZE_MAX_SIDE)
        return FAIL(error, ERROR_INPUT, "%s: the shape %s is past the limit of %d pixels a side", path, shape,
                    RESIZE_MAX_SIDE);
    return images->array->shape[0] <= OWN_MAX_ROWS ||
           FAIL(error, ERROR_INPUT, "%s: the shape %s is past the limit of %d images", path, shape,
                OWN_MAX_ROWS);
}

typedef struct {
    double least, most;
    gboolean fractional;
} value_range;

/* Most images are saved as bytes, which need neither a full look nor converting. */
static gboolean holds_bytes(const npy_array *array)
{
    return array->kind == 'u' && array->item_size == 1;
}

static gboolean measure(const npy_array *array, value_range *range, const char *path, GError **error)
{
    *range = (value_range){ INFINITY, -INFINITY, FALSE };
    for (size_t first = 0; first < array->n_items; first += BLOCK_ITEMS) {
        if (holds_bytes(array) && range->most > 1)
            break;
        double values[BLOCK_ITEMS];
        const size_t count = MIN(BLOCK_ITEMS, array->n_items - first);
        npy_to_double(array, first, count, values);
        for (size_t i = 0; i < count; i++) {
            if (!isfinite(values[i]))
                return FAIL(error, ERROR_INPUT, "%s: the image at index %zu has a pixel that is %s", path,
                            (first + i) / (array->n_items / array->shape[0]),
                            text_from_double(values[i]).text);
            range->least = MIN(range->least, values[i]);
            range->most = MAX(range->most, values[i]);
            range->fractional |= array->kind == 'f' && values[i] != trunc(values[i]);
        }
    }
    return TRUE;
}

/* By the values alone, so that astype() changes nothing. */
static gboolean read_scale(own_images *images, const char *path, GError **error)
{
    static const pixel_scale scales[] = { { 0, 1 }, { -1, 1 }, { 0, UINT8_MAX } };
    value_range range;
    if (!measure(images->array, &range, path, error))
        return FALSE;
    for (const pixel_scale *scale = scales; scale < scales + G_N_ELEMENTS(scales); scale++) {
        const double slack = scale->white * scale_slack;
        const gboolean too_dim = scale->white > 1 && range.fractional && range.most < dimmest_fractional_peak;
        if (range.least >= scale->black - slack && range.most <= scale->white + slack && !too_dim) {
            images->scale = *scale;
            return TRUE;
        }
    }
    return FAIL(error, ERROR_INPUT,
                "%s: its pixels run from %g to %g; save them from 0 to 255, 0 to 1 or -1 to 1, and not "
                "standardized",
                path, range.least, range.most);
}

gboolean own_images_read(own_images *images, const char *path, GError **error)
{
    images->array = own_array_read(path, error);
    return images->array && read_shape(images, path, error) && read_scale(images, path, error);
}

void own_images_clear(own_images *images)
{
    npy_free(images->array);
}

static uint8_t to_byte(double value, pixel_scale scale)
{
    const double level = (value - scale.black) * (UINT8_MAX / (scale.white - scale.black)) + 0.5;
    return (uint8_t)CLAMP(level, 0, UINT8_MAX);
}

gboolean own_images_convert(const own_images *images, const uint32_t *labels, row_set *set, GError **error)
{
    const size_t n_rows = images->array->shape[0], channels = images->shape.channels;
    const size_t area = images->shape.height * images->shape.width, size = channels * area;
    const size_t channel_stride = images->channels_last ? 1 : area;
    const size_t pixel_stride = images->channels_last ? channels : 1;
    g_autofree double *values = g_new(double, size);
    g_autofree uint8_t *image = g_malloc(size);
    g_autoptr(image_builder) builder = image_builder_new(set, n_rows, images->shape, error);
    const gboolean ready =
        holds_bytes(images->array) && images->scale.white == UINT8_MAX && pixel_stride == 1;
    const uint8_t *items = g_bytes_get_data(images->array->data, NULL);
    for (size_t row = 0; builder && row < n_rows; row++) {
        if (ready) {
            image_builder_add(builder, items + row * size, labels[row]);
            continue;
        }
        npy_to_double(images->array, row * size, size, values);
        for (size_t c = 0; c < channels; c++)
            for (size_t i = 0; i < area; i++)
                image[c * area + i] = to_byte(values[c * channel_stride + i * pixel_stride], images->scale);
        image_builder_add(builder, image, labels[row]);
    }
    return builder != NULL;
}
