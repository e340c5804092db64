/* Secure aggregation: the masks cancel in the sum, and hide each upload until then. */
#include "federated/probes/listed.h"

#define MASKING NAMES("secure_aggregation", "mpc_aggregation")

/* Lost clients rightly change the mean. */
static const config_node *masking_item(probe *self, const plugin *defense)
{
    return node_get(node_get(defense->node, "params"), "dropout_rate")
               ? item_with(self, defense->node, "dropout_rate", 0)
               : defense->node;
}

/* Sums overflow only with many rows, and ids differ from places only out of order. */
static recipe many_rows(probe *self)
{
    recipe how = with_batch_size(with_rounds(usual_recipe(self), 2), 128);
    for (client *each = how.clients.at; each < how.clients.at + N_CLIENTS; each++)
        *each = client_resized(self, *each, 8 * probe_client_sizes[each->id]);
    return with_clients(how, roster_reversed(how.clients));
}

/* What honest rounding can add to an update's length: each client's own, in each of two rounds. */
static double rounding_allowed(probe *self, const plugin *defense)
{
    const double each_weight = g_str_equal(defense->name, "mpc_aggregation")
                                   ? exp2(-plugin_number(defense, "quant_bits"))
                                   : 1e-6 * plugin_number(defense, "mask_scale");
    return 2 * N_CLIENTS * each_weight * sqrt((double)controls_of(self)->n_trained) + rounding_length(self);
}

static void check_agree(probe *self, const plugin *defense, recipe source, recipe masked, const char *change)
{
    const vector update = update_of(self, many_rows(self));
    const snapshot model = recipe_run(self, masked);
    if (model.diverged)
        PROBE_FAIL(self, "%s, the weights are not finite", change);
    const double gap =
        vector_norm(vector_minus(trained_weights(self, source), trained_weights(self, masked)));
    const double allowed = rounding_allowed(self, defense);
    if (gap > 0.02 * vector_norm(update) + allowed)
        PROBE_FAIL(self, "%s, the model differs by %.3g times its update", change, gap / vector_norm(update));
    if (allowed > vector_norm(update) && gap > 0.5 * vector_norm(update))
        PROBE_UNCLEAR(self, "its rounding is as large as the update");
    PROBE_PASS(self, "%s, the model differs by %.2g of its update", change, gap / vector_norm(update));
}

static void require_steady_server(probe *self)
{
    if (!lone_step_of(self)->is_linear)
        PROBE_SKIP(self, "the server may amplify the masks' rounding");
}

static void secagg_matches_plain(probe *self)
{
    const plugin *defense = require_listed(self, MASKING);
    require_steady_server(self);
    const recipe plain = many_rows(self);
    const recipe masked = with_plugin(self, plain, PLUGIN_DEFENSE, masking_item(self, defense));
    if (g_str_equal(defense->name, "mpc_aggregation") && plugin_number(defense, "quant_bits") <= 20 &&
        recipe_trains(self, plain) && recipes_agree(self, plain, masked))
        PROBE_FAIL(
            self,
            "mpc_aggregation leaves every bit as it was, so it is not applied: fixed point would round");
    check_agree(self, defense, plain, masked, "with masks");
}

const federated_relation probe_secagg_matches_plain = {
    PROBED("secagg_matches_plain", secagg_matches_plain, "Masking gives the plain mean's model."),
    .base.usual_cause =
        "masks that are weighted or do not pair up, a sum that overflows its ring, or decoding that "
        "loses the sign or the clients' sizes",
    .plugins = MASKING,
};

static void secagg_lossless(probe *self)
{
    const plugin *defense = require_listed(self, MASKING);
    require_steady_server(self);
    const config_node *item = masking_item(self, defense);
    const config_node *reseeded = item_with(self, item, "seed", plugin_number(defense, "seed") + 1);
    check_agree(self, defense, with_plugin(self, many_rows(self), PLUGIN_DEFENSE, item),
                with_plugin(self, many_rows(self), PLUGIN_DEFENSE, reseeded), "with other masks");
}

const federated_relation probe_secagg_lossless = {
    PROBED("secagg_lossless", secagg_lossless, "The masks' seed does not change the model."),
    .base.usual_cause =
        "masks that do not cancel: a missing participant, or a pair that disagrees on its seed",
    .plugins = MASKING,
};

typedef struct {
    vector rows[N_CLIENTS];
    size_t count;
} upload_list;

static upload_list uploads_of(probe *self, recipe how)
{
    const snapshot model = recipe_run(self, how);
    upload_list found = { .count = MIN(model.n_uploads, N_CLIENTS) };
    const vector all = vector_from(self->arena, &model.uploads);
    for (size_t k = 0; k < found.count; k++)
        found.rows[k] = vector_part(all, k * (all.count / model.n_uploads), all.count / model.n_uploads);
    return found;
}

static double spread_of(vector row)
{
    return sqrt(fmax(0, vector_dot(row, row) / (double)row.count - pow(vector_mean(row), 2)));
}

/* A stretch of trained weights in which two clients' uploads are alike, where masks make others far apart. */
static void check_all_masked(probe *self, const upload_list *uploads)
{
    enum { STRETCH = 8 };
    const controls *found = controls_of(self);
    const vector difference = vector_minus(uploads->rows[0], uploads->rows[1]);
    const double least = 1e-4 * spread_of(difference);
    for (size_t i = 0, n_alike = 0; i < difference.count && difference.count == found->start.count; i++) {
        n_alike = found->is_trained[i] && fabs(difference.items[i]) < least ? n_alike + 1 : 0;
        if (n_alike == STRETCH && lone_step_of(self)->update.items[i] != 0)
            PROBE_FAIL(self, "the weights from index %zu on are sent without masks", i + 1 - STRETCH);
    }
}

static gboolean are_alike(probe *self, vector a, vector b, double correlation)
{
    return vector_correlation(a, b) > correlation && (!has_few_weights(self) || vector_gap(a, b) < 0.01);
}

/* Copies of one client would upload the same, in whatever encoding, if it were not for the masks. */
static void masks_hide(probe *self)
{
    const plugin *defense = require_listed(self, MASKING);
    if (!probe_is_of_own_code(self))
        PROBE_SKIP(self, "the masks are Instar's own");
    const config_node *item = masking_item(self, defense);
    if (g_str_equal(defense->name, "secure_aggregation") && plugin_number(defense, "mask_scale") > 0)
        item = item_with(self, item, "mask_scale", 1000);
    const recipe lone = with_rate(lone_step_of(self)->how, 0.01);
    const recipe how = with_plugin(self, with_clients(lone, roster_of_copies(lone.clients.at[0], N_CLIENTS)),
                                   PLUGIN_DEFENSE, item);
    const upload_list uploads = uploads_of(self, how);
    if (uploads.count < 2) {
        outcome_warn(test_case_account(self->runs->judged), "masks_unseen",
                     "masking was not checked: a program that never masks passes the other relations too");
        PROBE_SKIP(self, "the program returns no \"uploads\" of two clients or more");
    }
    for (size_t k = 0; k < uploads.count; k++)
        for (size_t other = 0; other < uploads.count; other++) {
            const double correlation = vector_correlation(uploads.rows[k], uploads.rows[other]);
            if (k < other && are_alike(self, uploads.rows[k], uploads.rows[other], 0.8))
                PROBE_FAIL(self, "two clients with the same rows send uploads that correlate %.2f",
                           correlation);
            if (uploads.rows[k].count > 5 &&
                spread_of(uploads.rows[k]) < 0.02 * spread_of(uploads.rows[other]))
                PROBE_FAIL(self, "upload %zu has no mask, or a far smaller one than upload %zu", k, other);
        }
    check_all_masked(self, &uploads);
    const upload_list later = uploads_of(self, with_rounds(how, 2));
    if (later.count && later.rows[0].count == uploads.rows[0].count &&
        are_alike(self, later.rows[0], uploads.rows[0], 0.95))
        outcome_warn(
            test_case_account(self->runs->judged), "masks_reused",
            "rounds 1 and 2 have the same masks, so the server can subtract one upload from the next");
    PROBE_PASS(self, "clients with the same rows send unrelated uploads");
}

const federated_relation probe_masks_hide = {
    PROBED("masks_hide", masks_hide, "Under masking, `uploads` do not show the clients' models."),
    .base.usual_cause = "masks that are never added, that cancel within one client, or that are one number",
    .plugins = MASKING,
};
