/* A client's life, its two streams, and what it knows. */
#include "net/codec/codec.h"
#include "sdk/c/state.h"

/* A larger input buffer is given back once its snapshot has been read. */
enum { INPUT_KEPT_BYTES_MAX = 256 << 10 };

struct wr_client *wr_client_new(const struct wr_options *options)
{
    struct wr_client *client = NEW(struct wr_client);
    if (options) client->options = *options;
    wr_view_init(&client->view);
    return client;
}

static void forget_handoff(struct wr_client *client)
{
    if (!client->handoff) return;
    memory_wipe(client->handoff, sizeof *client->handoff);
    free(client->handoff);
    client->handoff = NULL;
}

void wr_client_free(struct wr_client *client)
{
    if (!client) return;
    client->options.on_event = NULL;
    wr_view_clear(client);
    wr_view_free(&client->view);
    buffer_free(&client->input);
    buffer_free(&client->output);
    free(client->portals.items);
    free(client->doors.items);
    free(client->items.items);
    free(client->purses.items);
    free(client->dealings);
    wr_bands_forget(client);
    forget_handoff(client);
    memory_wipe(&client->session, sizeof client->session);
    free(client);
}

static void start_connection(struct wr_client *client)
{
    wr_view_clear(client);
    client->view.tick = 0;
    client->known = (struct wr_known){0};
    wr_play_leave_map(client);
    wr_bands_forget(client);
    client->input.size = 0;
    client->waiting = false;
    client->state = WR_STATE_GREETED;
    wr_client_hello(client);
}

void wr_client_open(struct wr_client *client)
{
    wr_client_lost(client, "the client opened another connection");
    start_connection(client);
    client->items.count = client->purses.count = 0;
}

const struct wr_handoff *wr_client_handoff(const struct wr_client *client)
{
    return client->handoff;
}

void wr_client_follow(struct wr_client *client)
{
    if (!client->handoff) return;
    struct wr_known was = client->known;
    start_connection(client);
    client->known.has_character = was.has_character;
    client->known.character = was.character;
    client->known.has_map = was.has_map;
    client->known.map = was.map;
    wr_login_token(client, client->handoff->token);
    forget_handoff(client);
}

void wr_client_close(struct wr_client *client, uint16_t reason, const char *detail)
{
    if (client->state == WR_STATE_CLOSED) return;
    client->state = WR_STATE_CLOSED;
    client->output.size = 0;
    forget_handoff(client);
    wr_client_raise(client,
                    &(struct wr_event){.type = WR_EVENT_CLOSED, .closed = {reason, detail}});
}

void wr_client_lost(struct wr_client *client, const char *detail)
{
    wr_client_close(client, WR_CLOSE_LOST, detail ? detail : "");
}

/* Handles every whole message, and returns how many bytes they took. */
static size_t read_messages(struct wr_client *client, const uint8_t *bytes, size_t size,
                            uint64_t now_us)
{
    size_t at = 0;
    while (at < size && wr_client_connected(client)) {
        struct message message;
        size_t used = 0;
        const char *fault = NULL;
        switch (message_decode(bytes + at, size - at, &message, &used)) {
        case DECODE_MORE: return at;
        case DECODE_OK: fault = wr_client_handle(client, &message, now_us); break;
        case DECODE_SKIP: break;
        case DECODE_MALFORMED: fault = "a malformed message"; break;
        case DECODE_OVERSIZED: fault = "an oversized message"; break;
        }
        if (fault) wr_client_close(client, WR_CLOSE_BAD_SERVER, fault);
        client->stats.messages++;
        at += used;
    }
    return size;
}

bool wr_client_receive(struct wr_client *client, const void *bytes, size_t size, uint64_t now_us)
{
    if (!wr_client_connected(client)) return false;
    if (size == 0) return true;
    client->stats.bytes_received += size;

    struct buffer *input = &client->input;
    if (input->size == 0) {
        size_t used = read_messages(client, bytes, size, now_us);
        buffer_append(input, (const uint8_t *)bytes + used, size - used);
    } else {
        buffer_append(input, bytes, size);
        buffer_consume(input, read_messages(client, input->bytes, input->size, now_us));
        if (input->size == 0 && input->capacity > INPUT_KEPT_BYTES_MAX) buffer_free(input);
    }
    return wr_client_connected(client);
}

const uint8_t *wr_client_output(const struct wr_client *client, size_t *size)
{
    *size = client->output.size;
    return client->output.bytes;
}

void wr_client_sent(struct wr_client *client, size_t size)
{
    /* A close between the send and its completion has emptied the queue. */
    buffer_consume(&client->output, MIN(size, client->output.size));
    client->stats.bytes_sent += size;
}

enum wr_state wr_client_state(const struct wr_client *client)
{
    return client->state;
}

const struct wr_server *wr_client_server(const struct wr_client *client)
{
    return client->known.has_server ? &client->known.server : NULL;
}

const struct wr_session *wr_client_session(const struct wr_client *client)
{
    return client->session.account ? &client->session : NULL;
}

const struct wr_character *wr_client_character(const struct wr_client *client)
{
    return client->known.has_character ? &client->known.character : NULL;
}

const struct wr_map *wr_client_map(const struct wr_client *client)
{
    return client->known.has_map ? &client->known.map : NULL;
}

const struct wr_ack *wr_client_ack(const struct wr_client *client)
{
    return client->known.has_ack ? &client->known.ack : NULL;
}

struct wr_time wr_client_time(const struct wr_client *client, uint64_t now_us)
{
    return wr_clock_read(&client->known.clock, now_us);
}

const struct wr_stats *wr_client_stats(const struct wr_client *client)
{
    return &client->stats;
}
