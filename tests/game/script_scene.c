#include "tests/game/script_scene.h"

#include <stdio.h>

/* clang-format off */
const char *const SCRIPT_SCENE = JSON({
    "default_map": "town", "bag_slots": 3, "starting_gold": 10,
    "item_types": {"potion": {"stack": 10, "heals": 5}, "sword": {"slot": "hand"}, "gem": {}},
    "starting_items": [{"type": "potion", "count": 5}],
    "spells": {"zap": {"damage": 4, "range": 8},
        "bite": {"damage": 1, "cast_seconds": 0.5, "cooldown_seconds": 1, "projectile_speed": 8}},
    "player_spells": ["zap"],
    "loot_tables": {"rat": [{"item": "gem"}, {"gold": 1}]},
    "creatures": {
        "merchant": {"name": "Mo"},
        "wolf": {"health": 8, "level": 3, "spell": "bite", "experience": 10, "corpse_seconds": 1},
        "rat": {"health": 2, "spell": "bite", "aggro": 4, "wander": 4, "loot": "rat",
            "corpse_seconds": 0}},
    "levels": [{"health": 100}, {"experience": 10, "health": 120}, {"experience": 50}],
    "groups": {"crypt": {"resettable": true}},
    "maps": {
        "town": {"kind": "town", "width": 256, "height": 64, "start": {"x": 10, "y": 10},
            "walls": [{"x": 20, "y": 0, "width": 1, "height": 8}],
            "doors": [{"name": "gate", "x": 20, "y": 8}],
            "regions": [{"name": "market", "x": 12, "y": 8, "width": 8, "height": 8},
                {"name": "inn", "parent": "market", "x": 14, "y": 10, "width": 2, "height": 2}],
            "spawns": [{"creature": "merchant", "x": 11, "y": 10}],
            "portals": [{"to": "field", "x": 10, "y": 10}, {"to": "crypt", "x": 10, "y": 10}]},
        "field": {"kind": "open", "width": 256, "height": 256, "start": {"x": 5, "y": 5},
            "portals": [{"to": "town", "x": 5, "y": 5}]},
        "crypt": {"kind": "private", "group": "crypt", "width": 32, "height": 32,
            "start": {"x": 5, "y": 5},
            "portals": [{"to": "town", "x": 5, "y": 5}, {"to": "vault", "x": 5, "y": 5}]},
        "vault": {"kind": "private", "group": "crypt", "width": 32, "height": 32,
            "start": {"x": 5, "y": 5}, "portals": [{"to": "town", "x": 5, "y": 5}]}
    }
});
/* clang-format on */

/* On one line, so that it does not move those of the test. */
static const char prelude[] =
    "function note(...) local words = table.pack(...) for i = 1, words.n do local word = words[i] "
    "words[i] = type(word) == 'userdata' and (word.kind == 'player' and word.name or word.type) "
    "or tostring(word) end instance:tell(table.concat(words, ' ')) end "
    "function fails(text, ...) local ok, why = pcall(...) "
    "if ok or not why:find(text, 1, true) then error(text .. ', not: ' .. tostring(why), 2) end "
    "end ";

static const char *script = "";
static char journal[4096];

static void load_with(struct rig *rig, const char *body)
{
    char text[16384];
    int size =
        snprintf(text, sizeof text, "%s worldring.on('message', 'run', function(p) %s end) %s",
                 prelude, body, script);
    assert_in_range(size, 0, sizeof text - 1);
    if (!rig_set_script(rig, text)) fail_msg("%s", rig->complaint);
}

void script_load(struct rig *rig, const char *lua)
{
    script = lua;
    load_with(rig, "");
}

static void write_journal(struct bot *bot, const struct wr_event *event)
{
    (void)bot;
    char *end = journal + strlen(journal);
    size_t room = (size_t)(journal + sizeof journal - end);
    if (event->type == WR_EVENT_NOTICE) snprintf(end, room, "%s;", event->notice);
    if (event->type == WR_EVENT_GAME)
        snprintf(end, room, "%s=%.*s;", event->game.kind, (int)event->game.size,
                 (const char *)event->game.bytes);
}

/* Notices and game messages go to one journal, from the bot that was last given to this. */
static void script_listen(struct bot *bot)
{
    for (uint32_t i = 0; i < bot->rig->bots.count; i++) bot->rig->bots.items[i]->observe = NULL;
    bot->observe = write_journal;
    journal[0] = '\0';
}

const char *script_journal(struct rig *rig)
{
    static char taken[sizeof journal];
    rig_run(rig, 200);
    memcpy(taken, journal, sizeof journal);
    journal[0] = '\0';
    return taken;
}

struct bot *script_start_on(struct rig *rig, const char *lua)
{
    script = "";
    if (lua) script_load(rig, lua);
    rig_start(rig);
    struct bot *ann = bot_new(rig, "Ann");
    script_listen(ann);
    bot_play(ann);
    return ann;
}

struct bot *script_start(const char *lua)
{
    return script_start_on(rig_new(SCRIPT_SCENE), lua);
}

unsigned script_send(struct bot *bot, const char *kind, const char *data)
{
    return bot_ask(bot, wr_game(bot->client, kind, data, strlen(data)), WR_EVENT_OUTCOME);
}

unsigned script_run(struct bot *bot, const char *body)
{
    load_with(bot->rig, body);
    return script_send(bot, "run", "");
}

static uint64_t find(const struct bot *bot, const char *type)
{
    const struct wr_entity *entity;
    for (uint32_t cursor = 0; (entity = wr_view_next(bot->client, &cursor));)
        if (strcmp(entity->type, type) == 0) return entity->id;
    return 0;
}

uint64_t script_find(struct bot *bot, const char *type)
{
    RIG_UNTIL(bot->rig, find(bot, type));
    return find(bot, type);
}
