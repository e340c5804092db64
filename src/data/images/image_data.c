#include "data/images/image_data.h"

#include "base/error.h"
#include "data/images/dataset_store.h"

#define ADDRESS(def) &def,
static const dataset_def *const datasets[] = { DATASETS(ADDRESS) };

const char *image_dataset_name(size_t index)
{
    return index < G_N_ELEMENTS(datasets) ? datasets[index]->name : NULL;
}

const char *image_dataset_summary(size_t index)
{
    return datasets[index]->summary;
}

/* Also says in which files it was found. */
static labelled_data *load(const char *name, thread_pool *pool, progress *bar, GStrv *paths, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(datasets); i++) {
        const dataset_def *dataset = datasets[i];
        if (g_ascii_strcasecmp(name, dataset->name) != 0)
            continue;
        g_autoptr(labelled_data) data = g_new0(labelled_data, 1);
        data->channels = dataset->channels;
        data->classes = dataset->classes;
        *paths = dataset_locate(dataset, bar, error);
        return *paths && dataset->read(dataset, *paths, pool, data, error) ? g_steal_pointer(&data) : NULL;
    }
    g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "unknown data set '%s'", name);
    return NULL;
}

labelled_data *image_data_load(const char *name, thread_pool *pool, progress *bar, GError **error)
{
    g_auto(GStrv) paths = NULL;
    return load(name, pool, bar, &paths, error);
}

char *image_dataset_fetch(const char *name, progress *bar, GError **error)
{
    g_auto(GStrv) paths = NULL;
    /* Loading it shows now, and not in some later run, that the files are sound. */
    g_autoptr(labelled_data) data = load(name, NULL, bar, &paths, error);
    if (!data)
        return NULL;
    g_auto(GStrv) folders = g_new0(char *, DATASET_MAX_FILES + 1);
    for (char **path = paths, **next = folders; *path; path++) {
        g_autofree char *folder = g_path_get_dirname(*path);
        if (!g_strv_contains((const char *const *)folders, folder))
            *next++ = g_steal_pointer(&folder);
    }
    return *folders ? g_strjoinv(" and ", folders) : g_strdup("the program itself");
}
