#include "perf/bench/hunt.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "app/embedded.h"
#include "perf/bench/say.h"
#include "perf/bench/swarm.h"

#define SCRIPT "scripts/wolf.lua"

enum {
    TILES_PER_PLAYER = 525, /* 2,000 have 1,024 tiles square. */
    DENS_PER_PLAYER = 6,    /* So that five are alive, with the rest waiting to respawn. */
};

/* Nobody may die or stand to cast, which would spare the server their walking. */
static const char hunters[] =
    "{\"levels\": [{\"health\": 1000000}], \"regeneration\": 100,"
    " \"player_spells\": [\"hunt-bolt\", \"hunt-nova\"], \"spells\": {"
    " \"hunt-bolt\": {\"range\": 30, \"projectile_speed\": 30, \"damage\": [8, 16],"
    "   \"cast_seconds\": 0.25, \"cooldown_seconds\": 1, \"while_moving\": true},"
    " \"hunt-nova\": {\"target\": \"self\", \"radius\": 8, \"damage\": [4, 8],"
    "   \"cooldown_seconds\": 1, \"while_moving\": true}}}";

static const struct embedded_file *sample_file(const char *name)
{
    const struct embedded_file *file = sample_files;
    while (file->name && strcmp(file->name, name) != 0) file++;
    if (!file->name) say("the sample world has no %s", name);
    return file->name ? file : NULL;
}

int hunt_side_tiles(const struct options *options)
{
    return SECTOR_TILES *
           MAX((int)sqrt((double)options->players * TILES_PER_PLAYER) / SECTOR_TILES, 2);
}

bool hunt_furnish(json_t *world, json_t *map, const struct options *options)
{
    static const char *const borrowed[] = {"item_types", "loot_tables", "spells", "creatures"};
    const struct embedded_file *file = sample_file("world.json");
    json_t *sample = file ? json_loadb(file->bytes, file->size, 0, NULL) : NULL;
    if (!sample) return FAIL("cannot read the sample world");
    for (size_t i = 0; i < COUNT_OF(borrowed); i++)
        json_object_set(world, borrowed[i], json_object_get(sample, borrowed[i]));
    json_decref(sample);

    json_t *own = json_loads(hunters, 0, NULL);
    json_object_update_recursive(world, own);
    json_decref(own);
    int side = hunt_side_tiles(options);
    json_object_set_new(map, "spawns",
                        json_pack("[{ss si si si si si si}]", "creature", "wolf", "x", 0, "y", 0,
                                  "width", side, "height", side, "count",
                                  (int)options->players * DENS_PER_PLAYER, "respawn_seconds", 1));
    return true;
}

bool hunt_write_script(const char *world_folder)
{
    const struct embedded_file *script = sample_file(SCRIPT);
    if (!script) return false;
    char path[PATH_MAX + sizeof SCRIPT];
    snprintf(path, sizeof path, "%s/scripts", world_folder);
    mkdir(path, S_IRWXU);
    snprintf(path, sizeof path, "%s/" SCRIPT, world_folder);
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(script->bytes, 1, script->size, file) == script->size;
    written &= file && fclose(file) == 0;
    return written || FAIL("cannot write %s: %s", path, strerror(errno));
}

void hunt_cast(struct bot *bot)
{
    struct hunter *hunter = &bot->hunter;
    hunter->bolting = hunter->attacker != 0;
    wr_cast(bot->link.client, hunter->attacker, hunter->bolting ? "hunt-bolt" : "hunt-nova");
    hunter->attacker = 0;
}

void hunt_see(struct bot *bot, const struct wr_event *event)
{
    struct swarm *swarm = bot->swarm;
    if (event->type == WR_EVENT_HIT && event->hit.target == bot->character)
        bot->hunter.attacker = event->hit.source;
    if (event->type != WR_EVENT_OUTCOME) return;

    if (event->result != WR_OK && bot->hunter.bolting) {
        bot->hunter.attacker = 0; /* It has died or is out of range. */
        hunt_cast(bot);
    } else if (window_contains(swarm->window, wr_now_us())) {
        *(event->result == WR_OK ? &swarm->tally.casts : &swarm->tally.casts_refused) += 1;
    }
}
