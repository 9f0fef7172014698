#include "app/admin/remote.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <string.h>

#include "app/config.h"
#include "net/listener.h"

enum {
    READ_TIMEOUT_S = 30,
    CHANGE_TIMEOUT_S = 3600, /* A backup takes as long as the store is large. */
    ANSWER_BYTES_MAX = 64 << 20,
};

struct reply {
    struct event_base *loop;
    int status; /* 0 if none came. */
    json_t *body;
};

static void take_reply(struct evhttp_request *request, void *context)
{
    struct reply *reply = context;
    event_base_loopbreak(reply->loop);
    if (!request) return;
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    reply->status = evhttp_request_get_response_code(request);
    reply->body =
        json_loadb((const char *)evbuffer_pullup(body, -1), evbuffer_get_length(body), 0, NULL);
}

static void add_query(struct evbuffer *target, json_t *arguments)
{
    char joint = '?';
    for (void *at = json_object_iter(arguments); at; at = json_object_iter_next(arguments, at)) {
        const json_t *value = json_object_iter_value(at);
        char *text = json_is_string(value) ? evhttp_uriencode(json_string_value(value), -1, false)
                                           : json_dumps(value, JSON_ENCODE_ANY);
        evbuffer_add_printf(target, "%c%s=%s", joint, json_object_iter_key(at), text);
        joint = '&';
        free(text);
    }
}

static int add_bytes(const char *bytes, size_t size, void *body)
{
    return evbuffer_add(body, bytes, size);
}

static bool send_request(struct evhttp_connection *connection, struct remote remote,
                         const struct verb *verb, json_t *arguments, struct reply *reply)
{
    struct evhttp_request *request = evhttp_request_new(take_reply, reply);
    struct evbuffer *target = evbuffer_new();
    CHECK(request && target);
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    char authorization[sizeof "Bearer " + SECRET_BYTES_MAX];
    snprintf(authorization, sizeof authorization, "Bearer %s", remote.token);
    evhttp_add_header(headers, "Host", remote.address);
    evhttp_add_header(headers, "Authorization", authorization);

    evbuffer_add_printf(target, "/api/%s", verb->name);
    if (verb->changes) {
        evhttp_add_header(headers, "Content-Type", "application/json");
        json_dump_callback(arguments, add_bytes, evhttp_request_get_output_buffer(request), 0);
    } else {
        add_query(target, arguments);
    }
    evbuffer_add(target, "", 1);
    int error =
        evhttp_make_request(connection, request, verb->changes ? EVHTTP_REQ_POST : EVHTTP_REQ_GET,
                            (const char *)evbuffer_pullup(target, -1));
    evbuffer_free(target);
    return !error;
}

static struct evhttp_connection *dial(struct event_base *loop, const char *address)
{
    const char *colon = strrchr(address, ':');
    if (!colon) return NULL;
    bool bracketed = address[0] == '[';
    char host[ADDRESS_TEXT_BYTES];
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * bracketed,
             address + bracketed);
    return evhttp_connection_base_new(loop, NULL, host, (uint16_t)strtoul(colon + 1, NULL, 10));
}

json_t *remote_call(struct remote remote, const struct verb *verb, json_t *arguments, bool *failed,
                    struct refusal why)
{
    struct reply reply = {.loop = event_base_new()};
    CHECK(reply.loop);
    struct evhttp_connection *connection = dial(reply.loop, remote.address);
    if (connection) {
        evhttp_connection_set_timeout(connection,
                                      verb->changes ? CHANGE_TIMEOUT_S : READ_TIMEOUT_S);
        evhttp_connection_set_max_body_size(connection, ANSWER_BYTES_MAX);
        if (send_request(connection, remote, verb, arguments, &reply))
            event_base_dispatch(reply.loop);
        evhttp_connection_free(connection);
    }
    event_base_free(reply.loop);

    *failed = reply.status != HTTP_OK;
    const json_t *message = json_object_get(reply.body, "message");
    if (*failed ? json_is_string(message) : json_is_object(reply.body)) return reply.body;
    json_decref(reply.body);
    if (reply.status == 0)
        refuse(why, "no answer from %s: is the server running, with that as its --admin?",
               remote.address);
    else
        refuse(why, "%s answered with status %d, and is no admin server of Worldring's",
               remote.address, reply.status);
    return NULL;
}
