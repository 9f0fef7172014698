#include "app/admin/api.h"

#include <string.h>

#include "app/server.h"

static void hash_token(const char *token, uint8_t hash[crypto_generichash_BYTES])
{
    crypto_generichash(hash, crypto_generichash_BYTES, (const uint8_t *)token, strlen(token), NULL,
                       0);
}

void api_set_token(struct api *api, const char *token)
{
    hash_token(token, api->token_hash);
}

/* Hashes are compared, so that the time taken tells nothing, not even the token's length. */
static bool check_token(const struct api *api, struct call *call, const char *authorization)
{
    static const char scheme[] = "Bearer ";
    uint8_t hash[sizeof api->token_hash];
    if (strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return call_fail(call, HTTP_UNAUTHORIZED, "unauthorized",
                         "this needs the header Authorization: Bearer TOKEN");
    hash_token(authorization + strlen(scheme), hash);
    return sodium_memcmp(hash, api->token_hash, sizeof hash) == 0 ||
           call_fail(call, HTTP_UNAUTHORIZED, "unauthorized", "that is not this server's token");
}

static bool read_query(struct call *call, const struct verb *verb,
                       const struct http_request *request)
{
    call->arguments = json_object();
    for (uint32_t i = 0; i < request->query_count; i++) {
        const char *name = request->query[i].name;
        if (json_object_get(call->arguments, name) ||
            json_object_set_new(call->arguments, name,
                                argument_value(verb_argument(verb, name), request->query[i].value)))
            return call_fail(call, HTTP_BAD_REQUEST, "bad_argument",
                             "a name in the query is repeated, or is not UTF-8");
    }
    return true;
}

/* The parser's own message is not passed on, since it quotes the body, which may hold a secret. */
static bool read_body(struct call *call, const struct http_request *request)
{
    if (request->query_count > 0)
        return call_fail(call, HTTP_BAD_REQUEST, "bad_argument",
                         "a POST takes its arguments in the body, not the query");
    json_error_t error = {0};
    call->arguments = request->body_size == 0 ? json_object()
                                              : json_loadb(request->body, request->body_size,
                                                           JSON_REJECT_DUPLICATES, &error);
    if (!call->arguments)
        return call_fail(call, HTTP_BAD_REQUEST, "bad_json",
                         "the body is not valid JSON, at byte %d", error.position);
    return json_is_object(call->arguments) ||
           call_fail(call, HTTP_BAD_REQUEST, "bad_json", "the body must be a JSON object");
}

static bool read_call(struct call *call, const struct verb *verb,
                      const struct http_request *request)
{
    if (request->too_large)
        return call_fail(call, HTTP_TOO_LARGE, "too_large",
                         "a body has at most %d bytes, and a query %d fields", HTTP_BODY_BYTES_MAX,
                         HTTP_QUERY_FIELDS_MAX);
    if (verb->changes && call->server->stage == STAGE_STOPPING)
        return call_fail(call, HTTP_UNAVAILABLE, "stopping", "the server is stopping");
    return (verb->changes ? read_body(call, request) : read_query(call, verb, request)) &&
           call_check(call, verb);
}

/* Returns whether the line was written. */
static bool written(struct api *api, int error)
{
    if (error)
        log_format(&api->server->log, LOG_ERROR, "cannot write the audit log %s: %s",
                   api->audit.path, strerror(error));
    return !error;
}

static json_t *change(struct api *api, struct call *call, struct audit_subject subject)
{
    int error = audit_begin(&api->audit, subject);
    if (!written(api, error))
        return call_fail(call, HTTP_UNAVAILABLE, "audit_failed",
                         "nothing was done, since the audit log %s cannot be written: %s",
                         api->audit.path, strerror(error));
    json_t *result = subject.verb->run(call);
    written(api, audit_end(&api->audit, subject, result));
    return result;
}

static struct http_response failure(const struct call *call)
{
    CHECK(call->code);
    struct http_response response = http_error(call->status, call->code, call->message);
    if (call->status == HTTP_UNAUTHORIZED) {
        response.header = "WWW-Authenticate";
        response.value = "Bearer";
    }
    return response;
}

struct http_response api_answer(struct api *api, const struct http_request *request,
                                const char *name)
{
    const struct verb *verb = verb_find(name);
    const char *method = verb && verb->changes ? "POST" : "GET";
    bool routed = verb && strcmp(request->method, method) == 0;
    struct call call = {.server = api->server};
    bool allowed = check_token(api, &call, request->authorization);
    if (!routed && !allowed) return failure(&call);
    if (!verb) return http_error(HTTP_NOT_FOUND, "no_verb", "there is no such verb");
    if (!routed) return http_wrong_method(method);

    struct audit_subject subject = {request->peer, verb, &call};
    json_t *result = NULL;
    if (allowed && read_call(&call, verb, request))
        result = verb->changes ? change(api, &call, subject) : verb->run(&call);
    else if (verb->changes)
        written(api, audit_refusal(&api->audit, subject));
    json_decref(call.arguments);
    return result ? http_json(HTTP_OK, result) : failure(&call);
}
