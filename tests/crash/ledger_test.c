/* The auditor is seen to find what it looks for. */
#include <stdio.h>
#include <string.h>

#include "core/base/check.h"
#include "tests/crash/bots/ledger.h"
#include "tests/support/test.h"

enum { ADA = 1, BOB, SWORD, RING, ARROWS, NEW_STACK };

#define BAG(owner) ((struct place){PLACE_CHARACTER, owner, "bag"})
#define GROUND ((struct place){PLACE_MAP, 0, "field"})
#define IN_BAG(id, count, owner) ((struct holding){id, count, BAG(owner)})
#define GOLD(owner, count) ((struct holding){owner, count, {PLACE_CHARACTER, owner, PLACE_PURSE}})

#define ADAS_SWORD IN_BAG(SWORD, 1, ADA)
#define BOBS_SWORD IN_BAG(SWORD, 1, BOB)
#define LYING_RING ((struct holding){RING, 1, GROUND})
#define ALL_ARROWS IN_BAG(ARROWS, 10, ADA)
#define UNPAID GOLD(ADA, 100), GOLD(BOB, 100)
#define PAID GOLD(ADA, 130), GOLD(BOB, 70)

#define AUDIT(...)                                                                                 \
    audit((struct holding[]){__VA_ARGS__}, COUNT_OF(((struct holding[]){__VA_ARGS__})))
#define assert_counted(losses, duplicates)                                                         \
    (assert_int_equal(ledger.lost, losses), assert_int_equal(ledger.duplicated, duplicates))
#define LEDGER_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static struct ledger ledger;
static char last_finding[4 * HOLDING_TEXT_BYTES];

static void note(void *context, const char *finding)
{
    (void)context;
    snprintf(last_finding, sizeof last_finding, "%s", finding);
}

static int set_up(void **state)
{
    (void)state;
    ledger = (struct ledger){.complain = note};
    ledger_enter(&ledger, ADAS_SWORD, HOLDING_RELIC);
    ledger_enter(&ledger, LYING_RING, HOLDING_RELIC);
    ledger_enter(&ledger, ALL_ARROWS, HOLDING_STACK);
    ledger_enter(&ledger, GOLD(ADA, 100), HOLDING_PURSE);
    ledger_enter(&ledger, GOLD(BOB, 100), HOLDING_PURSE);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    ledger_free(&ledger);
    return 0;
}

static void audit(struct holding *holdings, uint32_t count)
{
    ledger_audit(&ledger, &(census){holdings, count, count}, "the store has");
}

static struct move *send_move(enum move_kind kind, const struct holding *after, size_t count)
{
    struct move *move = ledger_open(&ledger, kind);
    for (size_t i = 0; i < count; i++)
        move_change(move, ledger_find(&ledger, after[i].id), after[i].place, after[i].count);
    move->sent = true;
    return move;
}

static struct move *sell_sword(void)
{
    return send_move(MOVE_TRADE, (struct holding[]){BOBS_SWORD, PAID}, 3);
}

static struct move *reach_for_ring(uint64_t who)
{
    return send_move(MOVE_PICK_UP, &IN_BAG(RING, 1, who), 1);
}

static struct move *split_arrows(void)
{
    return send_move(MOVE_SPLIT, (struct holding[]){IN_BAG(ARROWS, 7, ADA), IN_BAG(0, 3, ADA)}, 2);
}

TEST(a_confirmed_trade_that_is_there_passes)
{
    ledger_confirm(&ledger, sell_sword());
    AUDIT(BOBS_SWORD, LYING_RING, ALL_ARROWS, PAID);
    assert_counted(0, 0);
    assert_int_equal(ledger.confirmed, 1);
}

TEST(a_missing_item_is_lost_and_named)
{
    AUDIT(LYING_RING, ALL_ARROWS, UNPAID);
    assert_counted(1, 0);
    assert_string_equal(last_finding, "lost: item 3: the ledger had 1 in \"bag\" of character 1, "
                                      "and the store has nothing");
}

TEST(an_item_in_two_places_is_duplicated_whichever_is_found_first)
{
    AUDIT(ADAS_SWORD, BOBS_SWORD, LYING_RING, ALL_ARROWS, UNPAID);
    assert_counted(0, 1);
    AUDIT(BOBS_SWORD, ADAS_SWORD, LYING_RING, ALL_ARROWS, UNPAID);
    assert_counted(0, 2);
    assert_non_null(strstr(last_finding, "the store has 1 in \"bag\" of character 2"));
}

TEST(a_confirmed_move_that_was_undone_is_lost)
{
    ledger_confirm(&ledger, reach_for_ring(BOB));
    AUDIT(ADAS_SWORD, LYING_RING, ALL_ARROWS, UNPAID);
    assert_counted(1, 0);
}

TEST(gold_that_is_short_is_lost_and_gold_that_is_over_is_duplicated)
{
    AUDIT(ADAS_SWORD, LYING_RING, ALL_ARROWS, GOLD(ADA, 99), GOLD(BOB, 100));
    assert_counted(1, 0);
    AUDIT(ADAS_SWORD, LYING_RING, ALL_ARROWS, GOLD(ADA, 100), GOLD(BOB, 101));
    assert_counted(1, 1);
}

TEST(an_unconfirmed_trade_may_be_wholly_there_or_not_at_all)
{
    sell_sword();
    AUDIT(ADAS_SWORD, LYING_RING, ALL_ARROWS, UNPAID);
    sell_sword();
    AUDIT(BOBS_SWORD, LYING_RING, ALL_ARROWS, PAID);
    assert_counted(0, 0);
    assert_int_equal(ledger.unconfirmed, 2);
    assert_int_equal(ledger.unconfirmed_applied, 1);
}

TEST(half_of_an_unconfirmed_trade_is_found)
{
    sell_sword();
    AUDIT(BOBS_SWORD, LYING_RING, ALL_ARROWS, UNPAID);
    assert_counted(1, 0);
}

TEST(what_an_audit_has_seen_must_stay)
{
    reach_for_ring(ADA);
    AUDIT(ADAS_SWORD, IN_BAG(RING, 1, ADA), ALL_ARROWS, UNPAID);
    AUDIT(ADAS_SWORD, LYING_RING, ALL_ARROWS, UNPAID);
    assert_counted(1, 0);
}

TEST(a_move_that_was_refused_or_never_sent_may_not_be_there)
{
    ledger_refuse(&ledger, reach_for_ring(ADA));
    reach_for_ring(ADA)->sent = false;
    AUDIT(ADAS_SWORD, IN_BAG(RING, 1, ADA), ALL_ARROWS, UNPAID);
    assert_counted(1, 0);
}

TEST(only_one_of_two_rivals_may_be_confirmed)
{
    struct move *first = reach_for_ring(ADA), *second = reach_for_ring(BOB);
    ledger_confirm(&ledger, first);
    assert_counted(0, 0);
    ledger_confirm(&ledger, second);
    assert_counted(0, 1);
}

TEST(an_unconfirmed_rival_cannot_take_from_a_confirmed_one)
{
    reach_for_ring(BOB);
    ledger_confirm(&ledger, reach_for_ring(ADA));
    AUDIT(ADAS_SWORD, IN_BAG(RING, 1, BOB), ALL_ARROWS, UNPAID);
    assert_counted(1, 0);
}

TEST(an_unconfirmed_split_explains_a_new_stack_only_if_the_old_has_shrunk)
{
    split_arrows();
    AUDIT(ADAS_SWORD, LYING_RING, ALL_ARROWS, IN_BAG(NEW_STACK, 3, ADA), UNPAID);
    assert_counted(0, 1);
    split_arrows();
    AUDIT(ADAS_SWORD, LYING_RING, IN_BAG(ARROWS, 7, ADA), UNPAID);
    assert_counted(1, 1);
    split_arrows();
    AUDIT(ADAS_SWORD, LYING_RING, IN_BAG(ARROWS, 7, ADA), IN_BAG(NEW_STACK, 3, ADA), UNPAID);
    assert_counted(1, 1);
    assert_int_equal(ledger_find(&ledger, NEW_STACK)->holding.count, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LEDGER_TEST(a_confirmed_trade_that_is_there_passes),
        LEDGER_TEST(a_missing_item_is_lost_and_named),
        LEDGER_TEST(an_item_in_two_places_is_duplicated_whichever_is_found_first),
        LEDGER_TEST(a_confirmed_move_that_was_undone_is_lost),
        LEDGER_TEST(gold_that_is_short_is_lost_and_gold_that_is_over_is_duplicated),
        LEDGER_TEST(an_unconfirmed_trade_may_be_wholly_there_or_not_at_all),
        LEDGER_TEST(half_of_an_unconfirmed_trade_is_found),
        LEDGER_TEST(what_an_audit_has_seen_must_stay),
        LEDGER_TEST(a_move_that_was_refused_or_never_sent_may_not_be_there),
        LEDGER_TEST(only_one_of_two_rivals_may_be_confirmed),
        LEDGER_TEST(an_unconfirmed_rival_cannot_take_from_a_confirmed_one),
        LEDGER_TEST(an_unconfirmed_split_explains_a_new_stack_only_if_the_old_has_shrunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
