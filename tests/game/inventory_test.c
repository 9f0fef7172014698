/* Stacks, equipment, the bank and gold. Each test ends with a crash, which must change nothing. */
#include "tests/game/market.h"

static void give(struct bot *bot, const char *what)
{
    assert_int_equal(market_ask(bot, "give", what), WR_OK);
}

static void open_bank(struct bot *bot)
{
    assert_int_equal(market_ask(bot, "bank", ""), WR_OK);
    assert_non_null(wr_client_bank(bot->client));
}

static const struct unit *unit_of_bot(const struct bot *bot)
{
    return &session_of(bot, NULL)->player.unit;
}

TEST(a_split_makes_a_new_stack_with_the_same_data_while_there_is_room)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    give(ann, "pelt 9 grey");
    uint64_t pelts = owned(ann, "bag", "pelt");
    assert_int_equal(ACT(ann, wr_split, 1, 1), WR_NOT_FOUND);
    assert_int_equal(ACT(ann, wr_split, owned(ann, "bag", "sword"), 1), WR_NOT_ALLOWED);
    assert_int_equal(ACT(ann, wr_split, pelts, 0), WR_NOT_ALLOWED);
    assert_int_equal(ACT(ann, wr_split, pelts, 9), WR_NOT_ENOUGH);

    assert_int_equal(ACT(ann, wr_split, pelts, 4), WR_OK);
    const struct wr_item *part = owned_item(ann, owned(ann, "bag", "pelt"));
    assert_int_equal(part->count, 4);
    assert_memory_equal(part->data, "grey", 4);
    assert_int_equal(owned_item(ann, pelts)->count, 5);

    assert_int_equal(ACT(ann, wr_split, pelts, 1), WR_OK);
    wr_split(ann->client, pelts, 1);
    assert_int_equal(ACT(ann, wr_split, owned(ann, "bag", "coin"), 1), WR_FULL);
    rig_run(rig, 100);
    assert_int_equal(bot_item_count(ann), MARKET_BAG_SLOTS);
    assert_int_equal(stored_count(rig, "pelt"), 9);
    market_close(rig);
}

TEST(a_merge_moves_what_fits_between_stacks_that_are_alike)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t first = owned(ann, "bag", "coin");
    give(ann, "coin 5");
    uint64_t second = owned(ann, "bag", "coin");
    assert_int_equal(ACT(ann, wr_merge, second, first), WR_FULL);
    assert_int_equal(ACT(ann, wr_merge, first, second), WR_OK);
    assert_int_equal(owned_item(ann, first)->count, 2);
    assert_int_equal(owned_item(ann, second)->count, 10);

    assert_int_equal(ACT(ann, wr_split, second, 3), WR_OK);
    assert_int_equal(ACT(ann, wr_merge, first, second), WR_OK);
    assert_false(bot_carries(ann, first));
    assert_int_equal(rig_find_item(rig, first, NULL), 0);

    give(ann, "coin 1 bent");
    assert_int_equal(ACT(ann, wr_merge, owned(ann, "bag", "coin"), second), WR_NOT_ALLOWED);
    assert_int_equal(ACT(ann, wr_merge, second, second), WR_NOT_ALLOWED);
    assert_int_equal(ACT(ann, wr_merge, first, second), WR_NOT_FOUND);
    assert_int_equal(stored_count(rig, "coin"), 13);
    market_close(rig);
}

TEST(a_pick_up_joins_a_stack_only_if_all_of_it_fits_and_then_needs_no_slot)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    uint64_t four = owned(bob, "bag", "coin");
    assert_int_equal(ACT(bob, wr_split, four, 3), WR_OK);
    uint64_t three = owned(bob, "bag", "coin");
    assert_int_equal(bot_drop(bob, three), WR_OK);
    assert_int_equal(bot_drop(bob, four), WR_OK);

    give(ann, "helm 4");
    assert_int_equal(bot_pick_up(ann, four), WR_FULL);
    assert_int_equal(bot_pick_up(ann, three), WR_OK);
    assert_int_equal(owned_count(ann, "bag", "coin"), 10);
    assert_int_equal(rig_find_item(rig, three, NULL), 0);
    RIG_UNTIL(rig, !bot_sees(bob, three));
    market_close(rig);
}

TEST(a_potion_heals_only_once_it_is_spent)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    give(ann, "potion 2");
    market_ask(ann, "hurt", "90");
    uint64_t potion = owned(ann, "bag", "potion");
    assert_int_equal(ACT(ann, wr_use, owned(ann, "bag", "coin"), 0), WR_NOT_ALLOWED);
    assert_int_equal(ACT(ann, wr_use, potion, 1), WR_NOT_FOUND);
    fake_faults(rig->store)->commit_status = STORE_DISK_FULL;
    assert_int_equal(ACT(ann, wr_use, potion, 0), WR_DISK_FULL);
    assert_int_equal(unit_of_bot(ann)->entity.vitals.health, 10);

    fake_faults(rig->store)->commit_status = STORE_OK;
    assert_int_equal(ACT(ann, wr_use, potion, 0), WR_OK);
    assert_int_equal(ACT(ann, wr_use, potion, 0), WR_OK);
    assert_int_equal(unit_of_bot(ann)->entity.vitals.health, 70);
    assert_false(bot_carries(ann, potion));
    market_close(rig);
}

TEST(a_potion_heals_one_who_disconnects_while_drinking_but_not_one_who_dies)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    give(ann, "potion 2");
    market_ask(ann, "hurt", "90");
    fake_faults(rig->store)->commit_delay_ms = 500;
    wr_use(ann->client, owned(ann, "bag", "potion"), 0);
    rig_run(rig, 100);
    bot_play(ann);
    assert_int_equal(unit_of_bot(ann)->entity.vitals.health, 40);

    int use = wr_use(ann->client, owned(ann, "bag", "potion"), 0);
    rig_run(rig, 100);
    session_of(ann, NULL)->player.unit.entity.vitals.health = 0;
    assert_int_equal(market_await(ann, use), WR_OK);
    assert_int_equal(unit_of_bot(ann)->entity.vitals.health, 0);
    market_close(rig);
}

TEST(worn_items_give_their_points_and_swap_even_with_a_full_bag)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    give(ann, "axe 1");
    give(ann, "helm 3");
    uint64_t sword = owned(ann, "bag", "sword"), axe = owned(ann, "bag", "axe");
    assert_int_equal(ACT(ann, wr_move_item, owned(ann, "bag", "coin"), "equipment"),
                     WR_NOT_ALLOWED);
    assert_int_equal(ACT(ann, wr_move_item, sword, "bag"), WR_NOT_ALLOWED);
    assert_int_equal(ACT(ann, wr_move_item, sword, "pocket"), WR_NOT_ALLOWED);
    assert_int_equal(ACT(ann, wr_move_item, sword, "equipment"), WR_OK);
    assert_int_equal(ACT(ann, wr_move_item, owned(ann, "bag", "helm"), "equipment"), WR_OK);
    assert_int_equal(unit_of_bot(ann)->power, 4);
    assert_int_equal(bot_drop(ann, sword), WR_NOT_FOUND);

    give(ann, "helm 2");
    assert_int_equal(ACT(ann, wr_move_item, sword, "bag"), WR_FULL);
    assert_int_equal(ACT(ann, wr_move_item, axe, "equipment"), WR_OK);
    assert_int_equal(owned(ann, "bag", "sword"), sword);
    assert_int_equal(unit_of_bot(ann)->power, 7);

    bot_play(ann);
    assert_int_equal(unit_of_bot(ann)->power, 7);
    assert_int_equal(unit_of_bot(ann)->armor, 2);
    assert_int_equal(bot_drop(ann, sword), WR_OK);
    assert_int_equal(ACT(ann, wr_move_item, axe, "bag"), WR_OK);
    assert_int_equal(unit_of_bot(ann)->power, 0);
    market_close(rig);
}

TEST(of_two_items_that_race_for_a_slot_one_is_worn)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    give(ann, "axe 1");
    give(ann, "helm 1");
    fake_faults(rig->store)->commit_delay_ms = 200;
    wr_move_item(ann->client, owned(ann, "bag", "sword"), "equipment");
    assert_int_equal(ACT(ann, wr_move_item, owned(ann, "bag", "axe"), "equipment"), WR_BUSY);
    assert_int_equal(ACT(ann, wr_move_item, owned(ann, "bag", "helm"), "equipment"), WR_OK);
    assert_int_equal(unit_of_bot(ann)->power, 4);
    market_close(rig);
}

TEST(the_characters_of_an_account_share_its_bank)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    uint64_t sword = owned(ann, "bag", "sword");
    open_bank(ann);
    assert_int_equal(ACT(ann, wr_move_item, sword, "bank"), WR_OK);
    assert_int_equal(ACT(ann, wr_move_gold, 60, "bank"), WR_OK);
    assert_int_equal(owned_gold(ann), 40);

    bot_enter_lobby(ann);
    bot_ask(ann, wr_create_character(ann->client, "Annette"), WR_EVENT_CREATED);
    bot_ask(ann, wr_select_character(ann->client, ann->created), WR_EVENT_SELECTED);
    bot_await_arrival(ann);
    assert_int_equal(owned(ann, "bank", "sword"), sword);
    open_bank(ann);
    assert_int_equal(ACT(ann, wr_move_item, sword, "equipment"), WR_NOT_ALLOWED);
    assert_int_equal(ACT(ann, wr_move_item, sword, "bag"), WR_OK);
    assert_int_equal(ACT(ann, wr_move_gold, 50, "bag"), WR_OK);
    assert_int_equal(owned_gold(ann), 150);
    assert_int_equal(wr_client_gold(bob->client, "bank"), 0);
    assert_int_equal(stored_sum(rig, "gold"), 3 * MARKET_GOLD);
    market_close(rig);
}

static void assert_bank_is_shut(struct bot *bot, uint64_t banked)
{
    assert_null(wr_client_bank(bot->client));
    assert_int_equal(ACT(bot, wr_move_item, banked, "bag"), WR_NOT_ALLOWED);
    assert_int_equal(ACT(bot, wr_move_item, owned(bot, "bag", "sword"), "bank"), WR_NOT_ALLOWED);
    assert_int_equal(ACT(bot, wr_split, banked, 1), WR_NOT_ALLOWED);
    assert_int_equal(ACT(bot, wr_move_gold, 1, "bank"), WR_NOT_ALLOWED);
    assert_int_equal(ACT(bot, wr_move_gold, 1, "bag"), WR_NOT_ALLOWED);
}

TEST(the_bank_closes_on_walking_away_on_a_journey_and_on_death)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t coins = owned(ann, "bag", "coin");
    open_bank(ann);
    bot_go(ann, 11, 10);
    assert_int_equal(ACT(ann, wr_move_item, coins, "bank"), WR_OK);
    bot_go(ann, 14, 10);
    bot_go(ann, 10, 10);
    assert_bank_is_shut(ann, coins);

    open_bank(ann);
    assert_int_equal(bot_enter(ann, "house"), WR_OK);
    assert_bank_is_shut(ann, coins);

    open_bank(ann);
    market_ask(ann, "hurt", "100");
    assert_null(wr_client_bank(ann->client));
    assert_int_equal(ACT(ann, wr_move_gold, 1, "bank"), WR_DEAD);
    market_close(rig);
}

TEST(the_bank_holds_its_slots_and_with_none_still_gives_back_and_keeps_gold)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t coins = owned(ann, "bag", "coin"), sword = owned(ann, "bag", "sword");
    open_bank(ann);
    assert_int_equal(ACT(ann, wr_move_item, coins, "bank"), WR_OK);
    assert_int_equal(ACT(ann, wr_split, coins, 2), WR_OK);
    assert_int_equal(ACT(ann, wr_move_item, sword, "bank"), WR_FULL);
    assert_int_equal(ACT(ann, wr_merge, owned(ann, "bank", "coin"), coins), WR_OK);

    rig_stop(rig);
    rig->world->bank_slots = 0;
    rig_start(rig);
    bot_play(ann);
    open_bank(ann);
    assert_int_equal(wr_client_bank(ann->client)->slots, 0);
    assert_int_equal(ACT(ann, wr_move_item, coins, "bag"), WR_OK);
    assert_int_equal(ACT(ann, wr_move_item, coins, "bank"), WR_FULL);
    assert_int_equal(ACT(ann, wr_move_gold, 1, "bank"), WR_OK);
    market_close(rig);
}

TEST(gold_is_never_overdrawn_or_overfilled_even_by_moves_under_way)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    open_bank(ann);
    assert_int_equal(ACT(ann, wr_move_gold, 0, "bank"), WR_NOT_ALLOWED);
    assert_int_equal(ACT(ann, wr_move_gold, 1, "equipment"), WR_NOT_ALLOWED);
    assert_int_equal(ACT(ann, wr_move_gold, 1, "bag"), WR_NOT_ENOUGH);
    fake_faults(rig->store)->commit_delay_ms = 200;
    wr_move_gold(ann->client, 60, "bank");
    assert_int_equal(ACT(ann, wr_move_gold, 60, "bank"), WR_NOT_ENOUGH);
    assert_int_equal(ACT(ann, wr_move_gold, 40, "bank"), WR_OK);

    assert_int_equal(market_ask(ann, "gold", "9007199254740991"), WR_OK);
    assert_int_equal(market_ask(ann, "gold", "1"), WR_FULL);
    assert_int_equal(ACT(ann, wr_move_gold, 1, "bag"), WR_FULL);
    assert_int_equal(stored_sum(rig, "gold"), AMOUNT_MAX + MARKET_GOLD);
    market_close(rig);
}

TEST(a_damaged_purse_is_counted_and_never_overwritten)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    struct key purse = key_of(&(struct record){
        .kind = RECORD_VARIABLE,
        .variable = {.place = {PLACE_CHARACTER, bot_id(ann), PLACE_PURSE}, .name = VARIABLE_GOLD}});
    assert_true(fake_damage(rig->store, purse));
    bot_play(ann);
    assert_int_equal(rig_stats(rig).damaged_rows, 1);
    assert_int_equal(market_ask(ann, "gold", "1"), WR_DAMAGED);

    assert_true(fake_damage(rig->store, purse));
    bot_play(ann);
    assert_int_equal(owned_gold(ann), MARKET_GOLD);
    market_close(rig);
}

static void restart_with_relics(struct rig *rig, struct bot *bot, bool has_relics)
{
    rig_stop(rig);
    market_set_world(rig, "", has_relics);
    rig_start(rig);
    bot_play(bot);
    rig_run(rig, 100);
}

TEST(items_of_a_lost_type_are_kept_everywhere_take_no_slot_and_come_back)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    give(ann, "relic 9");
    give(ann, "crown 1");
    open_bank(ann);
    assert_int_equal(ACT(ann, wr_move_item, owned(ann, "bag", "crown"), "equipment"), WR_OK);
    assert_int_equal(ACT(ann, wr_move_item, owned(ann, "bag", "relic"), "bank"), WR_OK);
    assert_int_equal(bot_drop(ann, owned(ann, "bag", "relic")), WR_OK);

    restart_with_relics(rig, ann, false);
    assert_int_equal(rig_stats(rig).unknown_items, 4);
    assert_non_null(strstr(rig->complaint, "the world has no type"));
    assert_int_equal(bot_item_count(ann), 2);
    assert_int_equal(seen(ann, "relic"), 0);
    give(ann, "helm 4");
    assert_int_equal(ACT(ann, wr_move_item, owned(ann, "bag", "helm"), "equipment"), WR_OK);
    give(ann, "helm 1");

    restart_with_relics(rig, ann, true);
    assert_int_equal(owned_count(ann, "bag", "relic"), 3);
    assert_int_equal(owned_count(ann, "bank", "relic"), 3);
    assert_true(owned(ann, "equipment", "crown") && seen(ann, "relic"));

    /* The bag is now over its size, and the head has two things on it. */
    assert_int_equal(bot_drop(ann, owned(ann, "bag", "helm")), WR_OK);
    assert_int_equal(bot_pick_up(ann, seen(ann, "relic")), WR_FULL);
    assert_int_equal(ACT(ann, wr_move_item, owned(ann, "bag", "helm"), "equipment"), WR_OK);
    assert_int_equal(stored_count(rig, "helm") + stored_count(rig, "crown"), 6);
    market_close(rig);
}

TEST(of_two_items_left_in_one_slot_only_the_lower_id_counts)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    give(ann, "crown 1");
    uint64_t crown = owned(ann, "bag", "crown");
    assert_int_equal(ACT(ann, wr_move_item, crown, "equipment"), WR_OK);
    restart_with_relics(rig, ann, false);
    give(ann, "helm 1");
    uint64_t helm = owned(ann, "bag", "helm");
    assert_true(crown < helm);
    assert_int_equal(ACT(ann, wr_move_item, helm, "equipment"), WR_OK);

    restart_with_relics(rig, ann, true);
    assert_int_equal(unit_of_bot(ann)->armor, 0);
    assert_int_equal(ACT(ann, wr_move_item, crown, "bag"), WR_OK);
    assert_int_equal(unit_of_bot(ann)->armor, 2);
    market_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_split_makes_a_new_stack_with_the_same_data_while_there_is_room),
        cmocka_unit_test(a_merge_moves_what_fits_between_stacks_that_are_alike),
        cmocka_unit_test(a_pick_up_joins_a_stack_only_if_all_of_it_fits_and_then_needs_no_slot),
        cmocka_unit_test(a_potion_heals_only_once_it_is_spent),
        cmocka_unit_test(a_potion_heals_one_who_disconnects_while_drinking_but_not_one_who_dies),
        cmocka_unit_test(worn_items_give_their_points_and_swap_even_with_a_full_bag),
        cmocka_unit_test(of_two_items_that_race_for_a_slot_one_is_worn),
        cmocka_unit_test(the_characters_of_an_account_share_its_bank),
        cmocka_unit_test(the_bank_closes_on_walking_away_on_a_journey_and_on_death),
        cmocka_unit_test(the_bank_holds_its_slots_and_with_none_still_gives_back_and_keeps_gold),
        cmocka_unit_test(gold_is_never_overdrawn_or_overfilled_even_by_moves_under_way),
        cmocka_unit_test(a_damaged_purse_is_counted_and_never_overwritten),
        cmocka_unit_test(items_of_a_lost_type_are_kept_everywhere_take_no_slot_and_come_back),
        cmocka_unit_test(of_two_items_left_in_one_slot_only_the_lower_id_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
