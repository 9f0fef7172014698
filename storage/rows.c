#include "storage/rows.h"

#include <stdio.h>
#include <string.h>

enum { TROUBLE_BYTES_MAX = 512 };

void rows_report(struct rows *rows, const struct key *key, const char *trouble)
{
    if (!rows->log) return;
    char line[sizeof(struct key_text) + TROUBLE_BYTES_MAX];
    snprintf(line, sizeof line, "store key %s: %s", key_text(key).hex, trouble);
    rows->log->write(rows->log, LOG_ERROR, line);
}

bool rows_accept(struct rows *rows, const struct key *key, enum record_health health)
{
    if (health == RECORD_DAMAGED)
        rows_report(rows, key, "the record is damaged, and is left as it is; run worldring verify");
    if (health == RECORD_NEWER)
        rows_report(rows, key, "the record is from a newer Worldring, and is left as it is");
    return health == RECORD_SOUND;
}

static enum store_status load(struct rows *rows, const struct key *key, struct record *record)
{
    struct raw value;
    enum store_status status = rows->read(rows, key, &value);
    if (status != STORE_OK) return status;
    enum record_health health = record_decode(raw_key(key), value, record);
    return rows_accept(rows, key, health) ? STORE_OK : STORE_DAMAGED;
}

bool rows_peek(struct rows *rows, const struct key *key, struct buffer *value)
{
    struct raw stored;
    if (rows->read(rows, key, &stored) != STORE_OK) return false;
    buffer_append(value, stored.bytes, MIN(stored.size, STORE_PEEK_BYTES_MAX));
    return true;
}

static enum store_status answer_get(struct rows *rows, struct store_request *get)
{
    struct record record;
    enum store_status status = load(rows, &get->key, &record);
    if (status == STORE_OK) *ARRAY_PUSH(&get->rows) = record;
    return status;
}

bool rows_visit(struct rows *rows, struct store_request *scan, struct raw key, struct raw value)
{
    /* A key too long to be ours is known by its start, so that the next page gets past it. */
    struct key known = {.size = (uint8_t)MIN(key.size, KEY_BYTES_MAX)};
    memcpy(known.bytes, key.bytes, known.size);
    if (!key_starts_with(&known, &scan->key)) return false;
    if (key_compare(&known, &scan->after) <= 0) return true;
    scan->more = scan->rows.count + scan->damaged.count == scan->rows_max;
    if (scan->more) return false;

    struct record record;
    if (rows_accept(rows, &known, record_decode(key, value, &record)))
        *ARRAY_PUSH(&scan->rows) = record;
    else
        *ARRAY_PUSH(&scan->damaged) = known;
    scan->last = known;
    return true;
}

static enum store_status answer_scan(struct rows *rows, struct store_request *scan)
{
    bool resumed = key_compare(&scan->after, &scan->key) > 0;
    return rows->walk(rows, resumed ? &scan->after : &scan->key, scan);
}

/* Once written it would read as damaged, and could never be replaced. */
bool rows_accept_op(struct rows *rows, const struct store_op *op)
{
    if (op->kind != STORE_PUT || record_valid(&op->record)) return true;
    rows_report(rows, &op->key, "refused to write a record with a field out of range");
    return false;
}

static enum store_status check_op(struct rows *rows, const struct store_op *op)
{
    if (!rows_accept_op(rows, op)) return STORE_FAILED;
    struct record stored;
    enum store_status status = load(rows, &op->key, &stored);
    if (status != STORE_OK && status != STORE_NOT_FOUND) return status;
    uint64_t version = status == STORE_OK ? stored.version : VERSION_ABSENT;
    return version == op->expected ? STORE_OK : STORE_CONFLICT;
}

static void apply_op(struct rows *rows, const struct store_op *op)
{
    if (op->kind == STORE_PUT) {
        uint8_t value[RECORD_BYTES_MAX];
        rows->put(rows, &op->key, (struct raw){value, record_encode(&op->record, value)});
    } else if (op->kind == STORE_DELETE && op->expected != VERSION_ABSENT) {
        rows->erase(rows, &op->key);
    }
}

static enum store_status answer_commit(struct rows *rows, const struct store_request *commit)
{
    for (uint32_t i = 0; i < commit->ops.count; i++) {
        enum store_status status = check_op(rows, &commit->ops.items[i]);
        if (status != STORE_OK) return status;
    }
    for (uint32_t i = 0; i < commit->ops.count; i++) apply_op(rows, &commit->ops.items[i]);
    return STORE_OK;
}

static void reset_reply(struct store_request *request)
{
    request->rows.count = 0;
    request->damaged.count = 0;
    request->more = false;
    request->last = request->after;
}

void rows_refuse(struct store_request *request, enum store_status status)
{
    reset_reply(request);
    request->status = status;
}

void rows_answer(struct rows *rows, struct store_request *request)
{
    reset_reply(request);
    switch (request->call) {
    case STORE_GET: request->status = answer_get(rows, request); break;
    case STORE_SCAN: request->status = answer_scan(rows, request); break;
    case STORE_COMMIT: request->status = answer_commit(rows, request); break;
    }
    if (request->status != STORE_OK) reset_reply(request);
}
