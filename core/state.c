#include "core/state.h"

#include <stdarg.h>
#include <stdio.h>

struct effect *realm_emit(struct realm *realm, enum effect_type type, struct conn *conn)
{
    struct effect *effect = ARRAY_PUSH(&realm->effects->list);
    *effect = (struct effect){.type = type, .conn = conn};
    return effect;
}

void realm_post(struct realm *realm, uint32_t shard, struct mail mail)
{
    struct effect *effect = realm_emit(realm, EFFECT_MAIL, NULL);
    effect->shard = shard;
    effect->mail = mail;
}

void realm_store(struct realm *realm, struct store_request *request,
                 void (*done)(struct realm *realm, struct store_request *request), void *owner)
{
    request->done = done;
    request->owner = owner;
    realm->stats.store_requests++;
    realm_emit(realm, EFFECT_STORE, NULL)->store = request;
}

uint64_t realm_serial(struct realm *realm)
{
    return ++realm->serials * SHARDS_MAX + realm->shard;
}

struct store_request *realm_batch(struct realm *realm)
{
    return store_commit(realm_serial(realm));
}

void realm_log(struct realm *realm, enum log_level level, const char *format, ...)
{
    struct effect *effect = realm_emit(realm, EFFECT_LOG, NULL);
    effect->level = level;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(effect->line, sizeof effect->line, format, arguments);
    va_end(arguments);
}

enum result result_of(enum store_status status)
{
    switch (status) {
    case STORE_OK: return RESULT_OK;
    case STORE_NOT_FOUND: return RESULT_NOT_FOUND;
    case STORE_DAMAGED: return RESULT_DAMAGED;
    case STORE_DISK_FULL: return RESULT_DISK_FULL;
    case STORE_CONFLICT:
    case STORE_FAILED: break;
    }
    return RESULT_STORE_FAILED;
}
