#pragma once

#include "engine/test_case.h"

/* A control. Code for a table whose labels are numbers may rightly refuse any other, so there the subject
 * runs once with words for labels. Adds SUBJECT_TAKES_TEXT_LABELS unless that run crashes. Runs nothing if no
 * check needs to know. Returns the number of trainings. */
size_t find_whether_text_labels_work(const test_plan *setup);
