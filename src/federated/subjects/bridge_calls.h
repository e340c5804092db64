/* What an adapter may ask for during a run. Numbers are 32 bits wide, in this machine's byte order, and a
 * client is named by its place in spec->clients.
 *
 *   call                  answer
 *   'g'                   the global weights
 *   'e' client epoch      labels, patch sizes, patch values and pixels, in the order of the batches
 *   'u' client weights    the weights, after what the client does to them
 *   'a'                   for each upload left by the plugins that see them all: client, rows, weights
 *   'r' weights           nothing; this ends the round */
#pragma once

#include "federated/simulator/federation.h"

typedef struct {
    federation *run;
    run_context *context;
    upload *uploads; /* By place. Kept only if federation_needs_all. */
} bridge_calls;

void bridge_calls_clear(bridge_calls *calls);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bridge_calls, bridge_calls_clear)

/* Replaces `answer`. */
gboolean bridge_calls_answer(bridge_calls *calls, const GString *call, GString *answer, GError **error);
