/* The io_uring back end. */
#pragma once

#include "net/backend.h"

/* NULL, with the cause and its cure in `error`, if the kernel refuses. */
struct backend *uring_open(const struct backend_options *options, char *error, size_t error_size);
