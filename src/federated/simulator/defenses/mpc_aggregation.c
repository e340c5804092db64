/* Pairwise masks on fixed-point numbers in a ring of integers. */
#include <string.h>

#include "base/interrupt.h"
#include "federated/simulator/defenses/masks.h"

enum { BITS, MODULUS, DROPOUT, SEED, MASK };
static const param_spec params[] = {
    [BITS] = { "quant_bits", PARAM_INTEGER, "16", 0, 62, .summary = "Bits after the binary point." },
    [MODULUS] = { "modulus", PARAM_INTEGER, "4294967296", 2, 0x1p62,
                  .summary = "The ring's size; sums wrap." },
    [DROPOUT] = { "dropout_rate", PARAM_REAL, "0.0", 0, 1, .below_max = TRUE,
                  .summary = "Share of clients lost after masking; their masks stay." },
    [SEED] = { "seed", PARAM_INTEGER, "0", .summary = "For masks and dropouts." },
    [MASK] = { "mask", PARAM_BOOL, "true", .summary = "false: encode, but do not mask." },
    { 0 },
};

typedef struct {
    double error, largest_mean, largest_share;
} block_report;

typedef struct {
    const plugin *self;
    const federation *run;
    upload **by_id;
    size_t n_ids;
    const guint8 *dropped; /* By id. */
    double surviving_rows;
    uint64_t modulus;
    float *merged;
    guint8 *overflowed; /* By weight. */
    block_report *reports;
} ring_sum;

static uint64_t ring_add(uint64_t a, uint64_t b, uint64_t modulus)
{
    return a + b >= modulus ? a + b - modulus : a + b;
}

static void add_masks(const ring_sum *job, mask_block block, uint64_t *shares)
{
    const uint64_t modulus = job->modulus;
    uint64_t bits[MASK_BLOCK];
    for (size_t low = 0; low < job->n_ids && !interrupt_signal(); low++)
        for (size_t high = low + 1; high < job->n_ids && job->by_id[low]; high++) {
            if (!job->by_id[high])
                continue;
            mask_draw(bits, sizeof bits, job->run, job->self->args[SEED].integer, low, high, block);
            uint64_t *adder = shares + low * MASK_BLOCK, *subtracter = shares + high * MASK_BLOCK;
            for (size_t i = 0; i < block.length; i++) {
                const uint64_t mask = (__uint128_t)bits[i] * modulus >> 64;
                adder[i] = ring_add(adder[i], mask, modulus);
                subtracter[i] = ring_add(subtracter[i], modulus - mask, modulus);
            }
        }
}

static void sum_one_block(size_t index, unsigned thread, void *data)
{
    (void)thread;
    const ring_sum *job = data;
    const mask_block block = mask_block_at(job->run, index);
    const double unit = ldexp(1, (int)job->self->args[BITS].integer);
    const int64_t modulus = (int64_t)job->modulus;
    block_report *report = &job->reports[index];
    g_autofree uint64_t *shares = g_new0(uint64_t, job->n_ids * MASK_BLOCK);
    double plain[MASK_BLOCK] = { 0 };
    for (size_t id = 0; id < job->n_ids; id++)
        for (size_t i = 0; job->by_id[id] && i < block.length; i++) {
            const double value = (double)job->by_id[id]->n_rows * job->by_id[id]->weights[block.start + i];
            plain[i] += job->dropped[id] ? 0 : value;
            report->largest_share = larger_size(report->largest_share, value * unit);
            const int64_t residue = fabs(value * unit) < 0x1p63 ? llrint(value * unit) % modulus : 0;
            shares[id * MASK_BLOCK + i] = residue < 0 ? residue + modulus : residue;
        }
    if (job->self->args[MASK].integer)
        add_masks(job, block, shares);

    for (size_t i = 0; i < block.length; i++) {
        uint64_t sum = 0;
        for (size_t id = 0; id < job->n_ids; id++)
            sum = job->dropped[id] ? sum : ring_add(sum, shares[id * MASK_BLOCK + i], job->modulus);
        const double decoded =
            (double)((int64_t)sum >= modulus / 2 ? (int64_t)sum - modulus : (int64_t)sum) / unit;
        job->merged[block.start + i] = (float)(decoded / job->surviving_rows);
        job->overflowed[block.start + i] = fabs(plain[i]) * unit >= (double)modulus / 2;
        report->error = larger_size(report->error, (decoded - plain[i]) / job->surviving_rows);
        report->largest_mean = larger_size(report->largest_mean, plain[i] / job->surviving_rows);
    }
}

static size_t dropout_count(const plugin *self, size_t n_clients)
{
    return MIN((size_t)rint(self->args[DROPOUT].real * (double)n_clients), n_clients - 1);
}

static guint8 *choose_dropouts(const plugin *self, const federation *run, upload *const *by_id, size_t count)
{
    const size_t n_ids = run->spec->n_clients;
    g_autofree uint32_t *ids = g_new(uint32_t, n_ids);
    rng stream = rng_stream(self->args[SEED].integer, "dropouts", run->round, 0);
    rng_permutation(&stream, ids, n_ids);
    guint8 *dropped = g_new0(guint8, n_ids);
    for (size_t k = 0, left = dropout_count(self, count); left > 0; k++)
        left -= dropped[ids[k]] = by_id[ids[k]] != NULL;
    return dropped;
}

static double worst_overflow_rate(const json_t *tensors, const guint8 *overflowed)
{
    double worst = 0;
    for (size_t k = 0; k < json_array_size(tensors); k++) {
        const size_t size = json_integer_value(json_array_get(json_array_get(tensors, k), 1));
        size_t count = 0;
        for (size_t i = 0; i < size; i++)
            count += *overflowed++;
        worst = fmax(worst, (double)count / (double)size);
    }
    return worst;
}

static void report_round(const ring_sum *job, federation *run, const block_report *total, size_t n_dropouts)
{
    const double overflow_rate = worst_overflow_rate(run->tensors, job->overflowed);
    federation_record(run, "mpc_agg_max_abs_error", total->error);
    federation_record(run, "mpc_agg_rel_error", total->error == 0 ? 0 : total->error / total->largest_mean);
    federation_record(run, "mpc_overflow_rate", overflow_rate);
    federation_record(run, "mpc_dropouts", (double)n_dropouts);
    federation_record(run, "mpc_max_encoded_bits", log2(fmax(total->largest_share, 1)));
    if (n_dropouts && job->self->args[MASK].integer)
        federation_note_masking_flaw(
            run, TRUE,
            "%zu client(s) dropped out after masking and nothing repairs their masks, so "
            "the aggregate is up to %.3g from the plain mean",
            n_dropouts, total->error);
    else if (overflow_rate > 0)
        federation_note_masking_flaw(
            run, TRUE,
            "the sum overflows the ring in round %u, so the aggregate is up to %.3g from "
            "the plain mean whatever the masks; raise modulus or lower quant_bits",
            run->round, total->error);
}

static gboolean edit_all(const plugin *self, federation *run, upload *all, size_t *count, GError **error)
{
    g_autofree upload **by_id = uploads_by_id(all, *count, run->spec->n_clients);
    g_autofree guint8 *dropped = choose_dropouts(self, run, by_id, *count);
    g_autofree float *merged = g_new(float, run->n_weights);
    g_autofree guint8 *overflowed = g_new(guint8, run->n_weights);
    g_autofree block_report *reports = g_new0(block_report, mask_block_count(run));
    ring_sum job = {
        self,   run,        by_id,  run->spec->n_clients, dropped, 0, self->args[MODULUS].integer,
        merged, overflowed, reports
    };
    for (size_t k = 0; k < *count; k++)
        job.surviving_rows += dropped[all[k].id] ? 0 : (double)all[k].n_rows;
    thread_pool_for(run->pool, mask_block_count(run), sum_one_block, &job);

    block_report total = { 0 };
    for (size_t i = 0; i < mask_block_count(run); i++)
        total = (block_report){ larger_size(total.error, reports[i].error),
                                larger_size(total.largest_mean, reports[i].largest_mean),
                                larger_size(total.largest_share, reports[i].largest_share) };
    if (!(total.largest_share < 0x1p63))
        return FAIL(
            error, ERROR_SUBJECT,
            "mpc_aggregation cannot encode round %u: rows * weight * 2^quant_bits reaches %g, beyond 63 "
            "bits%s%s",
            run->round, total.largest_share, run->masking_flaw ? ". Before that, " : "",
            run->masking_flaw ? run->masking_flaw : "");
    report_round(&job, run, &total, dropout_count(self, *count));
    memcpy(all[0].weights, merged, run->n_weights * sizeof *merged);
    uploads_merge(all, count);
    return interrupt_check(error);
}

static double rounding_bound(const plugin *self, const run_spec *spec)
{
    /* We round rows * weights. A command may round the weights themselves, which loses more. */
    const double step = ldexp(1, (int)-self->args[BITS].integer);
    return run_spec_can(spec, SUBJECT_OWNS_MODEL)
               ? step
               : step * (double)spec->n_clients / (double)spec->n_training_rows;
}

static const char *idle(const plugin *self, const run_spec *spec)
{
    if (!self->args[MASK].integer)
        return "masks nothing, as mask is false";
    return spec->n_clients < 2 ? "masks nothing, as it takes two clients to share a mask" : NULL;
}

static const char *breaks_here(const plugin *self, const run_spec *spec, run_property property)
{
    (void)spec;
    return property == PROPERTY_SPLIT_FREE && self->args[DROPOUT].real > 0 ? "drops whole clients" : NULL;
}

const plugin_def defense_mpc_aggregation = {
    .name = "mpc_aggregation",
    .summary = "Add up fixed-point uploads in a ring, behind pairwise masks.",
    .params = params,
    .metrics = NAMES("mpc_agg_max_abs_error", "mpc_agg_rel_error", "mpc_overflow_rate", "mpc_dropouts",
                     "mpc_max_encoded_bits"),
    .breaks = { [PROPERTY_BLIND_TO_SIZE] = "hides from a robust rule which upload is the outlier" },
    .breaks_here = breaks_here,
    .neutral =
        NAMES("mask", "false", "dropout_rate", "0.0", "quant_bits", "24", "modulus", "1125899906842624"),
    .rounding_bound = rounding_bound,
    .idle = idle,
    .edit_all = edit_all,
    .on_server = TRUE,
};
