/* What we know of the classes of scikit-learn, XGBoost, LightGBM and Weka. */
#pragma once

#include "tabular/profiles/requirements.h"

/* The requirements of the user's profile, or if that is NULL of the class's own, less the relations that the
 * subject's settings or this table break. */
requirements *requirements_for(const profile_def *chosen, const learner_traits *traits, gboolean has_scores,
                               const data_table *table, const learner_spec *spec);
