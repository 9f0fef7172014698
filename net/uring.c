#include "net/uring.h"

#include <errno.h>
#include <liburing.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "core/base/check.h"
#include "core/base/memory.h"
#include "net/listener.h"

enum {
    /* Rings are locked memory, so many shards get smaller ones. */
    SUBMISSIONS_ALL_SHARDS = 4096,
    SUBMISSIONS_MIN = 16,
    SUBMISSIONS_MAX = 1024,
    COMPLETIONS_PER_SUBMISSION = 16,
    BUFFERS_PER_SUBMISSION = 4,
    BUFFER_BYTES = BACKEND_CHUNK_BYTES,
    BUFFER_GROUP = 0,
    NO_BUFFER = -1,
};

/* An operation's token is its connection's address with one of these, or an io_op, in the low bits.
 */
enum { TAG_BELL = IO_SEND + 1, TAG_IGNORED, TAG_MASK = 7 };

struct uring {
    struct backend backend;
    struct io_uring ring;
    uint32_t completions_max;
    uint32_t unread; /* Of the completions that were there at the wake. */
    bool bell_armed;

    struct io_uring_buf_ring *buffer_ring;
    uint8_t *buffers;
    uint32_t buffer_count;
    int lent_buffer; /* To the last completion. */
};

static struct uring *uring_of(struct io *io)
{
    return CONTAINER_OF(io, struct uring, backend.io);
}

static uint64_t token(const struct conn *conn, unsigned tag)
{
    return (uintptr_t)conn | tag;
}

/* A full completion queue does not stop submission: the kernel keeps what overflows. */
static struct io_uring_sqe *submission(struct uring *uring)
{
    struct io_uring_sqe *sqe;
    while (!(sqe = io_uring_get_sqe(&uring->ring))) {
        int result = io_uring_submit(&uring->ring);
        CHECK(result >= 0 || result == -EINTR || result == -EAGAIN);
    }
    return sqe;
}

static void uring_accept(struct io *io, bool multishot)
{
    struct uring *uring = uring_of(io);
    struct io_uring_sqe *sqe = submission(uring);
    if (multishot)
        io_uring_prep_multishot_accept(sqe, uring->backend.options.listener, NULL, NULL,
                                       SOCK_CLOEXEC);
    else
        io_uring_prep_accept(sqe, uring->backend.options.listener, NULL, NULL, SOCK_CLOEXEC);
    sqe->user_data = token(NULL, IO_ACCEPT);
}

static void uring_receive(struct io *io, struct conn *conn, int socket)
{
    struct io_uring_sqe *sqe = submission(uring_of(io));
    io_uring_prep_recv_multishot(sqe, socket, NULL, 0, 0);
    sqe->flags |= IOSQE_BUFFER_SELECT;
    sqe->buf_group = BUFFER_GROUP;
    sqe->user_data = token(conn, IO_RECEIVE);
}

static void uring_send(struct io *io, struct conn *conn, int socket, const uint8_t *bytes,
                       uint32_t size)
{
    struct io_uring_sqe *sqe = submission(uring_of(io));
    io_uring_prep_send(sqe, socket, bytes, size, MSG_NOSIGNAL);
    sqe->user_data = token(conn, IO_SEND);
}

static void uring_cancel(struct io *io, enum io_op op, struct conn *conn)
{
    struct io_uring_sqe *sqe = submission(uring_of(io));
    io_uring_prep_cancel64(sqe, token(conn, op), op == IO_ACCEPT ? IORING_ASYNC_CANCEL_ALL : 0);
    sqe->user_data = TAG_IGNORED;
}

static void uring_wake(struct io *io, uint32_t shard)
{
    struct uring *uring = uring_of(io);
    struct io_uring_sqe *sqe = submission(uring);
    io_uring_prep_msg_ring(sqe, uring->backend.options.addresses[shard].ring, 0, TAG_IGNORED, 0);
    sqe->user_data = TAG_IGNORED;
}

static uint8_t *buffer_at(const struct uring *uring, int id)
{
    return uring->buffers + (size_t)id * BUFFER_BYTES;
}

static void provide_buffer(struct uring *uring, int id)
{
    io_uring_buf_ring_add(uring->buffer_ring, buffer_at(uring, id), BUFFER_BYTES, (uint16_t)id,
                          io_uring_buf_ring_mask(uring->buffer_count), 0);
    io_uring_buf_ring_advance(uring->buffer_ring, 1);
}

/* Returns false for the ring's own completions, which have done their job by waking it. */
static bool translate(struct uring *uring, const struct io_uring_cqe *cqe,
                      struct completion *completion)
{
    unsigned tag = cqe->user_data & TAG_MASK;
    bool more = cqe->flags & IORING_CQE_F_MORE;
    if (tag == TAG_BELL) uring->bell_armed = more;
    if (tag > IO_SEND) return false;

    *completion = (struct completion){
        .op = (enum io_op)tag,
        .conn = (struct conn *)(uintptr_t)(cqe->user_data - tag), /* NOLINT(*-int-to-ptr) */
        .result = cqe->res,
        .more = more,
    };
    if (cqe->flags & IORING_CQE_F_BUFFER) {
        uring->lent_buffer = (int)(cqe->flags >> IORING_CQE_BUFFER_SHIFT);
        completion->bytes = buffer_at(uring, uring->lent_buffer);
    }
    if (tag == IO_ACCEPT && cqe->res >= 0) completion->address = listener_peer(cqe->res);
    return true;
}

static bool uring_next(struct io *io, struct completion *completion)
{
    struct uring *uring = uring_of(io);
    if (uring->lent_buffer != NO_BUFFER) provide_buffer(uring, uring->lent_buffer);
    uring->lent_buffer = NO_BUFFER;

    bool found = false;
    for (; !found && uring->unread > 0; uring->unread--) {
        struct io_uring_cqe *cqe;
        CHECK(io_uring_peek_cqe(&uring->ring, &cqe) == 0);
        found = translate(uring, cqe, completion);
        io_uring_cqe_seen(&uring->ring, cqe);
    }
    return found;
}

static void uring_wait(struct backend *backend, uint64_t until_ms, bool or_activity)
{
    struct uring *uring = uring_of(&backend->io);
    if (!uring->bell_armed) {
        /* Edge-triggered, so the count is never read. At 64 bits it never fills. */
        struct io_uring_sqe *sqe = submission(uring);
        io_uring_prep_poll_multishot(sqe, backend->options.addresses[backend->options.shard].bell,
                                     POLLIN);
        sqe->user_data = TAG_BELL;
        uring->bell_armed = true;
    }

    /* Asking for a whole queue of completions means that only the time ends the wait. */
    struct timespec left = backend_time_until(backend, until_ms);
    struct __kernel_timespec timeout = {left.tv_sec, left.tv_nsec};
    struct io_uring_cqe *first;
    int result = io_uring_submit_and_wait_timeout(
        &uring->ring, &first, or_activity ? 1 : uring->completions_max, &timeout, NULL);
    CHECK(result >= 0 || result == -ETIME || result == -EINTR || result == -EAGAIN ||
          result == -EBUSY);
    uring->unread = io_uring_cq_ready(&uring->ring);
}

static size_t buffer_ring_bytes(const struct uring *uring)
{
    return uring->buffer_count * sizeof(struct io_uring_buf);
}

static int set_up_buffers(struct uring *uring)
{
    uring->buffer_ring = mmap(NULL, buffer_ring_bytes(uring), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(uring->buffer_ring != MAP_FAILED);
    uring->buffers = memory_new(uring->buffer_count, BUFFER_BYTES);
    uring->lent_buffer = NO_BUFFER;
    for (uint32_t id = 0; id < uring->buffer_count; id++) provide_buffer(uring, (int)id);

    struct io_uring_buf_reg registration = {.ring_addr = (uintptr_t)uring->buffer_ring,
                                            .ring_entries = uring->buffer_count,
                                            .bgid = BUFFER_GROUP};
    return io_uring_register_buf_ring(&uring->ring, &registration, 0);
}

static void uring_close(struct backend *backend)
{
    struct uring *uring = uring_of(&backend->io);
    io_uring_queue_exit(&uring->ring);
    munmap(uring->buffer_ring, buffer_ring_bytes(uring));
    free(uring->buffers);
    free(uring);
}

static const char *cure_for(int error)
{
    switch (error) {
    case EPERM:
    case EACCES:
        return "allow it in the container's seccomp profile or with the sysctl "
               "kernel.io_uring_disabled";
    case ENOMEM: return "raise the limit on locked memory (ulimit -l) or use fewer cores";
    case EMFILE: return "raise the limit on open files (ulimit -n) or use fewer cores";
    default:
        return "use Linux 6.1 or later, built with io_uring, and a seccomp profile that allows it";
    }
}

struct backend *uring_open(const struct backend_options *options, char *error, size_t error_size)
{
    uint32_t submissions = SUBMISSIONS_MAX;
    while (submissions > SUBMISSIONS_MIN && submissions * options->shards > SUBMISSIONS_ALL_SHARDS)
        submissions /= 2;

    struct uring *uring = NEW(struct uring);
    uring->backend = (struct backend){.io = {.accept = uring_accept,
                                             .receive = uring_receive,
                                             .send = uring_send,
                                             .cancel = uring_cancel,
                                             .next = uring_next,
                                             .wake = uring_wake},
                                      .wait = uring_wait,
                                      .close = uring_close};
    backend_init(&uring->backend, options);
    uring->completions_max = submissions * COMPLETIONS_PER_SUBMISSION;
    uring->buffer_count = submissions * BUFFERS_PER_SUBMISSION;

    struct io_uring_params params = {
        .flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN | IORING_SETUP_CQSIZE |
                 IORING_SETUP_SUBMIT_ALL,
        .cq_entries = uring->completions_max,
    };
    /* A seccomp filter may refuse any of its three system calls, so each is tried. */
    int result = io_uring_queue_init_params(submissions, &uring->ring, &params);
    if (result < 0)
        free(uring);
    else if ((result = set_up_buffers(uring)) < 0 ||
             (result = io_uring_get_events(&uring->ring)) < 0)
        uring_close(&uring->backend);
    if (result < 0) {
        snprintf(error, error_size, "the kernel refuses io_uring (%s): %s", strerror(-result),
                 cure_for(-result));
        return NULL;
    }
    options->addresses[options->shard].ring = uring->ring.ring_fd;
    return &uring->backend;
}
