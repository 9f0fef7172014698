/* Packets from a peer on the bus, each behind a byte of length. They reach a real server, where two
 * players share a party, and which must then stop cleanly. */
#include "fuzz/fuzz.h"

#include "core/base/cursor.h"
#include "tests/rig/bot.h"
#include "tests/rig/cluster.h"

enum { PACKETS_MAX = 32 };

static const char WORLD[] = "{\"default_map\": \"field\", \"maps\": {\"field\": "
                            "{\"kind\": \"open\", \"width\": 9, \"height\": 9}}}";

static uint64_t form_party(struct bot *ann, struct bot *bob)
{
    bot_ask(ann, wr_band_invite(ann->client, WR_PARTY, bob->name), WR_EVENT_OUTCOME);
    rig_run(ann->rig, 2 * SLICE_MS);
    uint64_t party = wr_client_band(ann->client, WR_PARTY)->id;
    CHECK(bot_ask(bob, wr_band_accept(bob->client, WR_PARTY, party), WR_EVENT_OUTCOME) == WR_OK);
    return party;
}

/* Small numbers stand for ids that the server knows, which no fuzzer would guess. */
static void aim(struct bulletin *bulletin, const uint64_t ids[4])
{
    uint64_t *fields[] = {&bulletin->audience, &bulletin->sender, &bulletin->values[1]};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (*fields[i] >= 1 && *fields[i] <= 4) *fields[i] = ids[*fields[i] - 1];
}

static void check_and_aim(struct datagram *datagram, const uint64_t ids[4])
{
    struct packet packet;
    struct datagram again;
    if (!packet_decode(datagram, &packet)) return;
    packet_encode(&packet, &again);
    CHECK(again.size <= datagram->size && memcmp(again.bytes, datagram->bytes, again.size) == 0);
    if (packet.type == PACKET_BULLETIN) aim(&packet.bulletin, ids);
    packet_encode(&packet, datagram);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cluster *cluster = cluster_new(WORLD, 1);
    struct rig *rig = cluster->servers[0];
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    const uint64_t ids[] = {form_party(ann, bob), bot_id(ann), bot_id(bob),
                            wr_client_session(bob->client)->account};
    struct link *peer = switchboard_link(cluster->board);

    struct reader input = {.bytes = data, .size = size};
    for (int i = 0; i < PACKETS_MAX && input.at < input.size; i++) {
        struct datagram datagram = {.size = read_u8(&input)};
        datagram.size = (uint32_t)MIN(datagram.size, input.size - input.at);
        memcpy(datagram.bytes, read_span(&input, datagram.size), datagram.size);
        check_and_aim(&datagram, ids);
        peer->send(peer, &datagram);
        rig_run(rig, 2 * SLICE_MS);
    }
    rig_run(rig, HUB_HOLD_MS);
    CHECK(ann->close_reason == BOT_OPEN && bot_check(ann) == 0);
    peer->close(peer);
    rig_stop(rig);
    cluster_free(cluster);
    return 0;
}
