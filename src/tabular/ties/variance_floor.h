#pragma once

#include "data/tables/table.h"

/* Whether some class has next to no variance in a column that varies. A normal density is not defined there,
 * and each learner chooses a floor of its own. Nominal columns count as one-hot ones. */
gboolean variance_floor_decides(const data_table *train);
