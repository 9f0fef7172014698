/* Requests. They are strict: a body holds exactly its fields. */
#include "net/codec/action.h"
#include "net/codec/envelope.h"

enum { HELLO_MAGIC = 'W' | 'R' << 8 | 'N' << 16 | 'G' << 24 };

static bool has_epoch(enum request_type type)
{
    return type >= REQUEST_WALK && type < REQUEST_CHAT;
}

static bool has_sequence(enum request_type type)
{
    return (type >= REQUEST_WALK && type <= REQUEST_GO_TO) || request_is_action(type);
}

static void read_fields(struct reader *r, struct request *request)
{
    switch (request->type) {
    case REQUEST_HELLO:
        read_require(r, read_u32(r) == HELLO_MAGIC);
        request->hello.version_min = read_u16(r);
        request->hello.version_max = read_u16(r);
        read_require(r, request->hello.version_min <= request->hello.version_max);
        return;
    case REQUEST_PING: request->ping = read_u32(r); return;
    case REQUEST_REGISTER:
    case REQUEST_LOGIN:
        READ_LINE(r, request->login.name);
        READ_LINE(r, request->login.password);
        return;
    case REQUEST_LOGIN_TICKET: READ_LINE(r, request->ticket); return;
    case REQUEST_LOGIN_GUEST: read_bytes(r, request->guest.bytes, SECRET_BYTES); return;
    case REQUEST_LOGIN_TOKEN: read_bytes(r, request->token.bytes, SECRET_BYTES); return;
    case REQUEST_RESUME:
        request->resume.account = read_u64(r);
        read_bytes(r, request->resume.secret.bytes, SECRET_BYTES);
        return;
    case REQUEST_CREATE_CHARACTER: READ_LINE(r, request->name); return;
    case REQUEST_SELECT_CHARACTER: request->character = read_u64(r); return;
    case REQUEST_WALK: request->heading = read_u8(r); return;
    case REQUEST_GO_TO:
        request->go_to.x = read_coordinate(r);
        request->go_to.y = read_coordinate(r);
        return;
    case REQUEST_ENTER_MAP: READ_LINE(r, request->map); return;
    case REQUEST_EMOTE: request->emote = read_u16(r); return;
    case REQUEST_LOGOUT:
    case REQUEST_LIST_CHARACTERS:
    case REQUEST_STOP:
    case REQUEST_CHECK_VIEW: return;
    default: action_read(r, request);
    }
}

static void write_fields(struct writer *w, const struct request *request)
{
    switch (request->type) {
    case REQUEST_HELLO:
        write_u32(w, HELLO_MAGIC);
        write_u16(w, request->hello.version_min);
        write_u16(w, request->hello.version_max);
        return;
    case REQUEST_PING: write_u32(w, request->ping); return;
    case REQUEST_REGISTER:
    case REQUEST_LOGIN:
        write_text(w, request->login.name);
        write_text(w, request->login.password);
        return;
    case REQUEST_LOGIN_TICKET: write_text(w, request->ticket); return;
    case REQUEST_LOGIN_GUEST: write_bytes(w, request->guest.bytes, SECRET_BYTES); return;
    case REQUEST_LOGIN_TOKEN: write_bytes(w, request->token.bytes, SECRET_BYTES); return;
    case REQUEST_RESUME:
        write_u64(w, request->resume.account);
        write_bytes(w, request->resume.secret.bytes, SECRET_BYTES);
        return;
    case REQUEST_CREATE_CHARACTER: write_text(w, request->name); return;
    case REQUEST_SELECT_CHARACTER: write_u64(w, request->character); return;
    case REQUEST_WALK: write_u8(w, request->heading); return;
    case REQUEST_GO_TO:
        write_i32(w, request->go_to.x);
        write_i32(w, request->go_to.y);
        return;
    case REQUEST_ENTER_MAP: write_text(w, request->map); return;
    case REQUEST_EMOTE: write_u16(w, request->emote); return;
    case REQUEST_LOGOUT:
    case REQUEST_LIST_CHARACTERS:
    case REQUEST_STOP:
    case REQUEST_CHECK_VIEW: return;
    default: action_write(w, request);
    }
}

enum decode_status request_decode(const uint8_t *bytes, size_t size, struct request *request,
                                  size_t *used)
{
    return request_decode_within(bytes, size, REQUEST_BYTES_MAX, request, used);
}

enum decode_status request_decode_within(const uint8_t *bytes, size_t size, uint32_t length_max,
                                         struct request *request, size_t *used)
{
    struct reader body;
    enum decode_status status = envelope_open(bytes, size, length_max, &body, used);
    if (status != DECODE_OK) return status;

    request->type = read_u8(&body);
    if (has_epoch(request->type)) request->epoch = read_u16(&body);
    if (has_sequence(request->type)) request->sequence = read_u16(&body);
    read_fields(&body, request);
    return body.failed || body.at != body.size ? DECODE_MALFORMED : DECODE_OK;
}

void request_encode(struct writer *writer, const struct request *request)
{
    size_t start = envelope_begin(writer, (uint8_t)request->type);
    if (has_epoch(request->type)) write_u16(writer, request->epoch);
    if (has_sequence(request->type)) write_u16(writer, request->sequence);
    write_fields(writer, request);
    envelope_end(writer, start);
}
