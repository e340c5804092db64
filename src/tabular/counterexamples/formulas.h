/* A spreadsheet runs a text such as =SUM(1), quoted or not. In a saved table an apostrophe goes before it. */
#pragma once

#include "data/tables/table.h"

/* The key of case.json that is true if its tables are written so. */
#define FORMULAS_GUARDED "formulas_guarded"

/* Each changes the names, values and classes in place, and undoes the other. */
void formulas_guard(data_table *table);
void formulas_unguard(data_table *table);
