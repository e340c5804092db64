/* The calls that an adapter may make during a run. Each has two blocks, either of which may be empty: its
 * numbers and a model's weights. Both are 32 bits wide. A client is named by its index in spec->clients.
 *
 *   call                     answer
 *   global_weights           the global weights
 *   epoch CLIENT EPOCH       labels or targets, patch sizes, patch values and x, in the order of the batches
 *   upload CLIENT WEIGHTS    the weights, after the attacks and defenses that act on that client
 *   all_uploads              client, rows and weights of each upload that is left after the attacks and
 *                            defenses that need all uploads together
 *   end_round WEIGHTS        nothing; the weights become the global model. It is an error if no client
 *                            uploaded in this round */
#pragma once

#include "exec/protocol.h"
#include "federated/simulator/federation.h"

typedef struct {
    federation *run;
    run_context *context;
    gboolean has_upload; /* Whether any upload has passed through in this round. */
    upload *uploads;     /* This round's uploads, by client. They are kept only if federation_needs_all. */
} adapter_calls;

void adapter_calls_clear(adapter_calls *calls);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(adapter_calls, adapter_calls_clear)

/* Appends the call's answer to `answer`. */
gboolean adapter_calls_answer(adapter_calls *calls, const protocol_reply *call, GString *answer,
                              GError **error);
