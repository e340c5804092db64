/* Turns a violated relation into something that a person can act on. */
#pragma once

#include "tabular/tally.h"

/* Names the step of a composite that first breaks. A FAIL is also shrunk, shown, and saved in `folder`. */
void explain(const tabular_settings *settings, const promises *made, const examiner *exam, tally *counted,
             const char *folder);
