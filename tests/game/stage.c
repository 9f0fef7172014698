#include "tests/game/stage.h"

#include <stdio.h>

static const char OBEY[] =
    "worldring.on('message', 'order', function(me, text)\n"
    "  local words = {}\n"
    "  for word in text:gmatch('%S+') do\n"
    "    words[#words + 1] = word == 'me' and me or word == 'instance' and instance\n"
    "      or word:sub(1, 1) == '#' and instance:find(tonumber(word:sub(2)))\n"
    "      or tonumber(word) or word\n"
    "  end\n"
    "  words[1][words[2]](words[1], table.unpack(words, 3))\n"
    "end)\n";

void stage_set_script(struct rig *rig, const char *lua)
{
    char script[4096];
    CHECK(snprintf(script, sizeof script, "%s%s", OBEY, lua) < (int)sizeof script);
    rig_set_script(rig, script);
}

struct rig *stage_new(const char *world_json, const char *lua)
{
    struct rig *rig = rig_new(world_json);
    stage_set_script(rig, lua);
    return rig;
}

void stage_free(struct rig *rig)
{
    if (rig_stats(rig).script_errors > 0) fail_msg("%s", rig->complaint);
    rig_free(rig);
}

unsigned stage_order(struct bot *bot, const char *format, ...)
{
    char text[WR_GAME_BYTES_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return bot_ask(bot, wr_game(bot->client, "order", text, strlen(text)), WR_EVENT_OUTCOME);
}

void stage_warp(struct bot *bot, const char *map, int32_t tile_x, int32_t tile_y)
{
    uint32_t resets = bot->resets;
    assert_int_equal(stage_order(bot, "me teleport %s %d %d", map, tile_x, tile_y), WR_OK);
    RIG_UNTIL(bot->rig, bot->resets > resets);
}

uint64_t stage_spawn(struct bot *bot, const char *method, const char *type, int32_t tile_x,
                     int32_t tile_y)
{
    uint64_t newest = seen_newest(bot, type);
    assert_int_equal(stage_order(bot, "instance %s %s %d %d", method, type, tile_x, tile_y), WR_OK);
    RIG_UNTIL(bot->rig, seen_newest(bot, type) > newest);
    return seen_newest(bot, type);
}

unsigned stage_cast(struct bot *bot, uint64_t target, const char *spell)
{
    return bot_ask(bot, wr_cast(bot->client, target, spell), WR_EVENT_OUTCOME);
}

void stage_set_out(struct bot *bot, int32_t tile_x, int32_t tile_y)
{
    struct position goal = tile_centre((struct cell){tile_x, tile_y}, 0);
    CHECK(wr_go_to(bot->client, goal.x, goal.y) >= 0);
}

struct unit *stage_unit(const struct bot *bot)
{
    return &session_of(bot, NULL)->player.unit;
}

struct creature *stage_creature(const struct bot *bot, uint64_t id)
{
    return creature_of(grid_find(&stage_unit(bot)->instance->grid, id));
}

uint32_t seen_count(const struct bot *bot, const char *type)
{
    uint32_t count = 0, cursor = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(bot->client, &cursor));)
        count += strcmp(entity->type, type) == 0;
    return count;
}

uint64_t seen_newest(const struct bot *bot, const char *type)
{
    uint64_t id = 0;
    uint32_t cursor = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(bot->client, &cursor));)
        if (strcmp(entity->type, type) == 0) id = MAX(id, entity->id);
    return id;
}

static const struct wr_entity *seen(const struct bot *bot, uint64_t id)
{
    const struct wr_entity *entity = wr_view_find(bot->client, id);
    CHECK(entity);
    return entity;
}

uint32_t seen_health(const struct bot *bot, uint64_t id)
{
    return seen(bot, id)->health;
}

struct cell seen_tile(const struct bot *bot, uint64_t id)
{
    struct wr_position at = wr_entity_position(seen(bot, id), wr_view_tick(bot->client));
    return position_tile((struct position){at.x, at.y, at.z});
}

__attribute__((format(printf, 2, 3))) static void note(struct diary *diary, const char *format, ...)
{
    size_t used = strlen(diary->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(diary->text + used, sizeof diary->text - used, format, arguments);
    va_end(arguments);
}

static void note_event(struct bot *bot, const struct wr_event *event)
{
    struct diary *diary = bot->context;
    if (!(diary->types >> event->type & 1)) return;
    switch (event->type) {
    case WR_EVENT_NOTICE: note(diary, "%s; ", event->notice); break;
    case WR_EVENT_REGION: note(diary, "in '%s'; ", event->region); break;
    case WR_EVENT_LIGHT: note(diary, "%u; ", event->light->level); break;
    case WR_EVENT_DOOR:
        note(diary, "%s %s; ", event->door->name, event->door->open ? "open" : "shut");
        break;
    case WR_EVENT_CASTING:
        note(diary, "%s in %u; ", event->casting.spell, event->casting.ticks);
        break;
    case WR_EVENT_CAST_ENDED:
        note(diary, "%s, flies %u; ", wr_result_name(event->result),
             event->cast_ended.flight_ticks);
        break;
    case WR_EVENT_HIT: note(diary, "%+d to %u; ", event->hit.change, event->hit.health); break;
    case WR_EVENT_PROGRESS:
        note(diary, "level %u, %" PRIu64 " of %" PRIu64 "; ", event->progress->level,
             event->progress->experience, event->progress->next_experience);
        break;
    default: fail_msg("a diary cannot note event %d", event->type);
    }
}

void diary_keep(struct diary *diary, struct bot *bot, uint64_t types)
{
    *diary = (struct diary){.types = types};
    bot->observe = note_event;
    bot->context = diary;
}
