#include "data/tables/table.h"

#include <math.h>
#include <string.h>

#include "base/system.h"

/* Only the table that made a store adds to it, so tables in other threads can share it without a lock. */
struct table_store {
    table_store *parent;
    GPtrArray *blocks;
};

static void store_release(table_store *store);

static void store_clear(void *data)
{
    table_store *store = data;
    g_ptr_array_unref(store->blocks);
    store_release(store->parent);
}

static void store_release(table_store *store)
{
    if (store)
        g_atomic_rc_box_release_full(store, store_clear);
}

void *table_keep(data_table *table, void *block)
{
    if (!table->made_store) {
        table_store *store = g_atomic_rc_box_new(table_store);
        *store = (table_store){ table->store, g_ptr_array_new_with_free_func(g_free) };
        table->store = store;
        table->made_store = TRUE;
    }
    g_ptr_array_add(table->store->blocks, block);
    return block;
}

/* calloc bypasses the allocator's cache of small blocks, and a case copies several small tables. */
static void *try_zeros(size_t count, size_t size)
{
    enum { SMALL = 1024 };
    void *block = count > SMALL / size ? NULL : g_try_malloc(MAX(count, 1) * size);
    return block ? memset(block, 0, MAX(count, 1) * size) : g_try_malloc0_n(count, size);
}

static data_table *table_try_new(size_t n_rows, size_t n_columns, size_t n_classes)
{
    size_t n_cells;
    if (!g_size_checked_mul(&n_cells, n_rows, n_columns))
        return NULL;
    g_autoptr(data_table) table = g_new(data_table, 1);
    /* Never empty, so that NULL means failure and memcpy always gets a real pointer. */
    *table = (data_table){
        .n_rows = n_rows,
        .n_columns = n_columns,
        .n_classes = n_classes,
        .cells = try_zeros(n_cells, sizeof(double)),
        .labels = try_zeros(n_rows, sizeof(uint32_t)),
        .columns = try_zeros(n_columns, sizeof(table_column)),
        .classes = try_zeros(n_classes, sizeof(const char *)),
        .label_name = "class",
    };
    return table->cells && table->labels && table->columns && table->classes ? g_steal_pointer(&table) : NULL;
}

data_table *table_new(size_t n_rows, size_t n_columns, size_t n_classes)
{
    data_table *table = table_try_new(n_rows, n_columns, n_classes);
    if (!table)
        g_error("no memory for a table of %zu rows and %zu columns", n_rows, n_columns);
    return table;
}

gboolean table_try_resize(data_table *table, size_t n_rows)
{
    const size_t n_cells = n_rows * table->n_columns;
    double *cells = g_try_renew(double, table->cells, n_cells + 1);
    if (!cells)
        return FALSE;
    table->cells = cells;
    if (!table->n_rows) /* Later, it would make each growth a copy. */
        system_prefer_huge_pages(cells, n_cells * sizeof *cells);
    uint32_t *labels = g_try_renew(uint32_t, table->labels, n_rows + 1);
    if (!labels)
        return FALSE;
    table->labels = labels;
    table->n_rows = n_rows;
    return TRUE;
}

void table_free(data_table *table)
{
    if (!table)
        return;
    store_release(table->store);
    g_free(table->cells);
    g_free(table->labels);
    g_free(table->columns);
    g_free(table->classes);
    g_free(table);
}

data_table *table_derive(const data_table *source, size_t n_rows, size_t n_columns, size_t n_classes)
{
    data_table *table = table_new(n_rows, n_columns, n_classes);
    memcpy(table->columns, source->columns, MIN(n_columns, source->n_columns) * sizeof *table->columns);
    memcpy(table->classes, source->classes, MIN(n_classes, source->n_classes) * sizeof *table->classes);
    table->label_name = source->label_name;
    table->store = source->store ? g_atomic_rc_box_acquire(source->store) : NULL;
    return table;
}

data_table *table_copy(const data_table *source)
{
    data_table *table = table_derive(source, source->n_rows, source->n_columns, source->n_classes);
    memcpy(table->cells, source->cells, source->n_rows * source->n_columns * sizeof *table->cells);
    memcpy(table->labels, source->labels, source->n_rows * sizeof *table->labels);
    return table;
}

data_table *table_take_rows(const data_table *source, const size_t *rows, size_t n_rows)
{
    data_table *table = table_derive(source, n_rows, source->n_columns, source->n_classes);
    for (size_t row = 0; row < n_rows; row++) {
        memcpy(table_row(table, row), table_row(source, rows[row]), source->n_columns * sizeof *table->cells);
        table->labels[row] = source->labels[rows[row]];
    }
    return table;
}

data_table *table_take_columns(const data_table *source, const size_t *columns, size_t n_columns)
{
    data_table *table = table_derive(source, source->n_rows, n_columns, source->n_classes);
    for (size_t column = 0; column < n_columns; column++)
        table->columns[column] = source->columns[columns[column]];
    for (size_t row = 0; row < source->n_rows; row++)
        for (size_t column = 0; column < n_columns; column++)
            table_row(table, row)[column] = table_row(source, row)[columns[column]];
    memcpy(table->labels, source->labels, source->n_rows * sizeof *table->labels);
    return table;
}

size_t table_count_missing(const data_table *table)
{
    size_t count = 0;
    for (size_t cell = 0; cell < table->n_rows * table->n_columns; cell++)
        count += isnan(table->cells[cell]) != 0;
    return count;
}

size_t *table_count_classes(const data_table *table)
{
    size_t *counts = g_new0(size_t, table->n_classes);
    for (size_t row = 0; row < table->n_rows; row++)
        if (table->labels[row] != TABLE_NO_LABEL)
            counts[table->labels[row]]++;
    return counts;
}
