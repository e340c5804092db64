/* UCI's optical digits: each line holds 64 counts of ink, from 0 to 16, and then the digit. */
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "data/images/dataset.h"
#include "data/images/image_builder.h"

enum { SIDE = 8, FULL_INK = 16, TRAIN_ROWS = 1500, TEST_ROWS = 297 };

/* The cursor rests on the separator before each number. */
static unsigned next_number(char **cursor)
{
    return strtoul(*cursor + 1, cursor, 10);
}

static gboolean read_rows(char **cursor, size_t n_rows, row_set *set, GError **error)
{
    g_autoptr(image_builder) builder = image_builder_new(set, n_rows, (image_shape){ 1, SIDE, SIDE }, error);
    for (size_t row = 0; builder && row < n_rows; row++) {
        uint8_t image[SIDE * SIDE];
        for (size_t i = 0; i < sizeof image; i++)
            image[i] = (next_number(cursor) * UINT8_MAX + FULL_INK / 2) / FULL_INK;
        image_builder_add(builder, image, next_number(cursor));
    }
    return builder != NULL;
}

static gboolean read_digits(G_GNUC_UNUSED const dataset_def *dataset, G_GNUC_UNUSED char *const *paths,
                            G_GNUC_UNUSED thread_pool *pool, labelled_data *data, GError **error)
{
    char *cursor = strchr(embedded_find("data/digits.csv")->start, '\n');
    return read_rows(&cursor, TRAIN_ROWS, &data->train, error) &&
           read_rows(&cursor, TEST_ROWS, &data->test, error);
}

const dataset_def dataset_digits = {
    .name = "digits",
    .summary = "UCI handwritten digits, 8x8 grey; 1,500 training and 297 test images. Built in.",
    .channels = 1,
    .classes = 10,
    .read = read_digits,
};
