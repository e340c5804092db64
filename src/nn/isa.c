/* Chooses the instruction set. */
#include <string.h>

#include "nn/kernels.h"

static const nn_kernels *chosen;

/* The fastest kernels that this CPU can run, of those with the given name or of all. */
static const nn_kernels *find_kernels(const char *name)
{
    const struct {
        const nn_kernels *kernels;
        bool supported;
    } candidates[] = {
#ifdef __x86_64__
        { &nn_kernels_avx512, __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("fma") },
        { &nn_kernels_avx2, __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") },
#endif
#ifdef __aarch64__
        { &nn_kernels_neon, true },
#endif
        { &nn_kernels_portable, true },
    };
    for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++)
        if (candidates[i].supported && (!name || strcmp(name, candidates[i].kernels->name) == 0))
            return candidates[i].kernels;
    return NULL;
}

bool nn_use_isa(const char *name)
{
    const nn_kernels *kernels = find_kernels(name);
    if (kernels)
        chosen = kernels;
    return kernels != NULL;
}

const nn_kernels *nn_kernels_in_use(void)
{
    return chosen ? chosen : find_kernels(NULL);
}

const char *nn_isa_name(void)
{
    return nn_kernels_in_use()->name;
}
