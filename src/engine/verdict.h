/* The status of a check, for every kind of subject. Nothing else decides one. */
#pragma once

#include "engine/evidence.h"

/* A pure function of the evidence's counts. */
outcome_status verdict_of(const evidence *gathered);

/* A PASS needs a fifth of the rows that the input decides to have been compared, and a twentieth of all. */
gboolean verdict_compared_enough(const row_counts *rows);
