/* Things in a table that are read as written, but that its author may not have meant. */
#pragma once

#include "data/tables/sheet.h"

/* These add a note for each. */
void note_column_warnings(const sheet *file, const data_table *table);
void note_class_warnings(const sheet *file, const data_table *table);

/* Notes the classes and values that only the test rows have. `test` starts with those of `train`. */
void note_new_texts(const sheet *file, const data_table *train, const data_table *test);
