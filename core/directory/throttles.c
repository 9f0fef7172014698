/* Each failure adds its share of a minute to a key's debt, which drains in real time. An attempt
 * is allowed while one more failure would keep the debt within a minute. */
#include "core/state.h"

enum {
    MINUTE_MS = 60000,
    /* Past this many, further keys go untracked: refusing them would let anyone lock all out. */
    THROTTLES_MAX = 1 << 16,
};

struct throttle {
    uint64_t key;
    struct timer clear; /* Due when the debt has drained. */
};

void throttles_free(struct realm *realm)
{
    struct throttle *throttle;
    TABLE_EACH (throttle, &realm->directory.throttles) free(throttle);
    table_free(&realm->directory.throttles);
}

void throttles_tell(struct realm *realm, struct mail mail)
{
    realm_post(realm, id_shard(mail.throttle.key, realm->shards), mail);
}

static void clear(void *context, struct timer *timer)
{
    struct realm *realm = context;
    struct throttle *throttle = CONTAINER_OF(timer, struct throttle, clear);
    table_remove(&realm->directory.throttles, throttle->key);
    free(throttle);
}

static int64_t debt_ms(const struct realm *realm, uint64_t key)
{
    const struct throttle *throttle = table_get(&realm->directory.throttles, key);
    return throttle ? MAX((int64_t)(throttle->clear.due_ms - realm->now.ms), 0) : 0;
}

static int64_t share_ms(const struct mail *mail)
{
    return MINUTE_MS / mail->throttle.per_minute;
}

void throttles_charge(struct realm *realm, const struct mail *mail)
{
    struct table *throttles = &realm->directory.throttles;
    uint64_t key = mail->throttle.key;
    int64_t debt = debt_ms(realm, key) + mail->throttle.failures * share_ms(mail);

    struct throttle *throttle = table_get(throttles, key);
    if (!throttle) {
        if (debt <= 0) return;
        if (throttles->count == THROTTLES_MAX) {
            realm->stats.throttle_overflows++;
            return;
        }
        throttle = NEW(struct throttle);
        throttle->key = key;
        table_put(throttles, key, throttle);
    }
    realm_arm(realm, &throttle->clear, (uint64_t)MAX(debt, 0), clear);
}

void throttles_attempt(struct realm *realm, const struct mail *mail)
{
    bool allowed = debt_ms(realm, mail->throttle.key) + share_ms(mail) <= MINUTE_MS;
    if (allowed)
        throttles_charge(realm, mail);
    else
        realm->stats.logins_throttled++;
    realm_post(realm, mail->session.shard,
               (struct mail){.type = MAIL_ATTEMPTED,
                             .session = mail->session,
                             .result = allowed ? RESULT_OK : RESULT_THROTTLED});
}
