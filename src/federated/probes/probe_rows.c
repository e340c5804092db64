/* Probe data from a table or raw arrays. Nothing is known of what x means: it may be token ids, or text. So
 * every x is a copy of one of the user's rows, and every y too. Where an image gets a pattern, a row is
 * replaced by a landmark: one of a few rows that lie far apart. */
#include <math.h>
#include <string.h>

#include "base/rng.h"
#include "federated/probes/probe_data.h"

enum { MOST_LABELS = 10, N_CANDIDATES = 12, LANDMARK_PERIOD = 3 };

/* Goes round a set's rows, for each label on its own. */
typedef struct {
    const row_set *set;
    size_t last[MOST_LABELS];
} row_cursor;

typedef struct {
    const labelled_data *source;
    rng stream;
    size_t n_labels;
    uint32_t labels_used[MOST_LABELS];
    row_cursor train, test;
    size_t n_planted;
    size_t planted[MOST_LABELS]; /* A landmark of each label that is planted. */
    size_t n_rows;
    uint32_t *labels;
    uint8_t *x, *y;
} row_writer;

static size_t *count_labels(const labelled_data *source, const row_set *set)
{
    size_t *counts = g_new0(size_t, source->classes);
    for (size_t row = 0; row < set->n_rows; row++)
        counts[set->labels[row]]++;
    return counts;
}

/* A few hundred rows can teach only a few classes, so these are the commonest, in ascending order. */
static void choose_labels(row_writer *out)
{
    const labelled_data *source = out->source;
    g_autofree size_t *counts = count_labels(source, &source->train);
    for (uint32_t label = 0; label < source->classes; label++) {
        size_t n_ahead = 0;
        for (uint32_t other = 0; other < source->classes; other++)
            n_ahead += counts[other] > counts[label] || (counts[other] == counts[label] && other < label);
        if (counts[label] && n_ahead < MOST_LABELS)
            out->labels_used[out->n_labels++] = label;
    }
}

/* The test rows, unless they lack one of those labels. */
static const row_set *choose_test_set(const row_writer *out, size_t *n_rows)
{
    const labelled_data *source = out->source;
    g_autofree size_t *counts = count_labels(source, &source->test);
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < out->n_labels; i++)
        fewest = MIN(fewest, counts[out->labels_used[i]]);
    *n_rows = MIN(MAX(fewest, 1) * out->n_labels, RIGHT_TEST_ROWS);
    return fewest ? &source->test : &source->train;
}

static size_t next_row(const row_writer *out, row_cursor *cursor, size_t index)
{
    size_t *row = &cursor->last[index];
    do
        *row = (*row + 1) % cursor->set->n_rows;
    while (cursor->set->labels[*row] != out->labels_used[index]);
    return *row;
}

/* Squared for floats. Of other items, only whether they differ means anything. */
static double distance(const labelled_data *source, size_t a, size_t b)
{
    const npy_array *type = &source->x_row;
    const uint8_t *left = source->train.x + a * data_x_size(source),
                  *right = source->train.x + b * data_x_size(source);
    double sum = 0;
    for (size_t at = 0; at < data_x_size(source); at += type->item_size) {
        const double gap = type->kind == 'f'
                               ? npy_item_to_double(type, left + at) - npy_item_to_double(type, right + at)
                               : memcmp(left + at, right + at, type->item_size) != 0;
        sum += isfinite(gap) ? gap * gap : 0;
    }
    return sum;
}

/* Of the next few rows of that label, the one farthest from the landmarks so far. Few, so as to find no
 * outlier. */
static size_t find_landmark(row_writer *out, size_t index, const size_t *earlier, size_t n_earlier)
{
    size_t best = 0;
    double farthest = -1;
    for (size_t i = 0; i < N_CANDIDATES; i++) {
        const size_t row = next_row(out, &out->train, index);
        double nearest = INFINITY;
        for (size_t k = 0; k < n_earlier; k++)
            nearest = fmin(nearest, distance(out->source, row, earlier[k]));
        if (nearest > farthest) {
            farthest = nearest;
            best = row;
        }
    }
    return best;
}

static void append(row_writer *out, const row_set *set, size_t row)
{
    const size_t x_size = data_x_size(out->source), y_size = data_y_size(out->source);
    out->labels[out->n_rows] = set->labels[row];
    memcpy(out->x + out->n_rows * x_size, set->x + row * x_size, x_size);
    memcpy(out->y + out->n_rows++ * y_size, set->y + row * y_size, y_size);
}

static void relabel_last(row_writer *out, uint32_t label)
{
    const size_t size = data_y_size(out->source);
    out->labels[out->n_rows - 1] = label;
    memcpy(out->y + (out->n_rows - 1) * size, out->source->typical_y + label * size, size);
}

/* The next range of a number would hardly be wrong. */
static size_t wrong_shift(const labelled_data *source, size_t n_labels)
{
    return source->target == TARGET_CLASS ? 1 : n_labels / 2;
}

/* A line goes through only two points, so only the ends of a number's range are planted. */
static void plant(row_writer *out)
{
    const gboolean has_classes = out->source->target == TARGET_CLASS;
    const size_t count = has_classes ? out->n_labels : MIN(2, out->n_labels);
    for (size_t i = 0; i < count; i++)
        out->planted[i] = find_landmark(out, has_classes ? i : i * (out->n_labels - 1), out->planted, i);
    out->n_planted = count;
}

/* Each group has labels of its own if there are enough, and always a landmark as every third row. Else the
 * groups' gradients would be too alike to tell apart. */
static void append_skewed_rows(row_writer *out)
{
    size_t landmarks[N_CLIENTS];
    const size_t n_labels = out->n_labels;
    g_assert(n_labels > 0);
    for (size_t group = 0; group < N_CLIENTS; group++) {
        landmarks[group] = find_landmark(out, group % n_labels, landmarks, group);
        for (size_t i = 0; i < MOST_CLIENT_ROWS; i++) {
            const size_t second = group + N_CLIENTS < n_labels ? group + N_CLIENTS : group;
            const size_t index = group >= n_labels ? i / LANDMARK_PERIOD % n_labels : i % 2 ? second : group;
            append(out, &out->source->train,
                   i % LANDMARK_PERIOD ? next_row(out, &out->train, index) : landmarks[group]);
        }
    }
}

static void append_training_rows(row_writer *out)
{
    const labelled_data *source = out->source;
    const row_set written = { .labels = out->labels, .x = out->x, .y = out->y };
    /* Equally many of each label, as a rare class would not be learned from so few rows. */
    uint32_t order[N_MIXED_ROWS];
    rng_permutation(&out->stream, order, N_MIXED_ROWS);
    for (size_t i = 0; i < N_MIXED_ROWS; i++)
        append(out, &source->train, next_row(out, &out->train, order[i] % out->n_labels));
    for (size_t i = 0; i < N_MIXED_ROWS; i++)
        append(out, &source->train, out->planted[order[i] % out->n_planted]);
    append_skewed_rows(out);
    for (size_t i = 0; i < N_AMBIGUOUS_ROWS; i++) {
        append(out, &written, 0);
        relabel_last(out, i % source->classes);
    }
    for (size_t i = 0; i < N_PLAIN_ROWS; i++) {
        append(out, &written, i);
        relabel_last(out, (out->labels[i] + wrong_shift(source, source->classes)) % source->classes);
    }
    for (size_t i = 0; i < N_PLAIN_ROWS; i++)
        append(out, &written,
               i % 2 ? (i + N_MIXED_ROWS / 2) % N_MIXED_ROWS : ROWS_SKEWED + LONE_CLIENT * MOST_CLIENT_ROWS);
}

static size_t append_test_rows(row_writer *out, size_t wanted, gboolean is_wrong, gboolean is_planted)
{
    const row_set *train = &out->source->train;
    const size_t count = is_planted ? out->n_planted : out->n_labels, n_rows = wanted / count * count;
    row_cursor cursor = out->test;
    for (size_t i = 0; i < n_rows; i++) {
        const size_t other = (i + wrong_shift(out->source, count)) % count;
        if (is_planted)
            append(out, train, out->planted[i % count]);
        else
            append(out, cursor.set, next_row(out, &cursor, i % count));
        if (is_wrong)
            relabel_last(out, is_planted ? train->labels[out->planted[other]] : out->labels_used[other]);
    }
    return n_rows;
}

probe_data *probe_rows_new(const labelled_data *source, uint64_t seed)
{
    const size_t capacity = PROBE_ROW_CAPACITY, x_size = data_x_size(source), y_size = data_y_size(source);
    probe_data *data = g_malloc(sizeof *data + capacity * (sizeof(uint32_t) + x_size + y_size));
    row_writer out = { source, rng_stream(seed, "probe rows", 0, 0), .train.set = &source->train,
                       .labels = (uint32_t *)(data + 1) };
    out.x = (uint8_t *)(out.labels + capacity);
    out.y = out.x + capacity * x_size;
    choose_labels(&out);
    *data = (probe_data){ .source = source, .seed = seed, .chance = 1.0 / (double)out.n_labels };
    out.test.set = choose_test_set(&out, &data->n_distinct_test_rows);
    for (size_t i = 0; i < out.n_labels; i++)
        out.train.last[i] = rng_below(&out.stream, source->train.n_rows);
    plant(&out);
    append_training_rows(&out);
    for (gboolean is_planted = FALSE; is_planted <= TRUE; is_planted++) {
        const size_t start = out.n_rows;
        const size_t n_right = append_test_rows(&out, RIGHT_TEST_ROWS, FALSE, is_planted);
        const size_t n_wrong = append_test_rows(&out, WRONG_TEST_ROWS, TRUE, is_planted);
        append_test_rows(&out, RIGHT_TEST_ROWS, FALSE, is_planted);
        probe_data_cut(data, &(row_set){ out.n_rows, out.labels, out.x, out.y }, is_planted, start, n_right,
                       n_wrong);
    }
    return data;
}
