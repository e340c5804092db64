#include "tabular/problem.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

problem *problem_new(data_table *train, data_table *test)
{
    problem *state = g_new(problem, 1);
    *state = (problem){ .input.type = &problem_type,
                        .train = train,
                        .test = test,
                        .train_ids = g_new(uint32_t, train->n_rows),
                        .rows = g_new(test_row, test->n_rows) };
    for (uint32_t row = 0; row < train->n_rows; row++)
        state->train_ids[row] = row;
    for (uint32_t row = 0; row < test->n_rows; row++) {
        state->rows[row] =
            (test_row){ .id = row, .source_row = row, .truth = test->labels[row], .expected = ROW_UNCHECKED };
        test->labels[row] = TABLE_NO_LABEL;
    }
    return state;
}

problem *problem_copy(const problem *source)
{
    problem *state = g_memdup2(source, sizeof *source);
    state->input.digest = 0;
    state->train = table_copy(source->train);
    state->test = table_copy(source->test);
    state->train_ids = g_memdup2(source->train_ids, source->train->n_rows * sizeof *source->train_ids);
    state->weights = g_memdup2(source->weights, source->train->n_rows * sizeof *source->weights);
    state->rows = g_memdup2(source->rows, source->test->n_rows * sizeof *source->rows);
    return state;
}

void problem_free(problem *state)
{
    if (!state)
        return;
    table_free(state->train);
    table_free(state->test);
    g_free(state->train_ids);
    g_free(state->weights);
    g_free(state->rows);
    g_free(state);
}

static void replace_table(data_table **table, data_table *replacement)
{
    table_free(*table);
    *table = replacement;
}

/* Frees `items`. */
static void *take_items(void *items, size_t size, const size_t *picks, size_t n_picks)
{
    char *taken = g_malloc_n(n_picks, size);
    for (size_t i = 0; i < n_picks; i++)
        memcpy(taken + i * size, (char *)items + picks[i] * size, size);
    g_free(items);
    return taken;
}

void problem_take_train_rows(problem *state, const size_t *rows, size_t n_rows)
{
    replace_table(&state->train, table_take_rows(state->train, rows, n_rows));
    state->train_ids = take_items(state->train_ids, sizeof *state->train_ids, rows, n_rows);
    if (state->weights)
        state->weights = take_items(state->weights, sizeof *state->weights, rows, n_rows);
}

void problem_take_test_rows(problem *state, const size_t *rows, size_t n_rows)
{
    replace_table(&state->test, table_take_rows(state->test, rows, n_rows));
    state->rows = take_items(state->rows, sizeof *state->rows, rows, n_rows);
}

void problem_take_columns(problem *state, const size_t *columns, size_t n_columns)
{
    replace_table(&state->train, table_take_columns(state->train, columns, n_columns));
    replace_table(&state->test, table_take_columns(state->test, columns, n_columns));
}

void problem_append_train_rows(problem *state, const size_t *rows, size_t n_rows)
{
    const size_t n_old = state->train->n_rows;
    g_autofree size_t *all = g_new(size_t, n_old + n_rows);
    for (size_t row = 0; row < n_old + n_rows; row++)
        all[row] = row < n_old ? row : rows[row - n_old];
    problem_take_train_rows(state, all, n_old + n_rows);
    for (size_t row = n_old; row < n_old + n_rows; row++)
        state->train_ids[row] = ~state->train_ids[row] * 2654435761U;
}

void problem_spell_out_weights(problem *state)
{
    g_autofree double *weights = g_steal_pointer(&state->weights);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t row = 0; row < state->train->n_rows; row++)
        for (size_t copy = 0; copy < (size_t)weights[row]; copy++)
            g_array_append_val(rows, row);
    problem_take_train_rows(state, (size_t *)rows->data, rows->len);
}

static gboolean has_column(const data_table *table, const char *name)
{
    for (size_t column = 0; column < table->n_columns; column++)
        if (g_str_equal(table->columns[column].name, name))
            return TRUE;
    return g_str_equal(table->label_name, name);
}

void problem_insert_column(problem *state, size_t position, size_t like, const char *stem)
{
    char *name = g_strdup(stem);
    for (unsigned number = 2; has_column(state->train, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s_%u", stem, number);
    }
    const size_t n_columns = state->train->n_columns + 1;
    g_autofree size_t *columns = g_new(size_t, n_columns);
    for (size_t column = 0; column < n_columns; column++)
        columns[column] = column == position ? like : column - (column > position);
    problem_take_columns(state, columns, n_columns);
    state->train->columns[position].name = table_keep(state->train, name);
    state->test->columns[position].name = name;
}

static char *unused_class_name(const data_table *table)
{
    gint64 largest = -1, number;
    gboolean all_integers = TRUE;
    for (size_t label = 0; all_integers && label < table->n_classes; label++)
        if ((all_integers = g_ascii_string_to_signed(table->classes[label], 10, G_MININT32, G_MAXINT64 / 2,
                                                     &number, NULL)))
            largest = MAX(largest, number);
    if (all_integers)
        return g_strdup_printf("%" G_GINT64_FORMAT, largest + 1);
    for (size_t suffix = table->n_classes + 1;; suffix++) {
        g_autofree char *name = g_strdup_printf("class_%zu", suffix);
        gboolean used = FALSE;
        for (size_t label = 0; label < table->n_classes; label++)
            used |= g_str_equal(table->classes[label], name);
        if (!used)
            return g_steal_pointer(&name);
    }
}

uint32_t problem_add_class(problem *state)
{
    data_table *train = state->train;
    const char *name = table_keep(train, unused_class_name(train));
    train->classes = g_renew(const char *, train->classes, train->n_classes + 1);
    train->classes[train->n_classes] = name;
    return train->n_classes++;
}

size_t problem_present_classes(const problem *state, uint32_t *out)
{
    const data_table *train = state->train;
    g_autofree guint8 *present = g_new0(guint8, train->n_classes);
    for (size_t row = 0; row < train->n_rows; row++)
        present[train->labels[row]] |= !state->weights || state->weights[row] > 0;
    size_t count = 0;
    for (uint32_t label = 0; label < train->n_classes; label++) {
        if (present[label] && out)
            out[count] = label;
        count += present[label];
    }
    return count;
}

void problem_expect(problem *state, answers source)
{
    for (uint32_t row = 0; row < state->test->n_rows; row++)
        state->rows[row] = (test_row){ .id = state->rows[row].id,
                                       .source_row = row,
                                       .truth = state->rows[row].truth,
                                       .expected = source.labels[row],
                                       .tie = source.ties[row] };
}

size_t count_nominal(const data_table *table)
{
    size_t count = 0;
    for (size_t column = 0; column < table->n_columns; column++)
        count += table->columns[column].nominal != 0;
    return count;
}

moments moments_of(const double *values, size_t count, size_t stride)
{
    moments found = { .least = INFINITY, .most = -INFINITY, .are_whole = TRUE };
    double n_present = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = values[i * stride], step = value - found.mean;
        if (!isfinite(value))
            continue;
        found.mean += step / ++n_present;
        squares += step * (value - found.mean);
        found.least = fmin(found.least, value);
        found.most = fmax(found.most, value);
        found.are_whole &= value == round(value);
    }
    found.deviation = n_present > 0 ? sqrt(squares / n_present) : 0;
    return found;
}

moments column_moments(const data_table *table, size_t column)
{
    return moments_of(table->cells + column, table->n_rows, table->n_columns);
}

moments target_moments(const data_table *table)
{
    g_autofree double *values = g_new(double, table->n_rows + 1);
    for (size_t row = 0; row < table->n_rows; row++)
        values[row] = class_value(table, table->labels[row]);
    return moments_of(values, table->n_rows, 1);
}

void map_targets(data_table *table, double factor, double offset, gboolean rounds)
{
    g_autoptr(GHashTable) first_with = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree uint32_t *images = g_new(uint32_t, table->n_classes);
    size_t n_classes = 0;
    for (uint32_t label = 0; label < table->n_classes; label++) {
        const double value = factor * class_value(table, label) + offset;
        char *text = table_keep(table, g_strdup(text_from_double(rounds ? round(value) + 0.0 : value).text));
        if (!g_hash_table_contains(first_with, text)) {
            g_hash_table_insert(first_with, text, GSIZE_TO_POINTER(n_classes));
            table->classes[n_classes++] = text;
        }
        images[label] = GPOINTER_TO_SIZE(g_hash_table_lookup(first_with, text));
    }
    table->n_classes = n_classes;
    for (size_t row = 0; row < table->n_rows; row++)
        table->labels[row] = images[table->labels[row]];
}
