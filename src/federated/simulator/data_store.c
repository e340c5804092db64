#include "federated/simulator/data_store.h"

#include <libdeflate.h>
#include <pthread.h>
#include <string.h>

#include "base/files.h"
#include "data/images/partition.h"
#include "federated/subjects/framework.h"

struct data_store {
    const char *folder;
    suite_options options;
    pthread_mutex_t lock;
    GHashTable *images, *partitions, *relabelled;
};

data_store *data_store_new(const char *folder, const suite_options *options)
{
    data_store *store = g_new(data_store, 1);
    *store = (data_store){
        .folder = folder,
        .options = *options,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .relabelled = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .images = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)image_data_free),
        .partitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)partition_free),
    };
    return store;
}

void data_store_free(data_store *store)
{
    g_hash_table_unref(store->images);
    g_hash_table_unref(store->partitions);
    g_hash_table_unref(store->relabelled);
    g_free(store);
}

static image_data *read_own_images(const data_store *store, const config_node *files, GError **error)
{
    g_autofree char *x = files_resolve(store->folder, node_get(files, "x")->text);
    g_autofree char *y = files_resolve(store->folder, node_get(files, "y")->text);
    g_autofree char *test_x = files_resolve(store->folder, node_get(files, "test_x")->text);
    g_autofree char *test_y = files_resolve(store->folder, node_get(files, "test_y")->text);
    return image_data_read(&(image_files){ x, y, test_x, test_y }, error);
}

/* A CRC, as every run pays for this, and a data set is tens of megabytes. */
static void add_to_inputs(fingerprint *inputs, const char *name, const image_data *data)
{
    uint32_t crc = 0;
    const image_set sets[] = { data->train, data->test };
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
        crc = libdeflate_crc32(crc, sets[i].labels, sets[i].n_rows * sizeof *sets[i].labels);
        crc = libdeflate_crc32(crc, sets[i].pixels, sets[i].n_rows * data->channels * 32 * 32);
    }
    g_autofree char *part = g_strconcat("the data set ", name, NULL);
    fingerprint_add(inputs, part, &crc, sizeof crc);
}

static gboolean bind_images(data_store *store, run_spec *spec, GError **error)
{
    const param_value *dataset = &spec->keys[KEY_DATASET];
    g_autofree char *key = dataset->text ? g_strdup(dataset->text) : node_to_text(dataset->node);
    if ((spec->data = g_hash_table_lookup(store->images, key)))
        return TRUE;
    image_data *data = dataset->text
                           ? image_data_load(dataset->text, store->options.pool, store->options.bar, error)
                           : read_own_images(store, dataset->node, error);
    if (!data)
        return node_locate_error(run_spec_where(spec, KEY_DATASET), error);
    if (store->options.inputs && dataset->text)
        add_to_inputs(store->options.inputs, dataset->text, data);
    g_hash_table_insert(store->images, g_steal_pointer(&key), data);
    spec->data = data;
    return TRUE;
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

client_choice *client_choice_new(const image_data *data, size_t n_clients, size_t n_rows)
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

/* It shares the original's pixels and test rows. */
static const image_data *relabel(data_store *store, const image_data *data)
{
    image_data *other = g_hash_table_lookup(store->relabelled, data);
    if (other)
        return other;
    other = g_malloc(sizeof *other + data->train.n_rows * sizeof(uint32_t));
    uint32_t *labels = (uint32_t *)(other + 1);
    for (size_t row = 0; row < data->train.n_rows; row++)
        labels[row] = (data->train.labels[row] + 1) % data->classes;
    *other = *data;
    other->train.labels = labels;
    g_hash_table_insert(store->relabelled, (void *)data, other);
    return other;
}

static gboolean bind_clients(data_store *store, run_spec *spec, GError **error)
{
    if (spec->layout.chosen) {
        spec->data = spec->layout.chosen->data;
        deal_rows(spec, NULL);
        return TRUE;
    }
    if (spec->keys[KEY_CLIENTS].integer > spec->keys[KEY_PARTITIONS].integer)
        return FAIL_AT(
            run_spec_where(spec, spec->keys[KEY_CLIENTS].node ? KEY_CLIENTS : KEY_PARTITIONS), error,
            "num_clients is %.0f but dataset_partitions is %.0f, and each client needs a shard of its "
            "own; raise dataset_partitions",
            spec->keys[KEY_CLIENTS].real, spec->keys[KEY_PARTITIONS].real);
    const partition *shards = bind_images(store, spec, error) ? find_shards(store, spec, error) : NULL;
    if (!shards)
        return FALSE;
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
    if (spec->model_source == MODEL_BUILT_IN)
        spec->model =
            nn_model_describe(spec->keys[KEY_MODEL].integer, spec->data->channels, spec->data->classes);
    for (plugin *each = spec->plugins; each != spec->plugins + spec->n_plugins; each++)
        if (each->def->prepare && !each->def->prepare(each, spec, error))
            return FALSE;
    return TRUE;
}
