#pragma once

#include "federated/simulator/federation.h"

/* Replaces the uploads by their mean without the `trim` least and greatest values of each weight. At least
 * one value is always left. */
gboolean merge_by_trimmed_mean(federation *run, upload *all, size_t *count, size_t trim, GError **error);
