/* From received bytes to requests, with the checks of proto.txt's section 3 in their order. */
#include <errno.h>
#include <sodium.h>

#include "core/base/tick.h"
#include "net/codec/codec.h"
#include "net/conn.h"
#include "net/ticket.h"

/* A move takes a few slices, in which an honest client sends a few requests. */
enum { MOVING_INPUT_BYTES_MAX = 64 * 1024 };

/* What piled up while the server was away is not held against the client. */
bool conn_within_rate(const struct shard *shard, struct conn *conn)
{
    uint64_t rate = shard->settings->messages_per_s;
    uint64_t most = (uint64_t)shard->settings->message_burst * 1000 + shard->stalled_ms * rate;
    uint64_t earned = conn->allowance + (shard->now.ms - conn->allowance_ms) * rate;
    conn->allowance = MAX(conn->allowance, MIN(earned, most));
    conn->allowance_ms = shard->now.ms;
    if (conn->allowance < 1000) return false;
    conn->allowance -= 1000;
    return true;
}

static struct secret draw_secret(struct shard *shard)
{
    struct secret secret;
    shard->secrets_drawn++;
    crypto_generichash(secret.bytes, sizeof secret.bytes, (const uint8_t *)&shard->secrets_drawn,
                       sizeof shard->secrets_drawn, shard->secret_seed, sizeof shard->secret_seed);
    return secret;
}

/* The store has only a token's digest, and so holds nothing to log in with. */
static struct token token_of(struct secret secret)
{
    struct token token = {.secret = secret};
    crypto_generichash(token.digest, sizeof token.digest, secret.bytes, sizeof secret.bytes, NULL,
                       0);
    return token;
}

static void greet(struct shard *shard, struct conn *conn, const struct request *hello)
{
    if (hello->hello.version_min > PROTOCOL_VERSION ||
        hello->hello.version_max < PROTOCOL_VERSION) {
        conn_close(shard, conn, CLOSE_BAD_VERSION);
        return;
    }
    const struct settings *game = shard->game;
    unsigned methods = (game->passwords ? METHOD_PASSWORD : 0U) |
                       (game->passwords && game->registration ? METHOD_REGISTER : 0U) |
                       (shard->settings->ticket_key[0] ? METHOD_TICKET : 0U) |
                       (game->guests ? METHOD_GUEST : 0U);
    if (shard->role == ROLE_GAME) methods = 0;
    struct message message = {
        .type = MESSAGE_WELCOME,
        .welcome = {.version = PROTOCOL_VERSION,
                    .tick_hz = (uint8_t)game->tick_hz,
                    .send_hz = (uint8_t)(game->tick_hz / shard->ticks_per_send),
                    .methods = (uint8_t)methods,
                    .idle_timeout_s = (uint16_t)shard->settings->idle_timeout_s,
                    .resume_s = (uint16_t)game->resume_s},
    };
    TEXT_COPY(message.welcome.world, shard->world->title);
    conn_send(shard, conn, &message);
    conn->greeted = true;
    struct token token = token_of(draw_secret(shard));
    conn->session = session_open(shard->realm, conn, draw_secret(shard), token, conn->address);
}

static void pong(struct shard *shard, struct conn *conn, uint32_t ping)
{
    uint32_t tick_hz = shard->game->tick_hz;
    uint64_t tick = tick_at(shard->now.ms, tick_hz);
    uint16_t into_tick_ms = (uint16_t)(shard->now.ms - tick_begins_ms(tick, tick_hz));
    conn_send(
        shard, conn,
        &(struct message){.type = MESSAGE_PONG, .pong = {ping, (uint32_t)tick, into_tick_ms}});
}

static bool vouch_ticket(struct shard *shard, struct conn *conn, const char *ticket)
{
    const struct net_settings *settings = shard->settings;
    char account[NAME_BYTES_MAX + 1] = "";
    enum result verdict = RESULT_NOT_ALLOWED;
    if (settings->ticket_key[0])
        verdict = ticket_verify(ticket, settings->ticket_key, shard->now.wall_ms / 1000,
                                settings->ticket_life_s_max, account);
    return session_vouch(shard->realm, conn->session, verdict, ACCOUNT_TICKET, account);
}

/* The account is named by a hash of the key, so the store holds nothing to log in with. */
static bool vouch_guest(struct shard *shard, struct conn *conn, const struct secret *key)
{
    uint8_t digest[SECRET_BYTES];
    char account[2 * sizeof digest + 1];
    crypto_generichash(digest, sizeof digest, key->bytes, sizeof key->bytes, NULL, 0);
    sodium_bin2hex(account, sizeof account, digest, sizeof digest);
    return session_vouch(shard->realm, conn->session, RESULT_OK, ACCOUNT_GUEST, account);
}

/* Returns false if the request is out of order. */
static bool dispatch(struct shard *shard, struct conn *conn, const struct request *request)
{
    if (conn->greeted == (request->type == REQUEST_HELLO)) return false;
    switch (request->type) {
    case REQUEST_HELLO: greet(shard, conn, request); return true;
    case REQUEST_PING: pong(shard, conn, request->ping); return true;
    case REQUEST_LOGIN_TICKET: return vouch_ticket(shard, conn, request->ticket);
    case REQUEST_LOGIN_GUEST: return vouch_guest(shard, conn, &request->guest);
    case REQUEST_LOGIN_TOKEN:
        return session_redeem(shard->realm, conn->session, token_of(request->token).digest);
    case REQUEST_CHECK_VIEW:
        if (shard->settings->view_checks && session_in_epoch(conn->session, request->epoch)) {
            conn->truth_wanted = true;
            conn->truth_epoch = request->epoch;
        }
        break;
    default: break;
    }
    return session_request(shard->realm, conn->session, request);
}

/* Returns how many bytes it used. */
static size_t parse(struct shard *shard, struct conn *conn, const uint8_t *bytes, size_t size)
{
    size_t at = 0;
    while (at < size && !conn->closing && !conn->moving) {
        struct request request;
        size_t used;
        enum decode_status status = request_decode_within(
            bytes + at, size - at, shard->settings->request_bytes, &request, &used);
        if (status == DECODE_MORE) break;
        if (status != DECODE_OK) {
            conn_close(shard, conn, status == DECODE_OVERSIZED ? CLOSE_OVERSIZED : CLOSE_MALFORMED);
            break;
        }
        at += used;
        shard->stats.requests++;
        conn->heard_ms = shard->now.ms;
        conn->probed = false;
        if (!conn_within_rate(shard, conn))
            conn_close(shard, conn, CLOSE_FLOODING);
        else if (!dispatch(shard, conn, &request))
            conn_close(shard, conn, CLOSE_OUT_OF_ORDER);
        effects_apply(shard);
    }
    return at;
}

void conn_parse_input(struct shard *shard, struct conn *conn)
{
    buffer_consume(&conn->input, parse(shard, conn, conn->input.bytes, conn->input.size));
    if (conn->input_done && !conn->moving) conn_lose(shard, conn);
}

static void take(struct shard *shard, struct conn *conn, const uint8_t *bytes, uint32_t size)
{
    shard->stats.bytes_in += size;
    /* One that is refused at the door must still be told so in a way that it understands. */
    bool opening = conn->transport && transport_opening(conn->transport);
    if (conn->closing && !opening) {
        conn->discarded += size;
        conn_unsettle(shard, conn);
    } else if (conn->input.size + size > MOVING_INPUT_BYTES_MAX) {
        conn_close(shard, conn, CLOSE_FLOODING);
    } else if (conn->transport) {
        conn_unwrap(shard, conn, bytes, size);
    } else if (conn->input.size > 0) {
        buffer_append(&conn->input, bytes, size);
        conn_parse_input(shard, conn);
    } else {
        size_t used = parse(shard, conn, bytes, size);
        buffer_append(&conn->input, bytes + used, size - used);
    }
}

void conn_received(struct shard *shard, const struct completion *completion)
{
    struct conn *conn = completion->conn;
    int32_t result = completion->result;
    if (!completion->more) {
        conn->receiving = false;
        conn_unsettle(shard, conn);
    }
    if (result > 0) {
        take(shard, conn, completion->bytes, (uint32_t)result);
    } else if (result != -ENOBUFS && result != -ECANCELED) {
        conn->input_done = true;
        conn->broken |= result < 0;
        conn_parse_input(shard, conn);
    }
}
