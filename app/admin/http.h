/* An HTTP server, by libmicrohttpd: a thread that accepts, and one for each connection, so that a
 * slow answer holds up no other. A connection that breaks a rule or a bound is closed. */
#pragma once

#include "app/admin/verb.h"
#include "net/listener.h"

enum {
    HTTP_CONNECTIONS_MAX = 32,
    HTTP_CONNECTIONS_KEPT = 24,     /* Past these, each new one closes the one longest idle. */
    HTTP_HEAD_BYTES_MAX = 32 << 10, /* With all else that the library keeps for a connection. */
    HTTP_BODY_BYTES_MAX = 16 << 10,
    HTTP_IDLE_S = 10,
    HTTP_QUERY_FIELDS_MAX = 16,
};

/* Borrowed, for as long as it is being answered. */
struct http_request {
    const char *method, *path;
    const char *authorization; /* Empty if there is none. */
    struct {
        const char *name, *value;
    } query[HTTP_QUERY_FIELDS_MAX];
    uint32_t query_count;
    const char *body;
    size_t body_size;
    bool too_large; /* Then the body, or the query, is not whole. */
    char peer[ADDRESS_TEXT_BYTES];
};

struct http_response {
    enum http_status status;
    const char *type;
    char *text;        /* From malloc, and given away. If it is NULL, the body is what follows. */
    const void *bytes; /* Last for ever. */
    size_t size;
    const char *policy;         /* Content-Security-Policy. NULL allows nothing. */
    const char *header, *value; /* One more, if any. */
};

typedef struct http_response http_handler(void *context, const struct http_request *request);

/* Returns a listening socket, or a negated errno. Port 0 is replaced by the port that was given. */
int http_listen(struct listener_options *options);

/* Takes the socket. NULL on failure. */
struct http *http_open(int listener, http_handler *handle, void *context);

/* Gives the answers under way a moment to leave, and waits for the handlers. */
void http_close(struct http *http);

/* Releases `body`. */
struct http_response http_json(enum http_status status, json_t *body);
struct http_response http_error(enum http_status status, const char *code, const char *message);
struct http_response http_wrong_method(const char *allowed);
