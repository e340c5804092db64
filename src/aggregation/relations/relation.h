/* A relation for an aggregator: a change to a round, and what the aggregate must then be. */
#pragma once

#include "aggregation/round.h"
#include "engine/test_case.h"

/* In each coordinate, the follow-up's aggregate must lie within `tolerance` of
 * `factor` * the source's aggregate + `offset`. */
typedef struct {
    client_round *source, *followup;
    double factor, offset[ROUND_MAX_WIDTH];
    double tolerance; /* If a change leaves it 0, it is set to allow for rounding. */
} round_pair;

typedef struct {
    relation_def base;
    enum { FOR_ALL, FOR_MEAN, FOR_ROBUST } scope;
    size_t cases_per_round;   /* 0 stands for 1. */
    const char *advisory;     /* Unless NULL, why a violation is only a WARN. */
    gboolean may_stall;       /* Its numbers can keep a loop from ending. */
    gboolean is_second_round; /* As in client_round, for the follow-up. */

    /* Gets a follow-up that is a copy of the source, and must give the same aggregate. `variant` counts the
     * cases. NULL changes nothing. */
    void (*change)(round_pair *pair, unsigned variant, rng *stream);

    /* Unless NULL, it takes the place of pair_compare. */
    void (*compare)(test_case *self);
} aggregator_relation;

extern const case_method aggregator_method;

extern const aggregator_relation *const all_aggregator_relations[]; /* Ends with NULL. */
const char *aggregator_relation_name(size_t index);
