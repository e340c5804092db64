#include "data/rows/targets.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "data/rows/ranks.h"

enum { FEW_CLASSES = 10, N_RANGES = 10, MOST_OUTPUTS = 1 << 24 };

gboolean numbers_look_like_classes(const double *sorted, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (sorted[i] != trunc(sorted[i]))
            return FALSE;
    return count <= FEW_CLASSES || (sorted[0] == 0 && sorted[count - 1] == (double)count - 1);
}

/* The rows of y, put in order. */
typedef struct {
    size_t n_rows, width, n_distinct;
    uint32_t *ranks, *order;
    double *values; /* Of numbers: each row's mean or, if all are one-hot, the place of its 1. */
    double least, most;
    gboolean is_one_hot, is_whole;
} survey;

static void survey_clear(survey *seen)
{
    g_free(seen->ranks);
    g_free(seen->order);
    g_free(seen->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(survey, survey_clear)

static void survey_numbers(survey *seen, const npy_array *y)
{
    g_autofree double *row = g_new(double, seen->width);
    g_autofree double *hot_places = g_new0(double, seen->n_rows);
    seen->values = g_new0(double, seen->n_rows);
    seen->is_one_hot = seen->width > 1 && y->n_dims == 2;
    seen->is_whole = TRUE;
    for (size_t i = 0; i < seen->n_rows; i++) {
        npy_to_double(y, i * seen->width, seen->width, row);
        size_t n_ones = 0, n_zeros = 0;
        for (size_t k = 0; k < seen->width; k++) {
            seen->values[i] += row[k] / (double)seen->width;
            seen->least = fmin(seen->least, row[k]);
            seen->most = fmax(seen->most, row[k]);
            seen->is_whole &= row[k] == trunc(row[k]);
            n_ones += row[k] == 1;
            n_zeros += row[k] == 0;
            hot_places[i] += row[k] == 1 ? (double)k : 0;
        }
        seen->is_one_hot &= n_ones == 1 && n_zeros == seen->width - 1;
    }
    if (seen->is_one_hot)
        memcpy(seen->values, hot_places, seen->n_rows * sizeof *hot_places);
    /* Rows of equal sums, such as shares, are told apart by their first value. */
    const gboolean by_value = seen->width == 1 || seen->is_one_hot;
    seen->ranks = by_value ? rank_numbers(seen->values, seen->n_rows, &seen->n_distinct, seen->order)
                           : rank_rows(y, &seen->n_distinct, seen->order);
}

static gboolean floats_look_like_classes(const survey *seen)
{
    g_autofree double *distinct = g_new0(double, seen->n_distinct);
    for (size_t i = 0; i < seen->n_rows; i++)
        distinct[seen->ranks[i]] = seen->values[i];
    return numbers_look_like_classes(distinct, seen->n_distinct);
}

static target_kind kind_of(const survey *seen, const npy_array *y, target_reading reading)
{
    if (seen->width > 1 && (!seen->is_one_hot || reading == READ_AS_NUMBERS))
        return TARGET_OTHER;
    const gboolean may_be_number = seen->values && seen->width == 1;
    if (may_be_number && (reading == READ_AS_NUMBERS ||
                          (reading == READ_AS_IT_LOOKS && y->kind == 'f' && !floats_look_like_classes(seen))))
        return TARGET_NUMBER;
    return seen->n_distinct <= DATA_MAX_CLASSES ? TARGET_CLASS : TARGET_OTHER;
}

static unsigned count_outputs(const survey *seen, const npy_array *y, target_kind kind)
{
    const gboolean are_ids = seen->values && seen->is_whole && seen->most < MOST_OUTPUTS;
    if (kind == TARGET_NUMBER || (seen->width > 1 && (y->kind == 'f' || seen->most <= 1)))
        return seen->width;
    /* Among several ids a row, a negative one is padding. */
    return are_ids && (seen->least >= 0 || seen->width > 1) ? (unsigned)seen->most + 1 : seen->n_distinct;
}

/* Ranges of about equally many rows. Equal targets share one, and there are at least two. */
static unsigned merge_into_ranges(survey *seen)
{
    unsigned range = 0;
    uint32_t last_rank = 0;
    for (size_t i = 0, start = 0; i < seen->n_rows; i++) {
        uint32_t *rank = &seen->ranks[seen->order[i]];
        const gboolean is_full = (i - start) * N_RANGES >= seen->n_rows;
        if (*rank != last_rank && (is_full || (range == 0 && *rank == seen->n_distinct - 1))) {
            range++;
            start = i;
        }
        last_rank = *rank;
        *rank = range;
    }
    return range + 1;
}

static uint8_t *find_typical_rows(const survey *seen, const npy_array *y, size_t n_labels)
{
    const size_t size = seen->width * y->item_size;
    const uint8_t *rows = g_bytes_get_data(y->data, NULL);
    uint8_t *typical = g_malloc(n_labels * size);
    for (size_t label = 0, start = 0, end = 0; label < n_labels; label++, start = end) {
        while (end < seen->n_rows && seen->ranks[seen->order[end]] == label)
            end++;
        memcpy(typical + label * size, rows + seen->order[(start + end) / 2] * size, size);
    }
    return typical;
}

uint32_t *targets_label(labelled_data *data, const npy_array *y, target_reading reading, const char *name,
                        GError **error)
{
    g_auto(survey) seen = { .n_rows = y->shape[0],
                            .width = y->n_items / y->shape[0],
                            .order = g_new(uint32_t, y->shape[0]),
                            .least = INFINITY,
                            .most = -INFINITY };
    if (npy_holds_numbers(y))
        survey_numbers(&seen, y);
    else
        seen.ranks = rank_rows(y, &seen.n_distinct, seen.order);
    const char *problem =
        seen.n_distinct < 2 ? "every row has the same target, so there is nothing to learn"
        : reading == READ_AS_NUMBERS && !seen.values ? "holds no numbers, but the task is regression"
        : seen.values && seen.width == 1 &&
                !(isfinite(seen.values[seen.order[0]]) && isfinite(seen.values[seen.order[seen.n_rows - 1]]))
            ? "a training or test target is NaN or infinite; leave such rows out"
            : NULL;
    if (problem) {
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: %s", name, problem);
        return NULL;
    }
    data->target = kind_of(&seen, y, reading);
    data->n_outputs = count_outputs(&seen, y, data->target);
    data->classes = data->target == TARGET_CLASS ? seen.n_distinct : merge_into_ranges(&seen);
    data->typical_y = find_typical_rows(&seen, y, data->classes);
    data->target_scale = 1;
    return g_steal_pointer(&seen.ranks);
}
