#include "tabular/agenda.h"

#include <string.h>

#include "base/rng.h"
#include "engine/selection.h"
#include "tabular/split.h"

enum {
    DEFAULT_CASES = 30,
    UNLISTED_RERUNS = 10,
    CHAIN_LENGTH = 4,
    MAX_ENTRIES = 10000,
    MAX_STEPS = 64,
    MAX_TOTAL_CASES = 10 * MAX_CASES,
};

typedef struct {
    const tabular_settings *settings;
    const promises *made;
    GArray *entries;
    size_t default_cases;
    relation_set singles;
    GArray *single_order;            /* relation_id: as listed, without repeats and without rerun. */
    const char *doubts[N_RELATIONS]; /* Of the singles, with the user's say. */
} builder;

static void entry_clear(void *data)
{
    agenda_entry *entry = data;
    g_free(entry->relation);
    g_free(entry->name);
    g_array_unref(entry->steps);
}

/* "permute_attributes (MR-2)", or "add_constant_attribute + permute_attributes (MR-1.2)". */
static void name_entry(agenda_entry *entry, const relation_id *steps, size_t n_steps)
{
    GString *relation = g_string_new(NULL), *name = g_string_new(NULL);
    g_autoptr(GString) alias = g_string_new("MR-");
    gboolean has_alias = TRUE;
    for (size_t i = 0; i < n_steps; i++) {
        const relation_def *step = relation_get(steps[i]);
        g_string_append_printf(relation, "%s%s", i ? "+" : "", step->name);
        g_string_append_printf(name, "%s%s", i ? " + " : "", step->name);
        if ((has_alias &= step->alias != NULL))
            g_string_append_printf(alias, "%s%s", i ? "." : "", step->alias + strlen("MR-"));
    }
    if (has_alias)
        g_string_append_printf(name, " (%s)", alias->str);
    entry->relation = g_string_free(relation, FALSE);
    entry->name = g_string_free(name, FALSE);
}

static agenda_entry *append_entry(builder *b, agenda_entry entry)
{
    /* Keyed by name, so that listing another relation changes nothing in this one's cases. */
    entry.seed = rng_stream(b->settings->seed, entry.relation, 0, 0).state;
    g_array_append_val(b->entries, entry);
    return &g_array_index(b->entries, agenda_entry, b->entries->len - 1);
}

static agenda_entry *add_entry(builder *b, const relation_id *steps, size_t n_steps, size_t n_cases,
                               const char *const *doubts)
{
    agenda_entry entry = { .steps = g_array_new(FALSE, FALSE, sizeof *steps),
                           .n_cases = n_cases ? n_cases : b->default_cases };
    name_entry(&entry, steps, n_steps);
    /* Weights decide what the source run gets, so they come first. */
    for (int weighs = TRUE; weighs >= FALSE; weighs--)
        for (size_t i = 0; i < n_steps; i++)
            if (relation_get(steps[i])->weighs == weighs)
                g_array_append_val(entry.steps, steps[i]);
    for (size_t i = 0; doubts && i < n_steps && !entry.doubt; i++)
        entry.doubt = doubts[steps[i]];
    return append_entry(b, entry);
}

static void add_listed(builder *b, const relation_id *steps, size_t n_steps, size_t n_cases,
                       requirement required, const char *known_failure)
{
    agenda_entry *entry =
        add_entry(b, steps, n_steps, n_cases, required == REQUIRED_YES ? NULL : b->made->doubts);
    if (required == REQUIRED_NO)
        entry->doubt = "the config says 'required: false'";
    entry->known_failure = known_failure;
    if (n_steps > 1)
        return;
    entry->crash_fails = steps[0] == RELATION_rename_labels && required != REQUIRED_NO;
    if (known_failure) /* Every composite made from it would fail too. */
        return;
    if (steps[0] != RELATION_rerun && !(b->singles & relation_bit(steps[0])))
        g_array_append_val(b->single_order, steps[0]);
    b->singles |= relation_bit(steps[0]);
    b->doubts[steps[0]] = entry->doubt;
}

static gboolean add_user_list(builder *b, GError **error)
{
    const GArray *listed = b->settings->testing.listed;
    for (guint i = 0; i < listed->len; i++) {
        const listed_relation *item = &g_array_index(listed, listed_relation, i);
        if (item->steps->len > MAX_STEPS)
            return FAIL_AT(b->settings->file->root, error, "a composite has more than the limit of %d steps",
                           MAX_STEPS);
        add_listed(b, (relation_id *)item->steps->data, item->steps->len, item->n_cases,
                   item->required == REQUIRED_BY_PROFILE && !b->made->profile ? REQUIRED_YES : item->required,
                   item->known_failure);
    }
    return TRUE;
}

static void add_chains(builder *b)
{
    /* These two would hide the other steps: one replaces what is expected, the other is often refused. */
    const relation_set left_out = ONLY(label_attribute) | ONLY(rename_labels);
    relation_set pool = 0;
    size_t n_pooled = 0;
    for (guint i = 0; i < b->single_order->len; i++) {
        const relation_id id = g_array_index(b->single_order, relation_id, i);
        if (!b->doubts[id] && !relation_get(id)->weighs && !(left_out & relation_bit(id))) {
            pool |= relation_bit(id);
            n_pooled += !relation_get(id)->narrows;
        }
    }
    if (n_pooled >= 2)
        append_entry(b, (agenda_entry){ .relation = g_strdup("chain"),
                                        .name = g_strdup("chains of required relations"),
                                        .steps = g_array_new(FALSE, FALSE, sizeof(relation_id)),
                                        .pool = pool,
                                        .n_cases = 2 * b->default_cases });
}

static void add_defaults(builder *b, gboolean takes_weights)
{
    g_autoptr(problem) sample = split_draw(b->settings, b->made, 0);
    for (relation_id id = 0; id < N_RELATIONS; id++) {
        if (b->settings->testing.required & relation_bit(id))
            add_listed(b, &id, 1, 0, REQUIRED_YES, NULL);
        else if (!(b->made->pointless & relation_bit(id)) && !relation_obstacle(id, sample) &&
                 (takes_weights || !relation_get(id)->weighs))
            add_listed(b, &id, 1, 0, REQUIRED_BY_PROFILE, NULL);
    }
    add_chains(b);
}

/* Every way to fill steps[n_chosen] to steps[length - 1] from the singles at `first` and after. */
static void add_combinations(builder *b, relation_id *steps, size_t n_chosen, size_t length, guint first)
{
    if (n_chosen == length) {
        add_entry(b, steps, length, b->settings->testing.composite_cases, b->doubts);
        return;
    }
    for (guint i = first; i < b->single_order->len && b->entries->len <= MAX_ENTRIES; i++) {
        steps[n_chosen] = g_array_index(b->single_order, relation_id, i);
        add_combinations(b, steps, n_chosen + 1, length, i);
    }
}

static gboolean keep_chosen(builder *b, GError **error)
{
    g_autofree selection_candidate *candidates = g_new(selection_candidate, b->entries->len);
    const agenda_entry *entries = (agenda_entry *)b->entries->data;
    for (guint i = 0; i < b->entries->len; i++)
        candidates[i] = (selection_candidate){ .relation = entries[i].relation, .name = entries[i].name };
    if (!selection_choose(b->settings->only, candidates, b->entries->len, error))
        return FALSE;
    for (guint i = b->entries->len; i-- > 0;)
        if (!candidates[i].chosen)
            g_array_remove_index(b->entries, i);
    return TRUE;
}

static void put_rerun_first(builder *b)
{
    agenda_entry *entries = (agenda_entry *)b->entries->data;
    guint place = 0;
    while (place < b->entries->len && !g_str_equal(entries[place].relation, "rerun"))
        place++;
    if (place == b->entries->len)
        add_entry(b, (const relation_id[]){ RELATION_rerun }, 1, UNLISTED_RERUNS, NULL)->unlisted = TRUE;
    entries = (agenda_entry *)b->entries->data;
    const agenda_entry rerun = entries[place];
    memmove(entries + 1, entries, place * sizeof *entries);
    entries[0] = rerun;
}

GArray *agenda_new(const tabular_settings *settings, const promises *made, gboolean takes_weights,
                   GError **error)
{
    const testing_settings *testing = &settings->testing;
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(agenda_entry));
    g_autoptr(GArray) single_order = g_array_new(FALSE, FALSE, sizeof(relation_id));
    g_array_set_clear_func(entries, entry_clear);
    builder b = { .settings = settings,
                  .made = made,
                  .entries = entries,
                  .default_cases = MAX(DEFAULT_CASES, settings->n_splits),
                  .single_order = single_order };
    if (!testing->listed->len)
        add_defaults(&b, takes_weights || settings->only); /* A name is checked before the subject starts. */
    else if (!add_user_list(&b, error))
        return NULL;
    relation_id steps[MAX_STEPS];
    for (size_t length = 2; length <= testing->depth; length++)
        add_combinations(&b, steps, 0, length, 0);
    size_t n_cases = 0;
    for (guint i = 0; i < entries->len; i++)
        n_cases += g_array_index(entries, agenda_entry, i).n_cases;
    if (entries->len > MAX_ENTRIES || n_cases > MAX_TOTAL_CASES) {
        node_set_error(testing->compose ? testing->compose : settings->file->root, error,
                       "this passes the limit of %d relations or %d cases; lower depth, cases or splits",
                       MAX_ENTRIES, MAX_TOTAL_CASES);
        return NULL;
    }
    if (!keep_chosen(&b, error))
        return NULL;
    put_rerun_first(&b);
    return g_steal_pointer(&entries);
}

/* At most one step narrows the rows that are checked, or there would seldom be any left. */
static size_t draw_chain(relation_set pool, rng *stream, relation_step *steps)
{
    uint32_t order[N_RELATIONS];
    rng_permutation(stream, order, N_RELATIONS);
    size_t n_steps = 0;
    gboolean narrowed = FALSE;
    for (size_t i = 0; i < N_RELATIONS && n_steps < CHAIN_LENGTH; i++) {
        const gboolean narrows = relation_get(order[i])->narrows;
        if (pool & relation_bit(order[i]) && !(narrows && narrowed)) {
            steps[n_steps++].relation = order[i];
            narrowed |= narrows;
        }
    }
    return n_steps;
}

relation_step *agenda_draw_steps(const agenda_entry *entry, size_t index, size_t n_splits, size_t *n_steps)
{
    rng stream = rng_stream(entry->seed, "", index, 0);
    relation_step *steps = g_new0(relation_step, entry->pool ? CHAIN_LENGTH : entry->steps->len);
    *n_steps = entry->pool ? draw_chain(entry->pool, &stream, steps) : entry->steps->len;
    for (size_t i = 0; i < *n_steps; i++) {
        if (!entry->pool)
            steps[i].relation = g_array_index(entry->steps, relation_id, i);
        steps[i].seed = rng_next(&stream);
        steps[i].variant = (uint32_t)rng_next(&stream);
    }
    if (*n_steps == 1) {
        /* Consecutive within a split, so that each split tries each class. */
        const size_t per_split = (entry->n_cases + n_splits - 1) / n_splits;
        steps->variant = index % n_splits * per_split + index / n_splits;
        steps->may_be_extreme = TRUE;
    }
    return steps;
}
