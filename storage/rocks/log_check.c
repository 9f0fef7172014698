/* A log is blocks of 32 KiB. Each holds records, and zeros where no header would fit:
 *
 *   checksum u32, length u16, type u8, that many bytes
 *
 * The checksum covers the type and the bytes, but not the length. */
#include "storage/rocks/log_check.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/check.h"
#include "core/base/cursor.h"
#include "core/base/memory.h"

enum { BLOCK_BYTES = 32 << 10, HEADER_BYTES = 7, OPENING_BYTES = 256 };
enum type { TYPE_WHOLE = 1, TYPE_FIRST, TYPE_MIDDLE, TYPE_LAST };

struct header {
    uint32_t checksum;
    size_t length;
    uint8_t type;
};

struct block {
    uint32_t crc_table[UINT8_MAX + 1];
    size_t size;
    uint8_t bytes[BLOCK_BYTES];
};

/* How the write that is being read begins, which may span two blocks. */
struct opening {
    bool in_manifest;
    size_t size;
    uint8_t bytes[OPENING_BYTES];
};

/* CRC-32C, which zlib lacks. */
static void make_crc_table(struct block *block)
{
    for (uint32_t byte = 0; byte <= UINT8_MAX; byte++) {
        uint32_t crc = byte;
        for (unsigned bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0x82f63b78U : 0);
        block->crc_table[byte] = crc;
    }
}

static uint32_t crc_add(const struct block *block, uint32_t crc, uint8_t byte)
{
    return block->crc_table[(crc ^ byte) & UINT8_MAX] ^ crc >> 8;
}

static uint32_t crc_as_stored(uint32_t crc)
{
    return (~crc >> 15 | ~crc << 17) + 0xa282ead8U;
}

static struct header header_at(const struct block *block, size_t at)
{
    struct reader r = {.bytes = block->bytes, .size = block->size, .at = at};
    struct header header = {.checksum = read_u32(&r)};
    header.length = read_u16(&r);
    header.type = read_u8(&r);
    return header;
}

static bool is_sound(const struct block *block, size_t at, struct header header)
{
    size_t start = at + HEADER_BYTES, end = start + header.length;
    if (header.type < TYPE_WHOLE || header.type > TYPE_LAST || end > block->size) return false;
    uint32_t crc = crc_add(block, UINT32_MAX, header.type);
    for (size_t i = start; i < end; i++) crc = crc_add(block, crc, block->bytes[i]);
    return crc_as_stored(crc) == header.checksum;
}

/* Whether the record is all there under some other length. */
static bool has_wrong_length(const struct block *block, size_t at, struct header header)
{
    uint32_t crc = crc_add(block, UINT32_MAX, header.type);
    for (size_t i = at + HEADER_BYTES; i < block->size; i++) {
        crc = crc_add(block, crc, block->bytes[i]);
        if (crc_as_stored(crc) == header.checksum) return true;
    }
    return false;
}

/* A write that does not fit its block is cut into parts, which meet at the edges of blocks. */
static bool could_be_written(size_t at, struct header header)
{
    size_t room = BLOCK_BYTES - HEADER_BYTES - at;
    switch (header.type) {
    case TYPE_WHOLE: return header.length <= room;
    case TYPE_FIRST: return header.length == room;
    case TYPE_MIDDLE: return at == 0 && header.length == room;
    case TYPE_LAST: return at == 0 && header.length <= room;
    default: return false;
    }
}

/* An unfinished write leaves the start of a record, or zeros where the file had already grown. */
static bool may_be_unfinished(const struct block *block, size_t at, struct header header)
{
    if (header.checksum == 0 && header.length == 0 && header.type == 0) return true;
    return could_be_written(at, header) && at + HEADER_BYTES + header.length > block->size &&
           !has_wrong_length(block, at, header);
}

static uint64_t read_varint64(struct reader *r)
{
    uint64_t value = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 64; shift += 7) {
        byte = read_u8(r);
        value |= (uint64_t)(byte & 0x7f) << shift;
    }
    return value;
}

/* A write to the manifest is tagged fields, of which only these come before the last sequence. */
static void note_edit(struct reader *r, struct log_check *check)
{
    enum { COMPARATOR = 1, LOG, NEXT_FILE, LAST_SEQUENCE, PREVIOUS_LOG = 9, OLDEST_LOG };
    enum { FAMILIES = 203, DATABASE_ID = 8193 };
    while (!r->failed) {
        uint64_t tag = read_varint64(r), value = read_varint64(r);
        switch (r->failed ? 0 : tag) {
        case LAST_SEQUENCE: check->last_sequence = MAX(check->last_sequence, value); return;
        case NEXT_FILE: check->next_file = MAX(check->next_file, value); break;
        case COMPARATOR:
        case DATABASE_ID: read_span(r, value); break;
        case LOG:
        case PREVIOUS_LOG:
        case OLDEST_LOG:
        case FAMILIES: break;
        default: return;
        }
    }
}

/* A write to a log begins with its first sequence number, and how many it takes. */
static void note_sequence(const struct opening *opening, struct log_check *check)
{
    struct reader r = {.bytes = opening->bytes, .size = opening->size};
    if (opening->in_manifest) {
        note_edit(&r, check);
        return;
    }
    uint64_t first = read_u64(&r), count = read_u32(&r);
    if (check->first_sequence == 0) check->first_sequence = first;
    if (count > 0) check->last_sequence = first + count - 1;
}

static void add_to_opening(struct opening *opening, const uint8_t *bytes, struct header header)
{
    if (header.type == TYPE_WHOLE || header.type == TYPE_FIRST) opening->size = 0;
    size_t size = MIN(header.length, OPENING_BYTES - opening->size);
    memcpy(opening->bytes + opening->size, bytes, size);
    opening->size += size;
}

/* After the first unsound record, a sound one is looked for at every byte. */
static void check_block(const struct block *block, struct opening *opening, struct log_check *check,
                        bool *broken)
{
    for (size_t at = 0; at + HEADER_BYTES <= block->size;) {
        struct header header = header_at(block, at);
        if (!is_sound(block, at, header)) {
            if (!*broken) check->damaged = !may_be_unfinished(block, at, header);
            *broken = true;
            at++;
            continue;
        }
        add_to_opening(opening, block->bytes + at + HEADER_BYTES, header);
        at += HEADER_BYTES + header.length;
        bool ends_write = header.type == TYPE_WHOLE || header.type == TYPE_LAST;
        if (*broken) {
            check->damaged = true;
            check->later_writes += ends_write;
        } else if (ends_write) {
            check->sound_size = check->size + at;
            note_sequence(opening, check);
        }
    }
    check->size += block->size;
}

bool log_check(int folder, const char *name, struct log_check *check)
{
    *check = (struct log_check){0};
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    FILE *file = fdopen(fd, "r");
    CHECK(file);
    struct block *block = NEW(struct block);
    make_crc_table(block);
    struct opening opening = {.in_manifest = log_number(name) == 0};
    bool broken = false;
    while ((block->size = fread(block->bytes, 1, BLOCK_BYTES, file)) > 0)
        check_block(block, &opening, check, &broken);
    int error = ferror(file) ? errno : 0;
    free(block);
    fclose(file);
    errno = error;
    return error == 0;
}

uint64_t log_number(const char *name)
{
    return strcmp(name + strspn(name, "0123456789"), ".log") == 0 ? strtoull(name, NULL, 10) : 0;
}
