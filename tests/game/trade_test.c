/* Two players trade: all of what both were shown, or nothing. */
#include "tests/game/market.h"

/* clang-format off */
static const char *const SCRIPT = LUA(
    worldring.on("message", "slay", function(_, name)
        for _, player in ipairs(instance:players()) do
            if player.name == name then player:damage(100) end
        end
    end));
/* clang-format on */

/* Ann offers her sword and 10 gold, and Bob his coins and 30. */
struct pair {
    struct rig *rig;
    struct bot *ann, *bob;
    uint64_t sword, coins;
};

static void offer(struct bot *bot, uint64_t gold, uint64_t item)
{
    assert_int_equal(ACT(bot, wr_trade_offer, gold, &item, item != 0), WR_OK);
    rig_run(bot->rig, 100);
}

static void open_trade(struct pair *pair)
{
    assert_int_equal(ACT(pair->ann, wr_trade_open, bot_id(pair->bob)), WR_OK);
    assert_int_equal(ACT(pair->bob, wr_trade_open, bot_id(pair->ann)), WR_OK);
    offer(pair->ann, 10, pair->sword);
    offer(pair->bob, 30, pair->coins);
}

static struct pair sit_down(void)
{
    struct pair pair = {.rig = market_start(SCRIPT)};
    pair.ann = bot_join(pair.rig, "Ann");
    pair.bob = bot_join(pair.rig, "Bob");
    pair.sword = owned(pair.ann, "bag", "sword");
    pair.coins = owned(pair.bob, "bag", "coin");
    open_trade(&pair);
    return pair;
}

static unsigned accept_shown(struct bot *bot)
{
    return ACT(bot, wr_trade_accept, wr_client_trade(bot->client)->revision);
}

static void both_accept(const struct pair *pair)
{
    assert_int_equal(accept_shown(pair->ann), WR_OK);
    if (wr_client_trade(pair->bob->client)) accept_shown(pair->bob);
}

static void assert_ends(const struct bot *bot, unsigned result)
{
    RIG_UNTIL(bot->rig, !wr_client_trade(bot->client));
    assert_int_equal(bot->results[WR_EVENT_TRADE], result);
}

static void assert_both_end(const struct pair *pair, unsigned result)
{
    assert_ends(pair->ann, result);
    assert_ends(pair->bob, result);
}

static void assert_swapped(const struct pair *pair, bool swapped)
{
    assert_int_equal(bot_carries(pair->bob, pair->sword), swapped);
    assert_int_equal(bot_carries(pair->ann, pair->sword), !swapped);
    assert_int_equal(bot_carries(pair->ann, pair->coins), swapped);
    assert_int_equal(bot_carries(pair->bob, pair->coins), !swapped);
    assert_int_equal(owned_gold(pair->ann), swapped ? 120 : 100);
    assert_int_equal(owned_gold(pair->bob), swapped ? 80 : 100);
}

TEST(both_see_both_offers_and_two_acceptances_swap_them)
{
    struct pair pair = sit_down();
    const struct wr_trade *shown = wr_client_trade(pair.ann->client);
    assert_int_equal(shown->partner, bot_id(pair.bob));
    assert_int_equal(shown->mine.items[0].id, pair.sword);
    assert_int_equal(shown->theirs.items[0].count, 7);
    assert_int_equal(shown->theirs.gold, 30);

    assert_int_equal(accept_shown(pair.ann), WR_OK);
    assert_int_equal(accept_shown(pair.ann), WR_OK);
    assert_true(wr_client_trade(pair.bob->client)->theirs.accepted);
    assert_swapped(&pair, false);
    assert_int_equal(accept_shown(pair.bob), WR_OK);
    assert_both_end(&pair, WR_OK);
    assert_swapped(&pair, true);
    assert_int_equal(rig_stats(pair.rig).trades, 1);
    market_close(pair.rig);
}

TEST(a_trade_needs_a_free_partner_in_reach_and_an_offer_of_what_is_in_the_bag)
{
    struct pair pair = sit_down();
    struct bot *ann = pair.ann, *cat = bot_join(pair.rig, "Cat");
    assert_int_equal(ACT(cat, wr_trade_open, bot_id(cat)), WR_NOT_FOUND);
    assert_int_equal(ACT(cat, wr_trade_open, bot_id(ann)), WR_BUSY);
    assert_int_equal(ACT(cat, wr_trade_offer, 1, NULL, 0), WR_NOT_FOUND);
    assert_int_equal(ACT(cat, wr_trade_accept, 0), WR_NOT_FOUND);
    bot_go(cat, 14, 10);
    assert_int_equal(ACT(cat, wr_trade_open, bot_id(ann)), WR_TOO_FAR);

    const uint64_t twice[] = {pair.sword, pair.sword};
    assert_int_equal(ACT(ann, wr_trade_offer, 0, twice, 2), WR_NOT_FOUND);
    assert_int_equal(ACT(ann, wr_trade_offer, 0, &pair.coins, 1), WR_NOT_FOUND);
    assert_int_equal(ACT(ann, wr_trade_offer, MARKET_GOLD + 1, NULL, 0), WR_NOT_ENOUGH);
    assert_int_equal(ACT(ann, wr_move_item, pair.sword, "equipment"), WR_OK);
    assert_int_equal(ACT(ann, wr_trade_offer, 0, &pair.sword, 1), WR_NOT_FOUND);
    market_close(pair.rig);
}

TEST(a_new_offer_voids_acceptances_given_and_on_their_way)
{
    struct pair pair = sit_down();
    uint32_t bait = wr_client_trade(pair.ann->client)->revision;
    assert_int_equal(accept_shown(pair.ann), WR_OK);
    offer(pair.bob, 0, 0);
    assert_int_equal(accept_shown(pair.bob), WR_OK);
    assert_int_equal(ACT(pair.ann, wr_trade_accept, bait), WR_CHANGED);
    assert_false(wr_client_trade(pair.ann->client)->mine.accepted);
    assert_swapped(&pair, false);
    market_close(pair.rig);
}

TEST(an_offered_stack_that_shrinks_or_leaves_ends_the_trade)
{
    for (int drops = 0; drops < 2; drops++) {
        struct pair pair = sit_down();
        assert_int_equal(accept_shown(pair.ann), WR_OK);
        assert_int_equal(
            drops ? bot_drop(pair.bob, pair.coins) : ACT(pair.bob, wr_split, pair.coins, 6), WR_OK);
        accept_shown(pair.bob);
        assert_both_end(&pair, WR_CHANGED);
        assert_true(bot_carries(pair.ann, pair.sword));
        market_close(pair.rig);
    }
}

TEST(an_offered_stack_that_is_being_split_ends_the_trade)
{
    struct pair pair = sit_down();
    fake_faults(pair.rig->store)->commit_delay_ms = SECOND_MS;
    wr_split(pair.bob->client, pair.coins, 6);
    both_accept(&pair);
    assert_both_end(&pair, WR_BUSY);
    assert_swapped(&pair, false);
    market_close(pair.rig);
}

TEST(offered_gold_that_is_on_its_way_to_the_bank_ends_the_trade)
{
    struct pair pair = sit_down();
    market_ask(pair.bob, "bank", "");
    fake_faults(pair.rig->store)->commit_delay_ms = SECOND_MS;
    wr_move_gold(pair.bob->client, 71, "bank");
    both_accept(&pair);
    assert_both_end(&pair, WR_NOT_ENOUGH);
    assert_swapped(&pair, false);
    market_close(pair.rig);
}

TEST(walking_away_cancelling_leaving_and_dying_each_end_a_trade)
{
    struct pair pair = sit_down();
    bot_go(pair.bob, 14, 10);
    both_accept(&pair);
    assert_both_end(&pair, WR_TOO_FAR);
    bot_go(pair.bob, 10, 10);

    open_trade(&pair);
    assert_int_equal(market_await(pair.bob, wr_trade_cancel(pair.bob->client)), WR_OK);
    assert_both_end(&pair, WR_CANCELLED);

    open_trade(&pair);
    bot_hang_up(pair.bob);
    assert_ends(pair.ann, WR_CANCELLED);
    bot_play(pair.bob);

    open_trade(&pair);
    assert_int_equal(bot_enter(pair.bob, "house"), WR_OK);
    assert_both_end(&pair, WR_CANCELLED);
    assert_int_equal(bot_enter(pair.bob, "town"), WR_OK);

    open_trade(&pair);
    market_ask(pair.bob, "hurt", "100");
    assert_both_end(&pair, WR_CANCELLED);
    assert_int_equal(ACT(pair.ann, wr_trade_open, bot_id(pair.bob)), WR_NOT_FOUND);
    assert_swapped(&pair, false);
    market_close(pair.rig);
}

TEST(full_bags_can_swap_but_not_gain)
{
    struct pair pair = sit_down();
    assert_int_equal(market_ask(pair.ann, "give", "helm 4"), WR_OK);
    assert_int_equal(market_ask(pair.bob, "give", "helm 4"), WR_OK);
    offer(pair.bob, 30, 0);
    both_accept(&pair);
    assert_both_end(&pair, WR_FULL);
    assert_swapped(&pair, false);

    open_trade(&pair);
    both_accept(&pair);
    assert_both_end(&pair, WR_OK);
    assert_swapped(&pair, true);
    market_close(pair.rig);
}

TEST(a_full_disk_refuses_a_trade_and_a_journey_with_the_cause)
{
    struct pair pair = sit_down();
    fake_faults(pair.rig->store)->commit_status = STORE_DISK_FULL;
    both_accept(&pair);
    assert_both_end(&pair, WR_DISK_FULL);
    assert_int_equal(bot_enter(pair.ann, "house"), WR_DISK_FULL);
    assert_swapped(&pair, false);

    fake_faults(pair.rig->store)->commit_status = STORE_OK;
    open_trade(&pair);
    both_accept(&pair);
    assert_both_end(&pair, WR_OK);
    assert_swapped(&pair, true);
    market_close(pair.rig);
}

enum mishap { CANCELS, DISCONNECTS, LOGS_OUT, DIES, TRAVELS, SERVER_STOPS, MISHAPS };

static void suffer(const struct pair *pair, enum mishap mishap)
{
    struct bot *bob = pair->bob;
    const struct session *session = session_of(bob, NULL);
    switch (mishap) {
    case CANCELS:
        assert_int_equal(market_await(bob, wr_trade_cancel(bob->client)), WR_BUSY);
        assert_int_equal(ACT(bob, wr_trade_offer, 0, NULL, 0), WR_BUSY);
        assert_int_equal(bot_drop(bob, pair->coins), WR_BUSY);
        break;
    case DISCONNECTS: assert_int_equal(bot_resume(bob), WR_OK); break;
    case LOGS_OUT:
        bot_log_out(bob);
        bot_play(bob);
        break;
    case DIES:
        assert_int_equal(market_ask(pair->rig->bots.items[2], "slay", "Bob"), WR_OK);
        assert_true(unit_dead(&session->player.unit) && session->player.trade);
        break;
    case TRAVELS: assert_int_equal(bot_enter(bob, "house"), WR_OK); break;
    default:
        rig_stop(pair->rig);
        rig_start(pair->rig);
        bot_play(pair->ann);
        bot_play(bob);
    }
}

TEST(nothing_but_the_store_stops_a_trade_that_is_being_stored)
{
    for (int run = 0; run < 2 * MISHAPS; run++) {
        struct pair pair = sit_down();
        bool stored = run < MISHAPS;
        if (run % MISHAPS == DIES) bot_join(pair.rig, "Cat");
        *fake_faults(pair.rig->store) = (struct fake_faults){
            .commit_delay_ms = 2 * SECOND_MS, .commit_status = stored ? STORE_OK : STORE_FAILED};
        both_accept(&pair);
        *fake_faults(pair.rig->store) = (struct fake_faults){0};
        suffer(&pair, (enum mishap)(run % MISHAPS));
        rig_run(pair.rig, 3 * SECOND_MS);
        assert_ends(pair.ann, stored ? WR_OK : WR_STORE_FAILED);
        assert_swapped(&pair, stored);
        market_close(pair.rig);
    }
}

TEST(a_crash_at_any_moment_of_a_trade_and_a_logout_leaves_all_of_it_or_none)
{
    uint32_t swaps = 0;
    for (int slices = 0; slices < 30; slices++) {
        struct pair pair = sit_down();
        fake_faults(pair.rig->store)->commit_delay_ms = 20;
        accept_shown(pair.ann);
        wr_trade_accept(pair.bob->client, wr_client_trade(pair.bob->client)->revision);
        wr_logout(pair.bob->client);
        rig_run(pair.rig, (uint64_t)slices * SLICE_MS);
        bool confirmed = bot_carries(pair.ann, pair.coins) || bot_carries(pair.bob, pair.sword);

        rig_crash(pair.rig);
        rig_start(pair.rig);
        bot_play(pair.ann);
        bot_play(pair.bob);
        bool swapped = confirmed || bot_carries(pair.ann, pair.coins);
        assert_swapped(&pair, swapped);
        swaps += swapped;
        rig_free(pair.rig);
    }
    assert_in_range(swaps, 10, 28);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_see_both_offers_and_two_acceptances_swap_them),
        cmocka_unit_test(a_trade_needs_a_free_partner_in_reach_and_an_offer_of_what_is_in_the_bag),
        cmocka_unit_test(a_new_offer_voids_acceptances_given_and_on_their_way),
        cmocka_unit_test(an_offered_stack_that_shrinks_or_leaves_ends_the_trade),
        cmocka_unit_test(an_offered_stack_that_is_being_split_ends_the_trade),
        cmocka_unit_test(offered_gold_that_is_on_its_way_to_the_bank_ends_the_trade),
        cmocka_unit_test(walking_away_cancelling_leaving_and_dying_each_end_a_trade),
        cmocka_unit_test(full_bags_can_swap_but_not_gain),
        cmocka_unit_test(a_full_disk_refuses_a_trade_and_a_journey_with_the_cause),
        cmocka_unit_test(nothing_but_the_store_stops_a_trade_that_is_being_stored),
        cmocka_unit_test(a_crash_at_any_moment_of_a_trade_and_a_logout_leaves_all_of_it_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
