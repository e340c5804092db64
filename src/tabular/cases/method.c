#include "tabular/cases/pair.h"
#include "tabular/counterexamples/saved_pair.h"
#include "tabular/counterexamples/view.h"

const case_method label_pairs = {
    .add_runs = add_pair_runs,
    .compare = compare_pair,
    .record = record_pair,
    .summarize = summarize_pairs,
    .show = show_pair,
    .save = save_pair,
    .digest = digest_pair,
};
