/* Server messages. Decoding allows for everything that section 15 of proto.txt may add. */
#include "net/codec/envelope.h"
#include "net/codec/play.h"

enum { FLAG_RESET = 1, FLAG_ACK = 2, FLAG_PARTIAL = 4, TIER_SHIFT = 3, TIER_MASK = 7 };
enum { WELCOME_TICK_HZ_MAX = 100 };

static bool has_result(enum message_type type)
{
    return type == MESSAGE_LOGGED_IN || type == MESSAGE_LISTED || type == MESSAGE_CREATED ||
           type == MESSAGE_SELECTED || type == MESSAGE_TRANSITION || type == MESSAGE_OUTCOME;
}

static bool has_fields(const struct message *m)
{
    return !has_result(m->type) || m->result == RESULT_OK || m->type == MESSAGE_OUTCOME;
}

static void read_welcome(struct reader *r, struct message *m)
{
    m->welcome.version = read_u16(r);
    m->welcome.tick_hz = read_u8(r);
    m->welcome.send_hz = read_u8(r);
    m->welcome.methods = read_u8(r);
    m->welcome.idle_timeout_s = read_u16(r);
    m->welcome.resume_s = read_u16(r);
    READ_TEXT(r, m->welcome.world);
    read_require(r, m->welcome.tick_hz >= 1 && m->welcome.tick_hz <= WELCOME_TICK_HZ_MAX);
}

static void write_welcome(struct writer *w, const struct message *m)
{
    write_u16(w, m->welcome.version);
    write_u8(w, m->welcome.tick_hz);
    write_u8(w, m->welcome.send_hz);
    write_u8(w, m->welcome.methods);
    write_u16(w, m->welcome.idle_timeout_s);
    write_u16(w, m->welcome.resume_s);
    write_text(w, m->welcome.world);
}

static void read_transition(struct reader *r, struct transition *transition)
{
    transition->epoch = read_u16(r);
    transition->instance = read_u64(r);
    transition->at = read_position(r);
    transition->heading = read_u8(r);
    transition->speed = read_u16(r);
    transition->kind = read_u8(r);
    transition->view_radius = read_u8(r);
    transition->bounds = read_rect(r);
    READ_TEXT(r, transition->map);
    READ_TEXT(r, transition->title);
    READ_TEXT(r, transition->description);
}

static void write_transition(struct writer *w, const struct transition *transition)
{
    write_u16(w, transition->epoch);
    write_u64(w, transition->instance);
    write_position(w, transition->at);
    write_u8(w, transition->heading);
    write_u16(w, transition->speed);
    write_u8(w, transition->kind);
    write_u8(w, transition->view_radius);
    write_rect(w, transition->bounds);
    write_text(w, transition->map);
    write_text(w, transition->title);
    write_text(w, transition->description);
}

static void read_frame(struct reader *r, struct frame *frame)
{
    uint8_t flags = read_u8(r);
    frame->reset = flags & FLAG_RESET;
    frame->has_ack = flags & FLAG_ACK;
    frame->partial = flags & FLAG_PARTIAL;
    frame->tier = flags >> TIER_SHIFT & TIER_MASK;
    frame->tick = read_u32(r);
    frame->blocks = read_sized(r, MESSAGE_BYTES_MAX);
    frame->ack = frame->has_ack ? read_u16(r) : 0;
}

static inline void write_frame(struct writer *w, const struct frame *frame)
{
    write_u8(w, (uint8_t)((frame->reset ? FLAG_RESET : 0) | (frame->has_ack ? FLAG_ACK : 0) |
                          (frame->partial ? FLAG_PARTIAL : 0) | frame->tier << TIER_SHIFT));
    write_u32(w, frame->tick);
    write_sized(w, frame->blocks);
    if (frame->has_ack) write_u16(w, frame->ack);
}

/* Returns false for a type that this version lacks. */
static bool read_fields(struct reader *r, struct message *m)
{
    switch (m->type) {
    case MESSAGE_WELCOME: read_welcome(r, m); return true;
    case MESSAGE_CLOSE:
        m->close.reason = read_u8(r);
        READ_LINE(r, m->close.detail);
        return true;
    case MESSAGE_PONG:
        m->pong.ping = read_u32(r);
        m->pong.tick = read_u32(r);
        m->pong.into_tick_ms = read_u16(r);
        return true;
    case MESSAGE_LOGGED_IN:
        m->logged_in.account = read_u64(r);
        read_bytes(r, m->logged_in.secret.bytes, SECRET_BYTES);
        m->logged_in.character = read_u64(r);
        return true;
    case MESSAGE_CHARACTER:
    case MESSAGE_CREATED:
    case MESSAGE_SELECTED:
        m->character.id = read_u64(r);
        m->character.level = read_u16(r);
        READ_LINE(r, m->character.name);
        READ_TEXT(r, m->character.map);
        return true;
    case MESSAGE_TRANSITION: read_transition(r, &m->transition); return true;
    case MESSAGE_PORTAL:
        m->portal.at = read_position(r);
        m->portal.radius = read_u32(r);
        READ_TEXT(r, m->portal.map);
        m->portal.tiles = read_rect(r);
        return true;
    case MESSAGE_FRAME: read_frame(r, &m->frame); return true;
    case MESSAGE_QUEUED: m->place = read_u32(r); return true;
    case MESSAGE_HANDOFF:
        READ_TEXT(r, m->handoff.host);
        m->handoff.port = read_u16(r);
        read_bytes(r, m->handoff.token.bytes, SECRET_BYTES);
        return true;
    case MESSAGE_OUTCOME: m->outcome = read_u16(r); return true;
    case MESSAGE_VIEW_TRUTH:
        m->truth.tick = read_u32(r);
        m->truth.entities = read_sized(r, MESSAGE_BYTES_MAX);
        m->truth.stale = read_varint(r, m->truth.entities.size / TRUTH_ENTITY_BYTES);
        read_require(r, m->truth.entities.size % TRUTH_ENTITY_BYTES == 0);
        return true;
    case MESSAGE_PROBE:
    case MESSAGE_LISTED: return true;
    default: return play_read(r, m);
    }
}

static void write_fields(struct writer *w, const struct message *m)
{
    switch (m->type) {
    case MESSAGE_WELCOME: write_welcome(w, m); return;
    case MESSAGE_CLOSE:
        write_u8(w, m->close.reason);
        write_text(w, m->close.detail);
        return;
    case MESSAGE_PONG:
        write_u32(w, m->pong.ping);
        write_u32(w, m->pong.tick);
        write_u16(w, m->pong.into_tick_ms);
        return;
    case MESSAGE_LOGGED_IN:
        write_u64(w, m->logged_in.account);
        write_bytes(w, m->logged_in.secret.bytes, SECRET_BYTES);
        write_u64(w, m->logged_in.character);
        return;
    case MESSAGE_CHARACTER:
    case MESSAGE_CREATED:
    case MESSAGE_SELECTED:
        write_u64(w, m->character.id);
        write_u16(w, m->character.level);
        write_text(w, m->character.name);
        write_text(w, m->character.map);
        return;
    case MESSAGE_TRANSITION: write_transition(w, &m->transition); return;
    case MESSAGE_PORTAL:
        write_position(w, m->portal.at);
        write_u32(w, m->portal.radius);
        write_text(w, m->portal.map);
        write_rect(w, m->portal.tiles);
        return;
    case MESSAGE_FRAME: write_frame(w, &m->frame); return;
    case MESSAGE_QUEUED: write_u32(w, m->place); return;
    case MESSAGE_HANDOFF:
        write_text(w, m->handoff.host);
        write_u16(w, m->handoff.port);
        write_bytes(w, m->handoff.token.bytes, SECRET_BYTES);
        return;
    case MESSAGE_OUTCOME: write_u16(w, m->outcome); return;
    case MESSAGE_VIEW_TRUTH:
        write_u32(w, m->truth.tick);
        write_sized(w, m->truth.entities);
        write_varint(w, m->truth.stale);
        return;
    case MESSAGE_PROBE:
    case MESSAGE_LISTED: return;
    default: play_write(w, m);
    }
}

enum decode_status message_decode(const uint8_t *bytes, size_t size, struct message *message,
                                  size_t *used)
{
    struct reader body;
    enum decode_status status = envelope_open(bytes, size, MESSAGE_BYTES_MAX, &body, used);
    if (status != DECODE_OK) return status;

    message->type = read_u8(&body);
    if (!(message->type & 0x80)) return DECODE_MALFORMED;
    if (has_result(message->type)) message->result = read_u8(&body);
    if (has_fields(message) && !read_fields(&body, message)) return DECODE_SKIP;
    return body.failed ? DECODE_MALFORMED : DECODE_OK;
}

void message_encode(struct writer *writer, const struct message *message)
{
    size_t start = envelope_begin(writer, (uint8_t)message->type);
    if (has_result(message->type)) write_u8(writer, message->result);
    if (has_fields(message)) write_fields(writer, message);
    envelope_end(writer, start);
}

/* The length is worked out first, so that the blocks are copied once and never moved. */
void frame_encode(struct writer *writer, const struct frame *frame)
{
    enum { TYPE_FLAGS_TICK_BYTES = 6, ACK_BYTES = 2 };
    uint32_t length = TYPE_FLAGS_TICK_BYTES + varint_size(frame->blocks.size) + frame->blocks.size +
                      (frame->has_ack ? ACK_BYTES : 0);
    write_varint(writer, length);
    write_u8(writer, MESSAGE_FRAME);
    write_frame(writer, frame);
}

void truth_write(struct writer *writer, uint64_t id, struct position at)
{
    write_u64(writer, id);
    write_position(writer, at);
}

uint64_t truth_read(struct reader *reader, struct position *at)
{
    uint64_t id = read_u64(reader);
    *at = read_position(reader);
    return id;
}
