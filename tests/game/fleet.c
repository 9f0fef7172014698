#include "tests/game/fleet.h"

struct fleet fleet_new(uint32_t games)
{
    struct cluster *cluster = cluster_new(SCENE, 1 + games);
    for (uint32_t i = 0; i < cluster->count; i++)
        cluster->servers[i]->role = i == 0 ? ROLE_LOGIN : ROLE_GAME;
    return (struct fleet){cluster, cluster->servers[0], cluster->servers + 1};
}

struct fleet fleet_start(uint32_t games)
{
    struct fleet fleet = fleet_new(games);
    cluster_start(fleet.cluster);
    return fleet;
}

struct bot *fleet_join(struct fleet fleet, const char *name)
{
    return bot_join(fleet.login, name);
}

void fleet_play(struct fleet fleet, struct bot *bot)
{
    bot->rig = fleet.login;
    bot_play(bot);
}

static struct wr_handoff select_and_stay(struct bot *bot, uint64_t character)
{
    bot->stays_behind = true;
    bot_ask(bot, wr_select_character(bot->client, character), WR_EVENT_HANDOFF);
    bot_hang_up(bot);
    bot->stays_behind = false;
    return bot->handoff;
}

struct wr_handoff fleet_take_token(struct fleet fleet, struct bot *bot)
{
    bot->rig = fleet.login;
    return select_and_stay(bot, bot_enter_lobby(bot));
}

struct wr_handoff fleet_take_token_for(struct fleet fleet, struct bot *bot, struct rig *game)
{
    bot->rig = fleet.login;
    uint64_t character = bot_enter_lobby(bot);
    RIG_UNTIL(game, fleet.cluster->now_ms % CLUSTER_BEAT_MS == SLICE_MS); /* Just after its beat. */
    for (uint32_t i = 0; i < fleet.login->shard_count; i++) {
        struct server_pool *pool = &shard_realm(fleet.login->shards[i].shard)->pool;
        for (uint32_t j = 0; j < pool->count; j++)
            pool->members[j].healthy = pool->members[j].incarnation == game->incarnation;
    }
    struct wr_handoff handoff = select_and_stay(bot, character);
    assert_int_equal(handoff.port, game->port);
    cluster_beat(fleet.cluster);
    return handoff;
}

void fleet_play_on(struct fleet fleet, struct bot *bot, struct rig *game)
{
    struct wr_handoff handoff = fleet_take_token_for(fleet, bot, game);
    assert_int_equal(bot_redeem(bot, game, &handoff), WR_OK);
    bot_await_arrival(bot);
}

void bot_show_token(struct bot *bot, struct rig *game, const struct wr_handoff *handoff)
{
    bot_dial(bot, game);
    assert_int_equal(wr_login_token(bot->client, handoff->token), 0);
}

unsigned bot_redeem(struct bot *bot, struct rig *game, const struct wr_handoff *handoff)
{
    bot_show_token(bot, game, handoff);
    return bot_await(bot, WR_EVENT_LOGGED_IN);
}

uint32_t fleet_copies(struct fleet fleet, uint64_t account)
{
    uint32_t owners = 0;
    for (uint32_t i = 0; i < fleet.cluster->count; i++) {
        const struct rig *server = fleet.cluster->servers[i];
        for (uint32_t j = 0; server->shards && j < server->shard_count; j++) {
            const struct session *session;
            TABLE_EACH (session, &shard_realm(server->shards[j].shard)->sessions)
                owners += session->account == account && session->player.unit.instance;
        }
    }
    return owners;
}

uint64_t bot_account(const struct bot *bot)
{
    return wr_client_session(bot->client)->account;
}

static void copy_row(void *context, const struct record *row)
{
    *(struct record *)context = *row;
}

struct record stored_hold(const struct bot *bot)
{
    struct record row = {0};
    rig_each_row(bot->rig, key_hold(bot_account(bot)), copy_row, &row);
    return row;
}
