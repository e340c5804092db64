#include "tabular/subjects/learner.h"

#define LEARNERS(ROW) \
    ROW(learner_builtin) \
    ROW(learner_sklearn) \
    ROW(learner_python) \
    ROW(learner_trained) \
    ROW(learner_weka) \
    ROW(learner_command) \
    ROW(learner_callback)

#define DECLARE(def) extern const learner_def def;
#define ADDRESS(def) &def,
LEARNERS(DECLARE)
const learner_def *const all_learners[] = { LEARNERS(ADDRESS) NULL };
