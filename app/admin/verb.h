/* A verb is described once. Its route, the checks of its arguments, its entries in the audit log,
 * its subcommand of `worldring admin` and its help all follow from that. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { VERB_ARGUMENTS_MAX = 8, CALL_MESSAGE_BYTES = 1024, CALL_TIMEOUT_MS = 5000 };

enum http_status {
    HTTP_OK = 200,
    HTTP_MOVED = 308,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_CONFLICT = 409,
    HTTP_TOO_LARGE = 413,
    HTTP_FAILED = 500,
    HTTP_UNAVAILABLE = 503,
    HTTP_TIMED_OUT = 504,
};

enum argument_kind {
    ARGUMENT_TEXT,   /* One line of UTF-8, of `min` to `max` bytes. */
    ARGUMENT_PATH,   /* Absolute. The command line makes it so. */
    ARGUMENT_SECRET, /* As text, but read from standard input or a prompt, and never logged. */
    ARGUMENT_NUMBER, /* A whole one, from `min` to `max`. */
    ARGUMENT_ID,     /* 64 bits, as a decimal string. */
    ARGUMENT_SWITCH, /* Always optional. */
};

/* On the command line the required ones are operands, in order, and the others are --name VALUE,
 * with - for _. */
struct argument {
    const char *name;
    enum argument_kind kind;
    const char *help;
    bool optional;
    int64_t min, max;
};

/* One request for a verb. */
struct call {
    struct server *server;
    json_t *arguments; /* Checked against the verb's. */

    /* Written by call_fail(). */
    enum http_status status;
    const char *code;
    char message[CALL_MESSAGE_BYTES];
};

struct verb {
    const char *name;    /* Its route is /api/NAME. */
    const char *summary; /* One short line. */
    bool changes;        /* Then it is a POST, is audited, and is refused while the server stops. */

    /* Returns an object, or call_fail(). It runs on the connection's own thread, so it may block,
     * and other verbs may be running. It reaches the shards through cores_visits(). */
    json_t *(*run)(struct call *call);

    /* For people. If NULL, table_print() shows the result. Text goes through terminal_print(). */
    void (*print)(FILE *out, const json_t *result);

    struct argument arguments[VERB_ARGUMENTS_MAX + 1]; /* Up to the first without a name. */
};

/* Every verb in turn, and then NULL. */
const struct verb *verb_at(uint32_t index);
const struct verb *verb_find(const char *name);

/* NULL if there is no such argument. */
const struct argument *verb_argument(const struct verb *verb, const char *name);

/* The value of `argument`, which may be NULL, that a query or a command line spells as `text`. What
 * does not fit is left for call_check() to refuse. */
json_t *argument_value(const struct argument *argument, const char *text);

/* Whether the call's arguments are what the verb takes. If not, the call has failed. */
bool call_check(struct call *call, const struct verb *verb);

/* Returns NULL. `code` is a word in snake case that lasts. */
__attribute__((format(printf, 4, 5))) json_t *call_fail(struct call *call, enum http_status status,
                                                        const char *code, const char *format, ...);

/* For when a visit or a promise has come to nothing. Returns NULL. */
json_t *call_fail_unanswered(struct call *call);

/* An argument that was not given is NULL, `absent`, 0 or false. */
const char *call_text(const struct call *call, const char *name);
int64_t call_number(const struct call *call, const char *name, int64_t absent);
uint64_t call_id(const struct call *call, const char *name);
bool call_switch(const struct call *call, const char *name);

/* The first problems of some work, for a call's message. Zero is empty. */
struct grievances {
    char text[CALL_MESSAGE_BYTES - 128];
};

/* A problem_reporter whose context is those. */
void grievances_note(void *grievances, const char *problem);

json_t *json_of_id(uint64_t id);

/* Takes any bytes: if they are not UTF-8, those above ASCII become '?'. */
json_t *json_of_text(const char *text);
