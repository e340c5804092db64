#include "data/tables/vocabulary.h"

#include <string.h>

#include "base/text.h"
#include "data/tables/cell.h"

vocabulary *vocabulary_new(gboolean normalize)
{
    vocabulary *words = g_new(vocabulary, 1);
    *words = (vocabulary){ g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal),
                           normalize, SIZE_MAX, NULL };
    return words;
}

void vocabulary_free(vocabulary *words)
{
    if (!words)
        return;
    g_hash_table_unref(words->indices);
    g_clear_pointer(&words->numbers, g_hash_table_unref);
    g_ptr_array_unref(words->texts);
    g_free(words);
}

/* The index of the first text with this one's value, which is `index` if there was none. */
static size_t index_by_value(vocabulary *words, const char *text, size_t index)
{
    const cell_shape shape = cell_classify(text, NULL);
    if (shape != CELL_WHOLE && shape != CELL_POINT)
        return index;
    const number_text value = text_from_double(cell_number(text) + 0.0); /* The sum turns -0 into 0. */
    const size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(words->numbers, value.text));
    if (!number)
        g_hash_table_insert(words->numbers, g_strdup(value.text), GSIZE_TO_POINTER(index + 1));
    return number ? number - 1 : index;
}

void vocabulary_merge_numbers(vocabulary *words)
{
    words->numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < words->texts->len; i++)
        index_by_value(words, words->texts->pdata[i], i);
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
    const size_t index = words->numbers ? index_by_value(words, text, words->texts->len) : words->texts->len;
    if (index < words->texts->len)
        return index;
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
