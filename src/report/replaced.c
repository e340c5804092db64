/* Reports are named after their config or table alone, so unlike runs can share a name. */
#include "base/text.h"
#include "report/fields.h"
#include "report/report.h"

static size_t count_dropped_outcomes(const json_t *earlier, const findings *found)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < found->outcomes->len; i++)
        g_hash_table_add(names, ((const outcome *)found->outcomes->pdata[i])->name);
    size_t index, n_dropped = 0;
    json_t *item;
    json_array_foreach (json_object_get(earlier, "outcomes"), index, item)
        n_dropped += !g_hash_table_contains(names, text_at(item, "name"));
    return n_dropped;
}

static gboolean differ(const json_t *before, const json_t *now, const char *key)
{
    return before && now && !json_equal(json_object_get(before, key), json_object_get(now, key));
}

char *report_tell_replaced(const findings *found, const char *folder)
{
    static const char advice[] = "to keep both, give each run its own --output";
    g_autofree char *path = report_path(found, folder, ".json");
    g_autoptr(json_t) earlier =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? json_load_file(path, 0, NULL) : NULL;
    const json_t *before = json_object_get(earlier, "setup"), *now = json_object_get(found->extra, "setup");
    if (differ(before, now, "subject") || differ(before, now, "data"))
        return g_strdup_printf("This replaces the report of %s on %s; %s.", text_at(before, "subject"),
                               text_at(before, "data"), advice);
    const size_t n_dropped = count_dropped_outcomes(earlier, found);
    if (n_dropped)
        return g_strdup_printf("This replaces a report with %zu outcome%s that this run lacks; %s.",
                               n_dropped, text_plural(n_dropped), advice);
    return differ(before, now, "settings") || differ(before, now, "seed")
               ? g_strdup_printf("This replaces the report of a run with other settings; %s.", advice)
               : NULL;
}
