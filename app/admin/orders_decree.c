/* Takes a decree to a shard, and its answer back. */
#include <time.h>

#include "app/admin/orders.h"
#include "app/server.h"

/* Beyond its own patience, only a store that is slow or away holds a decree up. */
enum { ANSWER_TIMEOUT_MS = DECREE_PATIENCE_MS + 15000 };

struct errand {
    struct decree decree; /* First, so that freeing it frees the errand. */
    struct promise *promise;
};

struct decree *decree_new(const struct call *call, enum decree_type type)
{
    struct decree *decree = NEW(struct decree);
    const char *character = call_text(call, "character");
    decree->type = type;
    TEXT_COPY(decree->name, character ? character : "");
    return decree;
}

static void answered(struct decree *decree)
{
    promise_keep(CONTAINER_OF(decree, struct errand, decree)->promise);
}

static void deliver(void *context, struct shard *shard, uint32_t index)
{
    (void)index;
    shard_decree(shard, context);
}

static enum http_status status_of(enum result result)
{
    switch (result) {
    case RESULT_NOT_FOUND:
    case RESULT_MAP_NOT_FOUND: return HTTP_NOT_FOUND;
    case RESULT_NOT_ALLOWED:
    case RESULT_BAD_NAME:
    case RESULT_BAD_TARGET: return HTTP_BAD_REQUEST;
    case RESULT_BUSY:
    case RESULT_NO_SERVER:
    case RESULT_DISK_FULL: return HTTP_UNAVAILABLE;
    case RESULT_DAMAGED:
    case RESULT_STORE_FAILED: return HTTP_FAILED;
    default: return HTTP_CONFLICT;
    }
}

static struct decree *await_answer(struct call *call, struct promise *promise)
{
    struct errand *errand = promise_await(promise, ANSWER_TIMEOUT_MS);
    if (!errand) {
        call_fail(
            call, HTTP_TIMED_OUT, "no_answer",
            "the store has not answered in %d s, or the server has stopped. The order may yet "
            "be carried out, so look before giving it again",
            ANSWER_TIMEOUT_MS / 1000);
        return NULL;
    }
    struct decree *decree = &errand->decree;
    if (decree->result == RESULT_OK) return decree;
    call_fail(call, status_of(decree->result), result_name(decree->result), "%s", decree->remark);
    free(errand);
    return NULL;
}

/* Any shard will do. With one for all, announcements are heard in the order that they were made. */
struct decree *decree_issue(struct call *call, struct decree *decree)
{
    struct visits *visits = cores_visits(call->server->cores);
    struct promise *promise = promise_new(visits, sizeof(struct errand));
    struct errand *errand = promise ? promise_data(promise) : NULL;
    if (errand) {
        errand->decree = *decree;
        errand->decree.answered = answered;
        errand->promise = promise;
    }
    free(decree);
    if (!errand) {
        call_fail(call, HTTP_UNAVAILABLE, "busy", "%d orders are under way already", PROMISES_MAX);
        return NULL;
    }
    if (visits_pay(visits, 0, deliver, &errand->decree, CALL_TIMEOUT_MS))
        return await_answer(call, promise);
    promise_cancel(promise);
    call_fail_unanswered(call);
    return NULL;
}

json_t *decree_conclude(struct decree *decree, json_t *result)
{
    if (decree->type != DECREE_ANNOUNCE)
        json_object_set_new(result, "was_online", json_boolean(decree->online));
    if (decree->server[0]) json_object_set_new(result, "server", json_of_text(decree->server));
    if (decree->remark[0]) json_object_set_new(result, "warning", json_of_text(decree->remark));
    free(decree);
    return result;
}

void json_add_location(json_t *object, const struct location *location)
{
    struct cell tile = position_tile(location->at);
    json_object_set_new(object, "map", json_string(location->map));
    json_object_set_new(object, "tile", json_pack("[ii]", tile.x, tile.y));
}

json_t *json_of_time(int64_t wall_ms)
{
    time_t seconds = wall_ms / 1000;
    struct tm utc;
    char text[32];
    if (wall_ms >= BAN_FOR_GOOD) return json_string("never");
    CHECK(gmtime_r(&seconds, &utc) && strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &utc));
    return json_string(text);
}
