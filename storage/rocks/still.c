#include "storage/rocks/state.h"

struct still {
    struct store store;
    struct draft draft;
};

static struct draft *draft_of(struct store *store)
{
    return &CONTAINER_OF(store, struct still, store)->draft;
}

static void still_call(struct store *store, struct store_request *request)
{
    if (request->call == STORE_COMMIT)
        rows_refuse(request, STORE_FAILED);
    else
        rows_answer(&draft_of(store)->rows, request);
}

static bool still_peek(struct store *store, struct key key, struct buffer *value)
{
    return rows_peek(&draft_of(store)->rows, &key, value);
}

static void still_close(struct store *store)
{
    draft_free(draft_of(store));
    free(CONTAINER_OF(store, struct still, store));
}

struct store *rocks_still(struct store *store)
{
    const struct rocks *rocks = CONTAINER_OF(store, struct rocks, store);
    struct still *still = NEW(struct still);
    still->store = (struct store){NULL, still_call, still_peek, still_close};
    draft_init(&still->draft, rocks->db, rocks->options.log);
    draft_freeze(&still->draft);
    return &still->store;
}
