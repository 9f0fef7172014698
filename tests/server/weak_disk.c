#include "tests/server/weak_disk.h"

struct disk weak_disk;

int weak_disk_set_up(void **state)
{
    if (server_set_up(state) != 0 || !disk_open(&weak_disk, server.folder, BINARY_DIR DISK_SHIM))
        return -1;
    server.surroundings.environment = weak_disk.environment;
    return 0;
}

int weak_disk_tear_down(void **state)
{
    int status = server_tear_down(state);
    disk_close(&weak_disk);
    return status;
}

static void succeed(struct player *player, int sequence)
{
    assert_int_equal(player_answer(player, sequence, WR_EVENT_OUTCOME), WR_OK);
}

static const struct wr_trade *trade_of(const struct player *player)
{
    return wr_client_trade(player->client);
}

void trade_prepare(struct player *giver, struct player *taker, uint64_t item)
{
    succeed(taker, wr_trade_open(taker->client, player_id(giver)));
    succeed(giver, wr_trade_open(giver->client, player_id(taker)));
    succeed(giver, wr_trade_offer(giver->client, 0, &item, 1));
    succeed(giver, wr_trade_accept(giver->client, trade_of(giver)->revision));
    AWAIT(trade_of(taker) && trade_of(taker)->theirs.accepted);
}

void trade_conclude(struct player *taker)
{
    assert_true(wr_trade_accept(taker->client, trade_of(taker)->revision) >= 0);
}

unsigned trade_result(struct player *player)
{
    AWAIT(!trade_of(player));
    return player->results[WR_EVENT_TRADE];
}

uint64_t first_item(const struct player *player)
{
    size_t count;
    const struct wr_item *items = wr_client_items(player->client, &count);
    assert_true(count > 0);
    return items->id;
}
