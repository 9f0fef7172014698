/* Hubs on links in memory, and packets from a peer that is not one. */
#include "net/bus/hub.h"

#include <stdio.h>

#include "net/bus/switchboard.h"
#include "tests/support/test.h"

enum { HUBS = 3, SHARDS = 2 };

static struct switchboard *board;
static struct link *links[HUBS];
static struct hub *hubs[HUBS];
static uint64_t now_ms;

static void ignore_wake(void *context, uint32_t shard)
{
    (void)context, (void)shard;
}

static void run(uint64_t ms)
{
    for (uint64_t end_ms = now_ms + ms; now_ms < end_ms; now_ms += 5) {
        switchboard_set_time(board, now_ms);
        for (int i = 0; i < HUBS; i++) hub_run(hubs[i], (struct moment){now_ms, (int64_t)now_ms});
    }
}

static int set_up(void **state __attribute__((unused)))
{
    board = switchboard_new(1);
    now_ms = 0;
    for (uint32_t i = 0; i < HUBS; i++) {
        links[i] = switchboard_link(board);
        hubs[i] = hub_new(&(struct hub_options){SHARDS, i + 1, links[i], NULL, ignore_wake, NULL});
    }
    run(10);
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    for (int i = 0; i < HUBS; i++) {
        hub_free(hubs[i]);
        links[i]->close(links[i]);
    }
    switchboard_free(board);
    return 0;
}

static void publish(int hub, const char *text, struct stamp after)
{
    struct bulletin bulletin = {.kind = BULLETIN_LINE, .after = after};
    TEXT_COPY(bulletin.text, text);
    hub_publish(hubs[hub], 0, &bulletin);
    run(5);
}

static const char *stream(int hub, uint32_t shard)
{
    static char text[256];
    size_t size = 0;
    text[0] = '\0';
    for (struct bulletin each; hub_next(hubs[hub], shard, &each);) {
        const char *word = each.kind == BULLETIN_GAP      ? "gap"
                           : each.kind != BULLETIN_OUTAGE ? each.text
                           : each.values[0]               ? "down"
                                                          : "up";
        size += (size_t)snprintf(text + size, sizeof text - size, "%s ", word);
        assert_true(size < sizeof text);
    }
    return text;
}

TEST(a_bulletin_waits_for_the_one_that_it_follows_but_not_for_ever)
{
    switchboard_delay(links[0], 300, 300);
    publish(0, "first", (struct stamp){0});
    publish(1, "second", (struct stamp){1, 1});
    run(400);
    assert_string_equal(stream(2, 0), "first second ");
    assert_string_equal(stream(2, 1), "first second ");

    publish(1, "orphan", (struct stamp){99, 1});
    run(HUB_HOLD_MS / 2);
    assert_string_equal(stream(2, 0), "");
    run(HUB_HOLD_MS);
    assert_string_equal(stream(2, 0), "orphan ");
    assert_int_equal(hub_stats(hubs[2]).bus_holds_expired, 1);
}

TEST(a_loss_is_told_to_both_sides_even_if_nothing_follows_it)
{
    switchboard_cut(links[0], true);
    publish(0, "lost", (struct stamp){0});
    switchboard_cut(links[0], false);
    run(2 * HUB_BEAT_MS);
    assert_string_equal(stream(0, 0), "down lost up gap ");
    assert_string_equal(stream(1, 0), "gap ");
}

TEST(a_repeat_and_what_is_no_packet_are_passed_over)
{
    struct link *stranger = switchboard_link(board);
    struct datagram datagram;
    packet_encode(&(struct packet){PACKET_BULLETIN, 9,
                                   .bulletin = {BULLETIN_LINE, .text = "once", .stamp = {9, 1}}},
                  &datagram);
    stranger->send(stranger, &datagram);
    stranger->send(stranger, &datagram);
    while (datagram.size-- > 0) stranger->send(stranger, &datagram);
    run(10);
    assert_string_equal(stream(0, 0), "once ");
    assert_true(hub_stats(hubs[0]).bus_rejected > 50);
    stranger->close(stranger);
}

TEST(a_query_is_answered_to_its_asker_by_each_that_has_a_health)
{
    hub_set_health(hubs[1], 7, 100, 1);
    hub_query_health(hubs[0]);
    run(20);
    struct health answer;
    assert_false(hub_next_health(hubs[2], &answer));
    assert_true(hub_next_health(hubs[0], &answer));
    assert_true(answer.incarnation == 2 && answer.players == 7 && answer.capacity == 100 &&
                answer.status == 1);
    assert_false(hub_next_health(hubs[0], &answer));
}

#define HUB_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        HUB_TEST(a_bulletin_waits_for_the_one_that_it_follows_but_not_for_ever),
        HUB_TEST(a_loss_is_told_to_both_sides_even_if_nothing_follows_it),
        HUB_TEST(a_repeat_and_what_is_no_packet_are_passed_over),
        HUB_TEST(a_query_is_answered_to_its_asker_by_each_that_has_a_health),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
