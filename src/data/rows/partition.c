/* Each kind of partition only says which shard owns each row. */
#include "data/rows/partition.h"

#include <math.h>

#include "base/error.h"
#include "base/rng.h"
#include "base/stable_math.h"
#include "base/text.h"
#include "data/rows/fixed_shuffle.h"

enum { DIRICHLET_MIN_ROWS = 10, DIRICHLET_MAX_TRIES = 100 };

/* Fewer tries are made where each takes so many draws that a refusal would keep the user waiting. */
#define DIRICHLET_MAX_DRAWS ((size_t)5000000)

void partition_free(partition *shards)
{
    if (!shards)
        return;
    g_free(shards->starts);
    g_free(shards->rows);
    g_free(shards);
}

static size_t group_size(const partition *groups, size_t group)
{
    return groups->starts[group + 1] - groups->starts[group];
}

/* The positions of each key, in order. Keys of n_groups and above are left out. */
static partition *group_by(const uint32_t *keys, size_t n_keys, size_t n_groups)
{
    partition *groups = g_new(partition, 1);
    *groups = (partition){ n_groups, g_new0(size_t, n_groups + 1), g_new0(uint32_t, n_keys) };
    for (size_t i = 0; i < n_keys; i++)
        if (keys[i] < n_groups)
            groups->starts[keys[i]]++;
    for (size_t g = 1; g <= n_groups; g++)
        groups->starts[g] += groups->starts[g - 1];
    for (size_t i = n_keys; i-- > 0;)
        if (keys[i] < n_groups)
            groups->rows[--groups->starts[keys[i]]] = i;
    return groups;
}

/* Where a piece starts when `total` is cut into near-equal pieces, the larger ones first. */
static size_t even_cut(size_t total, size_t n_pieces, size_t piece)
{
    return piece * (total / n_pieces) + MIN(piece, total % n_pieces);
}

static void deal_iid(size_t n_rows, size_t n_shards, uint32_t *owners)
{
    for (size_t shard = 0, row = 0; shard < n_shards; shard++)
        for (const size_t end = even_cut(n_rows, n_shards, shard + 1); row < end; row++)
            owners[row] = shard;
}

/* Marsaglia and Tsang's method. In logarithms, as with a small alpha the draws themselves underflow. */
static double log_of_gamma_draw(rng *stream, double alpha)
{
    const double boost = alpha < 1 ? stable_log(1 - rng_uniform(stream)) / MAX(alpha, 1e-300) : 0;
    const double d = (alpha < 1 ? alpha + 1 : alpha) - 1.0 / 3, c = 1 / (3 * sqrt(d));
    for (;;) {
        const double x = rng_gaussian(stream), root = 1 + c * x, v = root * root * root;
        if (v > 0 && stable_log(1 - rng_uniform(stream)) < x * x / 2 + d * (1 - v + stable_log(v)))
            return stable_log(d) + stable_log(v) + boost;
    }
}

/* Running totals of one Dirichlet draw, ending with exactly 1. */
static void draw_cumulative_shares(rng *stream, double alpha, double *shares, size_t n)
{
    double largest = -INFINITY, total = 0;
    for (size_t i = 0; i < n; i++) {
        shares[i] = log_of_gamma_draw(stream, alpha);
        largest = MAX(largest, shares[i]);
    }
    for (size_t i = 0; i < n; i++)
        shares[i] = total += stable_exp(shares[i] - largest);
    for (size_t i = 0; i < n; i++)
        shares[i] /= total;
}

static gboolean try_dirichlet(const partition *classes, const partition_spec *spec, size_t try,
                              uint32_t *owners)
{
    g_autofree double *shares = g_new(double, spec->n_shards);
    g_autofree size_t *sizes = g_new0(size_t, spec->n_shards);
    for (size_t label = 0; label < classes->n_shards; label++) {
        const uint32_t *rows = classes->rows + classes->starts[label];
        const size_t n_rows = group_size(classes, label);
        rng stream = rng_stream(spec->seed, "dirichlet shares", try, label);
        draw_cumulative_shares(&stream, spec->dirichlet_alpha, shares, spec->n_shards);
        for (size_t shard = 0, i = 0; shard < spec->n_shards; shard++)
            for (const size_t end = (size_t)(shares[shard] * (double)n_rows); i < end; i++, sizes[shard]++)
                owners[rows[i]] = shard;
    }
    for (size_t shard = 0; shard < spec->n_shards; shard++)
        if (sizes[shard] < DIRICHLET_MIN_ROWS)
            return FALSE;
    return TRUE;
}

static gboolean deal_dirichlet(const partition *classes, size_t n_rows, const partition_spec *spec,
                               uint32_t *owners, GError **error)
{
    if (!(spec->dirichlet_alpha > 0 && isfinite(spec->dirichlet_alpha)))
        return FAIL(error, ERROR_INPUT, "dirichlet_alpha must be a number above 0");
    if (spec->n_shards > n_rows / DIRICHLET_MIN_ROWS)
        return FAIL(error, ERROR_INPUT,
                    "dirichlet shards need %d rows each, and %zu training rows cannot fill %zu of them; "
                    "lower dataset_partitions",
                    DIRICHLET_MIN_ROWS, n_rows, spec->n_shards);
    const size_t affordable = DIRICHLET_MAX_DRAWS / (classes->n_shards * spec->n_shards);
    for (size_t try = 0; try < CLAMP(affordable, 1, DIRICHLET_MAX_TRIES); try++)
        if (try_dirichlet(classes, spec, try, owners))
            return TRUE;
    return FAIL(
        error, ERROR_INPUT,
        "with dirichlet_alpha %s, some of the %zu shards of %zu training rows keep getting fewer than "
        "%d rows; raise dirichlet_alpha or lower dataset_partitions",
        text_from_double(spec->dirichlet_alpha).text, spec->n_shards, n_rows, DIRICHLET_MIN_ROWS);
}

/* Groups the draws by class. Shard s makes the draws from s * classes_per_shard on. */
static partition *draw_classes(uint32_t *labels, size_t n_labels, size_t n_classes,
                               const partition_spec *spec)
{
    const size_t each = spec->classes_per_shard;
    g_autofree uint32_t *drawn = g_new(uint32_t, spec->n_shards * each);
    rng stream = rng_stream(spec->seed, "pathological classes", 0, 0);
    for (size_t draw = 0; draw < spec->n_shards * each; draw++) {
        const size_t taken = draw % each, pick = taken + rng_below(&stream, n_labels - taken);
        drawn[draw] = labels[pick];
        labels[pick] = labels[taken];
        labels[taken] = drawn[draw];
    }
    return group_by(drawn, spec->n_shards * each, n_classes);
}

static gboolean deal_pathological(const partition *classes, size_t n_rows, const partition_spec *spec,
                                  uint32_t *owners, GError **error)
{
    const size_t each = spec->classes_per_shard;
    g_autofree uint32_t *labels = g_new(uint32_t, classes->n_shards);
    size_t n_labels = 0;
    for (size_t label = 0; label < classes->n_shards; label++)
        if (group_size(classes, label) > 0)
            labels[n_labels++] = label;
    if (each < 1 || each > n_labels)
        return FAIL(
            error, ERROR_INPUT,
            "classes_per_partition is %zu, but the training rows have %zu classes; choose from 1 to %zu",
            each, n_labels, n_labels);
    if (spec->n_shards * each > n_rows)
        return FAIL(
            error, ERROR_INPUT,
            "%zu training rows cannot give %zu classes to each of %zu shards; lower dataset_partitions "
            "or classes_per_partition",
            n_rows, each, spec->n_shards);
    g_autoptr(partition) draws = draw_classes(labels, n_labels, classes->n_shards, spec);
    for (size_t label = 0; label < classes->n_shards; label++) {
        const uint32_t *rows = classes->rows + classes->starts[label];
        const size_t count = group_size(classes, label), n_holders = group_size(draws, label);
        if (count < n_holders)
            return FAIL(error, ERROR_INPUT,
                        "class %zu has %zu training row%s for the %zu shards that drew it; lower "
                        "dataset_partitions or classes_per_partition",
                        label, count, text_plural(count), n_holders);
        for (size_t holder = 0, i = 0; holder < n_holders; holder++)
            for (const size_t end = even_cut(count, n_holders, holder + 1); i < end; i++)
                owners[rows[i]] = draws->rows[draws->starts[label] + holder] / each;
    }
    return TRUE;
}

static gboolean deal(const labelled_data *data, const partition_spec *spec, uint32_t *owners, GError **error)
{
    const size_t n_rows = data->train.n_rows;
    if (spec->n_shards < 1 || spec->n_shards > n_rows)
        return FAIL(error, ERROR_INPUT,
                    "dataset_partitions is %zu, but there are %zu training rows; choose from 1 to %zu",
                    spec->n_shards, n_rows, n_rows);
    if (spec->kind == PARTITION_IID) {
        deal_iid(n_rows, spec->n_shards, owners);
        return TRUE;
    }
    g_autoptr(partition) classes = group_by(data->train.labels, n_rows, data->classes);
    return spec->kind == PARTITION_DIRICHLET ? deal_dirichlet(classes, n_rows, spec, owners, error)
                                             : deal_pathological(classes, n_rows, spec, owners, error);
}

/* A site keeps its rows in the order of the user's file. */
static partition *group_by_site(const labelled_data *data)
{
    partition *shards = group_by(data->sites, data->train.n_rows, data->n_sites);
    g_autofree uint32_t *places = fixed_shuffle_places(data->train.n_rows);
    for (size_t i = 0; i < data->train.n_rows; i++)
        shards->rows[i] = places[shards->rows[i]];
    return shards;
}

partition *partition_new(const labelled_data *data, const partition_spec *spec, GError **error)
{
    if (spec->kind == PARTITION_NATURAL)
        return group_by_site(data);
    g_autofree uint32_t *owners = g_new(uint32_t, data->train.n_rows);
    for (size_t row = 0; row < data->train.n_rows; row++)
        owners[row] = UINT32_MAX; /* Rows of a class that no shard draws stay unowned. */
    /* A shard keeps its rows in the data's order, which is shuffled already. */
    return deal(data, spec, owners, error) ? group_by(owners, data->train.n_rows, spec->n_shards) : NULL;
}
