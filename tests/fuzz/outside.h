/* Stands in for all that lies outside the process, so that no input can start a program or reach a network.
 * The linker sends the calls here; see CMakeLists.txt. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* What workers will reply, in turn; the last reply is given many more times. Replies are cut at "@@@@" and
 * their blocks at "####". The block "echo" stands for the last block of the request, such as a model's
 * weights. */
void outside_set_replies(const uint8_t *bytes, size_t size);
