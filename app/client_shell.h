/* The connection of `worldring client`, and the ways in which a command waits on it. A function
 * here that returns false has already said why, or has seen the connection close. */
#pragma once

#include "app/client_print.h"

enum {
    SHELL_ANSWER_MS = 40000, /* Longer than a server waits for its database. */
    /* The view changes in a frame, a little after the answer or the arrival that implies it. */
    SHELL_SETTLE_MS = 1500,
    SHELL_FOREVER = -1,
};

struct shell {
    const char *address;
    struct printer printer;
    struct wr_client *client;
    struct wr_socket *socket;
    unsigned line; /* Of the script, for errors. 0 when there is none to name. */

    enum wr_event_type awaited;
    bool answered, queued;
    uint8_t result;       /* Of the answer. */
    bool in_view;         /* The first frame of this map has come. */
    bool turned_away;     /* Its token, or its last SELECTED, was refused. */
    bool handed_off;      /* This connection began with a token. */
    bool logged_out;      /* As opposed to any other end. */
    unsigned transitions; /* Refusals too. */
    uint64_t paced_us;
    uint64_t invitations[2]; /* The party and the guild that last invited, until answered. */

    /* While `wanted` is set, a list of characters is searched instead of printed. */
    const char *wanted;
    uint64_t found;
};

typedef bool shell_condition(const struct shell *shell, const void *argument);

/* Prints an error and returns false. */
__attribute__((format(printf, 2, 3))) bool shell_fail(const struct shell *shell, const char *format,
                                                      ...);

/* Drops any connection, makes a new one to the same server and waits for its WELCOME. */
bool shell_connect(struct shell *shell);
void shell_free(struct shell *shell);
bool shell_closed(const struct shell *shell);

/* Handles events until `done`, which may be NULL, the timeout or a close. Returns whether `done`
 * holds, and prints no error. */
bool shell_wait(struct shell *shell, shell_condition *done, const void *argument, int timeout_ms);

/* Handles events until `descriptor` can be read. */
bool shell_wait_input(struct shell *shell, int descriptor);

/* The same as shell_wait(), for something that the server owes. */
bool shell_expect(struct shell *shell, shell_condition *done, const void *argument);

/* Each takes what a wr_ request has just returned. The second waits for the answer, which may be a
 * refusal. */
bool shell_sent(struct shell *shell, int status);
bool shell_ask(struct shell *shell, int status, enum wr_event_type answer, int timeout_ms);

/* Waits for as long as it takes to keep a script within the server's message rate. */
void shell_pace(struct shell *shell);
