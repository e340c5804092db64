#include "tabular/check_list.h"

#include <math.h>

#include "engine/compose.h"
#include "engine/selection.h"
#include "tabular/cases/pair.h"
#include "tabular/split.h"

enum {
    USUAL_CASES = 30,
    HIDDEN_RERUNS = 10,
    FEW_CASES = 2,
    QUICK_SHRINK_BUDGET = 80,
    MAX_CHECKS = 10000,
    MAX_TOTAL_CASES = 10 * MAX_CASES,
    FREE_DOUBLINGS = 4,
    MAX_DOUBLED_CELLS = 4000000,
};

typedef struct {
    const tabular_settings *settings;
    const requirements *required;
    unsigned capabilities;
    const problem *sample;
    gboolean is_default, is_quick;
    GPtrArray *checks;
    size_t usual_cases;
    GPtrArray *singles;       /* The relations that composites are made of, as first listed. */
    GHashTable *why_advisory; /* Of each of those, after the config's overrides. */
} builder;

static void pair_options_free(void *data)
{
    pair_options *options = data;
    g_clear_pointer(&options->pool, g_ptr_array_unref);
    g_free(options);
}

/* Keyed by name, so that listing another relation changes nothing in this one's cases. */
static pair_options *start_check(const builder *b, check *added)
{
    added->seed = rng_stream(b->settings->seed, added->relation, 0, 0).state;
    added->shrink_budget = b->is_quick ? QUICK_SHRINK_BUDGET : 0;
    added->free_settings = pair_options_free;
    const gboolean is_built_in = (b->capabilities & SUBJECT_BUILT_IN) != 0;
    return added->settings = g_memdup2(
               &(pair_options){ .with_scores = b->is_default && !is_built_in, .reuses_model = b->is_default },
               sizeof(pair_options));
}

static const char *find_obstacle(const builder *b, const tabular_relation *relation)
{
    if (b->capabilities & SUBJECT_IS_TRAINED && !relation->only_serves && !relation->suits_trained)
        return "the model is trained already";
    return b->sample && !relation->apply ? relation_obstacle(relation, b->sample) : NULL;
}

/* Weights decide what the source run gets, and a rule is about the table as the user has it. */
static int place_of(const relation_def *step)
{
    return relation_sets_weights(step) ? 0 : ((const tabular_relation *)step)->rule ? 1 : 2;
}

static void name_rules(check *added)
{
    g_autoptr(GString) name = g_string_new(added->name);
    for (guint i = 0; i < added->steps->len; i++) {
        const domain_rule *rule = ((const tabular_relation *)check_step(added, i))->rule;
        /* The user's own relation needs no more than its name, unless a built-in one has that too. */
        if (rule && (rule->column || rule->direction || tabular_relation_find(check_step(added, i)->name)))
            g_string_append_printf(name, " (%s%s%s%s)", rule->column ? rule->column : "your own",
                                   rule->direction > 0 ? ", non_decreasing"
                                   : rule->direction   ? ", non_increasing"
                                                       : "",
                                   rule->label ? " for " : "", rule->label ? rule->label : "");
    }
    check_rename(added, added->relation, name->str);
}

static check *add_check(builder *b, const relation_def *const *steps, size_t n_steps, size_t n_cases)
{
    check *added = check_list_add(b->checks, steps, n_steps);
    pair_options *options = start_check(b, added);
    const tabular_relation *first = (const tabular_relation *)steps[0];
    name_rules(added);
    gboolean only_serves = TRUE, is_slow = FALSE;
    for (size_t i = 0; i < n_steps; i++) {
        const tabular_relation *step = (const tabular_relation *)steps[i];
        added->obstacle = added->obstacle ? added->obstacle : find_obstacle(b, step);
        only_serves &= step->only_serves;
        is_slow |= step->is_slow;
        if (step->role != ROLE_BY_PROFILE)
            options->with_scores = options->reuses_model = TRUE;
    }
    added->stage = first->serves_first || (only_serves && options->reuses_model) ? STAGE_CHEAP : STAGE_USUAL;
    if (!first->apply)
        return added;
    added->n_cases = n_cases ? n_cases : b->usual_cases;
    added->on_failure = is_slow ? FAILURE_SAVED : FAILURE_SHRUNK_AND_SAVED;
    g_ptr_array_set_size(added->steps, 0);
    for (int place = 0; place <= 2; place++)
        for (size_t i = 0; i < n_steps; i++)
            if (place_of(steps[i]) == place)
                g_ptr_array_add(added->steps, (void *)steps[i]);
    return added;
}

/* With `required_as_listed`, the profile has no say. */
static check *add_listed(builder *b, const listed_relation *item, gboolean required_as_listed)
{
    const relation_def *const *steps = (const relation_def *const *)item->steps->pdata;
    const tabular_relation *first = item->steps->pdata[0];
    const size_t own_cases = item->steps->len == 1 ? first->default_cases : 0,
                 n_splits = b->settings->n_splits;
    /* A multiple of the splits, so that each variant gets its turn. */
    const size_t n_cases =
        own_cases > n_splits ? (own_cases + n_splits - 1) / n_splits * n_splits : own_cases;
    check *added = add_check(b, steps, item->steps->len, item->n_cases ? item->n_cases : n_cases);
    added->known_failure = item->known_failure;
    added->demanded = item->required == CHOSEN_YES || (first->rule && item->required != CHOSEN_NO);
    if (item->scores)
        ((pair_options *)added->settings)->with_scores = item->scores == CHOSEN_YES;
    if (item->required == CHOSEN_NO)
        added->advisory = "the config says 'required: false'";
    else if (first->role == ROLE_TRAIT && !added->demanded)
        check_judge_as_trait(added, b->settings->testing.traits);
    for (guint i = 0; i < item->steps->len && !added->advisory && !added->demanded && !required_as_listed;
         i++)
        added->advisory = requirements_why_advisory(b->required, steps[i]);
    if (item->steps->len > 1)
        return added;
    added->crash_fails = first->crash_fails && item->required != CHOSEN_NO;
    /* Every composite made from a known failure would fail too. */
    if (!item->known_failure && !steps[0]->control && (first->role == ROLE_BY_PROFILE || first->rule) &&
        g_hash_table_insert(b->why_advisory, (void *)steps[0], (void *)added->advisory))
        g_ptr_array_add(b->singles, (void *)steps[0]);
    return added;
}

/* At most one step narrows the rows that are checked, or there would seldom be any left. */
static size_t draw_chain(const void *settings, rng *stream, relation_step *steps)
{
    const GPtrArray *pool = ((const pair_options *)settings)->pool;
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
            !relation->dictates_labels && !find_obstacle(b, relation)) {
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
    added->n_cases = 2 * (b->is_quick ? MAX(FEW_CASES, b->settings->n_splits) : b->usual_cases);
    added->on_failure = FAILURE_SHRUNK_AND_SAVED;
    start_check(b, added)->pool = g_steal_pointer(&pool);
}

/* Most correct learners violate some advisory relations, so by default these are few and quiet. */
static void soften(const builder *b, check *added, const tabular_relation *relation)
{
    const gboolean has_profile = b->required->profile != NULL;
    added->stage = STAGE_LAST;
    added->theme = relation->theme;
    added->expected = has_profile ? added->advisory : NULL;
    ((pair_options *)added->settings)->within_noise = !has_profile;
    if (b->settings->testing.is_thorough || (added->crash_fails && !b->is_quick))
        return;
    added->n_cases = b->is_quick ? b->settings->n_splits : FEW_CASES + 1;
    added->is_moderate = TRUE;
}

static size_t count_quick_cases(const builder *b, const tabular_relation *relation)
{
    size_t least = 3 * FEW_CASES;
    if (relation->keeps_training && !(b->capabilities & SUBJECT_GIVES_SCORES))
        least = HIDDEN_RERUNS; /* Labels alone hide a small difference between two runs. */
    else if (relation->keeps_training)
        least = relation->base.control ? 1 : FEW_CASES + 1;
    return MAX(least, b->settings->n_splits);
}

/* The variants of rename_labels. Two classes get each kind of awkward pair: equal numbers, words for a
 * missing cell, two cases of a letter, long names, and numbers that sort otherwise as text. Of more classes,
 * some may seldom be predicted, so most labels get a second turn. */
static void choose_awkward_labels(const builder *b, check *added)
{
    const gboolean is_pair = problem_present_classes(b->sample, NULL) == 2;
    const size_t n_cases = is_pair ? 5 : 8, n_splits = b->settings->n_splits;
    added->first_variant = is_pair ? 1 : 0;
    added->skipped_variants = is_pair ? 2 : 1;
    added->n_cases = (n_cases + n_splits - 1) / n_splits * n_splits;
}

static gboolean is_default_relation(const builder *b, const tabular_relation *relation, gboolean has_patterns)
{
    /* What a kind of learner is known to do is no trait of this one. */
    const gboolean is_known = b->required->profile && !b->required->is_inferred;
    if (relation->role == ROLE_RULE ||
        (relation->role == ROLE_TRAIT && is_known && !b->settings->testing.traits && !has_patterns))
        return FALSE;
    if (!requirements_in_defaults(b->required, relation))
        return FALSE;
    /* Patterns are checked before the subject starts, so what only it decides must be there to be found. */
    if (has_patterns && (relation->role != ROLE_BY_PROFILE || relation_sets_weights(&relation->base)))
        return TRUE;
    return !relation_obstacle(relation, b->sample) && !find_obstacle(b, relation) &&
           !(relation->base.needs & ~b->capabilities & ~SUBJECT_TAKES_TEXT_LABELS);
}

/* Such an item of `extra` takes the place of the default one, which would still fail. */
static gboolean is_known_failure(const builder *b, const tabular_relation *relation)
{
    const GArray *listed = b->settings->testing.listed;
    for (guint i = 0; i < listed->len; i++) {
        const listed_relation *item = &g_array_index(listed, listed_relation, i);
        if (item->known_failure && item->steps->len == 1 && item->steps->pdata[0] == relation)
            return TRUE;
    }
    return FALSE;
}

static void add_defaults(builder *b)
{
    const tabular_settings *settings = b->settings;
    const gboolean has_patterns = settings->options.only || settings->options.skip ||
                                  node_get(node_get(settings->file->root, "testing"), "skip");
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (const tabular_relation *const *each = all_tabular_relations; *each; each++) {
        const gboolean demanded = g_ptr_array_find(settings->testing.required, *each, NULL);
        if (is_known_failure(b, *each) || (!demanded && !is_default_relation(b, *each, has_patterns)))
            continue;
        g_ptr_array_set_size(steps, 0);
        g_ptr_array_add(steps, (void *)*each);
        check *added =
            add_listed(b, &(listed_relation){ steps, .required = demanded ? CHOSEN_YES : NOT_CHOSEN }, FALSE);
        if ((*each)->role != ROLE_BY_PROFILE || demanded)
            continue;
        if (added->advisory)
            soften(b, added, *each);
        else if ((added->is_moderate = b->is_quick))
            added->n_cases = count_quick_cases(b, *each);
        if (b->is_quick && added->crash_fails)
            choose_awkward_labels(b, added);
    }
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

static gboolean check_growth(const builder *b, GError **error)
{
    const data_table *train = b->sample->train;
    for (guint i = 0; i < b->checks->len; i++) {
        const check *each = b->checks->pdata[i];
        int n_doublings = 0;
        for (guint k = 0; k < each->steps->len; k++)
            n_doublings += ((const tabular_relation *)check_step(each, k))->may_double_rows;
        if (n_doublings > FREE_DOUBLINGS &&
            ldexp((double)(train->n_rows * (train->n_columns + 1)), n_doublings) > MAX_DOUBLED_CELLS)
            return FAIL_AT(
                node_get(b->settings->file->root, "testing"), error,
                "a composite may double the %zu training rows %d times, which passes the limit of %d "
                "cells; give it at most %d such steps, or lower depth",
                train->n_rows, n_doublings, MAX_DOUBLED_CELLS, FREE_DOUBLINGS);
    }
    return TRUE;
}

static void add_missing_controls(builder *b)
{
    for (const char *const *name = (const char *const[]){ "rerun", "learns", NULL }; *name; name++) {
        const relation_def *relation = &tabular_relation_find(*name)->base;
        gboolean is_listed = FALSE;
        for (guint i = 0; i < b->checks->len; i++)
            is_listed |= check_control(b->checks->pdata[i]) && check_step(b->checks->pdata[i], 0) == relation;
        if (!is_listed)
            add_check(b, &relation, 1, HIDDEN_RERUNS)->hidden = TRUE;
    }
}

GPtrArray *tabular_checks_new(const tabular_settings *settings, const requirements *required,
                              unsigned capabilities, GError **error)
{
    const testing_settings *testing = &settings->testing;
    g_autoptr(GPtrArray) checks = check_list_new();
    g_autoptr(GPtrArray) singles = g_ptr_array_new();
    g_autoptr(GHashTable) why_advisory = g_hash_table_new(NULL, NULL);
    g_autoptr(problem) sample = split_draw(settings, required, 0);
    builder b = { .settings = settings,
                  .required = required,
                  .capabilities = capabilities,
                  .sample = sample,
                  .is_default = settings_are_default(settings),
                  .is_quick = suite_is_quick(settings, required),
                  .checks = checks,
                  .usual_cases = MAX(USUAL_CASES, settings->n_splits),
                  .singles = singles,
                  .why_advisory = why_advisory };
    if (b.is_default) {
        add_defaults(&b);
        add_chains(&b);
    }
    for (guint i = 0; i < testing->listed->len; i++)
        add_listed(&b, &g_array_index(testing->listed, listed_relation, i), !required->profile);
    compose_each(singles, testing->depth, add_composite, &b);
    if (!check_limits(&b, error) || !check_growth(&b, error))
        return NULL;
    add_missing_controls(&b);
    if (!selection_apply(checks, &settings->options, node_get(settings->file->root, "testing"), error))
        return NULL;
    check *rerun = check_list_find_control(checks, CONTROL_REPEATS);
    rerun->n_cases = rerun->hidden ? MIN(rerun->n_cases, HIDDEN_RERUNS) : rerun->n_cases;
    return g_steal_pointer(&checks);
}

gboolean suite_is_quick(const tabular_settings *settings, const requirements *required)
{
    return settings_are_default(settings) && !settings->testing.is_thorough &&
           (!required->profile || required->is_inferred);
}
