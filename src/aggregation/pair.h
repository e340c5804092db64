/* A case of an aggregator's relation: a source round and its follow-up. The pair is the case's `state`. A
 * check that is replayed has the saved pair as its `settings`. */
#pragma once

#include "aggregation/relations/relation.h"
#include "aggregation/subject.h"

enum { SOURCE, FOLLOWUP, N_PAIR_RUNS };

static inline const round_pair *pair_of(const test_case *self)
{
    return self->state;
}

void pair_free(void *pair);

/* The aggregate of a run that worked. */
const double *pair_aggregate(const test_case *self, size_t run);

double pair_expected(const test_case *self, size_t coordinate);

/* Whether two runs gave one aggregate, within the pair's tolerance. */
gboolean pair_runs_agree(const test_case *self, size_t a, size_t b);

/* Sets the result by what the pair expects. */
void pair_compare(test_case *self);

/* pair_text.c */
void pair_summarize(const evidence *gathered, outcome *result);
void pair_show(const test_case *failure, outcome *result);

/* pair_file.c */
gboolean pair_save(const test_case *failure, const char *folder, json_t *description, GError **error);
round_pair *pair_load(const json_t *description); /* NULL if it is damaged. */
