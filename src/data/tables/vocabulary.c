#include "data/tables/vocabulary.h"

#include <string.h>

vocabulary *vocabulary_new(gboolean normalize)
{
    vocabulary *words = g_new(vocabulary, 1);
    *words = (vocabulary){ g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal),
                           normalize, SIZE_MAX };
    return words;
}

void vocabulary_free(vocabulary *words)
{
    if (!words)
        return;
    g_hash_table_unref(words->indices);
    g_ptr_array_unref(words->texts);
    g_free(words);
}

size_t vocabulary_index(vocabulary *words, const char *text)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(words->indices, text));
    if (number)
        return number - 1;
    g_autofree char *normal = words->normalize && !g_str_is_ascii(text)
                                  ? g_utf8_normalize(text, -1, G_NORMALIZE_NFC)
                                  : g_strdup(text);
    number = GPOINTER_TO_SIZE(g_hash_table_lookup(words->indices, normal));
    if (number)
        return number - 1;
    g_hash_table_insert(words->indices, normal, GSIZE_TO_POINTER(words->texts->len + 1));
    g_ptr_array_add(words->texts, g_steal_pointer(&normal));
    return words->texts->len - 1;
}

const char *const *table_keep_texts(data_table *table, const char *const *texts, size_t count)
{
    size_t size = (count + 1) * sizeof *texts;
    for (size_t i = 0; i < count; i++)
        size += strlen(texts[i]) + 1;
    char **copies = table_keep(table, g_malloc0(size));
    char *next = (char *)(copies + count + 1);
    for (size_t i = 0; i < count; i++) {
        copies[i] = next;
        next = g_stpcpy(next, texts[i]) + 1;
    }
    return (const char *const *)copies;
}

void table_set_classes(data_table *table, const char *const *classes, size_t count)
{
    const char *const *copies = table_keep_texts(table, classes, count);
    g_free(table->classes);
    table->classes = g_memdup2(copies, (count + 1) * sizeof *copies);
    table->n_classes = count;
}
