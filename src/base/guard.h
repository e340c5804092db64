/* A small process that outlives ours only to clean up: after kill -9 it ends the children's groups and
 * removes the scratch folders. Until guard_start, the other functions do nothing. */
#pragma once

#include <sys/types.h>

/* Call it before any thread starts. For the command line only. */
void guard_start(void);
void guard_stop(void);

/* For a child that is about to exec: it makes only a system call. */
void guard_watch_group(pid_t group);
void guard_forget_group(pid_t group);

void guard_watch_folder(const char *path);
void guard_forget_folder(const char *path);
