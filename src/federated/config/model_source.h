/* Where the network that a config names comes from. All but the built-in ones exist only in PyTorch. */
#pragma once

#include <glib.h>

typedef enum { MODEL_BUILT_IN, MODEL_TORCHVISION, MODEL_HUB, MODEL_USERS } model_source;

/* The built-in models in their order, and then torchvision's. NULL past the last. */
const char *model_name(size_t index);

/* By the form of the name alone: "ResNet18", "hf:owner/name" or "net.py:make". A name of no such form counts
 * as built in. */
model_source model_source_of(const char *name);
