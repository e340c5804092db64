#include "base/system.h"

#include <sched.h>
#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

unsigned system_allowed_cpus(int allowed[SYSTEM_MAX_CPUS])
{
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) != 0)
        CPU_ZERO(&set);
    for (int cpu = 0; cpu < SYSTEM_MAX_CPUS; cpu++)
        allowed[cpu] = CPU_ISSET(cpu, &set) != 0;
    return (unsigned)CPU_COUNT(&set);
}

void system_prefer_huge_pages(void *block, size_t size)
{
    const size_t before_boundary = -(uintptr_t)block % HUGE_PAGE;
    if (size >= before_boundary + HUGE_PAGE)
        madvise((char *)block + before_boundary, (size - before_boundary) / HUGE_PAGE * HUGE_PAGE,
                MADV_HUGEPAGE);
}
