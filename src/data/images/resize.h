/* Resizes one channel to 32x32, giving the very bytes of Pillow's bilinear filter with the rows taken first.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

enum { RESIZED_SIDE = 32, RESIZED_PIXELS = RESIZED_SIDE * RESIZED_SIDE, RESIZE_MAX_SIDE = 1024 };

typedef struct resizer resizer;

/* For images of this size, from 1 to RESIZE_MAX_SIDE each way. Free with g_free. */
resizer *resizer_new(size_t height, size_t width);

void resizer_apply(const resizer *plan, const uint8_t *in, uint8_t *out);
