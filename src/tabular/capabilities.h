/* What a subject can do, where only running it shows. */
#pragma once

#include "engine/test_case.h"

/* Adds capabilities to the plan's subject, if some check depends on them. Returns the number of trainings. */
size_t find_capabilities(const test_plan *setup);
