#include "mutation/mutant.h"

#include "base/hash.h"
#include "mutation/front_end.h"

static void free_mutant(void *data)
{
    mutant *fault = data;
    g_free(fault->id);
    g_free(fault->replacement);
    g_free(fault);
}

static text_position advance(text_position at, const char *text, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        const gboolean ends_line = text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
        at.line += ends_line;
        at.utf16_column =
            ends_line ? 1 : at.utf16_column + ((text[i] & 0xC0) != 0x80) + ((text[i] & 0xF8) == 0xF0);
        at.column = ends_line ? 1 : at.column + ((text[i] & 0xC0) != 0x80);
    }
    return at;
}

/* Whether two characters could run into one token or open a comment, as "a+-b" would turn into "a--b". */
static gboolean would_join(char left, char right)
{
    static const char operators[] = "+-*/<>=&|";
    return (g_ascii_isalnum(left) && g_ascii_isalnum(right)) || (strchr("\"'", left) && right == '"') ||
           (right && strchr(operators, left) && strchr(operators, right));
}

static char *set_apart(const char *text, const mutation_site *site, const char *replacement)
{
    const gboolean before = site->start > 0 && would_join(text[site->start - 1], *replacement);
    const gboolean after = would_join(replacement[strlen(replacement) - 1], text[site->end]);
    return g_strconcat(before ? " " : "", replacement, after ? " " : "", NULL);
}

/* Equal changes within one function are told apart by their order. White space is left out. */
static char *new_id(GHashTable *taken, const mutant *fault, const mutation_site *site)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_autofree char *change =
        g_strjoin("|", fault->source->path, site->scope, site->text, fault->replacement, NULL);
    for (const char *c = change; *c; c++)
        if (!g_ascii_isspace(*c))
            g_string_append_c(key, *c);
    for (sha256_text hash = hash_sha256(key->str, key->len);; hash = hash_sha256(hash.hex, sizeof hash.hex)) {
        char *id = g_strdup_printf("%s-%.6s", fault->made_by->name, hash.hex);
        if (g_hash_table_add(taken, id))
            return g_strdup(id);
    }
}

static GPtrArray *find_replacements(const mutation_operator *made_by, const mutation_site *site)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (const token_swap *swap = made_by->swaps; site->kind == SITE_OPERATOR && swap && swap->from; swap++)
        if (g_str_equal(site->text, swap->from) && (site->language == LANGUAGE_PYTHON || !swap->python_only))
            g_ptr_array_add(texts, g_strdup(swap->to));
    char *text = made_by->mutate ? made_by->mutate(site) : NULL;
    if (text)
        g_ptr_array_add(texts, text);
    return texts;
}

static int earlier_first(const void *left, const void *right)
{
    const mutation_site *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void add_mutants(GPtrArray *mutants, GHashTable *taken, guint32 operators, const source_file *source,
                        GArray *sites)
{
    const char *text = g_bytes_get_data(source->bytes, NULL);
    text_position at = { 1, 1, 1 };
    size_t offset = g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0;
    g_array_sort(sites, earlier_first);
    for (guint s = 0; s < sites->len; s++) {
        const mutation_site *site = &g_array_index(sites, mutation_site, s);
        at = advance(at, text, offset, site->start);
        offset = site->start;
        for (size_t o = 0; all_mutation_operators[o]; o++) {
            if (!(operators & 1U << o))
                continue;
            g_autoptr(GPtrArray) replacements = find_replacements(all_mutation_operators[o], site);
            for (guint r = 0; r < replacements->len; r++) {
                if (g_str_equal(replacements->pdata[r], site->text))
                    continue;
                mutant *fault = g_new(mutant, 1);
                *fault = (mutant){ .made_by = all_mutation_operators[o],
                                   .source = source,
                                   .start = site->start,
                                   .end = site->end,
                                   .from = at,
                                   .to = advance(at, text, site->start, site->end),
                                   .replacement = set_apart(text, site, replacements->pdata[r]) };
                fault->id = new_id(taken, fault, site);
                g_ptr_array_add(mutants, fault);
            }
        }
    }
}

GPtrArray *mutants_find(const mutation_settings *settings, GError **error)
{
    g_autoptr(GPtrArray) mutants = g_ptr_array_new_with_free_func(free_mutant);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < settings->sources->len; i++) {
        const source_file *source = settings->sources->pdata[i];
        g_autoptr(GArray) sites = front_end_find_sites(source, settings->folder, settings->build, error);
        if (!sites) {
            node_locate_error(node_get(settings->node, "sources")->items[i], error);
            return NULL;
        }
        add_mutants(mutants, taken, settings->operators, source, sites);
    }
    return g_steal_pointer(&mutants);
}

GString *mutant_text(const mutant *fault)
{
    const char *text = g_bytes_get_data(fault->source->bytes, NULL);
    GString *mutated = g_string_new_len(text, (gssize)fault->start);
    return g_string_append(g_string_append(mutated, fault->replacement), text + fault->end);
}
