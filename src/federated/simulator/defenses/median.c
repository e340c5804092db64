#include "federated/simulator/defenses/trimmed_mean.h"

static gboolean edit_all(const plugin *self, federation *run, upload *all, size_t *count, GError **error)
{
    (void)self;
    return merge_by_trimmed_mean(run, all, count, *count, error);
}

static gboolean withstands_outlier(const plugin *self, const run_spec *spec)
{
    (void)self;
    return spec->n_per_round >= 3;
}

const plugin_def defense_median = {
    .name = "median",
    .summary = "Take each weight's median, whatever the clients' sizes.",
    .params = (const param_spec[]){ { 0 } },
    .breaks = { [PROPERTY_SPLIT_FREE] = "counts clients, not rows" },
    .no_neutral = "has no setting at which it is the mean",
    .withstands_outlier = withstands_outlier,
    .edit_all = edit_all,
    .on_server = TRUE,
};
