/* The verb `players`. The shards only copy what matches; it is sorted and made JSON here. */
#include <string.h>

#include "app/admin/orders.h"
#include "app/server.h"
#include "core/session/name.h"

enum { PLAYERS_SHOWN = 200, PLAYERS_SHOWN_MAX = 10000 };

/* One shard's part of an answer. The limit on connections bounds it. */
struct finds {
    const char *map, *state; /* NULL is any, and so is 0. */
    uint64_t instance, account;
    ARRAY(struct player_report) players;
};

static void add_player(void *context, const struct player_report *player)
{
    struct finds *finds = context;
    if ((!finds->map || strcmp(finds->map, player->location.map) == 0) &&
        (!finds->state || strcmp(finds->state, activity_name(player->activity)) == 0) &&
        (!finds->instance || finds->instance == player->instance) &&
        (!finds->account || finds->account == player->account))
        *ARRAY_PUSH(&finds->players) = *player;
}

static void search(void *context, struct shard *shard, uint32_t index)
{
    realm_each_player(shard_realm(shard), add_player, (struct finds *)context + index);
}

/* Too short a part to be a name is compared as it is, but for ASCII's case. */
static bool name_has(const char *name, const char *part)
{
    char folded_name[FOLDED_BYTES_MAX + 1], folded_part[FOLDED_BYTES_MAX + 1];
    return strcasestr(name, part) ||
           (name_fold(NAME_OF_CHARACTER, name, folded_name) &&
            name_fold(NAME_OF_CHARACTER, part, folded_part) && strstr(folded_name, folded_part));
}

/* Fills `all`, which says what is wanted, from every shard. False if some did not answer. */
static bool gather(struct server *server, struct finds *all, const char *name)
{
    uint32_t shards = server->config.cores;
    struct finds *each = memory_new(shards, sizeof *each);
    for (uint32_t i = 0; i < shards; i++) each[i] = *all;
    bool answered =
        visits_pay(cores_visits(server->cores), VISIT_EVERY_SHARD, search, each, CALL_TIMEOUT_MS);
    for (struct finds *finds = each; finds < each + shards; finds++) {
        for (uint32_t i = 0; answered && i < finds->players.count; i++)
            if (!name || name_has(finds->players.items[i].name, name))
                *ARRAY_PUSH(&all->players) = finds->players.items[i];
        free(finds->players.items);
    }
    free(each);
    return answered;
}

/* By name, and then those who have none. */
static int compare_players(const void *left, const void *right)
{
    const struct player_report *a = left, *b = right;
    int order = !a->name[0] - !b->name[0];
    if (!order) order = strcasecmp(a->name, b->name);
    return order ? order : (a->account > b->account) - (a->account < b->account);
}

json_t *json_of_player(const struct player_report *player)
{
    json_t *row = json_pack("{ss? ss so si}", "name", player->character ? player->name : NULL,
                            "state", activity_name(player->activity), "account",
                            json_of_id(player->account), "shard", player->shard);
    if (!player->character) return row;
    json_object_set_new(row, "character", json_of_id(player->character));
    json_object_set_new(row, "level", json_integer(player->level));
    json_object_set_new(row, "health", json_integer(player->health));
    json_object_set_new(row, "instance", json_of_id(player->instance));
    json_add_location(row, &player->location);
    return row;
}

static bool is_state(const char *name)
{
    for (int each = 0; each < ACTIVITIES; each++)
        if (strcmp(name, activity_name((enum activity)each)) == 0) return true;
    return false;
}

#define STATES "queued, lobby, entering, playing, lingering or leaving"

static json_t *list_players(struct call *call)
{
    struct finds all = {.map = call_text(call, "map"),
                        .state = call_text(call, "state"),
                        .instance = call_id(call, "instance"),
                        .account = call_id(call, "account")};
    if (all.state && !is_state(all.state))
        return call_fail(call, HTTP_BAD_REQUEST, "bad_argument", "state must be " STATES);
    if (all.map && !world_map(call->server->world, all.map))
        return call_fail(call, HTTP_NOT_FOUND, "map_not_found", "the world has no map \"%s\"",
                         all.map);
    if (!gather(call->server, &all, call_text(call, "matching"))) return call_fail_unanswered(call);

    uint32_t count = all.players.count;
    int64_t limit = call_number(call, "limit", PLAYERS_SHOWN);
    if (count > 0) qsort(all.players.items, count, sizeof *all.players.items, compare_players);
    json_t *rows = json_array();
    for (uint32_t i = 0; i < count && i < limit; i++)
        json_array_append_new(rows, json_of_player(&all.players.items[i]));
    free(all.players.items);
    return json_pack("{si so sb}", "count", count, "players", rows, "truncated", count > limit);
}

const struct verb verb_players = {
    .name = "players",
    .summary = "List this server's players, by name",
    .run = list_players,
    .arguments =
        {
            {"matching", ARGUMENT_TEXT, "Only those whose names have this in them",
             .optional = true, .min = 1, .max = NAME_BYTES_MAX},
            {"map", ARGUMENT_TEXT, "Only those on this map", .optional = true, .min = 1,
             .max = LABEL_BYTES_MAX},
            {"instance", ARGUMENT_ID, "Only those in this instance", .optional = true},
            {"account", ARGUMENT_ID, "Only this account", .optional = true},
            {"state", ARGUMENT_TEXT, "Only " STATES, .optional = true, .min = 1,
             .max = LABEL_BYTES_MAX},
            {"limit", ARGUMENT_NUMBER, "The most to list; 200 unless given", .optional = true,
             .min = 1, .max = PLAYERS_SHOWN_MAX},
        },
};
