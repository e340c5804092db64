/* Which relations survive the steps in front of a known learner. */
#pragma once

#include "tabular/profiles/requirements.h"

/* The traits of the last of `traits->steps`. FALSE if some step is the user's own code, of which nothing is
 * known. */
gboolean steps_find_final(const learner_traits *traits, learner_traits *final);

/* Makes advisory each relation that some earlier step may break. */
void steps_waive_broken(requirements *required, const learner_traits *traits);
