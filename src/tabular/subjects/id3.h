/* Quinlan's ID3. With id3.c it needs only the C library, so that it can be built and mutated apart. */
#pragma once

typedef struct {
    int n_train, n_test, n_columns; /* n_train is at least 1. */
    int n_values, n_classes;
    const int *cells;  /* [row][column], each below n_values: the training rows, and then the test rows. */
    const int *labels; /* One a training row, each below n_classes. */
} id3_problem;

typedef struct {
    int label;
    int tie; /* Breaking ties between columns or votes in another way could give another label. */
} id3_answer;

/* Fills one answer a test row. Returns 0 when memory is short. */
int id3_classify(const id3_problem *problem, id3_answer *answers);
