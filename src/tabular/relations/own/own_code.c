#include "tabular/relations/own/own_code.h"

#include <math.h>
#include <string.h>

#include "tabular/subjects/adapter.h"

struct own_code {
    worker_pool *workers;
    double timeout;
};

own_code *own_code_new(const char *folder, double timeout)
{
    const worker_pool_options options = {
        .name = "your relation", .program.python_adapter = "relation", .folder = folder, .max_workers = 1
    };
    return g_memdup2(&(own_code){ worker_pool_new(&options), timeout }, sizeof(own_code));
}

void own_code_free(own_code *code)
{
    if (code)
        worker_pool_free(code->workers);
    g_free(code);
}

static const protocol_reply *ask(worker *taken, const GString *request, size_t n_blocks, double timeout,
                                 GError **error)
{
    const protocol_reply *reply = taken ? worker_ask(taken, request, timeout, error) : NULL;
    return reply && ((reply->kind == REPLY_RESULT && reply->n_blocks == n_blocks) ||
                     worker_reject_reply(taken, error))
               ? reply
               : NULL;
}

static json_t *load_on(worker *taken, const own_code *code, const char *target, GError **error)
{
    g_autoptr(GString) request = protocol_message_new("describe", (const char *const[]){ target, NULL });
    const protocol_reply *reply = ask(taken, request, 1, MAX(code->timeout, LEAST_SECONDS_TO_LOAD), error);
    json_t *description = reply ? json_loadb(reply->blocks->bytes, reply->blocks->size, 0, NULL) : NULL;
    if (reply && !description)
        worker_reject_reply(taken, error);
    return description;
}

json_t *own_code_describe(own_code *code, const char *target, GError **error)
{
    g_autoptr(worker) taken = worker_pool_take(code->workers, error);
    return load_on(taken, code, target, error);
}

/* The old texts and then the added ones, which the table keeps. NULL unless all are texts. */
static const char **extend_texts(data_table *keeper, const char *const *old, size_t n_old,
                                 const json_t *added)
{
    const char **texts = table_keep(keeper, g_new0(const char *, n_old + json_array_size(added) + 1));
    for (size_t i = 0; i < n_old + json_array_size(added); i++) {
        texts[i] = i < n_old
                       ? old[i]
                       : table_keep(keeper, g_strdup(json_string_value(json_array_get(added, i - n_old))));
        if (!texts[i])
            return NULL;
    }
    return texts;
}

static gboolean read_new_texts(data_table *table, const data_table *old, const json_t *added)
{
    const char **classes =
        extend_texts(table, old->classes, old->n_classes, json_object_get(added, "classes"));
    if (!classes)
        return FALSE;
    memcpy(table->classes, classes, table->n_classes * sizeof *classes);
    for (size_t i = 0; i < table->n_columns; i++) {
        table_column *column = &table->columns[i];
        const json_t *values = json_array_get(json_object_get(added, "values"), i);
        if (!json_array_size(values))
            continue;
        if (!column->nominal ||
            !(column->values = extend_texts(table, column->values, column->n_values, values)))
            return FALSE;
        column->n_values += json_array_size(values);
    }
    return TRUE;
}

/* Whoever reads a table trusts its indices. */
static gboolean is_in_range(const data_table *table)
{
    for (size_t row = 0; row < table->n_rows; row++) {
        if (table->labels[row] >= table->n_classes)
            return FALSE;
        for (size_t i = 0; i < table->n_columns; i++) {
            const double cell = table_row(table, row)[i];
            if (table->columns[i].nominal && !isnan(cell) &&
                !(cell >= 0 && cell < (double)table->columns[i].n_values))
                return FALSE;
        }
    }
    return TRUE;
}

static data_table *read_table(const protocol_block *blocks, const problem *state, gboolean on_training)
{
    const data_table *old = state->train;
    const size_t n_rows = on_training ? blocks[1].size / sizeof *old->labels : state->test->n_rows;
    g_autoptr(json_t) added = json_loadb(blocks[2].bytes, blocks[2].size, 0, NULL);
    if (!added || !n_rows || blocks[0].size != n_rows * old->n_columns * sizeof *old->cells)
        return NULL;
    g_autoptr(data_table) table = table_derive(
        old, n_rows, old->n_columns, old->n_classes + json_array_size(json_object_get(added, "classes")));
    memcpy(table->cells, blocks[0].bytes, blocks[0].size);
    if (on_training)
        memcpy(table->labels, blocks[1].bytes, n_rows * sizeof *table->labels);
    return read_new_texts(table, old, added) && is_in_range(table) ? g_steal_pointer(&table) : NULL;
}

data_table *own_code_change(own_code *code, const char *target, const problem *state, gboolean on_training,
                            uint64_t seed, GError **error)
{
    g_autofree char *seed_text = g_strdup_printf("%" G_GUINT64_FORMAT, seed);
    g_autoptr(GString) request = protocol_message_new(
        "change", (const char *const[]){ target, seed_text, task_name(state->task), NULL });
    data_table no_rows = *state->train;
    no_rows.n_rows = 0;
    learner_adapter_add_task(request, &(learner_task){ .train = on_training ? state->train : &no_rows,
                                                       .test = on_training ? &no_rows : state->test });
    g_autoptr(worker) taken = worker_pool_take(code->workers, error);
    /* The worker may be a new one, and its imports are not to count against the timeout. */
    g_autoptr(json_t) loaded = load_on(taken, code, target, error);
    const protocol_reply *reply = loaded ? ask(taken, request, 3, code->timeout, error) : NULL;
    data_table *changed = reply ? read_table(reply->blocks, state, on_training) : NULL;
    if (reply && !changed)
        worker_reject_reply(taken, error);
    return changed;
}
