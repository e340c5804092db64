/* Pairwise masks in float32, after Bonawitz et al. (2017).
 *
 * Ordinary float masks never cancel exactly, as each addition rounds. So masks and rows * weights are both
 * put on a power-of-two grid, coarse enough that a client's every partial sum fits float32's 24 bits. The
 * grid follows the masks' bound and the largest weight, never the mask seed. */
#include <string.h>

#include "base/interrupt.h"
#include "federated/simulator/defenses/masks.h"
#include "nn/vector.h"

enum { SCALE, SEED, PARTICIPANTS, EXACT };
static const param_spec params[] = {
    [SCALE] = { "mask_scale", PARAM_REAL, "1.0", .summary = "The masks' standard deviation; 0 is no masks." },
    [SEED] = { "seed", PARAM_INTEGER, "0", .summary = "For the masks." },
    [PARTICIPANTS] = { "num_participants", PARAM_INTEGER, NULL, 0, 1e5,
                       .summary = "Holders of masks; by default the clients." },
    [EXACT] = { "exact", PARAM_BOOL, "true",
                .summary = "false: Gaussian float masks, which leave a residue." },
    { 0 },
};

typedef struct {
    double residue;                      /* The most that masks left in a sum of rows * weights. */
    double mask_squares, weight_squares; /* Of the last client. */
} block_report;

typedef struct {
    const plugin *self;
    const federation *run;
    upload *all, **holders;
    size_t count, n_holders;
    double step; /* Of the grid; 0 for ordinary float masks. */
    block_report *reports;
} masking;

static size_t holder_count(const plugin *self, const run_spec *spec)
{
    return self->args[PARTICIPANTS].set ? (size_t)self->args[PARTICIPANTS].integer : spec->n_per_round;
}

/* Uniform masks within this bound have the standard deviation mask_scale. */
static double mask_bound(const plugin *self)
{
    return sqrt(3) * self->args[SCALE].real;
}

static double grid_step(const plugin *self, size_t n_holders, double largest_value)
{
    /* Each term may round up by a step, and a mask is never less than one. */
    const double room = 0x1p24 - (double)n_holders - 1;
    int exponent;
    frexp(fmin(((double)(n_holders - 1) * mask_bound(self) + largest_value) / room, 0x1p1000), &exponent);
    return ldexp(1, MAX(exponent, -100));
}

static void draw_mask(const masking *job, size_t low, size_t high, mask_block block, float *mask)
{
    const uint64_t seed = job->self->args[SEED].integer;
    if (job->step == 0) {
        uint64_t key;
        mask_draw(&key, sizeof key, job->run, seed, low, high, block);
        memset(mask, 0, MASK_BLOCK * sizeof *mask);
        vector_add_gaussian(mask, (float)job->self->args[SCALE].real, key, MASK_BLOCK);
        return;
    }
    uint32_t bits[MASK_BLOCK];
    mask_draw(bits, sizeof bits, job->run, seed, low, high, block);
    const int32_t reach = (int32_t)fmax(1, fmin(mask_bound(job->self) / job->step, 0x1p24));
    const uint32_t n_values = 2 * reach + 1;
    const float step = (float)job->step;
    for (size_t i = 0; i < MASK_BLOCK; i++)
        mask[i] = (float)((int32_t)((uint64_t)bits[i] * n_values >> 32) - reach) * step;
}

static void add_mask(float *restrict share, const float *restrict mask, float sign)
{
    for (size_t i = 0; i < MASK_BLOCK; i++)
        share[i] += sign * mask[i];
}

static void mask_one_block(size_t index, unsigned thread, void *data)
{
    (void)thread;
    const masking *job = data;
    const mask_block block = mask_block_at(job->run, index);
    g_autofree float *shares = g_new0(float, job->count *MASK_BLOCK);
    double excess[MASK_BLOCK] = { 0 }; /* The masked sum less the unmasked one. */
    for (size_t k = 0; k < job->count; k++)
        for (size_t i = 0; i < block.length; i++) {
            const double value = (double)job->all[k].n_rows * job->all[k].weights[block.start + i];
            shares[k * MASK_BLOCK + i] =
                (float)(job->step == 0 ? value : rint(value / job->step) * job->step);
            excess[i] -= shares[k * MASK_BLOCK + i];
        }

    float mask[MASK_BLOCK];
    for (size_t low = 0; low < job->n_holders && job->holders[low] && !interrupt_signal(); low++)
        for (size_t high = low + 1; high < job->n_holders; high++) {
            draw_mask(job, low, high, block, mask);
            add_mask(shares + (job->holders[low] - job->all) * MASK_BLOCK, mask, 1);
            if (job->holders[high])
                add_mask(shares + (job->holders[high] - job->all) * MASK_BLOCK, mask, -1);
        }

    block_report *report = &job->reports[index];
    const upload *last = &job->all[job->count - 1];
    for (size_t i = 0; i < block.length; i++) {
        const double weight = last->weights[block.start + i];
        const double hidden_by = shares[(job->count - 1) * MASK_BLOCK + i] / (double)last->n_rows - weight;
        report->mask_squares += hidden_by * hidden_by;
        report->weight_squares += weight * weight;
    }
    for (size_t k = 0; k < job->count; k++)
        for (size_t i = 0; i < block.length; i++)
            excess[i] += job->all[k].weights[block.start + i] = shares[k * MASK_BLOCK + i];
    for (size_t i = 0; i < block.length; i++)
        report->residue = larger_size(report->residue, excess[i]);
}

static double largest_share(const upload *all, size_t count, size_t n_weights)
{
    double largest = 0;
    for (size_t k = 0; k < count; k++) {
        float size = 0;
        for (size_t i = 0; i < n_weights; i++)
            size = MAX(fabsf(all[k].weights[i]), size);
        largest = fmax(largest, size * (double)all[k].n_rows);
    }
    return largest;
}

static void report_round(const masking *job, federation *run, const block_report *total)
{
    const double residue = total->residue / (double)uploads_total_rows(job->all, job->count);
    federation_record(run, "secagg_mask_to_update_ratio",
                      total->mask_squares == 0 ? 0 : sqrt(total->mask_squares / total->weight_squares));
    federation_record(run, "secagg_participants", (double)job->n_holders);
    federation_record(run, "secagg_participant_mismatch", job->n_holders != job->count);
    federation_record(run, "secagg_client_outside_mask_set", job->n_holders < job->count);
    federation_record(run, "secagg_mask_residual", residue);
    if (residue > 0 && job->n_holders > job->count)
        federation_note_masking_flaw(
            run, TRUE,
            "num_participants is %zu but %zu clients upload, so the others' masks do "
            "not cancel and leave up to %.3g in a weight",
            job->n_holders, job->count, residue);
    else if (residue > 0 && job->step == 0)
        federation_note_masking_flaw(
            run, FALSE,
            "with exact: false, adding a mask rounds, and a residue of up to %.3g stays "
            "in a weight of round %u. It depends on the mask seed, and training "
            "amplifies it; exact: true cancels exactly",
            residue, run->round);
}

/* A round's sample shares masks among itself, in the order of its ids. */
static upload **find_holders(const run_spec *spec, upload *all, size_t count, size_t n_holders)
{
    if (spec->n_per_round == spec->n_clients)
        return uploads_by_id(all, count, n_holders);
    g_autofree upload **by_id = uploads_by_id(all, count, spec->n_clients);
    upload **holders = g_new0(upload *, n_holders);
    for (size_t id = 0, place = 0; id < spec->n_clients && place < n_holders; id++)
        if (by_id[id])
            holders[place++] = by_id[id];
    return holders;
}

static gboolean edit_all(const plugin *self, federation *run, upload *all, size_t *count, GError **error)
{
    const size_t n_holders = holder_count(self, run->spec);
    g_autofree upload **holders = find_holders(run->spec, all, *count, n_holders);
    g_autofree block_report *reports = g_new0(block_report, mask_block_count(run));
    masking job = { self, run, all, holders, *count, n_holders, 0, reports };
    block_report total = { 0 };
    if (self->args[SCALE].real > 0 && n_holders >= 2) {
        if (self->args[EXACT].integer)
            job.step = grid_step(self, n_holders, largest_share(all, *count, run->n_weights));
        thread_pool_for(run->pool, mask_block_count(run), mask_one_block, &job);
        for (size_t k = 0; k < *count; k++)
            all[k].times_rows = TRUE;
    }
    for (size_t i = 0; i < mask_block_count(run); i++) {
        total.residue = larger_size(total.residue, reports[i].residue);
        total.mask_squares += reports[i].mask_squares;
        total.weight_squares += reports[i].weight_squares;
    }
    report_round(&job, run, &total);
    return interrupt_check(error);
}

/* Each client's share is off by half a step at most; with float masks, by as much for each mask. */
static double rounding_bound(const plugin *self, const run_spec *spec)
{
    const size_t n_holders = holder_count(self, spec);
    if (self->args[SCALE].real == 0 || n_holders < 2)
        return 0;
    const double roundings = (double)spec->n_clients * (self->args[EXACT].integer ? 1 : (double)n_holders);
    return roundings * grid_step(self, n_holders, 0) / (double)spec->n_training_rows;
}

static const char *idle(const plugin *self, const run_spec *spec)
{
    if (self->args[SCALE].real == 0)
        return "masks nothing, as mask_scale is 0";
    return holder_count(self, spec) < 2 ? "masks nothing, as it takes two participants to share a mask"
                                        : NULL;
}

static const char *breaks_here(const plugin *self, const run_spec *spec, run_property property)
{
    (void)spec;
    return property == PROPERTY_SPLIT_FREE && self->args[PARTICIPANTS].set
               ? "has a fixed num_participants, while the number of clients changes"
               : NULL;
}

const plugin_def defense_secure_aggregation = {
    .name = "secure_aggregation",
    .summary = "Hide uploads behind pairwise float32 masks that cancel in the sum.",
    .params = params,
    .metrics = NAMES("secagg_mask_to_update_ratio", "secagg_participants", "secagg_participant_mismatch",
                     "secagg_client_outside_mask_set", "secagg_mask_residual"),
    .breaks = { [PROPERTY_BLIND_TO_SIZE] = "hides from a robust rule which upload is the outlier" },
    .breaks_here = breaks_here,
    .neutral = NAMES("mask_scale", "0.0"),
    .rounding_bound = rounding_bound,
    .idle = idle,
    .edit_all = edit_all,
};
