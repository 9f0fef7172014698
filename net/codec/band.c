#include "net/codec/band.h"

static uint8_t read_u8_from_1_to(struct reader *r, uint8_t max)
{
    uint8_t value = read_u8_to(r, max);
    read_require(r, value >= 1);
    return value;
}

void band_request_read(struct reader *r, struct request *request)
{
    struct band_request *band = &request->band;
    read_require(r, request_is_of_band(request->type));
    band->kind = read_u8_from_1_to(r, BAND_KINDS);
    switch (request->type) {
    case REQUEST_FOUND:
    case REQUEST_INVITE: READ_LINE(r, band->name); return;
    case REQUEST_ACCEPT:
    case REQUEST_DECLINE:
    case REQUEST_KICK: band->id = read_u64(r); return;
    case REQUEST_RANK:
        band->id = read_u64(r);
        band->rank = read_u8_from_1_to(r, RANK_LEADER);
        return;
    default: return;
    }
}

void band_request_write(struct writer *w, const struct request *request)
{
    const struct band_request *band = &request->band;
    write_u8(w, band->kind);
    switch (request->type) {
    case REQUEST_FOUND:
    case REQUEST_INVITE: write_text(w, band->name); return;
    case REQUEST_ACCEPT:
    case REQUEST_DECLINE:
    case REQUEST_KICK: write_u64(w, band->id); return;
    case REQUEST_RANK:
        write_u64(w, band->id);
        write_u8(w, band->rank);
        return;
    case REQUEST_LEAVE:
    case REQUEST_DISBAND: return;
    default: w->failed = true;
    }
}

bool band_message_read(struct reader *r, struct message *m)
{
    struct band_message *band = &m->band;
    switch (m->type) {
    case MESSAGE_BAND:
        band->kind = read_u8(r);
        band->id = read_u64(r);
        band->member_count = read_u16(r);
        READ_LINE(r, band->name);
        read_require(r, band->member_count <= BAND_MEMBERS_MAX);
        return true;
    case MESSAGE_MEMBER:
        band->kind = read_u8(r);
        band->character = read_u64(r);
        band->rank = read_u8(r);
        band->online = read_flag(r);
        READ_LINE(r, band->character_name);
        return true;
    case MESSAGE_INVITED:
    case MESSAGE_DECLINED:
        band->kind = read_u8(r);
        band->id = read_u64(r);
        band->character = read_u64(r);
        READ_LINE(r, band->character_name);
        if (m->type == MESSAGE_INVITED) READ_LINE(r, band->name);
        return true;
    default: return false;
    }
}

void band_message_write(struct writer *w, const struct message *m)
{
    const struct band_message *band = &m->band;
    write_u8(w, band->kind);
    switch (m->type) {
    case MESSAGE_BAND:
        write_u64(w, band->id);
        write_u16(w, band->member_count);
        write_text(w, band->name);
        return;
    case MESSAGE_MEMBER:
        write_u64(w, band->character);
        write_u8(w, band->rank);
        write_u8(w, band->online);
        write_text(w, band->character_name);
        return;
    case MESSAGE_INVITED:
    case MESSAGE_DECLINED:
        write_u64(w, band->id);
        write_u64(w, band->character);
        write_text(w, band->character_name);
        if (m->type == MESSAGE_INVITED) write_text(w, band->name);
        return;
    default: w->failed = true;
    }
}
