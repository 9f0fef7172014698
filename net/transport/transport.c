#include "net/transport/transport.h"

#include "core/base/check.h"
#include "net/transport/octets.h"
#include "net/transport/upgrade.h"

enum { TLS_HANDSHAKE_RECORD = 22, TLS_MAJOR_VERSION = 3, CLEAR_CHUNK_BYTES = 2048 };

static const uint8_t handshake_failure_alert[] = {21, TLS_MAJOR_VERSION, 3, 0, 2, 2, 40};

struct transport *transport_new(uint64_t peer, bool proxied)
{
    struct transport *transport = NEW(struct transport);
    transport->stage = proxied ? STAGE_PROXY : STAGE_FIRST_BYTES;
    transport->source = peer;
    return transport;
}

void transport_free(struct transport *transport)
{
    if (!transport) return;
    tls_free(transport->tls);
    websocket_free(&transport->websocket);
    buffer_free(&transport->answer);
    buffer_free(&transport->opening);
    free(transport);
}

static enum transport_status give_up(struct transport *transport, uint64_t *counter)
{
    ++*counter;
    transport->stage = STAGE_OVER;
    return TRANSPORT_BROKEN;
}

static bool lacks_tls(const struct transport *transport, const struct transport_host *host)
{
    return host->settings->require_tls && !transport->tls;
}

static enum transport_status take_proxy_header(struct transport *transport,
                                               const struct transport_host *host)
{
    enum proxy_verdict verdict = proxy_take_header(&transport->opening, &transport->source);
    if (verdict == PROXY_MALFORMED) return give_up(transport, &host->stats->proxy_errors);
    if (verdict == PROXY_TAKEN) transport->stage = STAGE_FIRST_BYTES;
    return TRANSPORT_OK;
}

static bool is_capital(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z';
}

/* HELLO's second byte is its type, 1, so it looks like neither an HTTP method nor a TLS record. */
static enum transport_stage stage_for(const struct buffer *first, bool within_tls)
{
    if (first->size == 0) return STAGE_FIRST_BYTES;
    bool may_be_http = is_capital(first->bytes[0]);
    bool may_be_tls = first->bytes[0] == TLS_HANDSHAKE_RECORD && !within_tls;
    if (!may_be_http && !may_be_tls) return STAGE_OPEN;
    if (first->size == 1) return STAGE_FIRST_BYTES;
    if (may_be_http) return is_capital(first->bytes[1]) ? STAGE_UPGRADE : STAGE_OPEN;
    return first->bytes[1] == TLS_MAJOR_VERSION ? STAGE_HANDSHAKE : STAGE_OPEN;
}

static enum transport_status take_first_bytes(struct transport *transport,
                                              const struct transport_host *host)
{
    transport->stage = stage_for(&transport->opening, transport->tls != NULL);
    if (transport->stage == STAGE_HANDSHAKE && !host->identity) {
        buffer_append(&transport->answer, handshake_failure_alert, sizeof handshake_failure_alert);
        return give_up(transport, &host->stats->tls_errors);
    }
    if (transport->stage != STAGE_OPEN || !lacks_tls(transport, host)) return TRANSPORT_OK;
    host->stats->cleartext_refused++;
    return TRANSPORT_NEEDS_TLS;
}

static enum transport_status take_upgrade(struct transport *transport,
                                          const struct transport_host *host)
{
    struct upgrade_rules rules = {host->settings->origins, lacks_tls(transport, host)};
    switch (upgrade_answer(&transport->opening, rules, &transport->answer)) {
    case UPGRADE_MORE: return TRANSPORT_OK;
    case UPGRADE_ACCEPTED:
        host->stats->websockets_opened++;
        transport->is_websocket = true;
        transport->stage = STAGE_OPEN;
        return TRANSPORT_OK;
    case UPGRADE_BAD_ORIGIN: return give_up(transport, &host->stats->origins_refused);
    case UPGRADE_NEEDS_TLS: return give_up(transport, &host->stats->cleartext_refused);
    default: return give_up(transport, &host->stats->http_errors);
    }
}

static enum transport_status carry(struct transport *transport, const struct transport_host *host,
                                   const uint8_t *bytes, size_t size)
{
    if (!transport->is_websocket) {
        buffer_append(host->stream, bytes, size);
        return TRANSPORT_OK;
    }
    enum websocket_status status = websocket_read(&transport->websocket, bytes, size, host->stream);
    if (status == WEBSOCKET_OPEN) return TRANSPORT_OK;
    if (status == WEBSOCKET_CLOSED) return TRANSPORT_CLOSED;
    host->stats->websocket_errors++;
    return TRANSPORT_BROKEN;
}

/* Bytes from the socket, or once TLS is up, from inside it. Each stage may lead to the next. */
static enum transport_status take(struct transport *transport, const struct transport_host *host,
                                  const uint8_t *bytes, size_t size)
{
    if (transport->stage == STAGE_OPEN) return carry(transport, host, bytes, size);
    buffer_append(&transport->opening, bytes, size);
    enum transport_status status = TRANSPORT_OK;
    if (transport->stage == STAGE_PROXY) status = take_proxy_header(transport, host);
    if (transport->stage == STAGE_FIRST_BYTES) status = take_first_bytes(transport, host);
    if (transport->stage == STAGE_UPGRADE) status = take_upgrade(transport, host);
    if (transport_opening(transport)) return status;

    if (transport->tls) tls_take_records(transport->tls); /* The opening's are not charged for. */
    if (status == TRANSPORT_OK)
        status = carry(transport, host, transport->opening.bytes, transport->opening.size);
    buffer_free(&transport->opening);
    return status;
}

static enum transport_status decrypt(struct transport *transport, const struct transport_host *host,
                                     struct reader *wire)
{
    enum transport_status status = TRANSPORT_OK;
    while (status == TRANSPORT_OK) {
        uint8_t chunk[CLEAR_CHUNK_BYTES];
        struct writer clear = {.bytes = chunk, .capacity = sizeof chunk};
        switch (tls_read(transport->tls, wire, &clear)) {
        case TLS_OK: status = take(transport, host, chunk, clear.size); break;
        case TLS_MORE: return TRANSPORT_OK;
        case TLS_CLOSED: return TRANSPORT_CLOSED;
        case TLS_BROKEN: return give_up(transport, &host->stats->tls_errors);
        }
    }
    return status;
}

enum transport_status transport_receive(struct transport *transport,
                                        const struct transport_host *host, const uint8_t *bytes,
                                        size_t size)
{
    if (transport->deaf) return TRANSPORT_OK;
    enum transport_status status;
    if (transport_opening(transport) && transport->opening_bytes >= TRANSPORT_OPENING_BYTES_MAX)
        status = give_up(transport, &host->stats->openings_oversized);
    else if (transport->tls && transport->stage != STAGE_HANDSHAKE)
        status = decrypt(transport, host, &(struct reader){.bytes = bytes, .size = size});
    else
        status = take(transport, host, bytes, size);
    if (transport_opening(transport)) transport->opening_bytes += (uint32_t)size;
    transport->deaf = status != TRANSPORT_OK;
    return status;
}

enum transport_status transport_handshake(struct transport *transport,
                                          const struct transport_host *host)
{
    if (!transport_awaits_turn(transport)) return TRANSPORT_OK;
    if (!transport->tls) transport->tls = tls_new(host->identity);
    struct buffer flight = transport->opening;
    transport->opening = (struct buffer){0};
    struct reader wire = {.bytes = flight.bytes, .size = flight.size};

    enum tls_status progress = tls_handshake(transport->tls, &wire);
    enum transport_status status = TRANSPORT_OK;
    if (progress == TLS_OK) {
        host->stats->tls_handshakes++;
        transport->stage = STAGE_FIRST_BYTES;
        status = decrypt(transport, host, &wire);
    } else if (progress != TLS_MORE) {
        status = give_up(transport, &host->stats->tls_errors);
    }
    buffer_free(&flight);
    transport->deaf = status != TRANSPORT_OK;
    return status;
}

bool transport_owes(const struct transport *transport, bool last)
{
    if (transport->answer.size > 0 || (transport->tls && tls_owes(transport->tls))) return true;
    return transport->stage == STAGE_OPEN && (last || transport->websocket.pong.size > 0);
}

bool transport_wrap(struct transport *transport, struct buffer *messages, bool last,
                    struct buffer *wire)
{
    if (transport_opening(transport))
        return !transport->tls || tls_write(transport->tls, NULL, 0, false, wire);

    bool is_open = transport->stage == STAGE_OPEN, refuses = !is_open && transport->answer.size > 0;
    if (!is_open) messages->size = 0;
    if (is_open && transport->is_websocket) websocket_wrap(&transport->websocket, messages, last);
    if (transport->answer.size > 0) {
        buffer_prepend(messages, transport->answer.bytes, transport->answer.size);
        buffer_free(&transport->answer);
    }
    if (last) transport->stage = STAGE_OVER;

    if (!transport->tls) {
        struct buffer empty = *wire;
        *wire = *messages;
        *messages = empty;
        return true;
    }
    size_t size = messages->size;
    messages->size = 0;
    return tls_write(transport->tls, messages->bytes, size, (is_open && last) || refuses, wire);
}
