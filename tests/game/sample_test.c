/* The sample game's town, field, house and dungeon, with its real maps and scripts. */
#include <stdio.h>

#include "core/zone/zone.h"
#include "storage/world_reader.h"
#include "tests/game/bands.h"

#define SAMPLE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

enum { STARTING_GOLD = 6, FIELD_POSE = 32, CASTS_MAX = 100 };

static struct rig *rig;
static struct bot *ann;
static char told[WR_DESCRIPTION_BYTES_MAX + 1], journal[WR_GAME_BYTES_MAX + 1];

static void listen_in(struct bot *bot, const struct wr_event *event)
{
    (void)bot;
    if (event->type == WR_EVENT_NOTICE) TEXT_COPY(told, event->notice);
    if (event->type == WR_EVENT_GAME)
        snprintf(journal, sizeof journal, "%.*s", (int)event->game.size, event->game.bytes);
}

static int set_up(void **state)
{
    (void)state;
    rig = rig_new(SCENE);
    world_free(rig->world);
    rig->world = world_read(SOURCE_DIR "/examples/world", problem_print, stderr);
    return rig->world ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    uint32_t complaints = rig->complaints;
    if (complaints > 0) fprintf(stderr, "logged: %s\n", rig->complaint);
    rig_free(rig);
    return complaints == 0 ? 0 : -1;
}

static void settle(void)
{
    rig_run(rig, SECOND_MS / 2);
}

/* Until then, a test may change the world. */
static void start(void)
{
    rig_start(rig);
    ann = bot_new(rig, "Ann");
    ann->observe = listen_in;
    bot_play(ann);
    settle();
}

static void crash_and_return(void)
{
    rig_crash(rig);
    bot_hang_up(ann);
    rig_start(rig);
    bot_play(ann);
    settle();
}

static struct position position_of(const struct wr_entity *entity)
{
    struct wr_position at = wr_entity_position(entity, wr_view_tick(ann->client));
    return (struct position){at.x, at.y, at.z};
}

static uint32_t distance_to(const struct wr_entity *entity)
{
    return (uint32_t)position_distance(bot_position(ann), position_of(entity));
}

/* There must be one that is not dead. */
static const struct wr_entity *nearest(const char *type)
{
    const struct wr_entity *found = NULL;
    uint32_t cursor = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(ann->client, &cursor));)
        if (strcmp(entity->type, type) == 0 && (entity->health > 0 || entity->health_max == 0) &&
            (!found || distance_to(entity) < distance_to(found)))
            found = entity;
    CHECK(found);
    return found;
}

static uint32_t count_seen(const char *type)
{
    uint32_t cursor = 0, count = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(ann->client, &cursor));)
        count += strcmp(entity->type, type) == 0;
    return count;
}

/* With a count of 0 if there is none. */
static struct wr_item held(const char *type, const char *container)
{
    size_t count;
    const struct wr_item *items = wr_client_items(ann->client, &count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(items[i].type, type) == 0 && strcmp(items[i].container, container) == 0)
            return items[i];
    return (struct wr_item){0};
}

static uint64_t gold(void)
{
    return wr_client_gold(ann->client, "bag");
}

static unsigned act(int request)
{
    unsigned result = bot_ask(ann, request, WR_EVENT_OUTCOME);
    settle();
    return result;
}

/* Returns its id. */
static uint64_t approach(const char *type)
{
    const struct wr_entity *entity = nearest(type);
    uint64_t id = entity->id;
    struct cell tile = position_tile(position_of(entity));
    bot_go(ann, tile.x, tile.y);
    return id;
}

static void talk_to(const char *type)
{
    assert_int_equal(act(wr_interact(ann->client, approach(type))), WR_OK);
}

static unsigned ask(const char *type, const char *choice)
{
    talk_to(type);
    const struct wr_menu *menu = wr_client_menu(ann->client);
    assert_non_null(menu);
    for (uint8_t i = 0; i < menu->choice_count; i++)
        if (strcmp(menu->choices[i], choice) == 0) return act(wr_choose(ann->client, menu->id, i));
    return WR_NOT_FOUND;
}

static unsigned try_to_reach(const char *map)
{
    size_t count;
    const struct wr_portal *portals = wr_client_portals(ann->client, &count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(portals[i].map, map) == 0)
            bot_go(ann, portals[i].at.x / TILE_UNITS, portals[i].at.y / TILE_UNITS);
    unsigned result = bot_enter(ann, map);
    settle();
    return result;
}

static void travel(const char *map)
{
    assert_int_equal(try_to_reach(map), WR_OK);
}

static uint32_t health_of(uint64_t id)
{
    const struct wr_entity *entity = wr_view_find(ann->client, id);
    return entity ? entity->health : 0;
}

static void slay(const char *type)
{
    uint64_t foe = approach(type);
    for (int casts = 0; health_of(foe) > 0; casts++) {
        assert_true(casts < CASTS_MAX);
        act(wr_cast(ann->client, foe, "firebolt"));
        rig_run(rig, SECOND_MS);
    }
}

static void assert_journal(const char *text)
{
    assert_int_equal(act(wr_game(ann->client, "journal", "", 0)), WR_OK);
    assert_string_equal(journal, text);
}

static void assert_lever(const char *pose, bool gate_open)
{
    size_t count;
    assert_int_equal(wr_client_doors(ann->client, &count)[0].open, gate_open);
    const struct wr_field *field = wr_entity_field(nearest("lever"), FIELD_POSE);
    assert_int_equal(field->size, strlen(pose));
    assert_memory_equal(field->value, pose, field->size);
}

static void descend_to_the_crypt(void)
{
    travel("dungeon");
    travel("dungeon-2");
}

TEST(the_merchant_buys_and_sells)
{
    start();
    assert_int_equal(ask("merchant", "Buy potion for 5 gold"), WR_OK);
    assert_string_equal(told, "A pleasure.");
    assert_int_equal(held("potion", "bag").count, 4);
    assert_int_equal(gold(), STARTING_GOLD - 5);

    assert_int_equal(ask("merchant", "Sell sword for 8 gold"), WR_OK);
    assert_int_equal(held("sword", "bag").count, 0);
    assert_int_equal(gold(), STARTING_GOLD - 5 + 8);
    assert_int_equal(ask("merchant", "Sell sword for 8 gold"), WR_NOT_FOUND);
}

TEST(a_thin_purse_or_a_full_bag_buys_nothing_and_is_told_why)
{
    rig->world->bag_slots = 3;
    start();
    assert_int_equal(ask("merchant", "Buy bread for 1 gold"), WR_FULL);
    assert_string_equal(told, "Your bag is full.");
    assert_int_equal(bot_drop(ann, held("sword", "bag").id), WR_OK);
    assert_int_equal(ask("merchant", "Buy helmet for 20 gold"), WR_NOT_ENOUGH);
    assert_string_equal(told, "You have too little for that.");
    assert_int_equal(bot_item_count(ann), 2);
    assert_int_equal(gold(), STARTING_GOLD);
}

TEST(the_banker_keeps_gold_and_items_over_a_crash)
{
    start();
    assert_int_not_equal(act(wr_move_gold(ann->client, 4, "bank")), WR_OK);
    talk_to("banker");
    assert_int_equal(act(wr_move_gold(ann->client, 4, "bank")), WR_OK);
    assert_int_equal(act(wr_move_item(ann->client, held("sword", "bag").id, "bank")), WR_OK);

    crash_and_return();
    talk_to("banker");
    assert_int_equal(wr_client_gold(ann->client, "bank"), 4);
    assert_int_equal(gold(), STARTING_GOLD - 4);
    assert_int_equal(held("sword", "bank").count, 1);
}

TEST(the_homestone_leads_to_town_where_the_inn_heals_by_its_own_light)
{
    rig->world->regeneration = 0;
    start();
    travel("field");
    approach("wolf");
    RIG_UNTIL(rig, health_of(bot_id(ann)) < 90);
    assert_int_equal(act(wr_use(ann->client, held("homestone", "bag").id, 0)), WR_OK);
    assert_string_equal(wr_client_region(ann->client), "emberfall");
    assert_true(health_of(bot_id(ann)) < 90);
    assert_int_not_equal(wr_client_light(ann->client)->level, 200);

    bot_go(ann, 8, 7);
    settle();
    assert_string_equal(wr_client_region(ann->client), "inn");
    assert_int_equal(wr_client_light(ann->client)->level, 200);
    assert_int_equal(health_of(bot_id(ann)), 100);
}

TEST(only_wolves_killed_for_the_warden_count_and_a_full_bag_delays_the_reward)
{
    rig->world->bag_slots = 3;
    start();
    travel("field");
    slay("wolf");
    assert_journal("wolf_hunt=new");
    travel("town");
    assert_int_equal(ask("warden", "Yes, I will."), WR_OK);
    travel("field");
    for (int i = 0; i < 4; i++) slay("wolf");
    travel("town");

    assert_int_equal(ask("warden", "Take the reward."), WR_FULL);
    assert_string_equal(told, "Make room in your bag, and ask me again.");
    assert_journal("wolf_hunt=3");
    assert_int_equal(bot_drop(ann, held("sword", "bag").id), WR_OK);
    assert_int_equal(ask("warden", "Take the reward."), WR_OK);
    assert_journal("wolf_hunt=done");
}

static uint64_t experience_of(const struct bot *bot)
{
    return wr_client_progress(bot->client)->experience;
}

TEST(a_party_shares_experience_and_takes_turns_at_loot)
{
    ((struct loot_entry *)world_creature_type(rig->world, "wolf")->loot->entries)->chance =
        CHANCE_ONE;
    ((struct creature_type *)world_creature_type(rig->world, "wolf"))->spell = NULL;
    start();
    struct bot *const first = ann, *bob = bot_join(rig, "Bob"), *cy = bot_join(rig, "Cy");
    band_recruit(first, WR_PARTY, bob);
    struct bot *const all[] = {cy, bob, first};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        ann = all[i];
        travel("field");
        approach("wolf");
    }
    for (int i = 0; i < 2; i++) {
        slay("wolf");
        rig_run(rig, SECOND_MS);
        assert_int_equal(act(wr_pick_up(ann->client, approach("pelt"))), WR_OK);
    }
    assert_string_equal(told, "It is Bob's turn: you pass the pelt on.");
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        ann = all[i];
        assert_int_equal(experience_of(ann), ann == cy ? 0 : 20);
        assert_int_equal(held("pelt", "bag").count, ann != cy);
    }
}

static bool is_beside(uint64_t id)
{
    return distance_to(wr_view_find(ann->client, id)) <= 3 * TILE_UNITS;
}

static uint32_t wolves_beside(void)
{
    uint32_t cursor = 0, count = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(ann->client, &cursor));)
        count += strcmp(entity->type, "wolf") == 0 && is_beside(entity->id);
    return count;
}

TEST(a_hurt_wolf_calls_its_pack_and_one_near_death_runs)
{
    ((struct spell *)world_spell(rig->world, "firebolt"))->damage = (struct roll){10, 10};
    ((struct creature_type *)world_creature_type(rig->world, "wolf"))->wander_units = 0;
    start();
    travel("field");
    bot_go(ann, 9, 20);
    uint64_t wolf = nearest("wolf")->id;
    assert_int_equal(act(wr_cast(ann->client, wolf, "firebolt")), WR_OK);
    rig_run(rig, 6 * SECOND_MS);
    assert_int_equal(wolves_beside(), 3);

    assert_int_equal(act(wr_cast(ann->client, wolf, "firebolt")), WR_OK);
    RIG_UNTIL(rig, !is_beside(wolf));
    assert_int_equal(health_of(wolf), 4);
    assert_true(health_of(bot_id(ann)) > 0); /* Or else it has only gone home. */
}

static uint32_t zone_of(const struct bot *bot)
{
    struct realm *realm;
    return session_of(bot, &realm)->player.unit.instance->zone->number;
}

/* They stand still, die at one blow and always leave a pelt. */
static void tame_wolves(void)
{
    struct creature_type *wolf = (struct creature_type *)world_creature_type(rig->world, "wolf");
    wolf->spell = NULL;
    wolf->wander_units = 0;
    ((struct loot_entry *)wolf->loot->entries)->chance = CHANCE_ONE;
    ((struct spell *)world_spell(rig->world, "firebolt"))->damage = (struct roll){30, 30};
}

static const struct wr_entity *wolf_in_the_east(void)
{
    uint32_t cursor = 0;
    const struct wr_entity *found = NULL;
    for (const struct wr_entity *entity; (entity = wr_view_next(ann->client, &cursor));)
        if (strcmp(entity->type, "wolf") == 0 &&
            position_tile(position_of(entity)).x >= SECTOR_TILES &&
            (!found || distance_to(entity) < distance_to(found)))
            found = entity;
    CHECK(found);
    return found;
}

TEST(a_wolf_shot_over_a_border_counts_and_a_member_over_a_border_shares)
{
    tame_wolves();
    start();
    assert_int_equal(ask("warden", "Yes, I will."), WR_OK);
    struct bot *const first = ann, *bob = bot_join(rig, "Bob"), *cy = bot_join(rig, "Cy");
    band_recruit(first, WR_PARTY, bob);
    struct bot *const all[] = {cy, bob, first};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        ann = all[i];
        travel("field");
        bot_go(ann, 26, 8);
    }
    uint64_t wolf = wolf_in_the_east()->id;
    assert_int_equal(act(wr_cast(ann->client, wolf, "firebolt")), WR_OK);
    rig_run(rig, 3 * SECOND_MS);
    assert_journal("wolf_hunt=1");
    for (size_t i = 0; i < COUNT_OF(all); i++)
        assert_int_equal(experience_of(all[i]), all[i] == cy ? 0 : 10);

    assert_int_equal(act(wr_pick_up(ann->client, approach("pelt"))), WR_OK);
    assert_int_equal(bot_drop(ann, held("pelt", "bag").id), WR_OK);
    settle();
    assert_int_equal(act(wr_pick_up(ann->client, approach("pelt"))), WR_OK); /* Bob's turn. */
    assert_int_not_equal(zone_of(ann), zone_of(bob));
    assert_int_equal(held("pelt", "bag").count, 1);
}

TEST(every_portal_of_the_town_can_be_walked_to_and_has_a_way_back)
{
    start();
    const struct map *town = rig->world->default_map;
    assert_int_equal(town->portal_count, 4);
    for (uint32_t i = 0; i < town->portal_count; i++) {
        travel(town->portals[i].to->label);
        travel("town");
    }
}

TEST(the_house_has_the_same_one_cat_after_a_crash)
{
    start();
    travel("house");
    uint64_t cat = approach("cat");
    crash_and_return();
    if (strcmp(bot_map(ann), "house") != 0) travel("house");
    assert_true(bot_sees(ann, cat));
    assert_int_equal(count_seen("cat"), 1);
}

TEST(the_lever_opens_the_gate_until_the_dungeon_is_reset)
{
    start();
    descend_to_the_crypt();
    assert_lever("up", false);
    assert_int_equal(try_to_reach("dungeon-3"), WR_NOT_NEAR_PORTAL);
    talk_to("lever");
    assert_lever("down", true);

    crash_and_return();
    descend_to_the_crypt();
    assert_lever("down", true);
    assert_int_equal(try_to_reach("dungeon-3"), WR_LEVEL_TOO_LOW);

    travel("dungeon");
    travel("town");
    assert_int_equal(act(wr_reset_map(ann->client, "dungeon")), WR_OK);
    descend_to_the_crypt();
    assert_lever("up", false);
}

TEST(the_king_stays_dead_over_a_crash_and_leaves_one_blade)
{
    rig->world->starting_level = 3;
    start();
    assert_int_equal(act(wr_move_item(ann->client, held("sword", "bag").id, "equipment")), WR_OK);
    descend_to_the_crypt();
    talk_to("lever");
    travel("dungeon-3");
    slay("cinder_king");
    assert_string_equal(told, "The Cinder King crumbles to ash.");

    crash_and_return();
    descend_to_the_crypt();
    travel("dungeon-3");
    assert_int_equal(count_seen("cinder_king"), 0);
    assert_int_equal(count_seen("emberblade"), 1);
    assert_true(gold() >= STARTING_GOLD + 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(the_merchant_buys_and_sells),
        SAMPLE_TEST(a_thin_purse_or_a_full_bag_buys_nothing_and_is_told_why),
        SAMPLE_TEST(the_banker_keeps_gold_and_items_over_a_crash),
        SAMPLE_TEST(the_homestone_leads_to_town_where_the_inn_heals_by_its_own_light),
        SAMPLE_TEST(only_wolves_killed_for_the_warden_count_and_a_full_bag_delays_the_reward),
        SAMPLE_TEST(a_party_shares_experience_and_takes_turns_at_loot),
        SAMPLE_TEST(a_hurt_wolf_calls_its_pack_and_one_near_death_runs),
        SAMPLE_TEST(a_wolf_shot_over_a_border_counts_and_a_member_over_a_border_shares),
        SAMPLE_TEST(every_portal_of_the_town_can_be_walked_to_and_has_a_way_back),
        SAMPLE_TEST(the_house_has_the_same_one_cat_after_a_crash),
        SAMPLE_TEST(the_lever_opens_the_gate_until_the_dungeon_is_reset),
        SAMPLE_TEST(the_king_stays_dead_over_a_crash_and_leaves_one_blade),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
