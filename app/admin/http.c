#include "app/admin/http.h"

#include <errno.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <unistd.h>

#include "app/clock.h"
#include "core/base/buffer.h"
#include "core/base/check.h"

enum { BACKLOG = 128, PARTING_MS = 1000, PARTING_LOOK_US = 1000 };

/* A connection. Only the accepting thread writes the first two. */
struct caller {
    bool present;
    int socket;                  /* -1 once it has been told to go. */
    _Atomic uint64_t idle_since; /* By `moments`, or NOT_IDLE while its handler runs. */
};
#define NOT_IDLE UINT64_MAX

struct http {
    struct MHD_Daemon *daemon;
    http_handler *handle;
    void *context;
    atomic_uint answering;
    _Atomic uint64_t moments; /* Orders the callers. */
    struct caller callers[HTTP_CONNECTIONS_MAX];
};

/* What is kept of a request between the library's calls. */
struct exchange {
    struct buffer body;
    bool answered;
};

int http_listen(struct listener_options *options)
{
    struct sockaddr *address = (struct sockaddr *)&options->address;
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0) return -errno;
    if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, address, options->address_size) == 0 && listen(fd, BACKLOG) == 0 &&
        getsockname(fd, address, &options->address_size) == 0)
        return fd;
    int cause = errno;
    close(fd);
    return -cause;
}

struct http_response http_json(enum http_status status, json_t *body)
{
    char *text = json_dumps(body, JSON_COMPACT | JSON_REAL_PRECISION(6));
    CHECK(text);
    json_decref(body);
    return (struct http_response){.status = status, .type = "application/json", .text = text};
}

struct http_response http_error(enum http_status status, const char *code, const char *message)
{
    return http_json(status, json_pack("{ss so}", "error", code, "message", json_of_text(message)));
}

struct http_response http_wrong_method(const char *allowed)
{
    char message[64];
    snprintf(message, sizeof message, "this path takes only %s", allowed);
    struct http_response response = http_error(HTTP_BAD_METHOD, "bad_method", message);
    response.header = "Allow";
    response.value = allowed;
    return response;
}

static enum MHD_Result send_response(struct MHD_Connection *connection, struct http_response answer)
{
    const void *bytes = answer.text ? answer.text : answer.bytes;
    struct MHD_Response *response = MHD_create_response_from_buffer(
        answer.text ? strlen(answer.text) : answer.size, (void *)bytes,
        answer.text ? MHD_RESPMEM_MUST_FREE : MHD_RESPMEM_PERSISTENT);
    CHECK(response);
    const char *const headers[][2] = {
        {"Content-Type", answer.type},
        {"Content-Security-Policy",
         answer.policy ? answer.policy : "default-src 'none'; frame-ancestors 'none'"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Cache-Control", "no-store"},
        {answer.header, answer.value},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (headers[i][1]) MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result queued = MHD_queue_response(connection, answer.status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result add_field(void *context, enum MHD_ValueKind kind, const char *name,
                                 const char *value)
{
    (void)kind;
    struct http_request *request = context;
    if (request->query_count == HTTP_QUERY_FIELDS_MAX) {
        request->too_large = true;
        return MHD_NO;
    }
    request->query[request->query_count].name = name;
    request->query[request->query_count++].value = value ? value : "";
    return MHD_YES;
}

static const char *header_of(struct MHD_Connection *connection, const char *name)
{
    const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value ? value : "";
}

static void name_peer(struct MHD_Connection *connection, char text[ADDRESS_TEXT_BYTES])
{
    const struct sockaddr *address =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    struct listener_options peer = {.address_size = address->sa_family == AF_INET6
                                                        ? sizeof(struct sockaddr_in6)
                                                        : sizeof(struct sockaddr_in)};
    memcpy(&peer.address, address, peer.address_size);
    listener_name(&peer, text);
}

static void set_idle_since(struct MHD_Connection *connection, uint64_t moment)
{
    struct caller *caller =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (caller) caller->idle_since = moment;
}

/* Only its reading is ended, so a request that has just arrived is still answered. */
static void make_room(struct http *http)
{
    struct caller *idlest = NULL;
    uint32_t staying = 0;
    for (struct caller *each = http->callers; each < http->callers + HTTP_CONNECTIONS_MAX; each++) {
        if (!each->present || each->socket < 0) continue;
        staying++;
        if (each->idle_since < (idlest ? idlest->idle_since : NOT_IDLE)) idlest = each;
    }
    if (!idlest || staying < HTTP_CONNECTIONS_KEPT) return;
    shutdown(idlest->socket, SHUT_RD);
    idlest->socket = -1;
}

/* On the accepting thread, which closes a socket only after it has said so here. */
static void note_caller(void *context, struct MHD_Connection *connection, void **kept,
                        enum MHD_ConnectionNotificationCode what)
{
    struct http *http = context;
    struct caller *caller = *kept;
    if (what == MHD_CONNECTION_NOTIFY_CLOSED) {
        if (caller) caller->present = false;
        return;
    }
    make_room(http);
    for (caller = http->callers; caller < http->callers + HTTP_CONNECTIONS_MAX; caller++) {
        if (caller->present) continue;
        caller->present = true;
        caller->socket =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        caller->idle_since = http->moments++;
        *kept = caller;
        return;
    }
}

static enum MHD_Result answer(struct http *http, struct MHD_Connection *connection,
                              struct exchange *exchange, struct http_request *request)
{
    request->authorization = header_of(connection, "Authorization");
    request->body = (const char *)exchange->body.bytes;
    request->body_size = exchange->body.size;
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_field, request);
    name_peer(connection, request->peer);
    exchange->answered = true;
    http->answering++;
    set_idle_since(connection, NOT_IDLE);

    /* The time that the handler takes is not the peer's silence. */
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
    struct http_response response = http->handle(http->context, request);
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, (unsigned)HTTP_IDLE_S);
    set_idle_since(connection, http->moments++);
    return send_response(connection, response);
}

/* Called once for the head, once for each piece of the body, and once at its end. */
static enum MHD_Result receive(void *context, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version, const char *piece,
                               size_t *piece_size, void **kept)
{
    (void)version;
    struct http_request request = {.method = method, .path = path};
    struct exchange *exchange = *kept;
    if (!exchange) {
        *kept = exchange = NEW(struct exchange);
        request.too_large =
            strtoull(header_of(connection, "Content-Length"), NULL, 10) > HTTP_BODY_BYTES_MAX;
        return request.too_large ? answer(context, connection, exchange, &request) : MHD_YES;
    }
    if (*piece_size == 0) return answer(context, connection, exchange, &request);
    if (*piece_size > HTTP_BODY_BYTES_MAX - exchange->body.size) return MHD_NO;
    buffer_append(&exchange->body, piece, *piece_size);
    *piece_size = 0;
    return MHD_YES;
}

static void finish(void *context, struct MHD_Connection *connection, void **kept,
                   enum MHD_RequestTerminationCode how)
{
    (void)connection, (void)how;
    struct http *http = context;
    struct exchange *exchange = *kept;
    if (!exchange) return;
    if (exchange->answered) http->answering--;
    memory_wipe(exchange->body.bytes, exchange->body.size);
    buffer_free(&exchange->body);
    free(exchange);
    *kept = NULL;
}

struct http *http_open(int listener, http_handler *handle, void *context)
{
    struct http *http = NEW(struct http);
    http->handle = handle;
    http->context = context;
    json_object_seed(0); /* Or else the first threads to make an object would race to. */
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, HTTP_CONNECTIONS_MAX, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, HTTP_HEAD_BYTES_MAX, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, HTTP_IDLE_S, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    http->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
        receive, http, MHD_OPTION_ARRAY, options, MHD_OPTION_NOTIFY_COMPLETED, finish, http,
        MHD_OPTION_NOTIFY_CONNECTION, note_caller, http, MHD_OPTION_END);
    if (http->daemon) return http;
    free(http);
    return NULL;
}

void http_close(struct http *http)
{
    uint64_t deadline_ms = clock_ms() + PARTING_MS;
    while (http->answering > 0 && clock_ms() < deadline_ms) usleep(PARTING_LOOK_US);
    MHD_stop_daemon(http->daemon);
    free(http);
}
