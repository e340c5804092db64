/* What we know of the classes of scikit-learn, XGBoost, LightGBM and Weka. */
#pragma once

#include "tabular/profiles/profiles.h"

size_t count_nominal(const data_table *table);

/* NULL for a class that we do not know. */
const profile_def *known_class_profile(const learner_traits *traits, const data_table *table);

/* Fits the tie screen to the subject's settings. With `own_profile`, also withdraws the promises that those
 * settings break. */
void known_settings_apply(promises *made, const learner_traits *traits, gboolean own_profile);
