/* Whether the model, the attacks and the metrics of a run that Instar trains can take its data. */
#pragma once

#include "federated/config/spec.h"

/* Sets spec->model if that is built in. The spec must have its data. */
gboolean model_fit_to_data(run_spec *spec, GError **error);
