/* Probe data from images, which can be given patterns and dimmed. */
#include <string.h>

#include "base/rng.h"
#include "federated/probes/probe_data.h"
#include "nn/nn.h"

enum { PATTERN_CELL = 4 };

typedef struct {
    const labelled_data *source;
    rng stream;
    size_t image_size, n_rows;
    uint32_t *labels;
    uint8_t *pixels;
} image_writer;

static uint8_t *append(image_writer *out, const uint8_t *image, uint32_t label)
{
    out->labels[out->n_rows] = label;
    return memcpy(out->pixels + out->n_rows++ * out->image_size, image, out->image_size);
}

static const uint8_t *image_at(const image_writer *out, const row_set *set, size_t row)
{
    return set->x + row * out->image_size;
}

/* Lays black and white squares, which follow from the number alone, over the image. */
static void overlay_pattern(const image_writer *out, uint8_t *image, uint64_t number, double strength)
{
    rng cells = rng_stream(0, "pattern", number, 0);
    const uint64_t is_white = rng_next(&cells);
    for (size_t i = 0; i < out->image_size; i++) {
        const size_t row = i % NN_PIXELS / NN_SIDE / PATTERN_CELL, column = i % NN_SIDE / PATTERN_CELL;
        const double shade = 255.0 * (double)(is_white >> (row * (NN_SIDE / PATTERN_CELL) + column) & 1);
        image[i] = (uint8_t)((1 - strength) * image[i] + strength * shade);
    }
}

/* The next row after *row, going round, whose label leaves that remainder. FALSE if there is none. */
static gboolean seek_label(const row_set *set, unsigned divisor, unsigned remainder, size_t *row)
{
    for (size_t i = 0; i < set->n_rows; i++)
        if (set->labels[ *row = (*row + 1) % set->n_rows] % divisor == remainder)
            return TRUE;
    return FALSE;
}

static void append_training_rows(image_writer *out)
{
    const row_set *set = &out->source->train;
    const unsigned classes = out->source->classes;
    size_t row = rng_below(&out->stream, set->n_rows);
    for (size_t i = 0; i < N_MIXED_ROWS; i++, row = (row + 1) % set->n_rows)
        append(out, image_at(out, set, row), set->labels[row]);
    for (size_t i = 0; i < N_MIXED_ROWS; i++) {
        const uint32_t label = i % classes;
        overlay_pattern(out, append(out, out->pixels + i * out->image_size, label), label, 0.9);
    }
    for (unsigned group = 0; group < N_CLIENTS; group++)
        for (size_t i = 0; i < MOST_CLIENT_ROWS; i++) {
            const gboolean has_own_class = seek_label(set, N_CLIENTS, group, &row);
            if (!has_own_class)
                row = (row + 1) % set->n_rows;
            uint8_t *image = append(out, image_at(out, set, row), set->labels[row]);
            if (!has_own_class)
                overlay_pattern(out, image, classes + group, 0.5);
        }
    for (size_t i = 0; i < N_AMBIGUOUS_ROWS; i++)
        append(out, out->pixels, i % classes);
    for (size_t i = 0; i < N_PLAIN_ROWS; i++)
        append(out, out->pixels + i * out->image_size, (out->labels[i] + 1) % classes);
    for (size_t i = 0; i < N_PLAIN_ROWS; i++) {
        uint8_t *image = append(out, out->pixels + i * out->image_size, out->labels[i]);
        for (size_t k = 0; k < out->image_size; k++)
            image[k] = 191 - image[k] / 2;
    }
}

/* `present` lists the test set's classes. Each row gets the label that is `shift` further on in it. */
static size_t append_test_rows(image_writer *out, const GArray *present, size_t wanted, size_t shift,
                               gboolean is_planted)
{
    const row_set *set = &out->source->test;
    const size_t n_rows = MAX(1, wanted / present->len) * present->len;
    g_autofree size_t *last_rows = g_new0(size_t, present->len);
    for (size_t i = 0; i < n_rows; i++) {
        const uint32_t label = g_array_index(present, uint32_t, i % present->len);
        size_t *row = &last_rows[i % present->len];
        seek_label(set, out->source->classes, label, row);
        uint8_t *image = append(out, image_at(out, set, *row),
                                g_array_index(present, uint32_t, (i + shift) % present->len));
        if (is_planted)
            overlay_pattern(out, image, label, 0.9);
    }
    return n_rows;
}

probe_data *probe_images_new(const labelled_data *source, uint64_t seed)
{
    g_autoptr(GArray) present = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t label = 0; label < source->classes && present->len < RIGHT_TEST_ROWS; label++)
        if (seek_label(&source->test, source->classes, label, &(size_t){ 0 }))
            g_array_append_val(present, label);
    const size_t capacity = PROBE_ROW_CAPACITY, image_size = source->channels * NN_PIXELS;
    probe_data *data = g_malloc(sizeof *data + capacity * (sizeof(uint32_t) + image_size));
    *data = (probe_data){ .source = source, .seed = seed, .chance = 1.0 / present->len };
    image_writer out = { source, rng_stream(seed, "probe rows", 0, 0), image_size,
                         .labels = (uint32_t *)(data + 1) };
    out.pixels = (uint8_t *)(out.labels + capacity);
    append_training_rows(&out);
    for (gboolean is_planted = FALSE; is_planted <= TRUE; is_planted++) {
        const size_t start = out.n_rows;
        const size_t n_right = append_test_rows(&out, present, RIGHT_TEST_ROWS, 0, is_planted);
        const size_t n_wrong = append_test_rows(&out, present, WRONG_TEST_ROWS, 1, is_planted);
        append_test_rows(&out, present, RIGHT_TEST_ROWS, 0, is_planted);
        probe_data_cut(data, &(row_set){ out.n_rows, out.labels, out.pixels, NULL }, is_planted, start,
                       n_right, n_wrong);
    }
    return data;
}
