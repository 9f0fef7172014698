#include "tests/rig/bot.h"

#include "tests/rig/cluster.h"

static struct sighting *sighting_of(struct bot *bot, uint64_t id)
{
    struct sighting *sighting = table_get(&bot->sightings, id);
    if (!sighting) table_put(&bot->sightings, id, sighting = NEW(struct sighting));
    return sighting;
}

static void on_event(void *context, struct wr_client *client, const struct wr_event *event)
{
    (void)client;
    struct bot *bot = context;
    bot->events[event->type]++;
    bot->results[event->type] = event->result;
    switch (event->type) {
    case WR_EVENT_CLOSED: bot->close_reason = event->closed.reason; break;
    case WR_EVENT_HANDOFF: bot->handoff = *event->handoff; break;
    case WR_EVENT_CHARACTER: bot->listed = event->character->id; break;
    case WR_EVENT_CREATED: bot->created = event->result == WR_OK ? event->character->id : 0; break;
    case WR_EVENT_FRAME: bot->resets += event->frame.reset; break;
    case WR_EVENT_VIEW_CHECKED: bot->differences += event->check.differences; break;
    case WR_EVENT_SPAWN: sighting_of(bot, event->update.entity->id)->spawns++; break;
    case WR_EVENT_DESPAWN: sighting_of(bot, event->update.entity->id)->despawns++; break;
    default: break;
    }
    if (bot->observe) bot->observe(bot, event);
}

struct bot *bot_new(struct rig *rig, const char *name)
{
    struct bot *bot = NEW(struct bot);
    bot->rig = rig;
    bot->client = wr_client_new(&(struct wr_options){.on_event = on_event, .context = bot});
    bot->shard = rig->bots.count;
    bot->address = rig->bots.count + 1;
    TEXT_COPY(bot->name, name);
    *ARRAY_PUSH(&rig->bots) = bot;
    return bot;
}

void bot_free(struct bot *bot)
{
    if (bot->wire) wire_hang_up(bot->wire);
    tunnel_free(bot->tunnel);
    wr_client_free(bot->client);
    struct sighting *sighting;
    TABLE_EACH (sighting, &bot->sightings) free(sighting);
    table_free(&bot->sightings);
    free(bot);
}

static void put_on_wire(struct bot *bot, const void *bytes, size_t size)
{
    struct buffer *wrapped = &bot->tunnel->to_server;
    tunnel_send(bot->tunnel, bytes, size);
    buffer_append(&bot->wire->to_server, wrapped->bytes, wrapped->size);
    wrapped->size = 0;
}

static void take_input(struct bot *bot)
{
    struct buffer *arrived = &bot->wire->to_client, *stream = &bot->tunnel->stream;
    tunnel_receive(bot->tunnel, arrived->bytes, arrived->size);
    if (stream->size > 0)
        wr_client_receive(bot->client, stream->bytes, stream->size,
                          bot->rig->network.now.ms * 1000);
    arrived->size = stream->size = 0;
}

static void send_output(struct bot *bot)
{
    size_t size;
    const uint8_t *bytes = wr_client_output(bot->client, &size);
    put_on_wire(bot, bytes, size);
    wr_client_sent(bot->client, size);
}

static void open_wire(struct bot *bot)
{
    tunnel_free(bot->tunnel);
    bot->tunnel = tunnel_new(bot->transport);
    bot->wire =
        network_connect(&bot->rig->network, bot->shard % bot->rig->shard_count, bot->address);
    if (bot->rig->cluster && !bot->rig->shards) wire_refuse(bot->wire);
}

static void follow(struct bot *bot)
{
    struct rig *server = cluster_find(bot->rig->cluster, bot->handoff.port);
    CHECK(server);
    wire_hang_up(bot->wire);
    bot->rig = server;
    wr_client_follow(bot->client);
    open_wire(bot);
}

void bot_pump(struct bot *bot)
{
    struct wire *wire = bot->wire;
    if (!wire) return;
    if (!bot->deaf) {
        if (wire->to_client.size > 0) take_input(bot);
        if (wr_client_handoff(bot->client) && !bot->stays_behind) {
            follow(bot);
        } else if (wire->ended || wr_client_state(bot->client) == WR_STATE_CLOSED) {
            bot_hang_up(bot);
            return;
        }
    }
    if (!bot->mute) send_output(bot);
}

void bot_connect(struct bot *bot)
{
    bot_hang_up(bot);
    wr_client_open(bot->client);
    bot->close_reason = BOT_OPEN;
    open_wire(bot);
}

void bot_dial(struct bot *bot, struct rig *server)
{
    bot->rig = server;
    bot_connect(bot);
}

void bot_hang_up(struct bot *bot)
{
    if (!bot->wire) return;
    if (!bot->mute) send_output(bot);
    wire_hang_up(bot->wire);
    bot->wire = NULL;
    wr_client_lost(bot->client, "hung up");
}

int bot_send_login(struct bot *bot)
{
    uint8_t key[WR_SECRET_BYTES] = {0};
    memcpy(key, bot->name, MIN(strlen(bot->name), sizeof key));
    return wr_login_guest(bot->client, key);
}

void bot_send_raw(struct bot *bot, const void *bytes, size_t size)
{
    if (!bot->mute) send_output(bot);
    put_on_wire(bot, bytes, size);
}

unsigned bot_await(struct bot *bot, enum wr_event_type type)
{
    uint32_t before = bot->events[type];
    RIG_UNTIL(bot->rig, bot->events[type] != before);
    return bot->results[type];
}

unsigned bot_ask(struct bot *bot, int made, enum wr_event_type type)
{
    CHECK(made >= 0);
    return bot_await(bot, type);
}

int bot_await_close(struct bot *bot)
{
    RIG_UNTIL(bot->rig, bot->close_reason != BOT_OPEN);
    return bot->close_reason;
}

uint64_t bot_enter_lobby(struct bot *bot)
{
    bot_connect(bot);
    CHECK(bot_ask(bot, bot_send_login(bot), WR_EVENT_LOGGED_IN) == WR_OK);
    bot->listed = 0;
    CHECK(bot_ask(bot, wr_list_characters(bot->client), WR_EVENT_LISTED) == WR_OK);
    if (bot->listed) return bot->listed;
    CHECK(bot_ask(bot, wr_create_character(bot->client, bot->name), WR_EVENT_CREATED) == WR_OK);
    return bot->created;
}

void bot_await_arrival(struct bot *bot)
{
    RIG_UNTIL(bot->rig,
              wr_client_state(bot->client) == WR_STATE_WORLD && wr_view_self(bot->client));
}

void bot_play(struct bot *bot)
{
    uint64_t character = bot_enter_lobby(bot);
    CHECK(bot_ask(bot, wr_select_character(bot->client, character), WR_EVENT_SELECTED) == WR_OK);
    bot_await_arrival(bot);
}

struct bot *bot_join(struct rig *rig, const char *name)
{
    struct bot *bot = bot_new(rig, name);
    bot_play(bot);
    return bot;
}

void bot_log_out(struct bot *bot)
{
    CHECK(wr_logout(bot->client) >= 0);
    CHECK(bot_await_close(bot) == WR_CLOSE_LOGGED_OUT);
}

unsigned bot_resume(struct bot *bot)
{
    bot_connect(bot);
    unsigned result = bot_ask(bot, wr_resume(bot->client, NULL), WR_EVENT_LOGGED_IN);
    if (result == WR_OK) bot_await_arrival(bot);
    return result;
}

unsigned bot_enter(struct bot *bot, const char *map)
{
    unsigned result = bot_ask(bot, wr_enter_map(bot->client, map), WR_EVENT_TRANSITION);
    if (result == WR_OK) bot_await_arrival(bot);
    return result;
}

unsigned bot_drop(struct bot *bot, uint64_t item)
{
    return bot_ask(bot, wr_drop(bot->client, item), WR_EVENT_OUTCOME);
}

unsigned bot_pick_up(struct bot *bot, uint64_t item)
{
    return bot_ask(bot, wr_pick_up(bot->client, item), WR_EVENT_OUTCOME);
}

enum { SEARCH_MS_MAX = 1000 };

static bool has_stopped_after(const struct bot *bot, int sequence)
{
    const struct wr_ack *ack = wr_client_ack(bot->client);
    return ack && ack->sequence == sequence && wr_view_self(bot->client)->speed == 0;
}

void bot_go(struct bot *bot, int32_t tile_x, int32_t tile_y)
{
    struct position goal = tile_centre((struct cell){tile_x, tile_y}, 0);
    int sequence = wr_go_to(bot->client, goal.x, goal.y);

    /* It also stands while the server searches for a way. */
    for (struct position was;;) {
        RIG_UNTIL(bot->rig, has_stopped_after(bot, sequence));
        was = bot_position(bot);
        if (was.x == goal.x && was.y == goal.y) return;
        rig_run(bot->rig, SEARCH_MS_MAX);
        if (position_equal(was, bot_position(bot))) return;
    }
}

uint64_t bot_check(struct bot *bot)
{
    bot_ask(bot, wr_check_view(bot->client), WR_EVENT_VIEW_CHECKED);
    return bot->differences + wr_client_stats(bot->client)->anomalies;
}

uint64_t bot_id(const struct bot *bot)
{
    return wr_client_character(bot->client)->id;
}

uint64_t bot_instance(const struct bot *bot)
{
    return wr_client_map(bot->client)->instance;
}

const char *bot_map(const struct bot *bot)
{
    return wr_client_map(bot->client)->name;
}

struct position bot_position(const struct bot *bot)
{
    struct wr_position at =
        wr_entity_position(wr_view_self(bot->client), wr_view_tick(bot->client));
    return (struct position){at.x, at.y, at.z};
}

struct cell bot_tile(const struct bot *bot)
{
    return position_tile(bot_position(bot));
}

size_t bot_item_count(const struct bot *bot)
{
    size_t count;
    wr_client_items(bot->client, &count);
    return count;
}

uint64_t bot_item(const struct bot *bot, size_t index)
{
    size_t count;
    const struct wr_item *items = wr_client_items(bot->client, &count);
    CHECK(index < count);
    return items[index].id;
}

bool bot_carries(const struct bot *bot, uint64_t item)
{
    for (size_t i = 0; i < bot_item_count(bot); i++)
        if (bot_item(bot, i) == item) return true;
    return false;
}

bool bot_sees(const struct bot *bot, uint64_t id)
{
    return wr_view_find(bot->client, id) != NULL;
}

struct sighting bot_sighting(const struct bot *bot, uint64_t id)
{
    const struct sighting *sighting = table_get(&bot->sightings, id);
    return sighting ? *sighting : (struct sighting){0};
}
