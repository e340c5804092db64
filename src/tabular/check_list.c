#include "tabular/check_list.h"

#include "engine/compose.h"
#include "engine/selection.h"
#include "tabular/split.h"

enum { DEFAULT_CASES = 30, HIDDEN_RERUNS = 10, MAX_CHECKS = 10000, MAX_TOTAL_CASES = 10 * MAX_CASES };

typedef struct {
    const tabular_settings *settings;
    const requirements *required;
    GPtrArray *checks;
    size_t default_cases;
    GPtrArray *singles;       /* The relations that composites are made of, as first listed. */
    GHashTable *why_advisory; /* Of each of those, after the config's overrides. */
} builder;

/* Keyed by name, so that listing another relation changes nothing in this one's cases. */
static void set_seed(const builder *b, check *added)
{
    added->seed = rng_stream(b->settings->seed, added->relation, 0, 0).state;
}

static check *add_check(builder *b, const relation_def *const *steps, size_t n_steps, size_t n_cases)
{
    check *added = check_list_add(b->checks, steps, n_steps);
    set_seed(b, added);
    if (!((const tabular_relation *)steps[0])->apply)
        return added;
    added->n_cases = n_cases ? n_cases : b->default_cases;
    added->on_failure = FAILURE_SHRUNK_AND_SAVED;
    /* Weights decide what the source run gets, so they come first. */
    g_ptr_array_set_size(added->steps, 0);
    for (int sets_weights = TRUE; sets_weights >= FALSE; sets_weights--)
        for (size_t i = 0; i < n_steps; i++)
            if (relation_sets_weights(steps[i]) == sets_weights)
                g_ptr_array_add(added->steps, (void *)steps[i]);
    return added;
}

/* With `required_as_listed`, the profile has no say. */
static void add_listed(builder *b, const listed_relation *item, gboolean required_as_listed)
{
    const relation_def *const *steps = (const relation_def *const *)item->steps->pdata;
    check *added = add_check(b, steps, item->steps->len, item->n_cases);
    added->known_failure = item->known_failure;
    added->demanded = item->required == REQUIRED_YES;
    if (item->required == REQUIRED_NO)
        added->advisory = "the config says 'required: false'";
    for (guint i = 0; i < item->steps->len && !added->advisory && !added->demanded && !required_as_listed;
         i++)
        added->advisory = requirements_why_advisory(b->required, steps[i]);
    if (item->steps->len > 1)
        return;
    added->crash_fails = ((const tabular_relation *)steps[0])->crash_fails && item->required != REQUIRED_NO;
    /* Every composite made from a known failure would fail too. */
    if (!item->known_failure && !steps[0]->control &&
        g_hash_table_insert(b->why_advisory, (void *)steps[0], (void *)added->advisory))
        g_ptr_array_add(b->singles, (void *)steps[0]);
}

/* At most one step narrows the rows that are checked, or there would seldom be any left. */
static size_t draw_chain(const void *settings, rng *stream, relation_step *steps)
{
    const GPtrArray *pool = settings;
    g_autofree uint32_t *order = g_new(uint32_t, pool->len);
    rng_permutation(stream, order, pool->len);
    size_t n_steps = 0;
    gboolean narrowed = FALSE;
    for (size_t i = 0; i < pool->len && n_steps < CHECK_MAX_DRAWN_STEPS; i++) {
        const tabular_relation *relation = pool->pdata[order[i]];
        if (!(relation->narrows && narrowed)) {
            steps[n_steps++].relation = &relation->base;
            narrowed |= relation->narrows;
        }
    }
    return n_steps;
}

static void add_chains(builder *b)
{
    g_autoptr(GPtrArray) pool = g_ptr_array_new();
    size_t n_on_all_rows = 0;
    for (guint i = 0; i < b->singles->len; i++) {
        const tabular_relation *relation = b->singles->pdata[i];
        /* A step that the subject may refuse, or that replaces what is expected, would hide the others. */
        if (!g_hash_table_lookup(b->why_advisory, relation) && !relation->base.needs &&
            !relation->dictates_labels) {
            g_ptr_array_add(pool, (void *)relation);
            n_on_all_rows += !relation->narrows;
        }
    }
    if (n_on_all_rows < 2)
        return;
    check *added = check_list_add(b->checks, NULL, 0);
    check_rename(added, "chain", "chains of required relations");
    added->method = &label_pairs;
    added->draw_steps = draw_chain;
    added->n_cases = 2 * b->default_cases;
    added->on_failure = FAILURE_SHRUNK_AND_SAVED;
    added->settings = g_steal_pointer(&pool);
    added->free_settings = (GDestroyNotify)g_ptr_array_unref;
    set_seed(b, added);
}

static void add_defaults(builder *b, gboolean takes_weights)
{
    g_autoptr(problem) sample = split_draw(b->settings, b->required, 0);
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (const tabular_relation *const *each = all_tabular_relations; *each; each++) {
        const gboolean demanded = g_ptr_array_find(b->settings->testing.required, *each, NULL);
        g_ptr_array_set_size(steps, 0);
        g_ptr_array_add(steps, (void *)*each);
        if (demanded || (requirements_in_defaults(b->required, *each) && !relation_obstacle(*each, sample) &&
                         (takes_weights || !relation_sets_weights(&(*each)->base))))
            add_listed(b,
                       &(listed_relation){ steps, .required = demanded ? REQUIRED_YES : REQUIRED_BY_PROFILE },
                       FALSE);
    }
    add_chains(b);
}

static gboolean add_composite(const relation_def *const *steps, size_t n_steps, void *data)
{
    builder *b = data;
    check *added = add_check(b, steps, n_steps, b->settings->testing.composite_cases);
    for (size_t i = 0; i < n_steps && !added->advisory; i++)
        added->advisory = g_hash_table_lookup(b->why_advisory, steps[i]);
    return b->checks->len <= MAX_CHECKS;
}

static gboolean check_limits(const builder *b, GError **error)
{
    const config_node *compose = b->settings->testing.compose;
    size_t n_cases = 0;
    for (guint i = 0; i < b->checks->len; i++)
        n_cases += ((const check *)b->checks->pdata[i])->n_cases;
    return (b->checks->len <= MAX_CHECKS && n_cases <= MAX_TOTAL_CASES) ||
           FAIL_AT(compose ? compose : b->settings->file->root, error,
                   "this passes the limit of %d relations or %d cases; lower depth, cases or splits",
                   MAX_CHECKS, MAX_TOTAL_CASES);
}

static void add_missing_controls(builder *b)
{
    for (const tabular_relation *const *each = all_tabular_relations; *each; each++) {
        const relation_def *relation = &(*each)->base;
        if (relation->control && !check_list_find_control(b->checks, relation->control))
            add_check(b, &relation, 1, HIDDEN_RERUNS)->hidden = TRUE;
    }
}

GPtrArray *tabular_checks_new(const tabular_settings *settings, const requirements *required,
                              unsigned capabilities, GError **error)
{
    const GArray *listed = settings->testing.listed;
    g_autoptr(GPtrArray) checks = check_list_new();
    g_autoptr(GPtrArray) singles = g_ptr_array_new();
    g_autoptr(GHashTable) why_advisory = g_hash_table_new(NULL, NULL);
    builder b = { settings, required, checks, MAX(DEFAULT_CASES, settings->n_splits), singles, why_advisory };
    /* Patterns are checked before the subject starts, so they must find the relations on weights either way.
     */
    const gboolean has_patterns = settings->options.only || settings->options.skip ||
                                  node_get(node_get(settings->file->root, "testing"), "skip");
    if (!listed->len)
        add_defaults(&b, capabilities & SUBJECT_WEIGHS_ROWS || has_patterns);
    for (guint i = 0; i < listed->len; i++)
        add_listed(&b, &g_array_index(listed, listed_relation, i), !required->profile);
    compose_each(singles, settings->testing.depth, add_composite, &b);
    if (!check_limits(&b, error))
        return NULL;
    add_missing_controls(&b);
    if (!selection_apply(checks, &settings->options, node_get(settings->file->root, "testing"), error))
        return NULL;
    check *rerun = check_list_find_control(checks, CONTROL_REPEATS);
    rerun->n_cases = rerun->hidden ? HIDDEN_RERUNS : rerun->n_cases;
    return g_steal_pointer(&checks);
}
