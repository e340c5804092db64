/* The distinct texts of a column, numbered in order of appearance. */
#pragma once

#include "data/tables/table.h"

typedef struct {
    GPtrArray *texts;
    GHashTable *indices; /* Counted from 1. */
    gboolean normalize;  /* An accent is the same whether it is part of its letter or follows it. */
    size_t n_allowed;    /* SIZE_MAX unless the file declares its values. */
    GHashTable *numbers; /* Indices by value, counted from 1; or NULL. */
} vocabulary;

vocabulary *vocabulary_new(gboolean normalize);
void vocabulary_free(vocabulary *words); /* Accepts NULL. */

/* From now on "+1" and "1.0" are the same as "1". The first spelling is kept. */
void vocabulary_merge_numbers(vocabulary *words);

/* Adds the text if it is new. */
size_t vocabulary_index(vocabulary *words, const char *text);

/* Copies of the texts that live as long as the table. */
const char *const *table_keep_texts(data_table *table, const char *const *texts, size_t count);

/* Replaces the table's classes with copies of these. */
void table_set_classes(data_table *table, const char *const *classes, size_t count);
