/* Scores of real candidates are often too close to judge a choice by. Shuffled answers are clearly bad under
 * any score, whoever computes it. */
#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"
#include "tabular/probes/target_search.h"

enum { MEMORY, SERVES, N_RIVAL_FIELDS };
enum { WINNER_STAYS, RIVAL_WINS, IS_OVERRULED, LIKENESS, N_SEARCH_FIELDS };
enum { MOVE, STRAIGHTNESS, N_MEMBER_FIELDS };
enum { SPOILED, SHUFFLED };

static const double ALIKE = 0.7, LEAST_MOVE = 0.05, STRAIGHT = 0.9, MEMORIZES = 0.6, CLEARLY_LESS = 0.2;

static const subject_run *own_run(const test_case *self, size_t index)
{
    const target_search *search = self->state;
    return search && search->learned && search->n_runs + index < self->n_runs
               ? &self->runs[search->n_runs + index]
               : NULL;
}

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    if (!self->n_runs) {
        probe_add(self, watched_on_own_rows(base, FALSE));
    } else if (watched_numbers(self->runs, "rivals").count && target_search_advance(self)) {
        problem *asked = target_problem(self->state, target_training_rows(self->state));
        asked->usage = USAGE_SPOIL_CANDIDATES;
        probe_add(self, asked);
        probe_add(self, watched_on_own_rows(base, TRUE));
    }
}

/* A criterion that charges for complexity, such as AIC, does not pick what has learned noise by heart. */
static gboolean picks_by_memory(const subject_run *shuffled)
{
    const output_array array = watched_numbers(shuffled, "rivals");
    const double(*rivals)[N_RIVAL_FIELDS] = array.items;
    double kept = 0, least = 1, most = 0, n_kept = 0;
    for (size_t i = 0; i < array.count / N_RIVAL_FIELDS; i++) {
        kept = rivals[i][SERVES] > 0 ? rivals[i][MEMORY] : kept;
        n_kept += rivals[i][SERVES];
        least = fmin(least, rivals[i][MEMORY]);
        most = fmax(most, rivals[i][MEMORY]);
    }
    return n_kept == 1 && kept >= MEMORIZES && kept >= most - 0.02 && kept - least >= CLEARLY_LESS;
}

static void judge_search(test_case *self, const double *found)
{
    if (found[RIVAL_WINS] > 0)
        test_case_conclude(self, CASE_VIOLATED,
                           "of two candidates, it keeps the one whose answers were spoiled");
    else if (found[IS_OVERRULED] > 0 && found[LIKENESS] >= ALIKE)
        test_case_conclude(self, CASE_VIOLATED,
                           "its search notes another winner when one is spoiled, and the same model serves");
    else if (found[WINNER_STAYS] > 0)
        test_case_conclude(self, CASE_SKIPPED, "its choice was not seen to follow its candidates' answers");
    else if (picks_by_memory(own_run(self, SHUFFLED)))
        test_case_conclude(self, CASE_VIOLATED,
                           "it scores its candidates on their own training rows, and so keeps the one that "
                           "learns shuffled labels by heart");
    else
        test_case_conclude(self, CASE_HELD, "its winner loses once its answers are spoiled");
}

/* In a stack, a member with a negative weight gains by losing it. Not all of them can. */
static void judge_blend(test_case *self, output_array array)
{
    const double(*members)[N_MEMBER_FIELDS] = array.items;
    const size_t n_members = array.count / N_MEMBER_FIELDS;
    size_t n_gaining = 0, n_moved = 0;
    for (size_t i = 0; i < n_members; i++) {
        n_gaining += members[i][MOVE] >= LEAST_MOVE && members[i][STRAIGHTNESS] >= STRAIGHT;
        n_moved += fabs(members[i][MOVE]) > 0;
    }
    if (n_moved)
        test_case_conclude(self, n_gaining == n_members ? CASE_VIOLATED : CASE_HELD,
                           "%zu of its %zu members get more weight when their answers are spoiled", n_gaining,
                           n_members);
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    test_case_conclude(self, CASE_SKIPPED, "it was not seen to choose or weigh models by their answers");
    const subject_run *spoiled = own_run(self, SPOILED);
    if (spoiled && watched_numbers(spoiled, "spoiled search").count == N_SEARCH_FIELDS)
        judge_search(self, watched_numbers(spoiled, "spoiled search").items);
    else if (spoiled)
        judge_blend(self, watched_numbers(spoiled, "spoiled blend"));
}

const tabular_relation relation_validation_matters = {
    .base.name = "validation_matters",
    .base.summary = "Spoil the answers on which training scores a candidate; it must lose by that.",
    .base.meaning = "Tuning does not favour the candidate that predicts new rows best.",
    .base.usual_cause = "a loss taken for a score, the loop's last settings in place of its best, weights "
                        "that grow with the error, or scoring on the training rows",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
