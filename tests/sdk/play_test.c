/* Actions, belongings, surroundings, menus and trades. */
#include <stdio.h>

#include "tests/sdk/stage.h"
#include "tests/support/test.h"

enum { BOB = 2, SWORD = 8, PELT = 9 };

static int enter(void **state)
{
    (void)state;
    stage_enter(false);
    return 0;
}

static struct request sent(int sequence, enum request_type type)
{
    struct request request = stage_request();
    assert_int_equal(request.type, type);
    assert_int_equal(request.sequence, sequence);
    assert_int_equal(request.epoch, EPOCH);
    return request;
}

TEST(each_action_sends_its_arguments_and_returns_its_sequence)
{
    struct wr_client *client = stage.client;
    struct request r = sent(wr_cast(client, BOB, "bolt"), REQUEST_CAST);
    assert_true(r.cast.target == BOB && strcmp(r.cast.spell, "bolt") == 0);
    sent(wr_revive(client), REQUEST_REVIVE);
    assert_int_equal(sent(wr_interact(client, BOB), REQUEST_INTERACT).target, BOB);
    r = sent(wr_choose(client, 7, 1), REQUEST_CHOOSE);
    assert_true(r.choose.menu == 7 && r.choose.choice == 1);
    r = sent(wr_use(client, SWORD, BOB), REQUEST_USE);
    assert_true(r.use.item == SWORD && r.use.target == BOB);
    r = sent(wr_move_item(client, SWORD, "bank"), REQUEST_MOVE_ITEM);
    assert_true(r.move_item.item == SWORD && strcmp(r.move_item.container, "bank") == 0);
    r = sent(wr_split(client, PELT, 3), REQUEST_SPLIT);
    assert_true(r.split.item == PELT && r.split.count == 3);
    r = sent(wr_merge(client, PELT, SWORD), REQUEST_MERGE);
    assert_true(r.merge.item == PELT && r.merge.into == SWORD);
    r = sent(wr_move_gold(client, WR_AMOUNT_MAX, "bag"), REQUEST_MOVE_GOLD);
    assert_true(r.move_gold.amount == WR_AMOUNT_MAX && strcmp(r.move_gold.container, "bag") == 0);
    assert_int_equal(sent(wr_trade_open(client, BOB), REQUEST_TRADE_OPEN).target, BOB);
    r = sent(wr_trade_offer(client, 5, (uint64_t[]){SWORD, PELT}, 2), REQUEST_TRADE_OFFER);
    assert_true(r.offer.gold == 5 && r.offer.count == 2 && r.offer.items[1] == PELT);
    assert_int_equal(sent(wr_trade_accept(client, 4), REQUEST_TRADE_ACCEPT).revision, 4);
    sent(wr_trade_cancel(client), REQUEST_TRADE_CANCEL);
    r = sent(wr_game(client, "dice", "\0\6", 2), REQUEST_GAME);
    assert_true(strcmp(r.game.kind, "dice") == 0 && r.game.size == 2 && r.game.bytes[1] == 6);
    assert_int_equal(r.sequence, 14);
}

TEST(an_action_that_the_server_would_find_malformed_is_not_sent)
{
    static const uint64_t zeros[WR_GAME_BYTES_MAX];
    struct wr_client *client = stage.client;
    const int refused[] = {
        wr_cast(client, BOB, "\xff"),
        wr_move_item(client, SWORD, "\xff"),
        wr_move_gold(client, WR_AMOUNT_MAX + 1, "bag"),
        wr_trade_offer(client, WR_AMOUNT_MAX + 1, NULL, 0),
        wr_trade_offer(client, 0, zeros, WR_TRADE_ITEMS_MAX + 1),
        wr_game(client, "dice", zeros, WR_GAME_BYTES_MAX + 1),
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) assert_int_equal(refused[i], WR_ERROR_ARGUMENT);
    assert_int_equal(wr_trade_offer(client, 0, NULL, 0), 1);
    assert_int_equal(wr_game(client, "dice", NULL, 0), 2);
}

TEST(a_repeated_item_replaces_its_count_its_container_and_its_data)
{
    SEND(MESSAGE_ITEM, .item = {.id = SWORD, 2, "bag", "sword", 3, "old"});
    SEND(MESSAGE_ITEM, .item = {.id = SWORD, 1, "equipment", "sword", 2, "\0\7"});
    const struct wr_item *sword = wr_client_item(stage.client, SWORD);
    assert_true(sword->count == 1 && sword->data_size == 2 && sword->data[1] == 7);
    assert_string_equal(sword->container, "equipment");
    assert_null(wr_client_item(stage.client, PELT));
}

TEST(gold_is_kept_by_container_until_a_character_is_selected)
{
    SEND(MESSAGE_GOLD, .gold = {5, "bag"});
    SEND(MESSAGE_GOLD, .gold = {70, "bank"});
    SEND(MESSAGE_GOLD, .gold = {6, "bag"});
    assert_events("gold, gold, gold");
    assert_int_equal(wr_client_gold(stage.client, "bag"), 6);
    assert_int_equal(wr_client_gold(stage.client, "bank"), 70);
    SEND(MESSAGE_SELECTED, .character.id = SELF);
    assert_int_equal(wr_client_gold(stage.client, "bank"), 0);
}

TEST(a_door_is_known_by_its_name)
{
    SEND(MESSAGE_DOOR, .door = {{1, 2, 3, 4}, false, "gate"});
    SEND(MESSAGE_DOOR, .door.name = "hatch");
    SEND(MESSAGE_DOOR, .door = {{1, 2, 3, 4}, true, "gate"});
    size_t count;
    const struct wr_door *doors = wr_client_doors(stage.client, &count);
    assert_true(count == 2 && doors[0].open && !doors[1].open);
    assert_true(doors->left == 1 && doors->top == 2 && doors->right == 3 && doors->bottom == 4);
}

static void learn_everything(void)
{
    stage.now_us = 99;
    SEND(MESSAGE_GOLD, .gold = {5, "bag"});
    SEND(MESSAGE_PROGRESS, .progress = {3, 450, 900});
    SEND(MESSAGE_LIGHT, .light = {200, 420, 2500});
    SEND(MESSAGE_DOOR, .door.name = "gate");
    SEND(MESSAGE_REGION, .region = "inn");
    SEND(MESSAGE_BANK, .bank = {true, 30});
    SEND(MESSAGE_MENU, .menu.id = 1);
    SEND(MESSAGE_TRADE, .trade.state = TRADE_OPEN);
    assert_events("gold, progress, light, door, region, bank, menu, trade");
    assert_string_equal(wr_client_region(stage.client), "inn");
    assert_int_equal(wr_client_bank(stage.client)->slots, 30);
}

static void assert_map_forgotten(void)
{
    size_t count;
    assert_null(wr_client_doors(stage.client, &count));
    assert_string_equal(wr_client_region(stage.client), "");
    assert_null(wr_client_bank(stage.client));
    assert_null(wr_client_menu(stage.client));
    assert_null(wr_client_trade(stage.client));
}

TEST(a_transition_forgets_what_was_of_the_map_and_keeps_the_light_and_the_progress)
{
    learn_everything();
    SEND(MESSAGE_TRANSITION, .transition.instance = 10);
    assert_map_forgotten();
    const struct wr_light *light = wr_client_light(stage.client);
    assert_true(light->level == 200 && light->minute == 420 && light->since_us == 99);
    const struct wr_progress *progress = wr_client_progress(stage.client);
    assert_true(progress->experience == 450 && progress->next_experience == 900);
    assert_int_equal(wr_client_gold(stage.client, "bag"), 5);
}

TEST(a_new_connection_forgets_everything_and_even_half_a_menu)
{
    learn_everything();
    SEND(MESSAGE_MENU, .menu.choice_count = 2);
    wr_client_open(stage.client);
    assert_map_forgotten();
    assert_true(!wr_client_light(stage.client) && !wr_client_progress(stage.client));
    assert_int_equal(wr_client_gold(stage.client, "bag"), 0);
    SEND(MESSAGE_MENU, .menu.id = 1);
    assert_events("closed lost, menu");
}

TEST(casts_hits_notices_and_the_games_messages_are_passed_on)
{
    SEND(MESSAGE_CASTING, .casting = {SELF, BOB, 30, "bolt"});
    assert_true(stage.last.casting.target == BOB && stage.last.casting.ticks == 30);
    SEND(MESSAGE_CAST_ENDED, .cast_ended = {SELF, RESULT_INTERRUPTED, 6});
    assert_true(stage.last.cast_ended.caster == SELF && stage.last.cast_ended.flight_ticks == 6);
    SEND(MESSAGE_HIT, .hit = {SELF, BOB, -70, 30, "bolt"});
    assert_true(stage.last.hit.target == BOB && stage.last.hit.change == -70);
    SEND(MESSAGE_NOTICE, .notice = "Hello");
    SEND(MESSAGE_GAME, .game = {"dice", 3, "six"});
    assert_events("casting bolt, cast_ended interrupted, hit bolt, notice Hello, game dice=six");
}

TEST(a_menu_replaces_the_last_only_once_its_choices_have_come)
{
    SEND(MESSAGE_MENU, .menu.id = 1);
    SEND(MESSAGE_MENU, .menu = {2, BOB, 2, "Well?"});
    SEND(MESSAGE_CHOICE, .choice = "Buy");
    assert_events("menu");
    assert_int_equal(wr_client_menu(stage.client)->id, 1);

    SEND(MESSAGE_CHOICE, .choice = "Sell");
    assert_events("menu");
    const struct wr_menu *menu = wr_client_menu(stage.client);
    assert_true(menu->id == 2 && menu->speaker == BOB && menu->choice_count == 2);
    assert_string_equal(menu->text, "Well?");
    assert_string_equal(menu->choices[1], "Sell");
}

TEST(a_choice_closes_its_own_menu_and_no_other)
{
    SEND(MESSAGE_MENU, .menu.id = 2);
    wr_choose(stage.client, 1, 0);
    assert_non_null(wr_client_menu(stage.client));
    wr_choose(stage.client, 2, WR_CHOICE_CLOSE);
    assert_null(wr_client_menu(stage.client));
}

TEST(a_trade_is_shown_once_both_offers_have_come_and_only_while_it_is_open)
{
    SEND(MESSAGE_TRADE, .trade = {TRADE_INVITED, .partner = BOB});
    assert_null(wr_client_trade(stage.client));
    SEND(MESSAGE_TRADE, .trade = {TRADE_OPEN, .partner = BOB, .revision = 1});
    SEND(MESSAGE_TRADE, .trade = {TRADE_OPEN, RESULT_OK, BOB, 2, false, true, 25, 7, 2});
    SEND(MESSAGE_TRADE_ITEM, .item = {.id = PELT, .data_size = 1, .data = {7}, .theirs = true});
    assert_events("trade, trade");
    assert_int_equal(wr_client_trade(stage.client)->revision, 1);

    SEND(MESSAGE_TRADE_ITEM, .item.id = SWORD);
    const struct wr_trade *trade = wr_client_trade(stage.client);
    assert_true(trade->partner == BOB && trade->revision == 2);
    assert_true(!trade->mine.accepted && trade->mine.gold == 25 && trade->mine.item_count == 1);
    assert_true(trade->theirs.accepted && trade->theirs.gold == 7 && trade->theirs.item_count == 1);
    assert_true(trade->mine.items[0].id == SWORD && trade->theirs.items[0].data[0] == 7);
    assert_null(wr_client_item(stage.client, PELT));

    SEND(MESSAGE_TRADE, .trade = {.state = TRADE_ENDED, RESULT_CANCELLED, BOB});
    assert_events("trade, trade cancelled");
    assert_null(wr_client_trade(stage.client));
}

static void assert_last_is_a_fault(const struct message *message, unsigned times)
{
    for (unsigned i = 0; i < times; i++) {
        assert_int_equal(wr_client_state(stage.client), WR_STATE_WORLD);
        stage_send(message);
    }
    assert_events("closed bad_server");
    stage_enter(false);
}

TEST(a_server_that_miscounts_choices_or_offered_items_is_dropped)
{
    assert_last_is_a_fault(&(struct message){.type = MESSAGE_CHOICE}, 1);
    assert_last_is_a_fault(&(struct message){.type = MESSAGE_TRADE_ITEM}, 1);
    assert_last_is_a_fault(&(struct message){MESSAGE_MENU, .menu.choice_count = 1}, 2);
    assert_last_is_a_fault(&(struct message){MESSAGE_TRADE, .trade.item_count = 1}, 2);
    SEND(MESSAGE_TRADE, .trade.item_count = 2 * TRADE_ITEMS_MAX);
    assert_last_is_a_fault(&(struct message){.type = MESSAGE_TRADE_ITEM}, TRADE_ITEMS_MAX + 1);
}

TEST(a_server_cannot_name_doors_or_purses_without_bound)
{
    struct message door = {.type = MESSAGE_DOOR}, gold = {.type = MESSAGE_GOLD};
    for (int i = 0; i <= WR_DOORS_MAX; i++) {
        snprintf(door.door.name, sizeof door.door.name, "%d", i);
        stage_send(&door);
        assert_int_equal(wr_client_state(stage.client) == WR_STATE_CLOSED, i == WR_DOORS_MAX);
    }
    stage_enter(false);
    for (int i = 0; i <= WR_PURSES_MAX; i++) {
        snprintf(gold.gold.container, sizeof gold.gold.container, "%d", i);
        stage_send(&gold);
        assert_int_equal(wr_client_state(stage.client) == WR_STATE_CLOSED, i == WR_PURSES_MAX);
    }
}

#define STAGED(test) cmocka_unit_test_setup_teardown(test, enter, stage_free)

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGED(each_action_sends_its_arguments_and_returns_its_sequence),
        STAGED(an_action_that_the_server_would_find_malformed_is_not_sent),
        STAGED(a_repeated_item_replaces_its_count_its_container_and_its_data),
        STAGED(gold_is_kept_by_container_until_a_character_is_selected),
        STAGED(a_door_is_known_by_its_name),
        STAGED(a_transition_forgets_what_was_of_the_map_and_keeps_the_light_and_the_progress),
        STAGED(a_new_connection_forgets_everything_and_even_half_a_menu),
        STAGED(casts_hits_notices_and_the_games_messages_are_passed_on),
        STAGED(a_menu_replaces_the_last_only_once_its_choices_have_come),
        STAGED(a_choice_closes_its_own_menu_and_no_other),
        STAGED(a_trade_is_shown_once_both_offers_have_come_and_only_while_it_is_open),
        STAGED(a_server_that_miscounts_choices_or_offered_items_is_dropped),
        STAGED(a_server_cannot_name_doors_or_purses_without_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
