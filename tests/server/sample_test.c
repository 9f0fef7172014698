/* The sample game as a newcomer meets it. game/sample_test.c has the rest of it. */
#include <string.h>

#include "core/base/text.h"
#include "core/space/position.h"
#include "tests/server/manual.h"
#include "tests/server/player.h"

enum { QUEST_WOLVES = 3, QUEST_GOLD = 25, WOLF_EXPERIENCE = 10, STEPS_MAX = 1000 };

static void start(void)
{
    TEXT_COPY(server.world, SOURCE_DIR "/examples/world");
    server_start(2, NULL);
}

static void stop_without_complaint(void)
{
    assert_int_equal(server_figure("script_errors"), 0);
    server_stop();
    const char *log = stream_text(&server.process.err);
    if (strstr(log, " error: ")) fail_msg("%s", log);
}

static struct position position_of(const struct player *player, const struct wr_entity *entity)
{
    struct wr_position at = wr_entity_position(entity, wr_view_tick(player->client));
    return (struct position){at.x, at.y, at.z};
}

static bool is_dead(const struct wr_entity *entity)
{
    return entity->health_max > 0 && entity->health == 0;
}

/* NULL if none that lives is in view. */
static const struct wr_entity *nearest(const struct player *player, const char *type)
{
    struct position here = position_of(player, wr_view_self(player->client));
    const struct wr_entity *found = NULL;
    uint64_t least = UINT64_MAX;
    uint32_t cursor = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(player->client, &cursor));) {
        uint64_t distance = position_distance_squared(here, position_of(player, entity));
        if (strcmp(entity->type, type) != 0 || is_dead(entity) || distance >= least) continue;
        found = entity;
        least = distance;
    }
    return found;
}

static uint32_t count_of(const struct player *player, const char *type)
{
    size_t count;
    const struct wr_item *items = wr_client_items(player->client, &count);
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++)
        if (strcmp(items[i].type, type) == 0) total += items[i].count;
    return total;
}

/* A handler's writes may still be on their way, and then the server asks for patience. */
static const struct wr_menu *talk_to_warden(struct player *player)
{
    AWAIT(nearest(player, "warden"));
    uint64_t warden = nearest(player, "warden")->id;
    unsigned result = WR_BUSY;
    AWAIT((result = player_answer(player, wr_interact(player->client, warden), WR_EVENT_OUTCOME)) !=
          WR_BUSY);
    assert_int_equal(result, WR_OK);
    return wr_client_menu(player->client);
}

static unsigned choose_first(struct player *player, uint16_t menu)
{
    return player_answer(player, wr_choose(player->client, menu, 0), WR_EVENT_OUTCOME);
}

static uint16_t agree_with_warden(struct player *player, const char *choice)
{
    const struct wr_menu *menu = talk_to_warden(player);
    assert_non_null(menu);
    assert_string_equal(menu->choices[0], choice);
    uint16_t id = menu->id;
    assert_int_equal(choose_first(player, id), WR_OK);
    return id;
}

static void await_frame(struct player *player)
{
    player_answer(player, wr_check_view(player->client), WR_EVENT_VIEW_CHECKED);
}

/* One step of a hunt, whatever the wolves have done since the last. */
static void hunt(struct player *player)
{
    struct wr_client *client = player->client;
    await_frame(player);
    if (is_dead(wr_view_self(client))) {
        player_answer(player, wr_revive(client), WR_EVENT_TRANSITION);
        AWAIT(player->snapshot_size > 0);
    }
    AWAIT(nearest(player, "wolf"));
    const struct wr_entity *wolf = nearest(player, "wolf");
    struct position at = position_of(player, wolf);
    unsigned ended = player->events[WR_EVENT_CAST_ENDED];
    if (player_answer(player, wr_cast(client, wolf->id, "firebolt"), WR_EVENT_OUTCOME) == WR_OK)
        AWAIT(player->events[WR_EVENT_CAST_ENDED] > ended);
    else
        assert_true(wr_go_to(client, at.x, at.y) >= 0);
}

static void kill_wolves(struct player *player, uint64_t count)
{
    for (int step = 0; wr_client_progress(player->client)->experience < count * WOLF_EXPERIENCE;
         step++) {
        assert_true(step < STEPS_MAX);
        hunt(player);
    }
}

static struct player *join(int (*log_in)(struct wr_client *, const char *, const char *))
{
    struct player *player = player_connect();
    assert_int_equal(
        player_answer(player, log_in(player->client, "ann", "correct-horse"), WR_EVENT_LOGGED_IN),
        WR_OK);
    player_play(player, "Ann");
    return player;
}

TEST(a_new_account_earns_the_reward_once_and_keeps_it_over_a_restart)
{
    start();
    struct player *ann = join(wr_register);
    agree_with_warden(ann, "Yes, I will.");
    assert_null(talk_to_warden(ann));
    player_go_to(ann, 39, 15);
    player_enter(ann, "field");
    kill_wolves(ann, QUEST_WOLVES);
    player_go_to(ann, 0, 20);
    player_enter(ann, "town");
    player_go_to(ann, 21, 15);

    uint64_t gold = wr_client_gold(ann->client, "bag") + QUEST_GOLD;
    assert_int_equal(count_of(ann, "cloak"), 0);
    uint16_t menu = agree_with_warden(ann, "Take the reward.");
    assert_int_equal(choose_first(ann, menu), WR_EXPIRED);
    assert_int_equal(count_of(ann, "cloak"), 1);
    assert_int_equal(wr_client_gold(ann->client, "bag"), gold);
    stop_without_complaint();

    start();
    ann = join(wr_login);
    assert_null(talk_to_warden(ann));
    assert_int_equal(count_of(ann, "cloak"), 1);
    assert_int_equal(wr_client_gold(ann->client, "bag"), gold);
    assert_int_equal(wr_client_progress(ann->client)->level, 3);
    assert_view_exact(ann);
    stop_without_complaint();
}

/* Plays the page's next session on a server of its own run. */
static const char *play_next_session(FILE *page)
{
    struct code_block block;
    do assert_true(manual_next_block(page, &block));
    while (strcmp(block.language, "console") != 0);
    start();
    const char *printed = manual_play(&block);
    stop_without_complaint();
    for (const char *at = printed; (at = strstr(at, " result=")); at++)
        if (strncmp(at, " result=ok", strlen(" result=ok")) != 0) fail_msg("%s", printed);
    return printed;
}

TEST(nothing_is_refused_in_the_sessions_of_the_readme)
{
    FILE *page = fopen(SOURCE_DIR "/README.md", "re");
    assert_non_null(page);
    assert_non_null(strstr(play_next_session(page), "spell=firebolt"));
    const char *printed = play_next_session(page);
    assert_non_null(strstr(printed, "wolf_hunt=0"));
    assert_non_null(strstr(printed, "type=potion count=3 container=bag"));
    fclose(page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(a_new_account_earns_the_reward_once_and_keeps_it_over_a_restart),
        SERVER_TEST(nothing_is_refused_in_the_sessions_of_the_readme),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
