/* The verbs for players and support, through `worldring admin`. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tests/server/folders.h"
#include "tests/server/player.h"

#define ADMIN(status, ...) run_expecting(status, WORDS("admin", __VA_ARGS__, "--data", server.data))

static const char *id_text(uint64_t id)
{
    static char text[24];
    snprintf(text, sizeof text, "%" PRIu64, id);
    return text;
}

static unsigned log_in(const char *password)
{
    struct player *player = player_connect();
    return player_answer(player, wr_login(player->client, "ada", password), WR_EVENT_LOGGED_IN);
}

TEST(players_are_listed_moved_spoken_to_and_kicked)
{
    server_start(2, NULL);
    struct player *ada = player_join("Ada"), *bo = player_join("Bo");
    ADMIN(0, "teleport", "ada", "field", "--x", "20", "--y", "30");
    AWAIT(strcmp(player_map(ada)->name, "field") == 0 && ada->snapshot_size > 0);
    assert_stands(ada, "field", 20, 30);
    ADMIN(1, "teleport", "Ada", "field", "--x", "20");
    assert_said("give both x and y");

    assert_includes(ADMIN(0, "players", "--json"), "{\"count\":2,\"players\":[{\"name\":\"Ada\"");
    assert_includes(ADMIN(0, "players", "--limit", "1", "--json"), "[20,30]}],\"truncated\":true");
    assert_includes(ADMIN(0, "players", "--map", "town", "--json"),
                    "{\"count\":1,\"players\":[{\"name\":\"Bo\"");
    assert_includes(ADMIN(0, "players", "--matching", "D", "--json"), "{\"count\":1,");
    assert_includes(ADMIN(0, "players", "--state", "lobby", "--json"), "{\"count\":0,");

    ADMIN(0, "announce", "Back in <b>five</b>");
    AWAIT(strstr(ada->heard, "Back in <b>five</b>") && strstr(bo->heard, "five"));
    assert_includes(ADMIN(0, "kick", "Bo", "--json"), "\"was_online\":true");
    assert_closed(bo, WR_CLOSE_KICKED);
    ADMIN(1, "kick", "Cy");
    assert_said("no character is called \"Cy\"");
    assert_plays_on(ada);
}

TEST(a_ban_survives_a_restart_and_an_export_and_the_client_says_why)
{
    server_start(2, NULL);
    struct player *ada = player_join("Ada");
    char account[32];
    snprintf(account, sizeof account, "account:%" PRIu64, wr_client_session(ada->client)->account);
    ADMIN(1, "ban", "Ada", "--for", "3");
    assert_said("for must be like");
    ADMIN(1, "ban", "account:77");
    assert_said("no account is found");
    ADMIN(0, "ban", account, "--for", "3d", "--reason", "gold selling");
    assert_closed(ada, WR_CLOSE_BANNED);
    server_stop();

    struct path lines = scratch_path("export.jsonl");
    RUN_TOOL(0, "export", lines.text, "--data", server.data);
    snprintf(server.data, sizeof server.data, "%.500s", scratch_path("imported").text);
    RUN_TOOL(0, "import", lines.text, "--data", server.data);
    server_start(2, NULL);
    assert_includes(ADMIN(0, "character", "Ada", "--json"), "Z\",\"reason\":\"gold selling\"}");
    server.surroundings.input = "guest 41646100000000000000000000000000\n";
    assert_includes(run_expecting(1, WORDS("client", server.address)),
                    "banned for another 3 days: gold selling");
    server.surroundings.input = NULL;
    ADMIN(0, "unban", "Ada");
    assert_plays_on(player_join("Ada"));
}

TEST(a_password_is_reset_to_one_given_or_drawn_and_neither_is_logged)
{
    server_start(1, NULL);
    struct player *ada = player_connect();
    player_answer(ada, wr_register(ada->client, "ada", "first word"), WR_EVENT_LOGGED_IN);
    player_play(ada, "Zed");
    server.surroundings.input = "second word\n";
    ADMIN(0, "reset-password", "Zed", "--password");
    server.surroundings.input = NULL;
    assert_closed(ada, WR_CLOSE_KICKED);
    assert_int_equal(log_in("first word"), WR_BAD_CREDENTIALS);
    assert_int_equal(log_in("second word"), WR_OK);

    json_t *answer = json_loads(ADMIN(0, "reset-password", "password:ADA", "--json"), 0, NULL);
    const char *drawn = json_string_value(json_object_get(answer, "password"));
    assert_int_equal(log_in(drawn), WR_OK);
    char *audit = file_text(scratch_match("data/*audit.jsonl").text);
    assert_includes(audit, "reset-password");
    const char *logs[] = {audit, stream_text(&server.process.err)};
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        assert_false(strstr(logs[i], drawn) || strstr(logs[i], "second word"));
    free(audit);
    json_decref(answer);

    player_join("Guest");
    ADMIN(1, "reset-password", "Guest");
    assert_said("has no password");
}

TEST(an_item_is_granted_found_and_destroyed_with_its_renamed_bearer)
{
    server_start(2, NULL);
    struct player *ada = player_join("Ada");
    size_t count;
    char type[WR_LABEL_BYTES_MAX + 1];
    snprintf(type, sizeof type, "%s", wr_client_items(ada->client, &count)->type);
    uint64_t dropped = player_drop(ada);
    assert_includes(ADMIN(0, "item", id_text(dropped), "--json"),
                    "\"place\":\"map\",\"owner\":null,\"map\":\"town\",\"tile\":[8,8]");
    json_t *answer = json_loads(ADMIN(0, "grant", "Ada", type, "--json"), 0, NULL);
    const char *granted = json_string_value(
        json_object_get(json_array_get(json_object_get(answer, "stacks"), 0), "id"));
    AWAIT(player_carries(ada, strtoull(granted, NULL, 10)));
    ADMIN(1, "grant", "Ada", type, "--count", "120");
    assert_said("the bag has no room for 120");
    ADMIN(1, "grant", "Ada", "moon");
    assert_said("no item type \"moon\"");
    const char *shown = ADMIN(0, "character", "ada");
    assert_includes(shown, granted);
    assert_includes(shown, "playing");

    ADMIN(0, "rename", "Ada", "Zo\xc3\xab");
    assert_closed(ada, WR_CLOSE_KICKED);
    assert_includes(ADMIN(0, "item", granted, "--json"),
                    "\"owner_name\":\"Zo\\u00EB\",\"container\":\"bag\"");
    ADMIN(1, "delete", "Zo\xc3\xab");
    assert_said("--yes");
    assert_includes(ADMIN(0, "delete", "Zo\xc3\xab", "--yes"), granted);
    ADMIN(1, "item", granted);
    assert_said("no item has that id");
    ADMIN(0, "item", id_text(dropped));
    RUN_TOOL(0, "verify", server.data);
    json_decref(answer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(players_are_listed_moved_spoken_to_and_kicked),
        SERVER_TEST(a_ban_survives_a_restart_and_an_export_and_the_client_says_why),
        SERVER_TEST(a_password_is_reset_to_one_given_or_drawn_and_neither_is_logged),
        SERVER_TEST(an_item_is_granted_found_and_destroyed_with_its_renamed_bearer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
