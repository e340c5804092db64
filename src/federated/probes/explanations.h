/* Why a correct program may violate a listed relation on the whole model. */
#pragma once

#include "federated/cases/compared_runs.h"

void explain_client_order(probe *self);
void explain_client_split(probe *self);

/* Adds the relation's explanation to a violated case, or the runs that it needs. TRUE if there is one. */
gboolean explain_violation(federated_case *self);
