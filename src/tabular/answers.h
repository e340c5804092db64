/* A tabular subject's output: a label for each test row, a mask that says which rows are ties, and perhaps
 * scores. A regressor and a transformer give each row the label 0, and their numbers as scores. */
#pragma once

#include "engine/compare.h"

/* Bits of that mask. */
enum {
    TIE_MARKED = 1, /* The subject says so, or its two best scores are too close to tell apart. */
    TIE_UNCONVERGED =
        2,            /* Its solver stopped short, so any change to the training rows may move the answer. */
    TIE_SCREENED = 4, /* Found from the data, never by the subject. */
    TIE_BY_TOLERANCE =
        8,           /* Beside TIE_MARKED: the scores differ, but by less than the learner's precision. */
    TIE_NEARLY = 16, /* No tie, but so near to one that a follow-up may have it. */
    TIE_ANY = TIE_MARKED | TIE_UNCONVERGED | TIE_SCREENED,
};

#define OUTPUT_LABELS "labels"
#define OUTPUT_TIES "ties"
#define OUTPUT_SCORES "scores"
#define OUTPUT_PROBABILITIES "probabilities"

/* Texts that an output may have. */
#define OUTPUT_DECLINED "declined"   /* Why the usage does not apply. There are then no answers. */
#define OUTPUT_NO_SCORES "no scores" /* What asking for them raised. */
#define OUTPUT_FLAW "flaw"           /* Why its probabilities could not be read. */
#define OUTPUT_HINT "hint"           /* Where its randomness comes from. */

typedef struct {
    const uint32_t *labels; /* Indices into the training table's classes, or LABEL_ABSTAINED. */
    const uint32_t *ties;
} answers;

static inline answers answers_of(GBytes *output)
{
    return (answers){ output_find(output, OUTPUT_LABELS).items, output_find(output, OUTPUT_TIES).items };
}

/* A classifier has a column for each class of the training table. A regressor has its values, and perhaps a
 * second column of predicted deviations. */
typedef struct {
    const double *items;
    size_t width; /* 0 if there are none. */
    gboolean are_probabilities;
} scores;

static inline scores scores_of(GBytes *output, size_t n_rows)
{
    const output_array probabilities = output_find(output, OUTPUT_PROBABILITIES);
    const output_array array = probabilities.items ? probabilities : output_find(output, OUTPUT_SCORES);
    return (scores){ array.items, array.count / n_rows, probabilities.items != NULL };
}

static inline double score_at(scores all, size_t row, size_t column)
{
    return all.items[row * all.width + column];
}
