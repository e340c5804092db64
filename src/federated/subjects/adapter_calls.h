/* The calls that an adapter may make during a run. Each has two blocks, either of which may be empty: its
 * numbers and a model's weights. Both are 32 bits wide. A client is named by its index in spec->clients.
 *
 *   call                     answer
 *   model TENSORS WEIGHTS    nothing. The first call, if and only if the model is not built in. In place
 *                            of numbers it has [[name, size], ...] as JSON
 *   global_weights           the global weights
 *   cohort                   the ids of the clients that take part in this round
 *   epoch CLIENT EPOCH       labels or targets, patch sizes, patch values and x, in the order of the batches
 *   upload CLIENT WEIGHTS    the weights, after the attacks and defenses that act on that client
 *   all_uploads              client, rows and weights of each upload that is left after the attacks and
 *                            defenses that need all uploads together
 *   end_round WEIGHTS        nothing; the weights become the global model. It is an error if no client
 *                            uploaded in this round
 *
 * The adapter evaluates a model that is not built in. So the answer to end_round may be rows, as for an
 * epoch. The adapter then calls `scores`, with each row's predicted class and loss as the two blocks, and
 * that is answered in the same way. */
#pragma once

#include "exec/worker_pool.h"
#include "federated/simulator/federation.h"

typedef struct {
    federation *run;
    run_context *context;
    worker *trainer;
    double timeout; /* Seconds for the whole run, by `clock`. */
    GTimer *clock;
    gboolean has_upload; /* Whether any upload has passed through in this round. */
    upload *uploads;     /* This round's uploads, by client. They are kept only if federation_needs_all. */
} adapter_calls;

void adapter_calls_clear(adapter_calls *calls);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(adapter_calls, adapter_calls_clear)

/* worker_ask, within the time that the run has left. */
const protocol_reply *adapter_calls_ask(const adapter_calls *calls, const GString *message, GError **error);

/* Appends the call's answer to `answer`. */
gboolean adapter_calls_answer(adapter_calls *calls, const protocol_reply *call, GString *answer,
                              GError **error);
