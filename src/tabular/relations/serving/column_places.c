#include "tabular/relations/serving/column_places.h"

#include "tabular/cases/score_gaps.h"
#include "tabular/probes/probe.h"
#include "tabular/relations/edits.h"
#include "tabular/relations/serving/batches.h"

static const char renamed[] = "renamed columns";
enum { RENAMED, WITH_GAPS, RENAMED_WITH_GAPS, N_PROBES };

const char *reorder_test_columns(problem *state, relation_step *step)
{
    TELL(state, "%s the test frame's columns, with their names", step->variant % 2 ? "reverse" : "rotate");
    return use_model(state, step->variant % 2 ? USAGE_REVERSED_COLUMNS : USAGE_ROTATED_COLUMNS);
}

/* Names may matter only for filling gaps. */
gboolean ask_whether_by_position(test_case *pair, gboolean *by_position)
{
    const subject_run *probes = pair_find_probes(pair, renamed);
    for (int i = 0; !probes && i < N_PROBES; i++) {
        problem *asked = pair_source_for(pair, i == WITH_GAPS ? NULL : USAGE_RENAMED_COLUMNS, MODEL_REUSE);
        if (i != RENAMED)
            punch_gaps(asked, &(relation_step){ 0 });
        pair_add_probe(pair, renamed, asked);
    }
    *by_position = probes && gaps_between(&pair->runs[SOURCE], &probes[RENAMED]).largest <= ROUNDING_GAP &&
                   (!probe_answered(&probes[WITH_GAPS]) ||
                    gaps_between(&probes[WITH_GAPS], &probes[RENAMED_WITH_GAPS]).largest <= ROUNDING_GAP);
    return probes != NULL;
}
