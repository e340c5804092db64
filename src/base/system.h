/* What Instar asks of Linux beyond POSIX, but for starting and watching processes. */
#pragma once

#include <stddef.h>

#define SYSTEM_OWN_PROGRAM "/proc/self/exe" /* A link to the running program's file. */

enum { SYSTEM_MAX_CPUS = 1024 };

/* Sets a flag for each CPU that this process may run on, and counts them. None, if Linux does not say. */
unsigned system_allowed_cpus(int allowed[SYSTEM_MAX_CPUS]);

/* A hint that a large block of memory would gain from huge pages. */
void system_prefer_huge_pages(void *block, size_t size);
