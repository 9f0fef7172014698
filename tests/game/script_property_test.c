/* Every event calls random functions with random arguments, while players act at random and the
 * store misbehaves. The functions and their parameters are those of the annotations. */
#include <stdio.h>

#include "tests/game/script_scene.h"

enum { BOTS = 4, ROUNDS = 300, SEEDS = 6 };

static const char chaos[] =
    "local random, calls = math.random, {}\n"
    "for owner, name, list in signatures:gmatch('function (%a+):([%a_]+)%((.-)%)') do\n"
    "  local call = {owner = owner, name = name}\n"
    "  for parameter in list:gmatch('%a+') do call[#call + 1] = parameter end\n"
    "  calls[#calls + 1] = call\n"
    "end\n"
    "local function any(...) return (select(random(select('#', ...)), ...)) end\n"
    "local function entity(kind)\n"
    "  local known, all = instance.state, instance:near(10, 10, 40, kind)\n"
    "  if #all == 0 or random(6) == 1 then return known[random(8)] end\n"
    "  local found = all[random(#all)]\n"
    "  if random(9) == 1 then known[random(8)] = found end\n"
    "  return found\n"
    "end\n"
    "local function argument(name)\n"
    "  if random(25) == 1 then\n"
    "    return any(nil, true, -1, 0, 0.5, 0/0, 1 << 31, math.maxinteger, math.mininteger, "
    "-524288,\n"
    "      524287, 100000000, '', '\\xff', ('x'):rep(600), {}, print, instance, entity())\n"
    "  end\n"
    "  if name == 'x' or name == 'y' then return random(random(70)) - 2 end\n"
    "  if name == 'other' or name == 'source' or name == 'target' then return entity() end\n"
    "  if name == 'callback' then return act end\n"
    "  if name == 'choices' then return {{'a', act}, {'b'}} end\n"
    "  if name == 'type' then return any('potion', 'sword', 'gem') end\n"
    "  if name == 'creature' then return any('wolf', 'rat', 'merchant') end\n"
    "  if name == 'spell' then return any('zap', 'bite') end\n"
    "  if name == 'map' then return any('town', 'field', 'crypt', 'vault') end\n"
    "  if name == 'kind' then return any('player', 'creature', 'item') end\n"
    "  if name == 'door' then return 'gate' end\n"
    "  if name == 'number' then return random(32, 50) end\n"
    "  if name == 'value' or name == 'data' then return any(nil, 1, 'v') end\n"
    "  if name == 'points' then return any(1, 4, 200) end\n"
    "  return random(3)\n"
    "end\n"
    "function act(...)\n"
    "  for _ = 1, random(0, 3) do\n"
    "    local call, arguments = calls[random(#calls)], {}\n"
    "    for i, name in ipairs(call) do arguments[i] = argument(name) end\n"
    "    local kind = (call.owner == 'player' or call.owner == 'creature') and call.owner or nil\n"
    "    local self = call.owner == 'instance' and instance or any(entity(kind), (...))\n"
    "    if type(self) == 'userdata' then\n"
    "      pcall(self[call.name], self, table.unpack(arguments, 1, #call))\n"
    "    end\n"
    "  end\n"
    "  if random(6) == 1 then worldring.on_outcome(act) end\n"
    "  if random(40) == 1 then error('on purpose') end\n"
    "  return random(20) > 1\n"
    "end\n"
    "for event in signatures:gmatch('| \"([%a_]+)\"') do pcall(worldring.on, event, act) end\n"
    "worldring.on('message', 'act', act) worldring.on('item_use', 'gem', act)\n"
    "worldring.on('interact', 'merchant', act) worldring.on('interact', 'wolf', act)\n";

static const char *chaos_script(void)
{
    static char script[12000];
    char line[256], *end = script + sprintf(script, "local signatures = [[");
    FILE *file = fopen(SOURCE_DIR "/sdk/lua/worldring.lua", "r");
    assert_non_null(file);
    while (fgets(line, sizeof line, file)) {
        assert_true(end + sizeof line + sizeof chaos < script + sizeof script);
        if (strstr(line, "function ") == line || strstr(line, "---|")) end = stpcpy(end, line);
    }
    fclose(file);
    sprintf(end, "]] %s", chaos);
    return script;
}

static uint64_t any_entity(const struct bot *bot, struct random *random)
{
    const struct wr_entity *entity = NULL;
    uint32_t cursor = 0, steps = random_below(random, (uint32_t)wr_view_count(bot->client) + 1);
    while (steps-- > 0) entity = wr_view_next(bot->client, &cursor);
    return entity ? entity->id : 0;
}

static void act(struct bot *bot, struct random *random)
{
    static const char *const maps[] = {"town", "field", "crypt", "vault"};
    struct wr_client *client = bot->client;
    const struct wr_menu *menu = wr_client_menu(client);
    uint32_t items = (uint32_t)bot_item_count(bot);
    uint64_t item = items ? bot_item(bot, random_below(random, items)) : 0;
    uint64_t entity = any_entity(bot, random);
    int32_t place = (int32_t)random_below(random, 16 * TILE_UNITS);
    switch (random_below(random, 14)) {
    case 0: wr_go_to(client, place, place); break;
    case 1: wr_enter_map(client, maps[random_below(random, COUNT_OF(maps))]); break;
    case 2: wr_cast(client, entity, "zap"); break;
    case 3: wr_interact(client, entity); break;
    case 4: wr_choose(client, menu ? menu->id : 0, 0); break;
    case 5: wr_use(client, item, entity); break;
    case 6: wr_drop(client, item); break;
    case 7: wr_pick_up(client, entity); break;
    case 8: wr_move_item(client, item, place % 2 ? "equipment" : "bag"); break;
    case 9: wr_revive(client); break;
    case 10: wr_reset_map(client, "crypt"); break;
    default: wr_game(client, "act", "", 0);
    }
}

/* It need not arrive anywhere: a script may send it on at once. */
static void log_in(struct bot *bot)
{
    uint64_t character = bot_enter_lobby(bot);
    bot_ask(bot, wr_select_character(bot->client, character), WR_EVENT_SELECTED);
}

static void disturb(struct rig *rig, struct bot *bot, struct random *random, const char *script)
{
    struct fake_faults *faults = fake_faults(rig->store);
    switch (random_below(random, 40)) {
    case 0: faults->commit_delay_ms = random_below(random, 300); break;
    case 1: faults->read_delay_ms = random_below(random, 300); break;
    case 2: faults->commit_status = STORE_DISK_FULL; break;
    case 3: script_load(rig, script); break;
    case 4:
        faults->commit_status = STORE_OK;
        bot_hang_up(bot);
        log_in(bot);
        break;
    default:
        if (random_below(random, 4) == 0) faults->commit_status = STORE_OK;
    }
}

static void check_line(struct log_port *port, enum log_level level, const char *line)
{
    (void)port;
    if (level == LOG_ERROR && strstr(line, "scripts/") && !strstr(line, "on purpose"))
        fail_msg("%s", line);
}

static void play(uint64_t seed, const char *script)
{
    struct random random = {seed};
    struct rig *rig = rig_new(SCRIPT_SCENE);
    rig->seed = seed;
    rig->shard_count = 1 + (uint32_t)seed % 3;
    rig->game.instance_creatures = 30;
    rig->world->reach_units = 20 * TILE_UNITS;
    rig->log.write = check_line;
    script_start_on(rig, "");
    crowd_join(rig, 0, BOTS - 1);
    script_load(rig, script);
    for (int round = 0; round < ROUNDS; round++) {
        struct bot *bot = rig->bots.items[random_below(&random, BOTS)];
        act(bot, &random);
        disturb(rig, bot, &random, script);
        rig_run(rig, random_below(&random, 100));
    }
    struct realm_stats stats = rig_stats(rig);
    assert_true(stats.script_calls > ROUNDS && stats.item_moves > 0 && stats.hits > 0);

    /* What the players have been shown is what the store has. */
    *fake_faults(rig->store) = (struct fake_faults){0};
    assert_true(rig_set_script(rig, ""));
    rig_run(rig, 20 * SECOND_MS);
    uint64_t gold[BOTS], items[BOTS];
    for (uint32_t i = 0; i < BOTS; i++) {
        struct bot *bot = rig->bots.items[i];
        assert_int_equal(bot_check(bot), 0);
        gold[i] = wr_client_gold(bot->client, "bag");
        items[i] = bot_item_count(bot);
    }
    rig_stop(rig);
    rig_start(rig);
    for (uint32_t i = 0; i < BOTS; i++) {
        struct bot *bot = rig->bots.items[i];
        bot_play(bot);
        assert_int_equal(wr_client_gold(bot->client, "bag"), gold[i]);
        assert_int_equal(bot_item_count(bot), items[i]);
    }

    /* And a stop in the thick of it ends. */
    script_load(rig, script);
    rig_run(rig, 2 * SECOND_MS);
    rig_stop(rig);
    rig_free(rig);
}

TEST(no_use_of_the_api_breaks_the_server_or_the_store)
{
    const char *seeds = getenv("WORLDRING_SEEDS"), *script = chaos_script();
    for (uint64_t seed = 1; seed <= (seeds ? strtoull(seeds, NULL, 10) : SEEDS); seed++) {
        print_message("seed %u\n", (unsigned)seed);
        play(seed, script);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_use_of_the_api_breaks_the_server_or_the_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
