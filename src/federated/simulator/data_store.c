#include "federated/simulator/data_store.h"

#include <libdeflate.h>
#include <pthread.h>
#include <string.h>

#include "data/rows/partition.h"
#include "federated/config/dataset.h"
#include "federated/simulator/model_fit.h"
#include "federated/subjects/framework.h"

struct data_store {
    const char *folder;
    suite_options options;
    pthread_mutex_t lock;
    GHashTable *data_sets, *partitions, *relabelled;
    GPtrArray *notes; /* Borrowed from the data sets. */
};

data_store *data_store_new(const char *folder, const suite_options *options)
{
    data_store *store = g_new(data_store, 1);
    *store = (data_store){
        .folder = folder,
        .options = *options,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .relabelled = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .notes = g_ptr_array_new(),
        .data_sets =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)labelled_data_free),
        .partitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)partition_free),
    };
    return store;
}

void data_store_free(data_store *store)
{
    g_hash_table_unref(store->data_sets);
    g_ptr_array_unref(store->notes);
    g_hash_table_unref(store->partitions);
    g_hash_table_unref(store->relabelled);
    g_free(store);
}

/* A CRC, as every run pays for this, and a data set is tens of megabytes. */
static void add_to_inputs(fingerprint *inputs, const char *name, const labelled_data *data)
{
    uint32_t crc = 0;
    const row_set sets[] = { data->train, data->test };
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
        crc = libdeflate_crc32(crc, sets[i].labels, sets[i].n_rows * sizeof *sets[i].labels);
        crc = libdeflate_crc32(crc, sets[i].x, sets[i].n_rows * data_x_size(data));
    }
    g_autofree char *part = g_strconcat("the data set ", name, NULL);
    fingerprint_add(inputs, part, &crc, sizeof crc);
}

static const labelled_data *find_data(data_store *store, const run_spec *spec, GError **error)
{
    g_autofree char *key = dataset_identity(spec);
    labelled_data *data = g_hash_table_lookup(store->data_sets, key);
    if (data)
        return data;
    if (!(data = dataset_load(spec, store->folder, &store->options, error))) {
        node_locate_error(run_spec_where(spec, KEY_DATASET), error);
        return NULL;
    }
    if (store->options.inputs && spec->keys[KEY_DATASET].text)
        add_to_inputs(store->options.inputs, spec->keys[KEY_DATASET].text, data);
    for (guint i = 0; data->notes && i < data->notes->len; i++)
        if (!g_ptr_array_find_with_equal_func(store->notes, data->notes->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(store->notes, data->notes->pdata[i]);
    g_hash_table_insert(store->data_sets, g_steal_pointer(&key), data);
    return data;
}

const labelled_data *data_store_load(data_store *store, const run_spec *spec, GError **error)
{
    pthread_mutex_lock(&store->lock);
    const labelled_data *data = find_data(store, spec, error);
    pthread_mutex_unlock(&store->lock);
    return data;
}

void data_store_add_notes(const data_store *store, findings *found)
{
    for (guint i = 0; i < store->notes->len; i++)
        findings_note(found, "%s", (const char *)store->notes->pdata[i]);
}

static const partition *find_shards(data_store *store, const run_spec *spec, GError **error)
{
    const partition_spec how = { .kind = (partition_kind)spec->keys[KEY_DISTRIBUTION].integer,
                                 .n_shards = spec->keys[KEY_PARTITIONS].integer,
                                 .dirichlet_alpha = spec->keys[KEY_DIRICHLET_ALPHA].real,
                                 .classes_per_shard = spec->keys[KEY_CLASSES_PER_PARTITION].integer,
                                 .seed = spec->keys[KEY_PARTITION_SEED].integer };
    g_autofree char *key =
        g_strdup_printf("%p %d %zu %a %zu %" G_GUINT64_FORMAT, (const void *)spec->data, how.kind,
                        how.n_shards, how.dirichlet_alpha, how.classes_per_shard, how.seed);
    partition *shards = g_hash_table_lookup(store->partitions, key);
    if (shards)
        return shards;
    if ((shards = partition_new(spec->data, &how, error)))
        g_hash_table_insert(store->partitions, g_steal_pointer(&key), shards);
    else
        node_locate_error(run_spec_where(spec, how.kind == PARTITION_IID ? KEY_PARTITIONS : KEY_DISTRIBUTION),
                          error);
    return shards;
}

static int by_label(const void *left, const void *right, void *labels)
{
    const uint32_t a = ((const uint32_t *)labels)[*(const uint32_t *)left];
    const uint32_t b = ((const uint32_t *)labels)[*(const uint32_t *)right];
    return (a > b) - (a < b);
}

/* Client k gets k + 1 parts of the rows. Every other row is sorted by label first: clients that differ show
 * up a wrong weighting, which alike ones would hide, and the unsorted half leaves each client every class. */
static void regroup(run_spec *spec, const uint32_t *rows)
{
    const size_t n = spec->n_training_rows, n_sorted = n / 2;
    g_autofree uint32_t *sorted = g_memdup2(rows, n_sorted * sizeof *rows);
    g_qsort_with_data(sorted, (int)n_sorted, sizeof *sorted, by_label, (void *)spec->data->train.labels);
    spec->pooled_rows = g_new(uint32_t, n);
    for (size_t i = 0; i < n; i++)
        spec->pooled_rows[i] = i % 2 ? sorted[i / 2] : rows[n_sorted + i / 2];

    const size_t n_parts = spec->n_clients * (spec->n_clients + 1) / 2;
    for (size_t k = 0, start = 0; k < spec->n_clients; k++) {
        const size_t end = n * ((k + 1) * (k + 2) / 2) / n_parts;
        spec->clients[k] = (client){ k, end - start, spec->pooled_rows + start };
        start = end;
    }
}

client_choice *client_choice_new(const labelled_data *data, size_t n_clients, size_t n_rows)
{
    client_choice *chosen =
        g_malloc0(sizeof *chosen + n_clients * sizeof(client) + n_rows * sizeof(uint32_t));
    chosen->data = data;
    chosen->rows = (uint32_t *)(chosen->clients + n_clients);
    return chosen;
}

void client_choice_add(client_choice *chosen, unsigned id, const uint32_t *rows, size_t n_rows)
{
    chosen->clients[chosen->n_clients++] =
        (client){ id, n_rows, memcpy(chosen->rows + chosen->n_rows, rows, n_rows * sizeof *rows) };
    chosen->n_rows += n_rows;
    chosen->digest = hash_digest(chosen->digest + id, rows, n_rows * sizeof *rows);
}

/* `shards` is NULL for clients that were chosen. */
static void deal_rows(run_spec *spec, const partition *shards)
{
    const client_choice *chosen = spec->layout.chosen;
    spec->n_training_rows = shards ? shards->starts[spec->keys[KEY_CLIENTS].integer] : chosen->n_rows;
    spec->clients = g_new(client, spec->n_clients);
    if (spec->layout.regrouped)
        regroup(spec, shards ? shards->rows : chosen->rows);
    for (size_t k = 0; !spec->layout.regrouped && k < spec->n_clients; k++)
        spec->clients[k] = shards ? (client){ k, shards->starts[k + 1] - shards->starts[k],
                                              shards->rows + shards->starts[k] }
                                  : chosen->clients[k];
    for (size_t k = 0; spec->layout.reversed && k < spec->n_clients / 2; k++) {
        const client first = spec->clients[k];
        spec->clients[k] = spec->clients[spec->n_clients - 1 - k];
        spec->clients[spec->n_clients - 1 - k] = first;
    }
}

static const labelled_data *relabel(data_store *store, const labelled_data *data)
{
    if (!g_hash_table_contains(store->relabelled, data))
        g_hash_table_insert(store->relabelled, (void *)data, labelled_data_relabel(data));
    return g_hash_table_lookup(store->relabelled, data);
}

static gboolean bind_clients(data_store *store, run_spec *spec, GError **error)
{
    if (spec->layout.chosen) {
        spec->data = spec->layout.chosen->data;
        deal_rows(spec, NULL);
        return TRUE;
    }
    const gboolean is_natural = spec->keys[KEY_DISTRIBUTION].integer == PARTITION_NATURAL;
    if (!is_natural && spec->keys[KEY_CLIENTS].integer > spec->keys[KEY_PARTITIONS].integer)
        return FAIL_AT(
            run_spec_where(spec, spec->keys[KEY_CLIENTS].node ? KEY_CLIENTS : KEY_PARTITIONS), error,
            "num_clients is %.0f but dataset_partitions is %.0f, and each client needs a shard of its "
            "own; raise dataset_partitions",
            spec->keys[KEY_CLIENTS].real, spec->keys[KEY_PARTITIONS].real);
    spec->data = find_data(store, spec, error);
    const partition *shards = spec->data ? find_shards(store, spec, error) : NULL;
    if (!shards)
        return FALSE;
    if ((size_t)spec->keys[KEY_CLIENTS].integer > shards->n_shards)
        return FAIL_AT(run_spec_where(spec, KEY_CLIENTS), error,
                       "num_clients is %.0f, but the natural partition has only %zu; lower it, or remove it",
                       spec->keys[KEY_CLIENTS].real, shards->n_shards);
    deal_rows(spec, shards);
    return TRUE;
}

gboolean data_store_bind(data_store *store, run_spec *spec, GError **error)
{
    if (spec->clients)
        return TRUE;
    pthread_mutex_lock(&store->lock);
    const gboolean has_clients = bind_clients(store, spec, error);
    if (has_clients && spec->layout.relabelled)
        spec->data = relabel(store, spec->data);
    pthread_mutex_unlock(&store->lock);
    if (!has_clients)
        return FALSE;
    spec->n_test_rows = MIN(spec->data->test.n_rows, (size_t)spec->keys[KEY_TEST_ROWS].integer);
    spec->batch_size = spec->keys[KEY_BATCH_SIZE].integer;
    if (run_spec_can(spec, SUBJECT_OWNS_MODEL))
        return TRUE;
    if (!model_fit_to_data(spec, error))
        return FALSE;
    for (plugin *each = spec->plugins; each != spec->plugins + spec->n_plugins; each++)
        if (each->def->prepare && !each->def->prepare(each, spec, error))
            return FALSE;
    return TRUE;
}
