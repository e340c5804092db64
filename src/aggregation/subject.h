/* An aggregation function in Python, through python/instar/adapters/aggregator. A round is two blocks of
 * doubles: the sizes, and the updates.
 *
 *   load FUNCTION PARAMS SEED ROUND  Gives the form in which it takes that round, in words, and a block
 *                                    that is empty unless the form has sizes.
 *   aggregate ROUND                  Gives the aggregate; the sizes and updates as the call left them; and
 *                                    a block that is empty unless it drew random numbers.
 *   second ROUND                     The same, after a call on the negated round. */
#pragma once

#include "aggregation/round.h"
#include "aggregation/settings.h"
#include "engine/subject.h"
#include "exec/worker_pool.h"

#define OUTPUT_AGGREGATE "aggregate"
#define OUTPUT_INPUTS_AFTER "inputs after"
#define OUTPUT_DREW_RANDOMLY "drew randomly"

typedef struct {
    test_subject base;
    const aggregator_settings *settings; /* This and `example` are set before subject_start. */
    const client_round *example;         /* On which each worker finds the form. */
    worker_pool *workers;
    char *form;
} aggregator;

extern const subject_def aggregator_subject;
