/* Loading, sharing and evicting sectors, and the broadcasts and statistics over them. */
#include "core/instance/broadcast.h"
#include "net/state.h"
#include "tests/game/scene.h"

struct reads {
    struct key key;
    uint32_t of_key, of_map;
    uint32_t place_of_key; /* Among the map's reads, from 1. */
};

static void count_read(void *context, uint32_t shard, const struct store_request *request)
{
    (void)shard;
    struct reads *reads = context;
    struct key field = key_place(&(struct place){.kind = PLACE_MAP, .label = "field"});
    if (request->call != STORE_SCAN || !key_starts_with(&request->key, &field)) return;
    reads->of_map++;
    if (key_compare(&request->key, &reads->key) != 0) return;
    reads->of_key++;
    reads->place_of_key = reads->of_map;
}

static void watch_reads(struct rig *rig, struct reads *reads, struct cell sector)
{
    *reads = (struct reads){
        .key = key_sector(&(struct place){.kind = PLACE_MAP, .label = "field"}, sector)};
    fake_observe(rig->store, count_read, reads);
}

TEST(a_hundred_arrivals_at_a_cold_sector_cause_one_read_and_the_shard_ticks_meanwhile)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 1;
    store_coins(rig, "field", (struct cell){1, 1}, 1, 50);
    rig_start(rig);
    crowd_join(rig, 0, 100);
    struct reads reads;
    watch_reads(rig, &reads, (struct cell){0, 0});
    fake_faults(rig->store)->read_delay_ms = 10 * SECOND_MS;
    crowd_enter(rig, "field");

    struct bot *walker = rig->bots.items[0], *watcher = rig->bots.items[99];
    uint64_t steps = rig_net_stats(rig).steps;
    wr_walk(walker->client, 64);
    rig_run(rig, 2 * SECOND_MS);
    assert_int_equal(rig_net_stats(rig).steps - steps, 40);
    assert_int_equal(bot_check(watcher), 0);
    assert_int_equal(wr_view_find(watcher->client, bot_id(walker))->heading, 64);
    assert_int_equal(wr_view_count(watcher->client), 100);
    assert_int_equal(rig_stats(rig).sectors_loading, 49);
    wr_stop(walker->client);

    rig_run(rig, 9 * SECOND_MS);
    for (uint32_t i = 0; i < 100; i++)
        assert_int_equal(wr_view_count(rig->bots.items[i]->client), 150);
    assert_int_equal(reads.of_key, 1);
    assert_int_equal(reads.of_map, 49);
    assert_true(rig_stats(rig).sector_reads_shared >= 99 * 49);
    rig_free(rig);
}

TEST(the_warm_up_radius_is_read_before_the_rest_of_the_load_radius)
{
    struct rig *rig = rig_new(SCENE);
    rig->game.loads_per_core = 2;
    rig->game.load_radius = 4;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    struct reads reads;
    watch_reads(rig, &reads, (struct cell){1, 1});
    rig_run(rig, SECOND_MS);
    fake_faults(rig->store)->read_delay_ms = 500;
    bot_enter(ann, "field");
    assert_int_equal(reads.of_map, 2);
    RIG_UNTIL(rig, rig_stats(rig).sectors_loading == 0);
    assert_int_equal(reads.place_of_key, 9);
    assert_int_equal(reads.of_map, 81);
    rig_free(rig);
}

TEST(walking_loads_the_sectors_ahead_and_no_others)
{
    struct rig *rig = scene_start();
    store_coins(rig, "field", (struct cell){4 * 32, 0}, 1, 1);
    struct bot *ann = bot_join(rig, "Ann");
    struct reads reads;
    watch_reads(rig, &reads, (struct cell){4, 0});
    bot_enter(ann, "field");
    bot_go(ann, 31, 0);
    assert_int_equal(reads.of_key, 0);
    bot_go(ann, 32, 0);
    RIG_UNTIL(rig, bot_sees(ann, 1));
    assert_int_equal(reads.of_map, 49 + 7);
    rig_free(rig);
}

TEST(an_idle_sector_is_evicted_and_read_again_when_wanted)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    struct reads reads;
    watch_reads(rig, &reads, (struct cell){0, 0});
    uint64_t sword = bot_item(ann, 0);
    bot_enter(ann, "field");
    bot_drop(ann, sword);
    bot_enter(ann, "town");
    rig_run(rig, 50 * SECOND_MS);
    bot_enter(ann, "field");
    assert_true(bot_sees(ann, sword));
    rig_run(rig, 2 * MINUTE_MS);
    assert_int_equal(reads.of_key, 1);

    bot_enter(ann, "town");
    rig_run(rig, 61 * SECOND_MS);
    assert_int_equal(rig_stats(rig).entities, 1);
    bot_enter(ann, "field");
    RIG_UNTIL(rig, bot_sees(ann, sword));
    assert_int_equal(reads.of_key, 2);
    assert_int_equal(bot_check(ann), 0);
    rig_free(rig);
}

TEST(a_sector_with_a_commit_under_way_is_not_evicted)
{
    struct rig *rig = rig_new(SCENE);
    rig->game.evict_s = 1;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    uint64_t sword = bot_item(ann, 0);
    bot_enter(ann, "field");
    rig_run(rig, 100);
    fake_faults(rig->store)->commit_delay_ms = 30 * SECOND_MS;
    wr_drop(ann->client, sword);
    bot_go(ann, 140, 0);
    rig_run(rig, 3 * SECOND_MS);
    assert_int_equal(rig_stats(rig).sectors, 16 + 49 + 1);
    fake_faults(rig->store)->commit_delay_ms = 0;

    bot_enter(bob, "field");
    RIG_UNTIL(rig, bot_sees(bob, sword));
    assert_int_equal(rig_find_item(rig, sword, NULL), 1);
    rig_free(rig);
}

TEST(a_drop_into_a_loading_sector_waits_and_joins_what_was_stored)
{
    struct rig *rig = scene_start();
    store_coins(rig, "field", (struct cell){1, 1}, 1, 2);
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t sword = bot_item(ann, 0);
    fake_faults(rig->store)->read_delay_ms = 2 * SECOND_MS;
    bot_enter(ann, "field");
    wr_drop(ann->client, sword);
    rig_run(rig, SECOND_MS);
    assert_int_equal(ann->events[WR_EVENT_OUTCOME], 0);
    assert_int_equal(bot_await(ann, WR_EVENT_OUTCOME), WR_OK);
    assert_int_equal(bot_check(ann), 0);
    assert_int_equal(wr_view_count(ann->client), 4);
    assert_int_equal(rig->complaints, 0);
    rig_free(rig);
}

TEST(a_failed_read_refuses_its_waiters_and_is_tried_again)
{
    for (int lazy = 0; lazy <= 1; lazy++) {
        struct rig *rig = rig_new(SCENE);
        rig->game.lazy_load = lazy;
        rig_start(rig);
        struct bot *ann = bot_join(rig, "Ann");
        uint64_t sword = bot_item(ann, 0), coin = bot_item(ann, 1);
        bot_enter(ann, "house");
        bot_drop(ann, coin);
        bot_enter(ann, "town");
        rig_run(rig, 11 * SECOND_MS);

        fake_faults(rig->store)->read_status = STORE_FAILED;
        bot_enter(ann, "house");
        assert_int_equal(bot_drop(ann, sword), WR_STORE_FAILED);
        fake_faults(rig->store)->read_status = STORE_OK;
        RIG_UNTIL(rig, bot_sees(ann, coin));
        assert_int_equal(bot_drop(ann, sword), WR_OK);
        rig_free(rig);
    }
}

TEST(with_lazy_loading_off_a_map_is_read_whole_at_once_and_stays)
{
    struct rig *rig = rig_new(SCENE);
    rig->game.lazy_load = false;
    for (int32_t i = 0; i < 5; i++)
        store_coins(rig, "field", (struct cell){i * 100 - 200, 0}, 1 + (uint64_t)i * 500, 500);
    struct reads reads;
    rig_start(rig);
    watch_reads(rig, &reads, (struct cell){0, 0});
    rig_run(rig, 5 * MINUTE_MS);
    assert_int_equal(rig_stats(rig).entities, 2500);
    assert_int_equal(reads.of_map, 3);

    struct bot *ann = bot_join(rig, "Ann");
    bot_enter(ann, "field");
    RIG_UNTIL(rig, wr_view_complete(ann->client));
    assert_int_equal(wr_view_count(ann->client), 1 + 1000);
    bot_log_out(ann);
    rig_run(rig, 5 * MINUTE_MS);
    assert_int_equal(rig_stats(rig).entities, 2500);
    assert_int_equal(reads.of_map, 3);
    rig_free(rig);
}

TEST(an_instance_can_end_while_its_reads_are_out)
{
    for (int lazy = 0; lazy <= 1; lazy++) {
        struct rig *rig = rig_new(SCENE);
        rig->game.lazy_load = lazy;
        rig_start(rig);
        struct bot *ann = bot_join(rig, "Ann");
        rig_run(rig, SECOND_MS);
        fake_faults(rig->store)->read_delay_ms = 20 * SECOND_MS;
        bot_enter(ann, "house");
        bot_enter(ann, "town");
        rig_run(rig, 11 * SECOND_MS);
        assert_int_equal(rig_stats(rig).instances, 6);
        assert_int_equal(rig_stats(rig).store_requests, 1);
        RIG_UNTIL(rig, rig_stats(rig).store_requests == 0);
        rig_free(rig);
    }
}

struct wanted {
    struct cell sector;
    struct sector_stats found;
};

static void find_sector(void *context, const struct sector_stats *sector)
{
    struct wanted *wanted = context;
    if (strcmp(sector->map, "field") == 0 && cell_equal(sector->sector, wanted->sector))
        wanted->found = *sector;
}

static struct sector_stats field_sector(const struct bot *bot, struct cell sector)
{
    struct realm *realm;
    struct wanted wanted = {.sector = sector};
    session_of(bot, &realm);
    realm_each_sector(realm, find_sector, &wanted);
    return wanted.found;
}

static void take_only_id(void *context, struct entity *entity)
{
    uint64_t *id = context;
    assert_int_equal(*id, 0);
    *id = entity->id;
}

TEST(things_on_either_side_of_a_sector_edge_reload_in_the_right_sector)
{
    static const int32_t tiles[] = {-33, -32, -31, -1, 0, 31, 32};
    static const int32_t sectors[] = {-2, -1, -1, -1, 0, 0, 1};
    uint64_t items[COUNT_OF(tiles)];
    struct rig *rig = scene_start();
    crowd_join(rig, 0, COUNT_OF(tiles));
    crowd_enter(rig, "field");
    for (size_t i = 0; i < COUNT_OF(tiles); i++) {
        bot_go(rig->bots.items[i], tiles[i], tiles[i]);
        bot_drop(rig->bots.items[i], items[i] = bot_item(rig->bots.items[i], 0));
    }
    rig_stop(rig);
    rig_start(rig);
    for (size_t i = 0; i < COUNT_OF(tiles); i++) bot_play(rig->bots.items[i]);

    for (size_t i = 0; i < COUNT_OF(tiles); i++) {
        struct bot *bot = rig->bots.items[i];
        struct cell sector = {sectors[i], sectors[i]};
        const struct grid *grid = &session_of(bot, NULL)->player.unit.instance->grid;
        assert_at(bot, "field", tiles[i], tiles[i]);
        assert_true(cell_equal(grid_find(grid, bot_id(bot))->sector->cell, sector));
        assert_true(cell_equal(grid_find(grid, items[i])->sector->cell, sector));
        assert_true(rect_contains(field_sector(bot, sector).tiles, bot_tile(bot)));
        assert_int_equal(bot_check(bot), 0);

        uint64_t near = 0;
        grid_visit_near(grid, bot_position(bot), 0, KIND_BIT(ENTITY_ITEM), take_only_id, &near);
        assert_int_equal(near, items[i]);
    }
    struct place field = {.kind = PLACE_MAP, .label = "field"};
    assert_int_equal(fake_count(rig->store, key_sector(&field, (struct cell){-1, -1})), 3);
    rig_free(rig);
}

TEST(statistics_count_overall_and_for_each_sector)
{
    struct rig *rig = scene_start();
    store_coins(rig, "field", (struct cell){5, 5}, 1, 4);
    store_coins(rig, "field", (struct cell){-5, 5}, 10, 1);
    crowd_join(rig, 0, 2);
    crowd_enter(rig, "field");
    rig_run(rig, 61 * SECOND_MS);

    struct realm_stats total = rig_stats(rig);
    assert_int_equal(total.sectors, 49);
    assert_int_equal(total.entities, 7);
    assert_int_equal(total.sector_entities_max, 6);
    struct sector_stats sector = field_sector(rig->bots.items[0], (struct cell){0, 0});
    assert_int_equal(sector.counts[ENTITY_PLAYER], 2);
    assert_int_equal(sector.counts[ENTITY_ITEM], 4);
    assert_int_equal(sector.watchers, 2);
    assert_int_equal(sector.state, SECTOR_READY);
    assert_int_equal(sector.instance, bot_instance(rig->bots.items[0]));
    rig_free(rig);
}

/* Which bots got the broadcast just made, a bit for each. */
static unsigned audience(struct rig *rig, const struct realm *realm)
{
    unsigned heard = 0;
    effects_apply(rig->shards[realm->shard].shard);
    rig_run(rig, 200);
    for (uint32_t i = 0; i < rig->bots.count; i++) {
        assert_in_range(rig->bots.items[i]->events[WR_EVENT_EMOTED], 0, 1);
        heard |= rig->bots.items[i]->events[WR_EVENT_EMOTED] << i;
        rig->bots.items[i]->events[WR_EVENT_EMOTED] = 0;
    }
    return heard;
}

TEST(broadcasts_reach_by_tiles_by_sectors_and_by_view_and_can_leave_one_out)
{
    static const int32_t tiles[] = {0, 18, -19, 70, 127, 128};
    struct rig *rig = scene_start();
    crowd_join(rig, 0, COUNT_OF(tiles));
    crowd_enter(rig, "field");
    for (size_t i = 0; i < COUNT_OF(tiles); i++) bot_go(rig->bots.items[i], tiles[i], 0);

    struct realm *realm;
    const struct player *first = &session_of(rig->bots.items[0], &realm)->player;
    const struct instance *field = first->unit.instance;
    struct message message = {.type = MESSAGE_EMOTED, .emoted = {first->unit.entity.id, 1}};
    for (unsigned self = 0; self <= 1; self++) {
        const struct player *except = self ? NULL : first;
        broadcast_tiles(realm, field, first->unit.entity.at, 18, &message, except);
        assert_int_equal(audience(rig, realm), 0x02 | self);
        broadcast_sectors(realm, field, (struct cell){0, 0}, 2, &message, except);
        assert_int_equal(audience(rig, realm), 0x0e | self);
        broadcast_view(realm, field, first->unit.entity.at, &message, except);
        assert_int_equal(audience(rig, realm), 0x1e | self);
    }

    /* A second emote within the second is ignored. */
    wr_emote(rig->bots.items[5]->client, 9);
    wr_emote(rig->bots.items[5]->client, 9);
    assert_int_equal(audience(rig, realm), 0x18);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_hundred_arrivals_at_a_cold_sector_cause_one_read_and_the_shard_ticks_meanwhile),
        cmocka_unit_test(the_warm_up_radius_is_read_before_the_rest_of_the_load_radius),
        cmocka_unit_test(walking_loads_the_sectors_ahead_and_no_others),
        cmocka_unit_test(an_idle_sector_is_evicted_and_read_again_when_wanted),
        cmocka_unit_test(a_sector_with_a_commit_under_way_is_not_evicted),
        cmocka_unit_test(a_drop_into_a_loading_sector_waits_and_joins_what_was_stored),
        cmocka_unit_test(a_failed_read_refuses_its_waiters_and_is_tried_again),
        cmocka_unit_test(with_lazy_loading_off_a_map_is_read_whole_at_once_and_stays),
        cmocka_unit_test(an_instance_can_end_while_its_reads_are_out),
        cmocka_unit_test(things_on_either_side_of_a_sector_edge_reload_in_the_right_sector),
        cmocka_unit_test(statistics_count_overall_and_for_each_sector),
        cmocka_unit_test(broadcasts_reach_by_tiles_by_sectors_and_by_view_and_can_leave_one_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
