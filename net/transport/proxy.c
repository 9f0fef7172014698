#include "net/transport/proxy.h"

#include <arpa/inet.h>

#include "core/base/check.h"
#include "net/addresses.h"
#include "net/transport/octets.h"

enum { V1_BYTES_MAX = 107, V2_FIXED_BYTES = 16, PORTS_BYTES = 4 };
enum { V2_LOCAL = 0x20, V2_PROXY = 0x21, V2_TCP4 = 0x11, V2_TCP6 = 0x21 };

static const char v1_signature[] = "PROXY ", v2_signature[] = "\r\n\r\n\0\r\nQUIT\n";
static const uint8_t loopback[IPV4_BYTES] = {127, 0, 0, 1};

static bool parse_address(struct piece text, bool is_v6, uint8_t bytes[IPV6_BYTES])
{
    char terminated[INET6_ADDRSTRLEN] = "";
    if (text.size >= sizeof terminated || memchr(text.at, '\0', text.size)) return false;
    memcpy(terminated, text.at, text.size);
    return inet_pton(is_v6 ? AF_INET6 : AF_INET, terminated, bytes) == 1;
}

static uint64_t address_of(const uint8_t *bytes, bool is_v6)
{
    return is_v6 ? address_of_ipv6(bytes) : address_of_ipv4(bytes);
}

/* Undoes ADDRESS_LOCAL, so that 127.0.0.0/8 includes it. */
static uint64_t spelled_out(uint64_t address)
{
    return address == ADDRESS_LOCAL ? address_word(loopback) : address;
}

/* A peer is known by only 64 bits of an IPv6 address, so a narrower network cannot be meant. */
static bool parse_network(struct piece text, uint64_t *address, uint64_t *mask)
{
    if (piece_is(text, "::1")) text = piece_of("127.0.0.1");
    bool is_v6 = memchr(text.at, ':', text.size), has_prefix = memchr(text.at, '/', text.size);
    uint8_t bytes[IPV6_BYTES], mask_bytes[8] = {0};
    uint32_t bits = 32;
    if (!parse_address(piece_cut(&text, "/"), is_v6, bytes)) return false;
    if ((is_v6 || has_prefix) && !piece_number(text, is_v6 ? 64 : 32, &bits)) return false;

    for (uint32_t i = 0; i < bits; i++) mask_bytes[i / 8] |= (uint8_t)(0x80 >> i % 8);
    uint64_t first = address_word(mask_bytes), second = address_word(mask_bytes + 4);
    *mask = is_v6 ? first << 32 | second : (uint64_t)UINT32_MAX << 32 | first;
    *address = spelled_out(address_of(bytes, is_v6)) & *mask;
    return !is_v6 || *address >> 32 != 0; /* Or it would take in IPv4 addresses. */
}

bool proxies_parse(struct proxies *proxies, const char *list)
{
    struct proxies parsed = {0};
    struct piece rest = piece_of(list);
    for (struct piece item; (item = piece_item(&rest)).size > 0; parsed.count++)
        if (parsed.count == PROXIES_MAX ||
            !parse_network(item, &parsed.networks[parsed.count].address,
                           &parsed.networks[parsed.count].mask))
            return false;
    *proxies = parsed;
    return true;
}

bool proxies_include(const struct proxies *proxies, uint64_t address)
{
    for (uint32_t i = 0; i < proxies->count; i++)
        if ((spelled_out(address) & proxies->networks[i].mask) == proxies->networks[i].address)
            return true;
    return false;
}

static bool parse_v1(struct piece line, uint64_t *source)
{
    piece_skip(&line, v1_signature);
    struct piece family = piece_cut(&line, " ");
    if (piece_is(family, "UNKNOWN")) return true;
    bool is_v6 = piece_is(family, "TCP6");
    uint8_t from[IPV6_BYTES], to[IPV6_BYTES];
    uint32_t port;
    if (!(is_v6 || piece_is(family, "TCP4")) ||
        !parse_address(piece_cut(&line, " "), is_v6, from) ||
        !parse_address(piece_cut(&line, " "), is_v6, to) ||
        !piece_number(piece_cut(&line, " "), UINT16_MAX, &port) ||
        !piece_number(line, UINT16_MAX, &port))
        return false;
    *source = address_of(from, is_v6);
    return true;
}

static enum proxy_verdict take_v1(struct buffer *input, uint64_t *source)
{
    const char *start = (const char *)input->bytes;
    const char *end = memmem(start, MIN(input->size, V1_BYTES_MAX), "\r\n", 2);
    if (!end) return input->size < V1_BYTES_MAX ? PROXY_MORE : PROXY_MALFORMED;
    struct piece line = {start, (size_t)(end - start)};
    if (!parse_v1(line, source)) return PROXY_MALFORMED;
    buffer_consume(input, line.size + 2);
    return PROXY_TAKEN;
}

static enum proxy_verdict take_v2(struct buffer *input, uint64_t *source)
{
    struct reader reader = {.bytes = input->bytes, .size = input->size};
    read_span(&reader, sizeof v2_signature - 1);
    uint8_t command = read_u8(&reader), family = read_u8(&reader);
    size_t body_size = read_big_endian(&reader, 2);
    if (reader.failed) return PROXY_MORE;
    if ((command != V2_LOCAL && command != V2_PROXY) ||
        V2_FIXED_BYTES + body_size > PROXY_HEADER_BYTES_MAX)
        return PROXY_MALFORMED;
    const uint8_t *body = read_span(&reader, body_size);
    if (!body) return PROXY_MORE;

    if (command == V2_PROXY && (family == V2_TCP4 || family == V2_TCP6)) {
        size_t address_size = family == V2_TCP6 ? IPV6_BYTES : IPV4_BYTES;
        if (body_size < 2 * address_size + PORTS_BYTES) return PROXY_MALFORMED;
        *source = address_of(body, family == V2_TCP6);
    }
    buffer_consume(input, reader.at);
    return PROXY_TAKEN;
}

static bool may_begin_with(const struct buffer *input, const char *signature, size_t size)
{
    return memcmp(input->bytes, signature, MIN(input->size, size)) == 0;
}

enum proxy_verdict proxy_take_header(struct buffer *input, uint64_t *source)
{
    if (input->size == 0) return PROXY_MORE;
    if (may_begin_with(input, v1_signature, sizeof v1_signature - 1)) return take_v1(input, source);
    if (may_begin_with(input, v2_signature, sizeof v2_signature - 1)) return take_v2(input, source);
    return PROXY_MALFORMED;
}
