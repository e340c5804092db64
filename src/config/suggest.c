#include "config/suggest.h"

#include <string.h>

enum { LONGEST_COMPARED = 63 };

int find_name(const char *typed, const char *const *names)
{
    for (int i = 0; names && names[i]; i++)
        if (g_ascii_strcasecmp(typed, names[i]) == 0)
            return i;
    return -1;
}

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t n_a = MIN(strlen(a), LONGEST_COMPARED), n_b = MIN(strlen(b), LONGEST_COMPARED);
    guint8 edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = { 0 };
    for (size_t i = 0; i <= n_a; i++)
        for (size_t j = 0; j <= n_b; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            int best = edits[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            best = MIN(best, MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    return edits[n_a][n_b];
}

char *suggest(const char *typed, const char *const *names)
{
    if (!names[0])
        return g_strdup("there are none to choose from");
    const char *nearest = NULL;
    size_t least = MAX(strlen(typed) / 3, 1) + 1;
    for (const char *const *name = names; *name; name++) {
        /* 'rounds' is nearer to 'num_rounds' than to 'runs'. */
        const char *rest = strchr(*name, '_');
        const size_t distance =
            rest && g_ascii_strcasecmp(rest + 1, typed) == 0 ? 1 : edit_distance(typed, *name);
        if (distance < least) {
            least = distance;
            nearest = *name;
        }
    }
    if (nearest)
        return g_strdup_printf("did you mean '%s'?", nearest);
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    return g_strconcat("choose from ", all, NULL);
}
