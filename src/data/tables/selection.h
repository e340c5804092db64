/* Which columns of a sheet make the table, and as what. */
#pragma once

#include "data/tables/sheet.h"

typedef struct {
    size_t column; /* Of the sheet. */
    column_kind kind;
    gboolean is_filled; /* By survey_rows, which found only good numbers and missing marks. */
} selected_column;

typedef struct {
    selected_column *attributes;
    size_t n_attributes;
    size_t label; /* Or NO_COLUMN. */
    gboolean keeps_unlabelled;
    data_table *table; /* From survey_rows, until fill_table takes it. */
} selection;

void selection_clear(selection *chosen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(selection, selection_clear)

/* As the options say, for training rows. */
gboolean select_by_options(const sheet *file, selection *chosen, GError **error);

/* The columns that `train` has, for test rows. */
gboolean select_like_training(const sheet *file, const data_table *train, selection *chosen, GError **error);

/* The schema's columns in order, and then perhaps a label. */
gboolean select_in_order(const sheet *file, const data_table *schema, selection *chosen, GError **error);

/* NULL when the row has none. */
const char *selection_label(const sheet *file, const selection *chosen, const record *row);

/* The first pass, in survey.c: counts the rows, reads the numbers, and settles the decimal mark and the
 * undeclared kinds. */
gboolean survey_rows(sheet *file, selection *chosen, GError **error);

/* The second pass, in fill.c: the labels, the categories, and any column with a slip in it. The values and
 * classes of `schema`, if given, keep their indices. */
data_table *fill_table(const sheet *file, selection *chosen, const data_table *schema, GError **error);
