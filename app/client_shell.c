#include "app/client_shell.h"

#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/check.h"

enum {
    CONNECT_MS = 10000,
    ERROR_BYTES_MAX = 511,
    US_PER_MS = 1000,
    /* Half of the server's default rate, and a third of its burst. */
    PACE_GAP_US = 20000,
    PACE_BURST_US = 100 * PACE_GAP_US,
};

bool shell_fail(const struct shell *shell, const char *format, ...)
{
    fputs("worldring client: ", stderr);
    if (shell->line > 0) fprintf(stderr, "line %u: ", shell->line);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

/* A name may be all digits, so a match by name outranks one by id. */
static void consider(struct shell *shell, const struct wr_character *character)
{
    char id[sizeof "18446744073709551615"];
    snprintf(id, sizeof id, "%" PRIu64, character->id);
    if (strcasecmp(character->name, shell->wanted) == 0 ||
        (!shell->found && strcmp(id, shell->wanted) == 0))
        shell->found = character->id;
}

/* Answers to what the shell or the library asked for itself. */
static bool is_private(const struct shell *shell, const struct wr_event *event)
{
    if (event->type == WR_EVENT_PONG) return shell->awaited != WR_EVENT_PONG || shell->answered;
    if (event->type == WR_EVENT_LISTED) return shell->wanted && event->result == WR_OK;
    return event->type == WR_EVENT_CHARACTER && shell->wanted;
}

/* A refusal on the way to another server answers whatever began the move. */
static void note_entry(struct shell *shell, const struct wr_event *event)
{
    if (event->type == WR_EVENT_HANDOFF) {
        shell->handed_off = true;
        shell->in_view = shell->turned_away = false;
    }
    if (event->type != WR_EVENT_SELECTED &&
        !(event->type == WR_EVENT_LOGGED_IN && shell->handed_off))
        return;
    shell->turned_away = event->result != WR_OK;
    if (!shell->turned_away || !shell->handed_off) return;
    shell->answered = true;
    shell->result = event->result;
}

static void on_event(void *context, struct wr_client *client, const struct wr_event *event)
{
    struct shell *shell = context;
    if (!is_private(shell, event)) print_event(&shell->printer, event);

    if (event->type == WR_EVENT_CHARACTER && shell->wanted) consider(shell, event->character);
    if (event->type == WR_EVENT_TRANSITION && event->result == WR_OK) shell->in_view = false;
    if (event->type == WR_EVENT_TRANSITION) shell->transitions++;
    note_entry(shell, event);
    if (event->type == WR_EVENT_LOGGED_IN && event->result == WR_NOT_ALLOWED &&
        wr_client_server(client)->methods == 0)
        shell_fail(shell, "this server takes no logins: in a pool, connect to a login server");
    if (event->type == WR_EVENT_INVITED)
        shell->invitations[event->invitation.kind == WR_GUILD] = event->invitation.band;
    if (event->type == WR_EVENT_QUEUED) shell->queued = true;
    if (event->type == WR_EVENT_FRAME) shell->in_view = wr_view_complete(shell->client);
    if (event->type == WR_EVENT_CLOSED)
        shell->logged_out = event->closed.reason == WR_CLOSE_LOGGED_OUT;
    if (event->type == shell->awaited && !shell->answered) {
        shell->answered = true;
        shell->result = event->result;
    }
}

bool shell_connect(struct shell *shell)
{
    if (!shell->client)
        shell->client = wr_client_new(&(struct wr_options){.on_event = on_event, .context = shell});
    char *address = strdup(shell->socket ? wr_socket_address(shell->socket) : shell->address);
    CHECK(address);
    wr_socket_close(shell->socket);
    shell->in_view = shell->turned_away = shell->handed_off = false;

    char error[ERROR_BYTES_MAX + 1];
    shell->socket = wr_socket_connect(shell->client, address, CONNECT_MS, error, sizeof error);
    free(address);
    if (!shell->socket) return shell_fail(shell, "%s", error);
    return shell_ask(shell, 0, WR_EVENT_WELCOME, CONNECT_MS);
}

void shell_free(struct shell *shell)
{
    wr_socket_close(shell->socket);
    wr_client_free(shell->client);
}

bool shell_closed(const struct shell *shell)
{
    return wr_client_state(shell->client) == WR_STATE_CLOSED;
}

bool shell_wait(struct shell *shell, shell_condition *done, const void *argument, int timeout_ms)
{
    uint64_t start_us = wr_now_us();
    while (!done || !done(shell, argument)) {
        int64_t left_ms = timeout_ms - (int64_t)((wr_now_us() - start_us) / US_PER_MS);
        if (shell_closed(shell) || (timeout_ms != SHELL_FOREVER && left_ms <= 0)) return false;
        wr_socket_pump(shell->socket, timeout_ms == SHELL_FOREVER ? -1 : (int)left_ms);
    }
    return true;
}

bool shell_wait_input(struct shell *shell, int descriptor)
{
    while (wr_socket_pump(shell->socket, 0)) {
        size_t unsent;
        wr_client_output(shell->client, &unsent);
        struct pollfd waiters[] = {
            {.fd = descriptor, .events = POLLIN},
            {.fd = wr_socket_descriptor(shell->socket),
             .events = unsent ? POLLIN | POLLOUT : POLLIN},
        };
        if (poll(waiters, COUNT_OF(waiters), -1) > 0 && waiters[0].revents) return true;
    }
    return false;
}

static bool no_answer(const struct shell *shell)
{
    if (!shell_closed(shell)) shell_fail(shell, "no answer from the server");
    return false;
}

bool shell_expect(struct shell *shell, shell_condition *done, const void *argument)
{
    return shell_wait(shell, done, argument, SHELL_ANSWER_MS) || no_answer(shell);
}

bool shell_sent(struct shell *shell, int status)
{
    if (status < 0) return shell_fail(shell, "%s", wr_error_text(status));
    uint64_t now_us = wr_now_us();
    shell->paced_us = MAX(shell->paced_us, now_us) + PACE_GAP_US;
    return true;
}

static bool is_answered(const struct shell *shell, const void *unused)
{
    (void)unused;
    return shell->answered;
}

bool shell_ask(struct shell *shell, int status, enum wr_event_type answer, int timeout_ms)
{
    if (!shell_sent(shell, status)) return false;
    shell->awaited = answer;
    shell->answered = shell->queued = false;
    return shell_wait(shell, is_answered, NULL, timeout_ms) ||
           (shell->queued && shell_wait(shell, is_answered, NULL, SHELL_FOREVER)) ||
           no_answer(shell);
}

void shell_pace(struct shell *shell)
{
    uint64_t allowed_us = wr_now_us() + PACE_BURST_US;
    if (shell->paced_us > allowed_us)
        shell_wait(shell, NULL, NULL, (int)((shell->paced_us - allowed_us) / US_PER_MS));
}
