#include "tests/codec/describe.h"

#include <inttypes.h>
#include <stdio.h>

#include "net/codec/codec.h"
#include "tests/codec/spec.h"
#include "tests/support/test.h"

#define ID "%#" PRIx64
#define AMOUNT "%" PRIu64

static char words[EXAMPLE_WORDS_MAX];

__attribute__((format(printf, 1, 2))) static const char *say(const char *format, ...)
{
    size_t size = strlen(words);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words + size, sizeof words - size, format, arguments);
    va_end(arguments);
    return words;
}

static const char *say_hex(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) say("%02x", bytes[i]);
    return words;
}

static const char *say_data(const char *name, const uint8_t *bytes, size_t size)
{
    say(", %s [", name);
    say_hex(bytes, size);
    return say("]");
}

static const char *say_game(const struct game_message *game)
{
    say("kind \"%s\"", game->kind);
    return say_data("data", game->bytes, game->size);
}

static const char *say_at(struct position at)
{
    return say("at (%d, %d, %d)", at.x, at.y, at.z);
}

static const char *say_numbered(const char *name, const struct request *r)
{
    return say("%s epoch %u, sequence %u", name, r->epoch, r->sequence);
}

static const char *say_offer(const struct request *r)
{
    say(", gold " AMOUNT ", count %u, items [", r->offer.gold, r->offer.count);
    for (unsigned i = 0; i < r->offer.count; i++) say("%s" ID, i ? "; " : "", r->offer.items[i]);
    return say("]");
}

static const char *say_band_request(const struct request *r)
{
    static const char *const names[] = {"FOUND", "INVITE", "ACCEPT", "DECLINE",
                                        "LEAVE", "KICK",   "RANK",   "DISBAND"};
    const struct band_request *band = &r->band;
    say("%s sequence %u, kind %u", names[r->type - REQUEST_FOUND], r->sequence, band->kind);
    switch (r->type) {
    case REQUEST_FOUND:
    case REQUEST_INVITE: return say(", name \"%s\"", band->name);
    case REQUEST_ACCEPT:
    case REQUEST_DECLINE: return say(", band " ID, band->id);
    case REQUEST_KICK: return say(", character " ID, band->id);
    case REQUEST_RANK: return say(", character " ID ", rank %u", band->id, band->rank);
    default: return words;
    }
}

const char *describe_request(const struct request *r)
{
    words[0] = '\0';
    switch (r->type) {
    case REQUEST_HELLO:
        return say("HELLO version_min %u, version_max %u", r->hello.version_min,
                   r->hello.version_max);
    case REQUEST_PING: return say("PING value %u", r->ping);
    case REQUEST_LOGOUT: return say("LOGOUT");
    case REQUEST_REGISTER:
        return say("REGISTER name \"%s\", password \"%s\"", r->login.name, r->login.password);
    case REQUEST_LOGIN:
        return say("LOGIN name \"%s\", password \"%s\"", r->login.name, r->login.password);
    case REQUEST_LOGIN_TICKET: return say("LOGIN_TICKET ticket \"%s\"", r->ticket);
    case REQUEST_LOGIN_GUEST: say("LOGIN_GUEST key "); return say_hex(r->guest.bytes, SECRET_BYTES);
    case REQUEST_LOGIN_TOKEN:
        say("LOGIN_TOKEN token ");
        return say_hex(r->token.bytes, SECRET_BYTES);
    case REQUEST_RESUME:
        say("RESUME account " ID ", secret ", r->resume.account);
        return say_hex(r->resume.secret.bytes, SECRET_BYTES);
    case REQUEST_LIST_CHARACTERS: return say("LIST_CHARACTERS");
    case REQUEST_CREATE_CHARACTER: return say("CREATE_CHARACTER name \"%s\"", r->name);
    case REQUEST_SELECT_CHARACTER: return say("SELECT_CHARACTER character " ID, r->character);
    case REQUEST_WALK: say_numbered("WALK", r); return say(", heading %u", r->heading);
    case REQUEST_STOP: return say_numbered("STOP", r);
    case REQUEST_GO_TO:
        say_numbered("GO_TO", r);
        return say(", x %d, y %d", r->go_to.x, r->go_to.y);
    case REQUEST_ENTER_MAP: return say("ENTER_MAP epoch %u, map \"%s\"", r->epoch, r->map);
    case REQUEST_RESET_MAP: say_numbered("RESET_MAP", r); return say(", map \"%s\"", r->map);
    case REQUEST_DROP: say_numbered("DROP", r); return say(", item " ID, r->item);
    case REQUEST_PICK_UP: say_numbered("PICK_UP", r); return say(", item " ID, r->item);
    case REQUEST_EMOTE: return say("EMOTE epoch %u, emote %u", r->epoch, r->emote);
    case REQUEST_CHECK_VIEW: return say("CHECK_VIEW epoch %u", r->epoch);
    case REQUEST_CAST:
        say_numbered("CAST", r);
        return say(", target " ID ", spell \"%s\"", r->cast.target, r->cast.spell);
    case REQUEST_REVIVE: return say_numbered("REVIVE", r);
    case REQUEST_INTERACT: say_numbered("INTERACT", r); return say(", target " ID, r->target);
    case REQUEST_CHOOSE:
        say_numbered("CHOOSE", r);
        return say(", menu %u, choice %u", r->choose.menu, r->choose.choice);
    case REQUEST_USE:
        say_numbered("USE", r);
        return say(", item " ID ", target " ID, r->use.item, r->use.target);
    case REQUEST_MOVE_ITEM:
        say_numbered("MOVE_ITEM", r);
        return say(", item " ID ", container \"%s\"", r->move_item.item, r->move_item.container);
    case REQUEST_SPLIT:
        say_numbered("SPLIT", r);
        return say(", item " ID ", count %u", r->split.item, r->split.count);
    case REQUEST_MERGE:
        say_numbered("MERGE", r);
        return say(", item " ID ", into " ID, r->merge.item, r->merge.into);
    case REQUEST_MOVE_GOLD:
        say_numbered("MOVE_GOLD", r);
        return say(", gold " AMOUNT ", container \"%s\"", r->move_gold.amount,
                   r->move_gold.container);
    case REQUEST_TRADE_OPEN: say_numbered("TRADE_OPEN", r); return say(", target " ID, r->target);
    case REQUEST_TRADE_OFFER: say_numbered("TRADE_OFFER", r); return say_offer(r);
    case REQUEST_TRADE_ACCEPT:
        say_numbered("TRADE_ACCEPT", r);
        return say(", revision %u", r->revision);
    case REQUEST_TRADE_CANCEL: return say_numbered("TRADE_CANCEL", r);
    case REQUEST_CHAT:
        return say("CHAT sequence %u, channel %u, to \"%s\", text \"%s\"", r->sequence,
                   r->chat.channel, r->chat.to, r->chat.text);
    case REQUEST_GAME:
        say_numbered("GAME", r);
        say(", ");
        return say_game(&r->game);
    default: return request_is_of_band(r->type) ? say_band_request(r) : words;
    }
}

static const char *say_update(const struct update *u)
{
    static const char *const ops[] = {
        [UPDATE_TURN] = "TURN",     [UPDATE_PACE] = "PACE",   [UPDATE_PLACE] = "PLACE",
        [UPDATE_ARRIVE] = "ARRIVE", [UPDATE_SPAWN] = "SPAWN", [UPDATE_DESPAWN] = "DESPAWN",
        [UPDATE_FIELD] = "FIELD",
    };
    say("%s slot %u", ops[u->op], u->slot);
    if (u->op == UPDATE_DESPAWN) return words;
    if (u->op == UPDATE_FIELD) {
        say(", field %u", u->field);
        return say_data("value", u->value.bytes, u->value.size);
    }
    if (u->op >= UPDATE_ARRIVE) say(", entity " ID, u->id);
    if (u->op >= UPDATE_PLACE) say(", at (%d, %d, %d)", u->at.x, u->at.y, u->at.z);
    say(", heading %u", u->heading);
    if (u->op >= UPDATE_PACE) say(", speed %u", u->speed);
    if (u->op == UPDATE_SPAWN)
        say(", kind %u, count %u, type \"%.*s\", name \"%.*s\"", u->kind, u->count,
            (int)u->type.size, u->type.bytes, (int)u->name.size, u->name.bytes);
    return words;
}

const char *describe_update(const struct update *update)
{
    words[0] = '\0';
    return say_update(update);
}

static void say_block(const struct block *block)
{
    say("refresh %d, age %u, sector (%d, %d), records [", block->refresh, block->age,
        block->sector.x, block->sector.y);
    struct reader reader = {.bytes = block->updates.bytes, .size = block->updates.size};
    for (struct update update; update_read(&reader, block->sector, &update);) {
        say_update(&update);
        if (reader.at < reader.size) say("; ");
    }
    assert_false(reader.failed);
    say("]");
}

static const char *say_frame(const struct frame *frame)
{
    int flags = frame->reset + 2 * frame->has_ack + 4 * frame->partial + 8 * frame->tier;
    say("FRAME flags %d, tick %u, blocks [", flags, frame->tick);
    struct reader reader = {.bytes = frame->blocks.bytes, .size = frame->blocks.size};
    for (struct block block; block_read(&reader, &block);) {
        say_block(&block);
        if (reader.at < reader.size) say("; ");
    }
    assert_false(reader.failed);
    return frame->has_ack ? say("], ack %u", frame->ack) : say("]");
}

static const char *say_truth(uint32_t tick, struct span entities, uint32_t stale)
{
    say("VIEW_TRUTH tick %u, entities [", tick);
    struct reader reader = {.bytes = entities.bytes, .size = entities.size};
    while (reader.at < reader.size && !reader.failed) {
        struct position at;
        say("entity " ID ", ", truth_read(&reader, &at));
        say_at(at);
        if (reader.at < reader.size) say("; ");
    }
    return say("], stale %u", stale);
}

static const char *say_transition(const struct transition *t)
{
    say("epoch %u, instance " ID ", ", t->epoch, t->instance);
    say_at(t->at);
    say(", heading %u, speed %u, kind %u, view_radius %u", t->heading, t->speed, t->kind,
        t->view_radius);
    say(", left %d, top %d, right %d, bottom %d", t->bounds.left, t->bounds.top, t->bounds.right,
        t->bounds.bottom);
    return say(", map \"%s\", title \"%s\", description \"%s\"", t->map, t->title, t->description);
}

static const char *say_character(const struct message *m)
{
    return say("character " ID ", level %u, name \"%s\", map \"%s\"", m->character.id,
               m->character.level, m->character.name, m->character.map);
}

/* Returns whether fields follow. */
static bool say_result(const char *name, const struct message *m)
{
    say("%s result %u%s", name, m->result, m->result == RESULT_OK ? ", " : "");
    return m->result == RESULT_OK;
}

static const char *say_trade(const struct message *m)
{
    say("TRADE state %u, result %u, partner " ID ", revision %u", m->trade.state, m->trade.result,
        m->trade.partner, m->trade.revision);
    say(", accepted %d, they_accepted %d", m->trade.accepted, m->trade.they_accepted);
    return say(", gold " AMOUNT ", their_gold " AMOUNT ", item_count %u", m->trade.gold,
               m->trade.their_gold, m->trade.item_count);
}

static const char *say_band(enum message_type type, const struct band_message *m)
{
    switch (type) {
    case MESSAGE_BAND:
        return say("BAND kind %u, band " ID ", member_count %u, name \"%s\"", m->kind, m->id,
                   m->member_count, m->name);
    case MESSAGE_MEMBER:
        return say("MEMBER kind %u, character " ID ", rank %u, online %d, name \"%s\"", m->kind,
                   m->character, m->rank, m->online, m->character_name);
    case MESSAGE_INVITED:
        return say("INVITED kind %u, band " ID ", character " ID ", name \"%s\", band_name \"%s\"",
                   m->kind, m->id, m->character, m->character_name, m->name);
    case MESSAGE_DECLINED:
        return say("DECLINED kind %u, band " ID ", character " ID ", name \"%s\"", m->kind, m->id,
                   m->character, m->character_name);
    default: return words;
    }
}

static const char *say_play(const struct message *m)
{
    switch (m->type) {
    case MESSAGE_ITEM:
        say("ITEM item " ID ", count %u, container \"%s\", type \"%s\"", m->item.id, m->item.count,
            m->item.container, m->item.type);
        return say_data("data", m->item.data, m->item.data_size);
    case MESSAGE_ITEM_GONE: return say("ITEM_GONE item " ID, m->item_gone);
    case MESSAGE_EMOTED:
        return say("EMOTED entity " ID ", emote %u", m->emoted.entity, m->emoted.emote);
    case MESSAGE_DOOR:
        return say("DOOR left %d, top %d, right %d, bottom %d, open %d, name \"%s\"",
                   m->door.tiles.left, m->door.tiles.top, m->door.tiles.right, m->door.tiles.bottom,
                   m->door.open, m->door.name);
    case MESSAGE_REGION: return say("REGION name \"%s\"", m->region);
    case MESSAGE_LIGHT:
        return say("LIGHT level %u, minute %u, minute_ms %u", m->light.level, m->light.minute,
                   m->light.minute_ms);
    case MESSAGE_CASTING:
        return say("CASTING caster " ID ", target " ID ", ticks %u, spell \"%s\"",
                   m->casting.caster, m->casting.target, m->casting.ticks, m->casting.spell);
    case MESSAGE_CAST_ENDED:
        return say("CAST_ENDED caster " ID ", result %u, flight_ticks %u", m->cast_ended.caster,
                   m->cast_ended.result, m->cast_ended.flight_ticks);
    case MESSAGE_HIT:
        return say("HIT source " ID ", target " ID ", change %d, health %u, spell \"%s\"",
                   m->hit.source, m->hit.target, m->hit.change, m->hit.health, m->hit.spell);
    case MESSAGE_PROGRESS:
        return say("PROGRESS level %u, experience " AMOUNT ", next_experience " AMOUNT,
                   m->progress.level, m->progress.experience, m->progress.next_experience);
    case MESSAGE_GOLD:
        return say("GOLD gold " AMOUNT ", container \"%s\"", m->gold.amount, m->gold.container);
    case MESSAGE_BANK: return say("BANK open %d, slots %u", m->bank.open, m->bank.slots);
    case MESSAGE_TRADE: return say_trade(m);
    case MESSAGE_TRADE_ITEM:
        say("TRADE_ITEM theirs %d, item " ID ", count %u, type \"%s\"", m->item.theirs, m->item.id,
            m->item.count, m->item.type);
        return say_data("data", m->item.data, m->item.data_size);
    case MESSAGE_MENU:
        return say("MENU menu %u, speaker " ID ", choice_count %u, text \"%s\"", m->menu.id,
                   m->menu.speaker, m->menu.choice_count, m->menu.text);
    case MESSAGE_CHOICE: return say("CHOICE text \"%s\"", m->choice);
    case MESSAGE_HEARD:
        return say("HEARD channel %u, speaker " ID ", name \"%s\", text \"%s\"", m->heard.channel,
                   m->heard.speaker, m->heard.name, m->heard.text);
    case MESSAGE_NOTICE: return say("NOTICE text \"%s\"", m->notice);
    case MESSAGE_GAME: say("GAME "); return say_game(&m->game);
    default: return say_band(m->type, &m->band);
    }
}

const char *describe_message(const struct message *m)
{
    words[0] = '\0';
    switch (m->type) {
    case MESSAGE_WELCOME:
        say("WELCOME version %u, tick_hz %u, send_hz %u, methods %u", m->welcome.version,
            m->welcome.tick_hz, m->welcome.send_hz, m->welcome.methods);
        return say(", idle_timeout_s %u, resume_s %u, world \"%s\"", m->welcome.idle_timeout_s,
                   m->welcome.resume_s, m->welcome.world);
    case MESSAGE_CLOSE:
        return say("CLOSE reason %u, detail \"%s\"", m->close.reason, m->close.detail);
    case MESSAGE_PONG:
        return say("PONG value %u, tick %u, into_tick_ms %u", m->pong.ping, m->pong.tick,
                   m->pong.into_tick_ms);
    case MESSAGE_PROBE: return say("PROBE");
    case MESSAGE_HANDOFF:
        say("HANDOFF host \"%s\", port %u, token ", m->handoff.host, m->handoff.port);
        return say_hex(m->handoff.token.bytes, SECRET_BYTES);
    case MESSAGE_QUEUED: return say("QUEUED place %u", m->place);
    case MESSAGE_LOGGED_IN:
        if (!say_result("LOGGED_IN", m)) return words;
        say("account " ID ", secret ", m->logged_in.account);
        say_hex(m->logged_in.secret.bytes, SECRET_BYTES);
        return say(", character " ID, m->logged_in.character);
    case MESSAGE_CHARACTER: say("CHARACTER "); return say_character(m);
    case MESSAGE_LISTED: return say("LISTED result %u", m->result);
    case MESSAGE_CREATED: return say_result("CREATED", m) ? say_character(m) : words;
    case MESSAGE_SELECTED: return say_result("SELECTED", m) ? say_character(m) : words;
    case MESSAGE_TRANSITION:
        return say_result("TRANSITION", m) ? say_transition(&m->transition) : words;
    case MESSAGE_PORTAL:
        say("PORTAL ");
        say_at(m->portal.at);
        say(", radius %u, map \"%s\"", m->portal.radius, m->portal.map);
        return say(", left %d, top %d, right %d, bottom %d", m->portal.tiles.left,
                   m->portal.tiles.top, m->portal.tiles.right, m->portal.tiles.bottom);
    case MESSAGE_FRAME: return say_frame(&m->frame);
    case MESSAGE_OUTCOME: return say("OUTCOME result %u, sequence %u", m->result, m->outcome);
    case MESSAGE_VIEW_TRUTH: return say_truth(m->truth.tick, m->truth.entities, m->truth.stale);
    default: return say_play(m);
    }
}
