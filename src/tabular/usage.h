/* The ways in which a subject that keeps its model can put it to use, beside one fit and one predict.
 * python/instar/adapters/tabular/usages.py carries them out, and may decline one that does not apply. */
#pragma once

#define USAGE_NEW_VALUES "with new values"
#define USAGE_AMONG_CALLS "among other calls"
#define USAGE_SHUFFLED_INDEX "shuffled test index"
#define USAGE_SCATTERED_INDEX "scattered test index"
#define USAGE_TRAINING_INDEX "scattered training index"
#define USAGE_SERIES_TARGET "target as a series"
#define USAGE_REVERSED_COLUMNS "reversed columns"
#define USAGE_ROTATED_COLUMNS "rotated columns"
#define USAGE_RENAMED_COLUMNS "renamed columns"
#define USAGE_INTEGER_COLUMNS "integer columns"
#define USAGE_PICKLED "pickled"
#define USAGE_NEW_PROCESS "in a new process"
#define USAGE_WITHOUT_TOLERANCE "without tolerance"
#define USAGE_WATCH_INPUTS "watching inputs"
#define USAGE_AFTER_SAME_ROWS "after the same rows"
#define USAGE_AFTER_OTHER_ROWS "after other rows"
#define USAGE_SECOND_INSTANCE "beside a second instance"
#define USAGE_INTEGER_TARGET "integer target"
#define USAGE_OTHER_SEED "other global seed"
#define USAGE_RESEEDED "reseeded"
#define USAGE_TRACE_RANDOMNESS "tracing randomness"
#define USAGE_WATCH_INNER "watching inner models"
#define USAGE_WATCH_GAPS "watching with gaps showing"
#define USAGE_SPOIL_CANDIDATES "spoiling candidates"

/* A worker keeps at most its latest model, so one that is asked to reuse another fits it anew. */
typedef enum { MODEL_FRESH, MODEL_KEEP, MODEL_REUSE } model_use;
