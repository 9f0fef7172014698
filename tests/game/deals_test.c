/* Deals: a script's batch, chained writes, loot, and what is under way when everyone leaves. */
#include <inttypes.h>
#include <stdio.h>

#include "core/item/deal.h"
#include "tests/game/market.h"

/* clang-format off */
static const char *const SCRIPT = LUA(
    local function on(kind, handler) worldring.on("message", kind, handler) end
    local function add(owner, name) owner:set(name, (owner:get(name) or 0) + 1) end

    on("buy", function(player, count)
        player:take_gold(10)
        player:take("coin", 2)
        player:give("helm", tonumber(count))
        player:give_experience(1)
        add(player, "bought")
        instance:drop("pelt", 10, 10, 1)
    end)
    on("renege", function(player) player:give_gold(1) player:give("helm", 1) error("no") end)
    on("ferry", function(player) player:take_gold(10) player:teleport("town", 20, 12) end)
    on("ferry_all", function()
        for _, player in ipairs(instance:players()) do player:take_gold(10) player:teleport("town", 20, 12) end
    end)
    on("count", function() add(instance, "n") end)
    on("clear", function() instance:set("n", nil) end)
    on("read", function(player) player:give_gold(instance:get("n") or 0) end)
    on("raise", function() instance:set("flag", 1) end)
    on("rat", function(player) instance:spawn("rat", player.x + 1, player.y) end)
    on("sweep", function(_, id) instance:find(tonumber(id)):remove() end)
    worldring.on("item_pick_up", function(player) add(player, "picked") end)

    on("flood", function(player, count)
        for _ = 1, tonumber(count) do instance:after(0, function() player:give_gold(1) end) end
    end)
    on("litter", function(_, count) instance:drop("helm", 10, 10, tonumber(count)) end)
    on("hoard", function(player, first)
        for i = 1, 128 do player:set("v" .. (tonumber(first) + i), 1) end
    end)

    local function insist()
        instance:drop("axe", 200, 10, 1)
        worldring.on_outcome(function(ok) if not ok then insist() end end)
    end
    on("insist", insist)

    local function chain()
        add(instance, "links")
        worldring.on_outcome(chain)
    end
    on("chain", function() instance:after(0, chain) end)

    local function nag(player)
        player:give_gold(1)
        worldring.on_outcome(function() if player.exists then nag(player) end end)
    end
    on("nag", nag)

    worldring.on("player_leave", "house", function(player)
        player:take_gold(1)
        instance:drop("potion", 2, 2, 1)
    end));
/* clang-format on */

static void set_commits(struct rig *rig, uint32_t delay_ms, enum store_status status)
{
    *fake_faults(rig->store) =
        (struct fake_faults){.commit_delay_ms = delay_ms, .commit_status = status};
}

static void assert_bought(const struct bot *bot, uint64_t times)
{
    assert_int_equal(owned_gold(bot), MARKET_GOLD - 10 * times);
    assert_int_equal(owned_count(bot, "bag", "coin"), 7 - 2 * times);
    assert_int_equal(owned_count(bot, "bag", "helm"), times);
    assert_int_equal(wr_client_progress(bot->client)->experience, times);
    assert_int_equal(stored_sum(bot->rig, "bought"), times);
    assert_int_equal(stored_count(bot->rig, "pelt"), times);
}

TEST(a_scripts_batch_is_applied_wholly_or_not_at_all)
{
    struct rig *rig = market_start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann");
    assert_int_equal(market_ask(ann, "buy", "5"), WR_FULL);
    assert_int_equal(market_ask(ann, "renege", ""), WR_SCRIPT_FAILED);
    set_commits(rig, 0, STORE_DISK_FULL);
    assert_int_equal(market_ask(ann, "buy", "1"), WR_DISK_FULL);
    assert_bought(ann, 0);

    set_commits(rig, 0, STORE_OK);
    for (int i = 0; i < 3; i++) assert_int_equal(market_ask(ann, "buy", "1"), WR_OK);
    assert_int_equal(market_ask(ann, "buy", "1"), WR_NOT_ENOUGH);
    assert_bought(ann, 3);
    assert_mirrors_store(ann);
    rig_free(rig);
}

TEST(experience_that_a_script_gave_survives_a_crash_and_counts_once_after_a_save)
{
    struct rig *rig = market_start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann");
    assert_int_equal(market_ask(ann, "buy", "1"), WR_OK);
    rig_crash(rig);
    rig_start(rig);
    bot_await_close(ann);
    bot_play(ann);
    assert_bought(ann, 1);

    assert_int_equal(market_ask(ann, "buy", "1"), WR_OK);
    bot_log_out(ann);
    bot_play(ann);
    assert_bought(ann, 2);
    rig_free(rig);
}

TEST(a_fare_is_paid_only_for_a_teleport_that_no_other_journey_displaces)
{
    struct rig *rig = market_start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    set_commits(rig, SECOND_MS, STORE_OK);
    wr_enter_map(bob->client, "house");
    rig_run(rig, 100);
    assert_int_equal(market_ask(ann, "ferry_all", ""), WR_BUSY);

    market_send(ann, "ferry", "");
    assert_int_equal(bot_enter(ann, "house"), WR_OK);
    assert_at(ann, "town", 20, 12);
    assert_int_equal(owned_gold(ann), MARKET_GOLD - 10);
    assert_int_equal(owned_gold(bob), MARKET_GOLD);
    rig_free(rig);
}

/* Each bot sends one message while the earlier ones are being stored. Only the first is refused. */
static void chain_after_a_failure(struct rig *rig, const char *const kinds[], uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        set_commits(rig, SECOND_MS, i == 0 ? STORE_FAILED : STORE_OK);
        market_send(rig->bots.items[i], kinds[i], "");
        rig_run(rig, 100);
    }
    rig_run(rig, 2 * SECOND_MS);
}

static unsigned last_outcome(const struct rig *rig, uint32_t bot)
{
    return rig->bots.items[bot]->results[WR_EVENT_OUTCOME];
}

TEST(writes_of_one_variable_that_overlap_all_count)
{
    struct rig *rig = market_start(SCRIPT);
    crowd_join(rig, 0, 5);
    set_commits(rig, SECOND_MS, STORE_OK);
    for (uint32_t i = 0; i < 5; i++) market_send(rig->bots.items[i], "count", "");
    rig_run(rig, 2 * SECOND_MS);
    assert_int_equal(stored_sum(rig, "n"), 5);
    market_close(rig);
}

TEST(a_failed_write_takes_back_whatever_wrote_or_read_after_it)
{
    struct rig *rig = market_start(SCRIPT);
    crowd_join(rig, 0, 3);
    assert_int_equal(market_ask(rig->bots.items[0], "count", ""), WR_OK);
    chain_after_a_failure(rig, (const char *[]){"count", "count", "read"}, 3);
    for (uint32_t i = 0; i < 3; i++) assert_int_not_equal(last_outcome(rig, i), WR_OK);
    assert_int_equal(stored_sum(rig, "gold"), 3 * MARKET_GOLD);

    assert_int_equal(market_ask(rig->bots.items[0], "count", ""), WR_OK);
    assert_int_equal(stored_sum(rig, "n"), 2);
    market_close(rig);
}

TEST(a_write_after_a_failed_creation_and_its_deletion_stands)
{
    struct rig *rig = market_start(SCRIPT);
    crowd_join(rig, 0, 3);
    chain_after_a_failure(rig, (const char *[]){"count", "clear", "count"}, 3);
    assert_int_equal(last_outcome(rig, 2), WR_OK);
    assert_int_equal(market_ask(rig->bots.items[0], "count", ""), WR_OK);
    assert_int_equal(stored_sum(rig, "n"), 2);
    market_close(rig);
}

TEST(repeating_a_write_that_is_under_way_is_not_confirmed_before_it)
{
    struct rig *rig = market_start(SCRIPT);
    crowd_join(rig, 0, 2);
    chain_after_a_failure(rig, (const char *[]){"raise", "raise"}, 2);
    assert_int_equal(stored_sum(rig, "flag"), 0);
    assert_int_not_equal(last_outcome(rig, 1), WR_OK);
    market_close(rig);
}

TEST(gold_that_was_spent_from_a_failed_move_is_not_spent)
{
    struct rig *rig = market_start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann");
    market_ask(ann, "bank", "");
    set_commits(rig, SECOND_MS, STORE_FAILED);
    wr_move_gold(ann->client, 60, "bank");
    rig_run(rig, 500);
    set_commits(rig, SECOND_MS, STORE_OK);
    wr_move_gold(ann->client, 50, "bag");
    assert_int_equal(bot_await(ann, WR_EVENT_OUTCOME), WR_STORE_FAILED);

    /* This one comes between the two failures, and must outlive the second. */
    assert_int_equal(ACT(ann, wr_move_gold, 5, "bank"), WR_OK);
    assert_int_equal(ACT(ann, wr_move_gold, 5, "bank"), WR_OK);
    assert_int_equal(owned_gold(ann), MARKET_GOLD - 10);
    assert_int_equal(stored_sum(rig, "gold"), MARKET_GOLD);
    market_close(rig);
}

static uint64_t kill_a_rat(struct bot *bot)
{
    market_ask(bot, "rat", "");
    RIG_UNTIL(bot->rig, seen(bot, "rat"));
    assert_int_equal(ACT(bot, wr_cast, seen(bot, "rat"), "zap"), WR_OK);
    RIG_UNTIL(bot->rig, seen(bot, "pelt"));
    return seen(bot, "pelt");
}

TEST(loot_decays_on_time_unless_it_has_been_picked_up)
{
    struct rig *rig = market_start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t kept = kill_a_rat(ann);
    assert_int_equal(owned_gold(ann), MARKET_GOLD + 5);
    assert_int_equal(bot_pick_up(ann, kept), WR_OK);
    RIG_UNTIL(rig, !seen(ann, "rat"));
    uint64_t left = kill_a_rat(ann);
    assert_int_equal(bot_drop(ann, kept), WR_OK);

    rig_run(rig, MARKET_LOOT_MS - SECOND_MS);
    assert_true(bot_sees(ann, left));
    rig_run(rig, 3 * SECOND_MS);
    assert_true(!bot_sees(ann, left) && bot_sees(ann, kept));
    assert_int_equal(stored_count(rig, "pelt"), 2);
    market_close(rig);
}

TEST(loot_keeps_its_time_through_an_eviction_and_a_restart)
{
    for (int restarts = 0; restarts < 2; restarts++) {
        struct rig *rig = market_new(SCRIPT);
        rig->game.evict_s = 1;
        rig_start(rig);
        struct bot *ann = bot_join(rig, "Ann");
        uint64_t pelts = kill_a_rat(ann);
        int64_t due_ms = rig->network.now.wall_ms + MARKET_LOOT_MS;
        if (restarts) rig_crash(rig);
        if (!restarts) assert_int_equal(bot_enter(ann, "cave"), WR_OK);
        rig_run(rig, MARKET_LOOT_MS / 2);
        if (restarts) rig_start(rig);
        assert_true(restarts || rig_stats(rig).sector_evictions > 0);

        bot_play(ann);
        RIG_UNTIL(rig, bot_sees(ann, pelts));
        RIG_UNTIL(rig, !bot_sees(ann, pelts));
        assert_in_range(rig->network.now.wall_ms, due_ms - 200, due_ms + 1200);
        assert_int_equal(stored_count(rig, "pelt"), 0);
        market_close(rig);
    }
}

TEST(loot_that_fell_due_while_the_server_was_down_goes_once_the_store_allows)
{
    struct rig *rig = market_start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t pelts = kill_a_rat(ann);
    rig_stop(rig);
    rig_run(rig, MARKET_LOOT_MS);
    rig_start(rig);
    bot_play(ann);
    set_commits(rig, 0, STORE_FAILED);
    rig_run(rig, 3 * SECOND_MS);
    assert_true(bot_sees(ann, pelts));
    set_commits(rig, 0, STORE_OK);
    RIG_UNTIL(rig, !bot_sees(ann, pelts));
    assert_int_equal(stored_count(rig, "pelt"), 0);
    market_close(rig);
}

TEST(a_script_that_removes_an_item_has_not_picked_it_up)
{
    struct rig *rig = market_start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t sword = owned(ann, "bag", "sword");
    assert_int_equal(bot_drop(ann, sword), WR_OK);
    assert_int_equal(bot_pick_up(ann, sword), WR_OK);
    assert_int_equal(bot_drop(ann, sword), WR_OK);
    char id[24];
    snprintf(id, sizeof id, "%" PRIu64, sword);
    assert_int_equal(market_ask(ann, "sweep", id), WR_OK);
    rig_run(rig, SECOND_MS);
    assert_int_equal(rig_find_item(rig, sword, NULL), 0);
    assert_int_equal(stored_sum(rig, "picked"), 1);
    market_close(rig);
}

TEST(a_script_may_retry_a_drop_in_a_sector_that_cannot_be_read)
{
    struct rig *rig = market_start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann");
    *fake_faults(rig->store) =
        (struct fake_faults){.read_delay_ms = 50, .read_status = STORE_FAILED};
    assert_int_equal(market_ask(ann, "insist", ""), WR_STORE_FAILED);
    rig_run(rig, SECOND_MS);
    *fake_faults(rig->store) = (struct fake_faults){0};
    rig_run(rig, SECOND_MS);
    assert_int_equal(stored_count(rig, "axe"), 1);
    market_close(rig);
}

TEST(a_shutdown_ends_though_a_script_insists_on_ground_that_is_still_being_read)
{
    struct rig *rig = market_new(SCRIPT);
    rig->game.lazy_load = false;
    for (uint32_t i = 0; i < 12; i++)
        store_coins(rig, "town", (struct cell){100, 10}, 1 + i * 1000, 1000);
    rig_start(rig);
    fake_faults(rig->store)->read_delay_ms = 500;
    struct bot *ann = bot_join(rig, "Ann");
    market_send(ann, "insist", "");
    RIG_UNTIL(rig, rig_stats(rig).deals == 1);
    assert_int_equal(session_of(ann, NULL)->player.unit.instance->ground_mode, GROUND_READING);
    assert_true(rig_stop(rig) < 10 * SECOND_MS);
    rig_free(rig);
}

TEST(a_house_that_is_freed_at_once_waits_for_the_deals_of_its_last_player)
{
    struct rig *rig = market_start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann");
    for (uint64_t visits = 1; visits <= 3; visits++) {
        if (strcmp(bot_map(ann), "house") != 0) assert_int_equal(bot_enter(ann, "house"), WR_OK);
        set_commits(rig, 300, STORE_OK);
        if (visits == 1) assert_int_equal(bot_enter(ann, "town"), WR_OK);
        if (visits == 2) bot_log_out(ann);
        if (visits == 3) rig_stop(rig);
        assert_int_equal(stored_count(rig, "potion"), visits);
        if (visits == 3) rig_start(rig);
        if (visits > 1) bot_play(ann);
        assert_int_equal(owned_gold(ann), MARKET_GOLD - visits);
    }
    market_close(rig);
}

TEST(a_run_that_ends_with_deals_under_way_leaves_no_row_behind)
{
    struct rig *rig = market_start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann");
    assert_int_equal(bot_enter(ann, "cave"), WR_OK);
    set_commits(rig, 50, STORE_OK);
    market_ask(ann, "chain", "");
    RIG_UNTIL(rig, stored_sum(rig, "links") > 2);
    assert_int_equal(bot_enter(ann, "town"), WR_OK);
    rig_run(rig, 2 * SECOND_MS);
    assert_int_equal(rig_stats(rig).instances, 1);
    assert_int_equal(stored_sum(rig, "links"), 0);
    market_close(rig);
}

TEST(endless_deals_hold_up_neither_a_journey_nor_a_shutdown)
{
    struct rig *rig = market_start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann");
    set_commits(rig, 20, STORE_OK);
    market_ask(ann, "nag", "");
    assert_int_equal(bot_enter(ann, "cave"), WR_OK);
    assert_mirrors_store(ann);
    market_ask(ann, "chain", "");
    market_ask(ann, "nag", "");
    assert_true(rig_stop(rig) < 10 * SECOND_MS);
    rig_free(rig);
}

TEST(deals_beyond_a_players_or_a_cores_limit_are_refused_and_counted)
{
    static const uint32_t per_core[] = {1000, 10}, taken[] = {PLAYER_DEALS_MAX, 10};
    for (size_t i = 0; i < COUNT_OF(taken); i++) {
        struct rig *rig = market_new(SCRIPT);
        rig->game.deals_per_core = per_core[i];
        rig_start(rig);
        struct bot *ann = bot_join(rig, "Ann");
        set_commits(rig, SECOND_MS, STORE_OK);
        market_ask(ann, "flood", "100");
        rig_run(rig, 500);
        assert_int_equal(bot_drop(ann, owned(ann, "bag", "sword")), WR_BUSY);
        rig_run(rig, SECOND_MS);
        assert_int_equal(owned_gold(ann), MARKET_GOLD + taken[i]);
        assert_int_equal(rig_stats(rig).deals_busy, 101 - taken[i]);
        market_close(rig);
    }
}

TEST(a_deal_that_is_too_large_for_a_batch_a_sector_or_a_character_is_refused)
{
    struct rig *rig = market_start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann");
    assert_int_equal(market_ask(ann, "litter", "129"), WR_FULL);
    assert_int_equal(market_ask(ann, "litter", "128"), WR_OK);
    assert_int_equal(market_ask(ann, "litter", "128"), WR_OK);
    assert_int_equal(market_ask(ann, "litter", "1"), WR_FULL);
    assert_int_equal(stored_count(rig, "helm"), 256);

    static const char *const firsts[] = {"0", "200", "400", "600"};
    for (size_t i = 0; i < COUNT_OF(firsts); i++)
        assert_int_equal(market_ask(ann, "hoard", firsts[i]), WR_OK);
    assert_int_equal(market_ask(ann, "hoard", "800"), WR_FULL);
    market_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scripts_batch_is_applied_wholly_or_not_at_all),
        cmocka_unit_test(
            experience_that_a_script_gave_survives_a_crash_and_counts_once_after_a_save),
        cmocka_unit_test(a_fare_is_paid_only_for_a_teleport_that_no_other_journey_displaces),
        cmocka_unit_test(writes_of_one_variable_that_overlap_all_count),
        cmocka_unit_test(a_failed_write_takes_back_whatever_wrote_or_read_after_it),
        cmocka_unit_test(a_write_after_a_failed_creation_and_its_deletion_stands),
        cmocka_unit_test(repeating_a_write_that_is_under_way_is_not_confirmed_before_it),
        cmocka_unit_test(gold_that_was_spent_from_a_failed_move_is_not_spent),
        cmocka_unit_test(loot_decays_on_time_unless_it_has_been_picked_up),
        cmocka_unit_test(loot_keeps_its_time_through_an_eviction_and_a_restart),
        cmocka_unit_test(loot_that_fell_due_while_the_server_was_down_goes_once_the_store_allows),
        cmocka_unit_test(a_script_that_removes_an_item_has_not_picked_it_up),
        cmocka_unit_test(a_script_may_retry_a_drop_in_a_sector_that_cannot_be_read),
        cmocka_unit_test(
            a_shutdown_ends_though_a_script_insists_on_ground_that_is_still_being_read),
        cmocka_unit_test(a_house_that_is_freed_at_once_waits_for_the_deals_of_its_last_player),
        cmocka_unit_test(a_run_that_ends_with_deals_under_way_leaves_no_row_behind),
        cmocka_unit_test(endless_deals_hold_up_neither_a_journey_nor_a_shutdown),
        cmocka_unit_test(deals_beyond_a_players_or_a_cores_limit_are_refused_and_counted),
        cmocka_unit_test(a_deal_that_is_too_large_for_a_batch_a_sector_or_a_character_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
