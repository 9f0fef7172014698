/* Requests in order, linked through their `next`. Zero is empty. */
#pragma once

#include "core/store/request.h"

struct store_queue {
    struct store_request *first, *last;
};

/* Moves all of `more` to the end of `queue`. */
static inline void store_queue_join(struct store_queue *queue, struct store_queue more)
{
    if (!more.first) return;
    *(queue->first ? &queue->last->next : &queue->first) = more.first;
    queue->last = more.last;
}

static inline void store_queue_push(struct store_queue *queue, struct store_request *request)
{
    request->next = NULL;
    store_queue_join(queue, (struct store_queue){request, request});
}

/* Returns the first request, or NULL. */
static inline struct store_request *store_queue_pop(struct store_queue *queue)
{
    struct store_request *request = queue->first;
    if (!request) return NULL;
    queue->first = request->next;
    request->next = NULL;
    return request;
}

/* Frees the requests. */
static inline void store_queue_free(struct store_queue *queue)
{
    while (queue->first) store_request_free(store_queue_pop(queue));
}
