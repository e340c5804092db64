#pragma once

#include "federated/simulator/federation.h"

/* Shortens the client's update to an L2 norm of `limit`, if it is longer. */
void clip_update(const federation *run, upload *sent, double limit);
