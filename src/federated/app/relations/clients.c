/* What a client does with the model that it is sent. */
#include "federated/app/relation.h"

/* The arrays that are tried alone, of those that a reply does not seem to follow. */
enum { MOST_SUSPECTS = 6 };
#define SUSPECT_SLOPE 0.3

static const app_trace *perturbed(app_probe *self, unsigned round, double size, unsigned array)
{
    return app_watch(self, (app_change){ .n_rounds = round,
                                         .with_replies = TRUE,
                                         .action = APP_PERTURB_TRAIN,
                                         .round = round,
                                         .size = size,
                                         .array = array });
}

static gboolean is_judged(const app_exchange *each, unsigned round)
{
    return app_exchange_trained(each, round) && each->reply.count && app_exchange_size(each) != 0;
}

/* A client that raises over the other model has read it too. */
static gboolean ignores_change(const app_exchange *before, const app_trace *changed)
{
    const app_exchange *after = app_trace_training(changed, before->round, before->node);
    return after && model_distance(before->reply, after->reply) == 0;
}

static gboolean was_changed(const app_exchange *before, const app_trace *changed)
{
    const app_exchange *after = app_trace_training(changed, before->round, before->node);
    return after && model_distance(before->sent, after->sent) > 0;
}

/* The first client whose reply does not depend on what it is sent. A small change may leave a discrete step,
 * such as that of k-means, as it was. Adds to *n_compared. */
static const app_exchange *find_deaf(app_probe *self, unsigned round, size_t *n_compared)
{
    FOR_EXCHANGES (each, app_source(self)) {
        if (!is_judged(each, round) || !was_changed(each, perturbed(self, round, APP_NUDGE, 0)))
            continue;
        ++*n_compared;
        if (ignores_change(each, perturbed(self, round, APP_NUDGE, 0)) &&
            ignores_change(each, perturbed(self, round, APP_OUTLIER, 0)))
            return each;
    }
    return NULL;
}

#define SAME_REPLY "in round %u, partition %u returned the very same arrays when it was sent another model"

static void clients_synchronize(app_probe *self)
{
    size_t n_first = 0, n_later = 0;
    /* A client that keeps a model of its own may load ours only once. */
    const unsigned last = app_trace_n_rounds(app_source(self));
    const app_exchange *first = find_deaf(self, 1, &n_first);
    const app_exchange *later = last > 1 ? find_deaf(self, last, &n_later) : NULL;
    const app_exchange *deaf = later ? later : first;
    if (first && !later && n_later)
        APP_WARN(self, "later rounds do use it, so the clients may be meant to make the first model",
                 SAME_REPLY, deaf->round, partition_of(deaf));
    if (deaf)
        APP_FAIL(self, SAME_REPLY, deaf->round, partition_of(deaf));
    if (!n_first && !n_later)
        APP_UNCLEAR(self, "no client was sent floating-point arrays and returned some");
    APP_PASS(self, "all %zu replies changed with the model that was sent", n_first + n_later);
}

const app_relation app_clients_synchronize = {
    APP_RELATION("clients_synchronize", clients_synchronize, "A client's reply depends on the model sent."),
    .base.usual_cause = "the client never loads the arrays that it receives, or resets its model afterwards",
};

/* How much of the change to a part of the model is found again in the reply. */
static double slope(const app_exchange *before, const app_exchange *after, size_t start, size_t count)
{
    if (before->reply.count != before->sent.count || after->reply.count != before->sent.count)
        return 0;
    double along = 0, length = 0;
    for (size_t i = start; i < start + count; i++) {
        const double change = after->sent.items[i] - before->sent.items[i];
        along += change * (after->reply.items[i] - before->reply.items[i]);
        length += change * change;
    }
    return length > 0 ? along / length : 1;
}

static void ignored_arrays(app_probe *self)
{
    const app_trace *source = app_source(self);
    const unsigned round = app_trace_n_rounds(source);
    const app_exchange *before = app_trace_training(source, round, 0);
    const app_trace *nudged = perturbed(self, round, APP_NUDGE, 0);
    const size_t n_arrays = json_array_size(before->arrays);
    if (n_arrays < 2)
        APP_SKIP(self, "the model has no two arrays");
    if (!was_changed(before, nudged) || ignores_change(before, nudged))
        APP_SKIP(self, "the reply follows no array");
    const app_exchange *after = app_trace_training(nudged, round, before->node);
    if (after->sent.count != before->sent.count)
        APP_UNCLEAR(self, "the arrays' sizes changed");
    size_t n_suspects = 0;
    app_array array;
    FOR_ARRAYS (i, array, before) {
        if (n_arrays > MOST_SUSPECTS && fabs(slope(before, after, array.start, array.count)) >= SUSPECT_SLOPE)
            continue;
        if (++n_suspects > MOST_SUSPECTS)
            APP_UNCLEAR(self, "%d arrays were tried alone and are used, but more were left", MOST_SUSPECTS);
        const app_trace *alone = perturbed(self, round, APP_NUDGE, (unsigned)i + 1);
        if (was_changed(before, alone) && ignores_change(before, alone))
            APP_FAIL(
                self,
                "in round %u, the reply of partition %u does not depend on the array '%s' that it is sent",
                round, partition_of(before), array.name);
    }
    APP_PASS(self, "the reply follows each of the %zu arrays", n_arrays);
}

const app_relation app_ignored_arrays = {
    APP_RELATION("ignored_arrays", ignored_arrays, "A client ignores some of the arrays that it is sent."),
    .base.usual_cause =
        "personal layers or running statistics, by design; or keys that strict=False let slip",
    .is_trait = TRUE,
};

static void same_rows(app_probe *self)
{
    const app_trace *source = app_source(self);
    const app_trace *alike = app_watch(
        self, (app_change){ .n_rounds = 1, .with_replies = TRUE, .action = APP_SEED_ALIKE, .round = 1 });
    size_t n_trained = 0;
    FOR_EXCHANGES (each, alike) {
        if (!is_judged(each, 1) ||
            model_distance(each->reply, each->sent) <= app_trace_rounding(source, each->sent))
            continue;
        n_trained++;
        for (const app_exchange *other = alike->exchanges; other < each; other++)
            if (is_judged(other, 1) && model_distance(each->reply, other->reply) == 0)
                APP_FAIL(self, "given the same random numbers, partitions %u and %u return the same arrays",
                         partition_of(other), partition_of(each));
    }
    if (n_trained < 2)
        APP_SKIP(self, "no two clients trained in round 1");
    APP_PASS(self, "given the same random numbers, %zu clients all return different arrays", n_trained);
}

const app_relation app_same_rows = {
    APP_RELATION("same_rows", same_rows, "Two clients train on the same rows."),
    .base.usual_cause = "shared or made-up data, by design; or a partition-id that is ignored, or cached",
    .is_trait = TRUE,
};
