/* Carries out what the core asked for. */
#include "core/admin/decree.h"
#include "net/codec/codec.h"
#include "net/conn.h"

/* Whether a message only shows something, and to a bystander. A game's own may mean anything. */
static bool is_show_for(const struct message *message, uint64_t entity)
{
    switch (message->type) {
    case MESSAGE_CASTING:
        return message->casting.caster != entity && message->casting.target != entity;
    case MESSAGE_CAST_ENDED: return message->cast_ended.caster != entity;
    case MESSAGE_HIT: return message->hit.source != entity && message->hit.target != entity;
    case MESSAGE_EMOTED: return message->emoted.entity != entity;
    default: return false;
    }
}

static bool is_thinned_for(const struct effect *effect, const struct conn *conn)
{
    return conn->outlook.tier > 0 && effect->has_scene &&
           outlook_pace(&conn->outlook, effect->scene) != PACE_LIVE &&
           is_show_for(&effect->message, conn->entity);
}

/* Encoded once, and sent with each recipient's next frame. */
static void broadcast(struct shard *shard, const struct effect *effect)
{
    uint8_t bytes[ENCODED_BYTES_MAX];
    struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
    message_encode(&writer, &effect->message);
    CHECK(!writer.failed);
    for (uint32_t i = 0; i < effect->recipient_count; i++) {
        struct conn *conn = shard->effects.recipients.items[effect->first_recipient + i];
        bool takes =
            effect->type == EFFECT_MULTICAST
                ? conn_accepts(shard, conn)
                : !conn->closing && !conn->lagging && conn_debt(conn) <= shard->settings->lag_bytes;
        if (!takes) continue;
        if (is_thinned_for(effect, conn)) {
            shard->stats.broadcasts_thinned++;
            continue;
        }
        conn_queue_bytes(conn, bytes, writer.size);
        if (conn->lagging) conn_flush_at(shard, conn, 0); /* It gets no frames. */
    }
}

static void post(struct shard *shard, const struct effect *effect)
{
    if (effect->conn) {
        conn_move(shard, effect->conn, effect->shard, effect->mail.traveller);
        return;
    }
    bool recurs = effect->mail.type == MAIL_LOAD || effect->mail.type == MAIL_PACE;
    if (recurs && mailbox_congested(shard->mailbox, effect->shard)) return;
    shard->stats.mail_out += effect->shard != shard->index;
    mailbox_send(shard->mailbox, effect->shard, &(struct envelope){.mail = effect->mail});
}

static void apply(struct shard *shard, const struct effect *effect)
{
    switch (effect->type) {
    case EFFECT_SEND: conn_send(shard, effect->conn, &effect->message); break;
    case EFFECT_BROADCAST:
    case EFFECT_MULTICAST: broadcast(shard, effect); break;
    case EFFECT_STEPPED:
        shard_enter(shard, PHASE_FRAMES);
        delivery_step(shard, effect->instance);
        shard_enter(shard, PHASE_STEP);
        break;
    case EFFECT_IDENTIFIED: conn_end_pending(shard, effect->conn); break;
    case EFFECT_CLOSE:
        effect->conn->session = NULL;
        if (effect->detail[0])
            conn_close_saying(shard, effect->conn, effect->reason, effect->detail);
        else
            conn_close(shard, effect->conn, effect->reason);
        break;
    case EFFECT_MAIL: post(shard, effect); break;
    case EFFECT_PUBLISH: hub_publish(shard->hub, shard->index, &effect->bulletin); break;
    case EFFECT_ANSWER: effect->decree->answered(effect->decree); break;
    case EFFECT_STORE: shard->store->submit(shard->store, effect->store); break;
    case EFFECT_HASH: shard->hasher->submit(shard->hasher, effect->hash); break;
    case EFFECT_LOG: shard->log->write(shard->log, effect->level, effect->line); break;
    }
}

void effects_apply(struct shard *shard)
{
    struct effects *effects = &shard->effects;
    for (uint32_t i = 0; i < effects->list.count; i++) apply(shard, &effects->list.items[i]);
    effects->list.count = effects->recipients.count = 0;
}
