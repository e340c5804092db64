/* Turns a violated check into something that a person can act on. */
#pragma once

#include "engine/evidence.h"

/* Names the step of a composite that first breaks. A FAIL is also shrunk, shown and saved in `folder`, as far
 * as its check allows. */
void explain(runner *means, const test_plan *setup, const evidence *gathered, const char *folder,
             outcome *result);
