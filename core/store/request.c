#include "core/store/request.h"

static struct store_request *request_new(enum store_call call)
{
    struct store_request *request = NEW(struct store_request);
    request->call = call;
    return request;
}

struct store_request *store_get(struct key key)
{
    struct store_request *request = request_new(STORE_GET);
    request->key = key;
    return request;
}

struct store_request *store_scan(struct key prefix, uint32_t rows_max)
{
    CHECK(rows_max >= 1 && rows_max <= STORE_SCAN_ROWS_MAX);
    struct store_request *request = request_new(STORE_SCAN);
    request->key = prefix;
    request->rows_max = rows_max;
    return request;
}

struct store_request *store_commit(uint64_t batch_id)
{
    struct store_request *request = request_new(STORE_COMMIT);
    request->batch_id = batch_id;
    return request;
}

static struct store_op *add_op(struct store_request *commit, enum store_op_kind kind,
                               struct key key, uint64_t expected)
{
    CHECK(commit->call == STORE_COMMIT && commit->ops.count < STORE_BATCH_OPS_MAX);
    struct store_op *op = ARRAY_PUSH(&commit->ops);
    *op = (struct store_op){.kind = kind, .key = key, .expected = expected};
    return op;
}

void store_put(struct store_request *commit, const struct record *record, uint64_t expected)
{
    CHECK(record->version > expected);
    add_op(commit, STORE_PUT, key_of(record), expected)->record = *record;
}

void store_delete(struct store_request *commit, struct key key, uint64_t expected)
{
    add_op(commit, STORE_DELETE, key, expected);
}

void store_expect(struct store_request *commit, struct key key, uint64_t expected)
{
    add_op(commit, STORE_EXPECT, key, expected);
}

void store_request_free(struct store_request *request)
{
    free(request->ops.items);
    free(request->rows.items);
    free(request->damaged.items);
    free(request);
}

const char *store_status_name(enum store_status status)
{
    static const char *const names[] = {
        [STORE_OK] = "done",
        [STORE_NOT_FOUND] = "not found",
        [STORE_CONFLICT] = "a record had changed",
        [STORE_DAMAGED] = "a record is damaged",
        [STORE_DISK_FULL] = "the disk is nearly full",
        [STORE_FAILED] = "the store failed",
    };
    return names[status];
}
