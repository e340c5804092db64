/* What a run gives: named arrays in one flat block. It holds no pointers, so the journal and other ranks can
 * store and send it without knowing what it means. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum { ITEMS_UINT32, ITEMS_FLOAT32, ITEMS_FLOAT64, ITEMS_TEXT } item_type;

/* A view of an array in an output. */
typedef struct {
    const void *items; /* NULL if there is no such array. */
    size_t count;
    item_type type;
} output_array;

/* An output while it is written. g_byte_array_free_to_bytes finishes it. */
typedef GByteArray output_writer;

enum { OUTPUT_NAME_SIZE = 16 }; /* With the NUL. */

/* The text of a run that failed part way, and whose output holds what it had by then. */
#define OUTPUT_FAILURE "failure"

/* The numbers are only a guess at what will be added. */
output_writer *output_new(size_t n_arrays, size_t n_bytes);

/* Appends a copy of `items`, or zeros if that is NULL. The pointer lasts until the next array is added. */
void *output_add(output_writer *output, const char *name, item_type type, const void *items, size_t count);
void output_add_text(output_writer *output, const char *name, const char *text);

output_array output_find(GBytes *output, const char *name);
const char *output_text(GBytes *output, const char *name);

/* The items of an array that was added before, to be changed; NULL if there is none. */
void *output_edit(output_writer *output, const char *name);

size_t output_array_size(const output_array *array); /* In bytes. */

/* Of an array of floats. */
static inline double output_array_at(const output_array *array, size_t index)
{
    return array->type == ITEMS_FLOAT64 ? ((const double *)array->items)[index]
                                        : ((const float *)array->items)[index];
}
