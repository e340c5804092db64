/* The configs in workers/, whose subjects all run in a worker. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Tests the config that the first byte picks, with the other bytes as all that its worker replies. */
void configs_test(const uint8_t *bytes, size_t size);
