/* backup, restore, verify, export and import, as an operator runs them. */
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/id.h"
#include "core/base/text.h"
#include "storage/rocks/source.h"
#include "tests/server/folders.h"
#include "tests/server/player.h"

enum { GOLD = 100, PLAYERS = 4, BACKUPS = 4 };

static const char trading_world[] =
    "{'starting_gold': 100, 'item_types': {'sword': {}, 'potion': {}, 'torch': {}},"
    " 'starting_items': [{'type': 'sword'}, {'type': 'potion'}, {'type': 'torch'}],"
    " 'maps': {'town': {'kind': 'town', 'width': 32, 'height': 32}}}";

static void act(struct player *player, int status)
{
    assert_int_equal(player_answer(player, status, WR_EVENT_OUTCOME), WR_OK);
}

static void trade(struct player *seller, struct player *buyer)
{
    size_t count;
    uint64_t item = wr_client_items(seller->client, &count)[0].id;
    act(seller, wr_trade_open(seller->client, player_id(buyer)));
    act(buyer, wr_trade_open(buyer->client, player_id(seller)));
    act(seller, wr_trade_offer(seller->client, 0, &item, 1));
    act(buyer, wr_trade_offer(buyer->client, 7, &item, 0));
    const struct wr_trade *shown;
    AWAIT((shown = wr_client_trade(seller->client)) && shown->theirs.gold == 7);
    uint32_t revision = shown->revision;
    act(seller, wr_trade_accept(seller->client, revision));
    act(buyer, wr_trade_accept(buyer->client, revision));
    AWAIT(player_carries(buyer, item) && !wr_client_trade(seller->client) &&
          !wr_client_trade(buyer->client));
}

/* Returns how many moves of an item were confirmed. Each raises that item's version. */
static unsigned play_round(struct player *const players[PLAYERS], unsigned round)
{
    trade(players[round % 2], players[1 - round % 2]);
    struct player *loser = players[2 + round % 2], *finder = players[3 - round % 2];
    uint64_t item = player_drop(loser);
    AWAIT(player_sees(finder, item));
    player_pick_up(finder, item);
    return 3;
}

struct holdings {
    int64_t items, moves, gold, incarnation;
};

static struct holdings holdings_of(const char *folder)
{
    struct holdings sum = {0};
    for (const char *at = RUN_TOOL(0, "export", "-", "--data", folder); *at;
         at = strchr(at, '\n') + 1) {
        json_t *line = json_loadb(at, strcspn(at, "\n"), 0, NULL);
        const char *kind = json_string_value(json_object_get(line, "kind"));
        if (strcmp(kind, "item") == 0) {
            sum.items++;
            sum.moves += json_integer_value(json_object_get(line, "version")) - 1;
        }
        sum.gold += json_integer_value(json_object_get(line, "value"));
        if (strcmp(kind, "server") == 0)
            sum.incarnation = json_integer_value(json_object_get(line, "incarnation"));
        json_decref(line);
    }
    return sum;
}

TEST(a_backup_under_trade_and_loot_holds_every_confirmed_move_from_one_moment)
{
    server_write_world(trading_world);
    server_start(2, WORDS("limits.messages_per_second=1000"));
    struct player *const players[PLAYERS] = {player_join("Ann"), player_join("Bob"),
                                             player_join("Cat"), player_join("Dan")};
    AWAIT(player_sees(players[0], player_id(players[1])));
    unsigned moves = play_round(players, 0), round = 1;
    for (unsigned i = 0; i < BACKUPS; i++) {
        struct path backup = scratch_path((char[]){(char)('a' + i), '\0'});
        unsigned before = moves;
        process_start(
            &server.other,
            WORDS("backup", backup.text, "--data", server.data, "--set=storage.reserve_mib=0"),
            server.surroundings);
        do moves += play_round(players, round++);
        while (!process_ended(&server.other));
        assert_exits(&server.other, 0);

        struct holdings held = holdings_of(backup.text);
        assert_int_equal(held.items, PLAYERS * STARTING_ITEMS);
        assert_int_equal(held.gold, PLAYERS * GOLD);
        assert_in_range(held.moves, before, moves);
    }
    assert_int_equal(holdings_of(server.data).moves, moves);
    assert_includes(RUN_TOOL(0, "verify", "--data", server.data, "--json"), "\"item\":12,");
    AWAIT(!path_exists(scratch_path("data/checkpoint-0").text));
}

TEST(a_restored_store_plays_on_and_makes_no_id_again)
{
    struct path backup = scratch_path("backup");
    server_start(1, NULL);
    uint64_t item = player_drop(player_join("Ann"));
    server_kill();
    uint64_t print = folder_fingerprint(server.data);
    RUN_TOOL(0, "backup", backup.text, "--data", server.data);
    RUN_TOOL(0, "verify", "--data", server.data);
    assert_int_equal(folder_fingerprint(server.data), print);
    server_start(1, NULL);
    uint64_t lost = player_id(player_join("Bob"));
    server_stop();

    print = folder_fingerprint(backup.text);
    TEXT_COPY(server.data, scratch_path("restored").text);
    RUN_TOOL(0, "verify", backup.text);
    RUN_TOOL(0, "restore", backup.text, "--data", server.data);
    server_start(1, NULL);
    struct player *bob = player_join("Bob");
    assert_true(id_incarnation(player_id(bob)) > id_incarnation(lost));
    AWAIT(player_sees(bob, item));
    player_pick_up(bob, item);

    RUN_TOOL(0, "restore", backup.text, "--data", scratch_path("exact").text, "--after", "77");
    assert_int_equal(holdings_of(scratch_path("exact").text).incarnation, 77);
    assert_int_equal(folder_fingerprint(backup.text), print);
}

TEST(a_start_clears_away_the_checkpoint_and_the_socket_of_a_killed_server)
{
    char error[PATH_BYTES];
    struct refusal why = {error, sizeof error};
    struct source source;
    server_start(1, NULL);
    assert_true(source_open(&source, server.data, why));
    server_kill();
    assert_false(source_held(&source, why));
    assert_true(path_exists(source.files));
    source_close(&source);
    server_start(1, NULL);
    assert_false(path_exists(source.files));
    RUN_TOOL(0, "verify", server.data);
}

TEST(no_command_makes_a_store_of_a_mistyped_folder_or_overwrites_anything)
{
    use_format_1();
    struct path typo = scratch_path("dta"), made = scratch_path("made"), backup = scratch_path("b");
    static const char *const readers[] = {"backup", "export", "repair"};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        RUN_TOOL(1, readers[i], made.text, "--data", typo.text);
        assert_said("No such file");
        RUN_TOOL(1, readers[i], made.text, "--data", server.folder);
        assert_said("holds no Worldring store");
        RUN_TOOL(1, readers[i], scratch_path("dta/x").text, "--data", server.data);
        RUN_TOOL(2, readers[i], "--data", server.data);
    }
    RUN_TOOL(1, "verify", typo.text);
    RUN_TOOL(1, "restore", server.data, "--data", made.text);
    assert_false(path_exists(typo.text) || path_exists(made.text));

    RUN_TOOL(0, "backup", backup.text, "--data", server.data);
    uint64_t print = folder_fingerprint(server.data) + folder_fingerprint(backup.text);
    RUN_TOOL(1, "backup", backup.text, "--data", server.data);
    assert_said("is not empty");
    RUN_TOOL(1, "backup", scratch_path("data/b").text, "--data", server.data);
    RUN_TOOL(1, "restore", backup.text, "--data", server.data);
    RUN_TOOL(1, "import", (FORMAT_1 "/export.jsonl"), "--data", server.data);
    RUN_TOOL(1, "export", scratch_path("data/CURRENT").text, "--data", server.data);
    RUN_TOOL(1, "serve", "--listen=127.0.0.1:0", "--world", server.world, "--data", backup.text);
    assert_said("is a backup");
    assert_int_equal(folder_fingerprint(server.data) + folder_fingerprint(backup.text), print);
}

TEST(a_killed_import_leaves_a_folder_that_every_command_refuses)
{
    struct path pipe = scratch_path("pipe");
    assert_int_equal(mkfifo(pipe.text, S_IRWXU), 0);
    FILE *writer = fopen(pipe.text, "r+e");
    process_start(&server.other, WORDS("import", pipe.text, "--data", server.data),
                  server.surroundings);
    AWAIT(path_exists(scratch_path("data/CURRENT").text));
    process_free(&server.other);
    fclose(writer);

    RUN_TOOL(1, "serve", "--listen=127.0.0.1:0", "--world", server.world, "--data", server.data);
    assert_said("unfinished work");
    RUN_TOOL(1, "verify", server.data);
    assert_said("unfinished work");
    RUN_TOOL(1, "restore", server.data, "--data", scratch_path("new").text);
    assert_said("unfinished work");
}

TEST(a_failed_import_names_the_line_and_leaves_nothing)
{
    server.surroundings.input = "{\"kind\":\"worldring\",\"format\":1}\n{\"kind\":\"item\"}\n";
    RUN_TOOL(1, "import", "-", "--data", server.data);
    assert_said("standard input:2: this item lacks version");
    assert_said("cut short");
    assert_false(path_exists(server.data));
}

static struct path backup_without_its_log(void)
{
    use_format_1();
    struct path backup = scratch_path("b");
    RUN_TOOL(0, "backup", backup.text, "--data", server.data);
    assert_int_equal(unlink(scratch_match("b/*.log").text), 0);
    return backup;
}

TEST(a_backup_that_has_lost_its_log_is_not_restored)
{
    struct path backup = backup_without_its_log(), restored = scratch_path("restored");
    RUN_TOOL(1, "verify", backup.text);
    assert_said("has changed since it was made");
    RUN_TOOL(1, "restore", backup.text, "--data", restored.text);
    assert_said("has changed since it was made");
    assert_false(path_exists(restored.text));
}

TEST(a_piped_export_that_fails_has_no_closing_line_for_an_import_to_trust)
{
    const char *printed = RUN_TOOL(1, "export", "-", "--data", backup_without_its_log().text);
    assert_said("has changed since it was made");
    assert_null(strstr(printed, "\"kind\":\"end\""));
}

TEST(a_repair_of_a_backup_tells_if_it_has_less_than_was_backed_up)
{
    struct path backup = backup_without_its_log(), whole = scratch_path("whole");
    assert_includes(RUN_TOOL(0, "repair", scratch_path("r").text, "--data", backup.text),
                    "it had 15 sound records, and has 14");
    RUN_TOOL(0, "backup", whole.text, "--data", server.data);
    assert_includes(RUN_TOOL(0, "repair", scratch_path("s").text, "--data", whole.text, "--json"),
                    "\"warnings\":0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(a_backup_under_trade_and_loot_holds_every_confirmed_move_from_one_moment),
        SERVER_TEST(a_restored_store_plays_on_and_makes_no_id_again),
        SERVER_TEST(a_start_clears_away_the_checkpoint_and_the_socket_of_a_killed_server),
        SERVER_TEST(no_command_makes_a_store_of_a_mistyped_folder_or_overwrites_anything),
        SERVER_TEST(a_killed_import_leaves_a_folder_that_every_command_refuses),
        SERVER_TEST(a_failed_import_names_the_line_and_leaves_nothing),
        SERVER_TEST(a_backup_that_has_lost_its_log_is_not_restored),
        SERVER_TEST(a_piped_export_that_fails_has_no_closing_line_for_an_import_to_trust),
        SERVER_TEST(a_repair_of_a_backup_tells_if_it_has_less_than_was_backed_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
