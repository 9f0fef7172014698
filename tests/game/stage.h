/* For tests of the rules: a script that takes orders, a diary of what a client is told, and ways to
 * look at creatures. */
#pragma once

#include <inttypes.h>

#include "core/creature/creature.h"
#include "tests/game/scene.h"

#define ENTITY "#%" PRIu64

/* Not yet started. Its script is `lua`, after the handler of stage_order(). */
struct rig *stage_new(const char *world_json, const char *lua);
void stage_set_script(struct rig *rig, const char *lua);

/* Fails the test if a script has failed, and frees the rig. */
void stage_free(struct rig *rig);

/* Has a script call a method. The words are the object, the method and the arguments, where `me` is
 * the bot, `instance` is its instance and ENTITY is any entity: "me teleport field 3 4". Runs until
 * the outcome, and returns it. */
__attribute__((format(printf, 2, 3))) unsigned stage_order(struct bot *bot, const char *format,
                                                           ...);

/* Teleports the bot, and runs until its first frame there. */
void stage_warp(struct bot *bot, const char *map, int32_t tile_x, int32_t tile_y);

/* Makes a creature within the bot's view, by "spawn" or "spawn_persistent", and returns its id. */
uint64_t stage_spawn(struct bot *bot, const char *method, const char *type, int32_t tile_x,
                     int32_t tile_y);

unsigned stage_cast(struct bot *bot, uint64_t target, const char *spell);

/* Does not wait. */
void stage_set_out(struct bot *bot, int32_t tile_x, int32_t tile_y);

/* What the server has, in the bot's instance. The creature is NULL if there is none. */
struct unit *stage_unit(const struct bot *bot);
struct creature *stage_creature(const struct bot *bot, uint64_t id);

/* What the client has, as of its last frame. Of a type, it gives the newest, or 0. */
uint32_t seen_count(const struct bot *bot, const char *type);
uint64_t seen_newest(const struct bot *bot, const char *type);
uint32_t seen_health(const struct bot *bot, uint64_t id);
struct cell seen_tile(const struct bot *bot, uint64_t id);

struct diary {
    uint64_t types;
    char text[2048];
};

#define NOTE(type) (UINT64_C(1) << WR_EVENT_##type)

/* Notes the bot's events of these types, each followed by "; ". */
void diary_keep(struct diary *diary, struct bot *bot, uint64_t types);

/* Then empties it. */
#define assert_diary(diary, expected)                                                              \
    do {                                                                                           \
        assert_string_equal((diary)->text, expected);                                              \
        (diary)->text[0] = '\0';                                                                   \
    } while (0)

#define assert_tile(tile, tile_x, tile_y)                                                          \
    do {                                                                                           \
        assert_int_equal((tile).x, tile_x);                                                        \
        assert_int_equal((tile).y, tile_y);                                                        \
    } while (0)
