#include "federated/config/model_source.h"

#include <string.h>

#include "config/suggest.h"
#include "nn/nn.h"

/* python/instar/adapters/pytorch/torchvision_models.py builds them. */
static const char *const torchvision_names[] = { "ResNet18",    "ResNet34",       "ResNet50", "VGG11",
                                                 "MobileNetV3", "EfficientNetB0", NULL };

const char *model_name(size_t index)
{
    size_t n_built_in = 0;
    while (nn_architecture_name(n_built_in))
        n_built_in++;
    return index < n_built_in ? nn_architecture_name(index) : torchvision_names[index - n_built_in];
}

model_source model_source_of(const char *name)
{
    if (g_str_has_prefix(name, "hf:"))
        return MODEL_HUB;
    if (strchr(name, ':') || g_str_has_suffix(name, ".py"))
        return MODEL_USERS;
    return find_name(name, torchvision_names) >= 0 ? MODEL_TORCHVISION : MODEL_BUILT_IN;
}
