#include "perf/floor/io.h"

#include <errno.h>
#include <sys/mman.h>

#include "core/base/check.h"
#include "core/base/memory.h"

enum {
    SUBMISSIONS = 1024,
    COMPLETIONS = 16384,
    /* The kernel goes round all of them, so small ones stay in the cache. An input has 7 bytes. */
    BUFFERS = 4096,
    BUFFER_BYTES = 64,
    BUFFER_GROUP = 0,
};

static uint8_t *buffer_at(const struct io *io, uint32_t id)
{
    return io->buffers + (size_t)id * BUFFER_BYTES;
}

static void provide_buffer(struct io *io, uint32_t id)
{
    io_uring_buf_ring_add(io->buffer_ring, buffer_at(io, id), BUFFER_BYTES, (uint16_t)id,
                          io_uring_buf_ring_mask(BUFFERS), 0);
    io_uring_buf_ring_advance(io->buffer_ring, 1);
}

int io_open(struct io *io)
{
    struct io_uring_params params = {
        .flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN | IORING_SETUP_CQSIZE |
                 IORING_SETUP_SUBMIT_ALL,
        .cq_entries = COMPLETIONS,
    };
    int result = io_uring_queue_init_params(SUBMISSIONS, &io->ring, &params);
    if (result < 0) return result;

    io->buffer_ring = mmap(NULL, BUFFERS * sizeof(struct io_uring_buf), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (io->buffer_ring == MAP_FAILED) return -errno;
    io->buffers = memory_new(BUFFERS, BUFFER_BYTES);
    for (uint32_t id = 0; id < BUFFERS; id++) provide_buffer(io, id);
    struct io_uring_buf_reg registration = {
        .ring_addr = (uintptr_t)io->buffer_ring, .ring_entries = BUFFERS, .bgid = BUFFER_GROUP};
    return io_uring_register_buf_ring(&io->ring, &registration, 0);
}

static struct io_uring_sqe *submission(struct io *io)
{
    struct io_uring_sqe *sqe;
    while (!(sqe = io_uring_get_sqe(&io->ring))) {
        int result = io_uring_submit(&io->ring);
        CHECK(result >= 0 || result == -EINTR || result == -EAGAIN);
    }
    return sqe;
}

static uint64_t token(enum op op, int socket)
{
    return (uint64_t)op << 32 | (uint32_t)socket;
}

void io_accept(struct io *io, int listener)
{
    struct io_uring_sqe *sqe = submission(io);
    io_uring_prep_multishot_accept(sqe, listener, NULL, NULL, SOCK_CLOEXEC);
    sqe->user_data = token(OP_ACCEPT, listener);
}

void io_receive(struct io *io, int socket)
{
    struct io_uring_sqe *sqe = submission(io);
    io_uring_prep_recv_multishot(sqe, socket, NULL, 0, 0);
    sqe->flags |= IOSQE_BUFFER_SELECT;
    sqe->buf_group = BUFFER_GROUP;
    sqe->user_data = token(OP_RECEIVE, socket);
}

void io_send(struct io *io, int socket, const uint8_t *bytes, uint32_t size)
{
    struct io_uring_sqe *sqe = submission(io);
    io_uring_prep_send(sqe, socket, bytes, size, MSG_NOSIGNAL);
    sqe->user_data = token(OP_SEND, socket);
}

void io_run(struct io *io, int64_t sleep_ns, io_handler *handle, void *context)
{
    /* Asking for a whole queue of completions means that only the time ends the wait. */
    struct __kernel_timespec timeout = {0, MAX(sleep_ns, 0)};
    struct io_uring_cqe *cqe;
    int result = io_uring_submit_and_wait_timeout(&io->ring, &cqe, COMPLETIONS, &timeout, NULL);
    CHECK(result >= 0 || result == -ETIME || result == -EINTR || result == -EAGAIN ||
          result == -EBUSY);

    for (uint32_t unread = io_uring_cq_ready(&io->ring); unread > 0; unread--) {
        CHECK(io_uring_peek_cqe(&io->ring, &cqe) == 0);
        uint32_t buffer = cqe->flags >> IORING_CQE_BUFFER_SHIFT;
        struct completion completion = {
            .op = (enum op)(cqe->user_data >> 32),
            .socket = (int)(uint32_t)cqe->user_data,
            .result = cqe->res,
            .more = cqe->flags & IORING_CQE_F_MORE,
            .bytes = cqe->flags & IORING_CQE_F_BUFFER ? buffer_at(io, buffer) : NULL,
        };
        io_uring_cqe_seen(&io->ring, cqe);
        handle(context, &completion);
        if (completion.bytes) provide_buffer(io, buffer);
    }
}
