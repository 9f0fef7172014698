/* The kernel's side of a shard's `io`. */
#pragma once

enum backend_kind {
    BACKEND_AUTO, /* A wish, for io_uring if the kernel allows it and otherwise epoll. */
    BACKEND_URING,
    BACKEND_EPOLL,
};
