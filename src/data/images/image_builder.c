#include "data/images/image_builder.h"

#include "base/error.h"
#include "data/large_block.h"
#include "data/rows/fixed_shuffle.h"

enum { ROWS_PER_TASK = 1024 };

struct image_builder {
    image_shape shape;
    resizer *plan;
    uint32_t *places, *labels;
    uint8_t *pixels;
    size_t n_rows, n_added;
};

image_builder *image_builder_new(row_set *set, size_t n_rows, image_shape shape, GError **error)
{
    g_autofree uint8_t *pixels = large_block_try_new(n_rows * shape.channels * RESIZED_PIXELS);
    if (!pixels) {
        g_set_error(error, INSTAR_ERROR, ERROR_SYSTEM, "not enough memory for %zu images", n_rows);
        return NULL;
    }
    image_builder *builder = g_new0(image_builder, 1);
    builder->shape = shape;
    builder->n_rows = n_rows;
    builder->plan = resizer_new(shape.height, shape.width);
    builder->places = fixed_shuffle_places(n_rows);
    set->n_rows = n_rows;
    set->labels = builder->labels = g_new(uint32_t, n_rows);
    set->x = builder->pixels = g_steal_pointer(&pixels);
    return builder;
}

void image_builder_free(image_builder *builder)
{
    if (!builder)
        return;
    g_free(builder->plan);
    g_free(builder->places);
    g_free(builder);
}

static void put_row(const image_builder *builder, size_t row, const uint8_t *image, uint32_t label)
{
    const image_shape *shape = &builder->shape;
    const size_t place = builder->places[row];
    builder->labels[place] = label;
    for (size_t c = 0; c < shape->channels; c++)
        resizer_apply(builder->plan, image + c * shape->height * shape->width,
                      builder->pixels + (place * shape->channels + c) * RESIZED_PIXELS);
}

void image_builder_add(image_builder *builder, const uint8_t *image, uint32_t label)
{
    put_row(builder, builder->n_added++, image, label);
}

typedef struct {
    const image_builder *builder;
    const uint8_t *images, *labels;
} all_rows;

static void put_part(size_t index, G_GNUC_UNUSED unsigned thread, void *data)
{
    const all_rows *all = data;
    const image_shape *shape = &all->builder->shape;
    const size_t size = shape->channels * shape->height * shape->width;
    for (size_t row = index * ROWS_PER_TASK; row < MIN((index + 1) * ROWS_PER_TASK, all->builder->n_rows);
         row++)
        put_row(all->builder, row, all->images + row * size, all->labels[row]);
}

void image_builder_add_all(image_builder *builder, thread_pool *pool, const uint8_t *images,
                           const uint8_t *labels)
{
    const size_t n_parts = (builder->n_rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    thread_pool_for(pool, n_parts, put_part, &(all_rows){ builder, images, labels });
}
