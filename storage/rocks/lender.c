#include "storage/rocks/lender.h"

#include <limits.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/rocks/state.h"

#define SOCKET_NAME "checkpoint.socket"

enum {
    ROOM_CHECK_MS = 200,
    ACCEPT_RETRY_US = 100 * 1000,
    FLUSH_BYTES_MAX = 64 << 20, /* What making a checkpoint may write. */
};

/* What the thread waits for: a borrower in each of the first slots, and then these. */
enum { SLOT_LISTENER = LOANS_MAX, SLOT_STOP, SLOT_COUNT };

struct lender {
    struct rocks *rocks;
    char folder[PATH_MAX];
    struct pollfd slots[SLOT_COUNT]; /* -1 when vacant. */
    pthread_t thread;
};

struct name {
    char text[sizeof "checkpoint-4294967295.tmp"];
};

static struct name name_of(unsigned slot, const char *suffix)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "checkpoint-%u%s", slot, suffix);
    return name;
}

struct sockaddr_un lender_address(const char *folder, int fd)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t room = sizeof address.sun_path;
    if ((size_t)snprintf(address.sun_path, room, "%s/" SOCKET_NAME, folder) >= room)
        snprintf(address.sun_path, room, "/proc/self/fd/%d/" SOCKET_NAME, fd);
    return address;
}

static void note(const struct rocks *rocks, const char *what, const char *cause)
{
    char line[LOAN_PACKET_BYTES_MAX];
    snprintf(line, sizeof line, "%s: %s", what, cause);
    if (rocks->options.log) rocks->options.log->write(rocks->options.log, LOG_WARNING, line);
}

static void tell(int borrower, char verdict, const char *text)
{
    char packet[LOAN_PACKET_BYTES_MAX];
    snprintf(packet, sizeof packet, "%c%s", verdict, text);
    send(borrower, packet, strlen(packet), MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void turn_away(const struct lender *lender, int borrower, const char *cause)
{
    note(lender->rocks, "no checkpoint for a command", cause);
    tell(borrower, LOAN_REFUSED, cause);
    close(borrower);
}

/* The connection ends before the files go, so a borrower who still has it has read them whole. */
static void end_loan(struct lender *lender, unsigned slot, const char *cause)
{
    int borrower = lender->slots[slot].fd;
    if (borrower >= 0 && cause) turn_away(lender, borrower, cause);
    if (borrower >= 0 && !cause) close(borrower);
    lender->slots[slot].fd = -1;
    folder_remove(lender->rocks->folder.fd, name_of(slot, "").text);
    folder_remove(lender->rocks->folder.fd, name_of(slot, ".tmp").text);
}

/* Returns NULL, or what went wrong, to be freed with rocksdb_free(). */
static char *make_checkpoint(const struct lender *lender, unsigned slot)
{
    char path[PATH_MAX + sizeof(struct name)], *error = NULL;
    snprintf(path, sizeof path, "%s/%s", lender->folder, name_of(slot, "").text);
    rocksdb_checkpoint_t *maker = rocksdb_checkpoint_object_create(lender->rocks->db, &error);
    if (error) return error;
    rocksdb_checkpoint_create(maker, path, 0, &error);
    rocksdb_checkpoint_object_destroy(maker);
    return error;
}

static void lend(struct lender *lender)
{
    int borrower = accept4(lender->slots[SLOT_LISTENER].fd, NULL, NULL, SOCK_CLOEXEC);
    if (borrower < 0) {
        usleep(ACCEPT_RETRY_US);
        return;
    }
    unsigned slot = 0;
    while (slot < LOANS_MAX && lender->slots[slot].fd >= 0) slot++;
    struct disk_health disk = rocks_health(&lender->rocks->store);
    if (slot == LOANS_MAX) {
        turn_away(lender, borrower, "too many other commands are reading the store");
    } else if (disk.state != DISK_OK || disk.free_bytes < FLUSH_BYTES_MAX) {
        turn_away(lender, borrower, "its disk is nearly full; free some, or stop the server first");
    } else {
        lender->slots[slot].fd = borrower;
        char *error = make_checkpoint(lender, slot);
        if (error)
            end_loan(lender, slot, error);
        else
            tell(borrower, LOAN_GRANTED, name_of(slot, "").text);
        rocksdb_free(error);
    }
}

/* A checkpoint keeps files that compaction is done with, and play needs that room more. */
static bool tend_loans(struct lender *lender)
{
    bool any = false;
    for (unsigned slot = 0; slot < LOANS_MAX; slot++) {
        if (lender->slots[slot].fd < 0) continue;
        if (lender->slots[slot].revents)
            end_loan(lender, slot, NULL);
        else if (rocks_health(&lender->rocks->store).state != DISK_OK)
            end_loan(lender, slot, "its free disk fell below the reserve");
        else
            any = true;
    }
    return any;
}

static void *run(void *context)
{
    struct lender *lender = context;
    bool lending = false;
    while (!lender->slots[SLOT_STOP].revents) {
        if (poll(lender->slots, SLOT_COUNT, lending ? ROOM_CHECK_MS : -1) < 0) continue;
        lending = tend_loans(lender);
        if (!lender->slots[SLOT_LISTENER].revents) continue;
        lend(lender);
        lending = true;
    }
    return NULL;
}

/* The folder's lock is ours, so a socket that is there is a dead server's. */
static bool start(struct lender *lender)
{
    int folder = lender->rocks->folder.fd;
    unlinkat(folder, SOCKET_NAME, 0);
    struct sockaddr_un address = lender_address(lender->folder, folder);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    lender->slots[SLOT_LISTENER].fd = listener;
    return listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
           fchmodat(folder, SOCKET_NAME, S_IRUSR | S_IWUSR, 0) == 0 &&
           listen(listener, LOANS_MAX) == 0 &&
           (lender->slots[SLOT_STOP].fd = eventfd(0, EFD_CLOEXEC)) >= 0 &&
           (errno = pthread_create(&lender->thread, NULL, run, lender)) == 0;
}

static void release(struct lender *lender)
{
    for (unsigned slot = 0; slot < LOANS_MAX; slot++) end_loan(lender, slot, "it is stopping");
    unlinkat(lender->rocks->folder.fd, SOCKET_NAME, 0);
    for (unsigned slot = LOANS_MAX; slot < SLOT_COUNT; slot++)
        if (lender->slots[slot].fd >= 0) close(lender->slots[slot].fd);
    free(lender);
}

struct lender *lender_open(struct store *store, const char *folder)
{
    struct lender *lender = NEW(struct lender);
    lender->rocks = CONTAINER_OF(store, struct rocks, store);
    TEXT_COPY(lender->folder, folder);
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        lender->slots[slot] = (struct pollfd){.fd = -1, .events = POLLIN};
    for (unsigned slot = 0; slot < LOANS_MAX; slot++) end_loan(lender, slot, NULL);
    if (start(lender)) {
        pthread_setname_np(lender->thread, "store-lender");
        return lender;
    }
    note(lender->rocks, "backups will need the server stopped, as it cannot make " SOCKET_NAME,
         strerror(errno));
    release(lender);
    return NULL;
}

void lender_close(struct lender *lender)
{
    CHECK(eventfd_write(lender->slots[SLOT_STOP].fd, 1) == 0);
    pthread_join(lender->thread, NULL);
    release(lender);
}
