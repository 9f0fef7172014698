/* A connection's bytes: a PROXY header, an upgrade, WebSocket frames. The first byte says how it
 * starts. The outcome is the same however the rest is split. */
#include "core/base/check.h"
#include "fuzz/fuzz.h"
#include "net/transport/transport.h"

enum { PROXIED = 1, UPGRADED = 2, REQUIRES_TLS = 4 };

struct outcome {
    enum transport_status status;
    uint64_t source;
    struct buffer stream, answer;
};

static struct outcome play(uint8_t mode, const uint8_t *bytes, size_t size, size_t step)
{
    struct outcome outcome = {0};
    struct net_settings settings = net_settings_default();
    settings.require_tls = mode & REQUIRES_TLS;
    struct net_stats stats = {0};
    struct transport_host host = {&settings, NULL, &stats, &outcome.stream};
    struct transport *transport = transport_new(1, mode & PROXIED);
    if (mode & UPGRADED) {
        transport->stage = STAGE_OPEN;
        transport->is_websocket = true;
    }
    for (size_t at = 0; at < size && outcome.status == TRANSPORT_OK; at += step)
        outcome.status = transport_receive(transport, &host, bytes + at, MIN(step, size - at));
    CHECK(outcome.stream.size <= size);
    CHECK(outcome.stream.size == 0 || !settings.require_tls || mode & UPGRADED);

    struct buffer messages = {0};
    CHECK(transport_wrap(transport, &messages, true, &outcome.answer));
    CHECK(!transport_owes(transport, true));
    outcome.source = transport->source;
    buffer_free(&messages);
    transport_free(transport);
    return outcome;
}

static void check_same_and_free(struct buffer *a, struct buffer *b)
{
    CHECK(a->size == b->size && (a->size == 0 || memcmp(a->bytes, b->bytes, a->size) == 0));
    buffer_free(a);
    buffer_free(b);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) return 0;
    struct outcome whole = play(data[0], data + 1, size - 1, size);
    struct outcome split = play(data[0], data + 1, size - 1, 1 + (data[0] >> 4));
    CHECK(whole.status == split.status && whole.source == split.source);
    check_same_and_free(&whole.stream, &split.stream);
    check_same_and_free(&whole.answer, &split.answer);
    return 0;
}
