/* What scripts rely on: exit statuses, statistics, and the command-line client. */
#include <string.h>

#include "core/base/text.h"
#include "tests/server/player.h"

static void assert_has(const char *text, const char *part)
{
    if (!strstr(text, part)) fail_msg("no '%s' in: %s", part, text);
}

TEST(every_command_that_is_listed_has_help)
{
    char list[1024];
    TEXT_COPY(list, run_expecting(0, WORDS("--help")));
    assert_has(list, "\n  serve ");
    for (const char *line = list; (line = strstr(line, "\n  ")); line++) {
        char command[32], usage[64];
        assert_int_equal(sscanf(line, "%31s", command), 1);
        snprintf(usage, sizeof usage, "Usage: worldring %s", command);
        assert_has(run_expecting(0, WORDS(command, "--help")), usage);
        assert_string_equal(stream_text(&server.other.err), "");
    }
}

TEST(wrong_usage_exits_with_two_and_explains_on_standard_error)
{
    const char *const *const mistakes[] = {
        WORDS(NULL),
        WORDS("dance"),
        WORDS("serve", "--dance"),
        WORDS("serve", "--cores"),
        WORDS("serve", "--set", "cores"),
        WORDS("client", "--dance"),
        WORDS("check"),
        WORDS("ticket"),
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        assert_string_equal(run_expecting(2, mistakes[i]), "");
        assert_string_not_equal(stream_text(&server.other.err), "");
    }
}

static json_int_t figure(const json_t *object, const char *name)
{
    assert_true(json_is_integer(json_object_get(object, name)));
    return json_integer_value(json_object_get(object, name));
}

/* Two in town with an item on the ground, and one in a dungeon. */
static void start_with_three(struct player *players[3])
{
    server_start(3, NULL);
    players[0] = player_join("Ada");
    players[1] = player_join("Bob");
    players[2] = player_join("Cyd");
    player_drop(players[1]);
    player_enter(players[2], "dungeon");
    for (size_t i = 0; i < 3; i++) assert_view_exact(players[i]);
}

TEST(the_totals_are_the_sums_of_the_shards_and_match_what_clients_did)
{
    struct player *players[3];
    start_with_three(players);
    const json_t *report = server_report(SIGUSR1);
    assert_int_equal(json_array_size(report), 1);
    json_t *total = json_object_get(json_array_get(report, 0), "total"), *value;
    const json_t *shards = json_object_get(json_array_get(report, 0), "shards");
    assert_int_equal(json_array_size(shards), 3);

    const char *name;
    json_object_foreach(total, name, value)
    {
        if (strstr(name, "sector_entities_m") || strstr(name, "load_permille")) continue;
        json_int_t sum = 0;
        for (size_t i = 0; i < 3; i++) sum += figure(json_array_get(shards, i), name);
        assert_int_equal(json_integer_value(value), sum);
    }
    assert_int_equal(figure(total, "players"), 3);
    assert_int_equal(figure(total, "connections"), 3);
    assert_int_equal(figure(total, "item_moves"), 1);
    assert_int_equal(figure(total, "transitions"), 4);
    assert_int_equal(figure(total, "sector_entities_max"), 3);

    int64_t sent = 0, received = 0;
    for (size_t i = 0; i < 3; i++) {
        sent += (int64_t)wr_client_stats(players[i]->client)->bytes_sent;
        received += (int64_t)wr_client_stats(players[i]->client)->bytes_received;
    }
    assert_int_equal(figure(total, "bytes_in"), sent);
    AWAIT(server_figure("bytes_out") >= received);
}

TEST(the_lines_of_the_sectors_add_up_to_the_totals)
{
    struct player *players[3];
    start_with_three(players);
    const json_t *report = server_report(SIGUSR2);
    size_t sectors = json_array_size(report) - 1;
    json_int_t entities = 0, people = 0, items = 0;
    for (size_t i = 0; i < sectors; i++) {
        const json_t *line = json_array_get(report, i);
        assert_string_equal(json_string_value(json_object_get(line, "event")), "sector");
        entities += figure(line, "entities");
        people += figure(line, "players");
        items += figure(line, "items");
    }
    const json_t *total = json_object_get(json_array_get(report, sectors), "total");
    assert_int_equal(sectors, figure(total, "sectors"));
    assert_int_equal(entities, figure(total, "entities"));
    assert_int_equal(people, 3);
    assert_int_equal(items, 1);
}

TEST(the_time_of_a_tick_is_reported_by_phase)
{
    struct player *players[3];
    start_with_three(players);
    const json_t *phases = json_object_get(json_array_get(server_report(SIGUSR1), 0), "phases");
    const json_t *total = json_object_get(phases, "total");
    json_int_t sum_us = 0, ticks = figure(total, "ticks");
    for (const char *const *name = WORDS("input", "store", "step", "frames", "output", "kernel");
         *name; name++) {
        const json_t *phase = json_object_get(phases, *name);
        assert_int_equal(figure(phase, "ticks"), ticks);
        sum_us += figure(phase, "sum_us");
    }
    assert_true(ticks > 0 && figure(json_object_get(phases, "kernel"), "sum_us") > 0);
    assert_in_range(figure(total, "sum_us"), sum_us, sum_us + 6 * ticks);
}

TEST(a_piped_script_plays_the_sample_world)
{
    TEXT_COPY(server.world, SOURCE_DIR "/examples/world");
    server_start(2, NULL);
    server.surroundings.input = "register ada open sesame\n"
                                "play Ada Lovelace\n"
                                "goto field\n"
                                "enter field\n"
                                "goto 2 19\n"
                                "drop sword\n"
                                "reconnect\n"
                                "pickup sword\n"
                                "check\n";
    const char *rest = run_expecting(0, WORDS("client", server.address, "--json", "--quiet"));
    const char *const *expected =
        WORDS("logged_in", "Ada Lovelace", "Emberfall", "The Ashen Field", "\"x\":2.5", "item_gone",
              "logged_in", "outcome", "\"differences\":0", "logged_out");
    for (; *expected; expected++) {
        assert_has(rest, *expected);
        rest = strstr(rest, *expected);
    }
    assert_int_equal(server_figure("item_moves"), 2);
    assert_int_equal(server_figure("resumes"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(every_command_that_is_listed_has_help),
        SERVER_TEST(wrong_usage_exits_with_two_and_explains_on_standard_error),
        SERVER_TEST(the_totals_are_the_sums_of_the_shards_and_match_what_clients_did),
        SERVER_TEST(the_lines_of_the_sectors_add_up_to_the_totals),
        SERVER_TEST(the_time_of_a_tick_is_reported_by_phase),
        SERVER_TEST(a_piped_script_plays_the_sample_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
