/* Reordering the test frame's columns. A model that goes by position alone has a contract, and one that goes
 * by name and by position a fault. */
#pragma once

#include "tabular/cases/pair.h"

const char *reorder_test_columns(problem *state, relation_step *step);

/* Whether the source's answers survive renaming its columns. The first call only adds probes, and is FALSE.
 */
gboolean ask_whether_by_position(test_case *pair, gboolean *by_position);
