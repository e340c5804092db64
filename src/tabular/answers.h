/* A classifier's output: a label for each test row, and a mask that says which rows are ties. */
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

typedef struct {
    const uint32_t *labels; /* Indices into the training table's classes, or LABEL_ABSTAINED. */
    const uint32_t *ties;
} answers;

static inline answers answers_of(GBytes *output)
{
    return (answers){ output_find(output, OUTPUT_LABELS).items, output_find(output, OUTPUT_TIES).items };
}
