/* The rows that a counterexample's folder holds. */
#pragma once

#include "data/rows/labelled_data.h"
#include "engine/counterexample.h"

labelled_data *saved_data_load(const counterexample *saved, int classes, GError **error);
