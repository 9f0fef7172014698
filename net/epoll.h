/* The epoll back end, for kernels that refuse io_uring. */
#pragma once

#include "net/backend.h"

/* Makes the listener non-blocking. NULL, with the cause in `error`, on failure. */
struct backend *epoll_open(const struct backend_options *options, char *error, size_t error_size);
