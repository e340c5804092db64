/* The `detection` metrics: how the clients that a defense flagged compare with those that attack. */
#pragma once

#include "federated/simulator/federation.h"

/* The metric in which a defense lists the ids that it flags. */
#define DETECTED_CLIENTS "fldetector_detected_clients"

extern const char *const detection_metrics[]; /* Ends with NULL. */

/* Records nothing before a defense has tested the clients, or unless the attacks name theirs. */
void detection_record(federation *run);
