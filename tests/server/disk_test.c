/* A disk that fills, fails or loses power under the server. */
#include <errno.h>
#include <string.h>

#include "tests/crash/disk/files.h"
#include "tests/server/folders.h"
#include "tests/server/weak_disk.h"

enum { MIB = 1 << 20 };

#define RESERVE WORDS("storage.reserve_mib=16")
#define SERVE                                                                                      \
    WORDS("serve", "--listen=127.0.0.1:0", "--world", server.world, "--data", server.data,         \
          "--set=storage.reserve_mib=0")

static void leave_free(json_int_t free_bytes, const char *health)
{
    disk_claim_free(&weak_disk, (uint64_t)free_bytes);
    const json_t *line = json_array_get(server_report(SIGUSR1), 0);
    assert_string_equal(json_string_value(json_object_get(line, "health")), health);
    assert_int_equal(json_integer_value(json_object_get(line, "disk_free_bytes")), free_bytes);
}

static void assert_logged(struct process *process, const char *text)
{
    const char *log = stream_text(&process->err);
    if (!strstr(log, text)) fail_msg("'%s' is not in the log:\n%s", text, log);
}

TEST(health_follows_the_free_disk_on_an_idle_server)
{
    server_start(1, RESERVE);
    leave_free(16 * MIB, "ok");
    leave_free(15 * MIB, "disk_low");
    leave_free(4 * MIB, "disk_low");
    leave_free(3 * MIB, "disk_full");
    leave_free(64 * MIB, "ok");
}

static void assert_refused(struct player *ada, struct player *bob, uint64_t item)
{
    trade_prepare(ada, bob, item);
    trade_conclude(bob);
    assert_string_equal(wr_result_name(trade_result(ada)), "disk_full");
    assert_string_equal(wr_result_name(trade_result(bob)), "disk_full");
    unsigned result = player_answer(bob, wr_enter_map(bob->client, "field"), WR_EVENT_TRANSITION);
    assert_string_equal(wr_result_name(result), "disk_full");
    assert_string_equal(player_map(bob)->name, "town");
    assert_true(player_carries(ada, item) && !player_carries(bob, item));
    assert_view_exact(bob);
}

TEST(a_full_disk_refuses_a_trade_and_a_transfer_and_keeps_what_came_before)
{
    server_start(2, RESERVE);
    struct player *ada = player_join("Ada"), *bob = player_join("Bob");
    uint64_t given = player_drop(ada), kept = first_item(ada);
    player_pick_up(bob, given);

    leave_free(8 * MIB, "disk_low");
    assert_refused(ada, bob, kept);
    server_await_log("free disk is below the reserve");
    leave_free(0, "disk_full");
    assert_refused(ada, bob, kept);

    server_kill();
    assert_true(disk_mend(&weak_disk) && disk_cut_power(&weak_disk, NULL));
    server_start(2, RESERVE);
    ada = player_join("Ada"), bob = player_join("Bob");
    assert_int_equal(player_item_count(ada), STARTING_ITEMS - 1);
    assert_int_equal(player_item_count(bob), STARTING_ITEMS + 1);
    assert_true(player_carries(ada, kept) && player_carries(bob, given));
    assert_string_equal(player_map(bob)->name, "town");
}

TEST(freeing_space_lets_trades_and_transfers_go_on_without_a_restart)
{
    server_start(2, RESERVE);
    struct player *ada = player_join("Ada"), *bob = player_join("Bob");
    uint64_t item = first_item(ada);
    leave_free(0, "disk_full");
    assert_refused(ada, bob, item);

    leave_free(64 * MIB, "ok");
    trade_prepare(ada, bob, item);
    trade_conclude(bob);
    assert_int_equal(trade_result(bob), WR_OK);
    assert_true(player_carries(bob, item));
    player_enter(bob, "field");
}

TEST(a_disk_that_fills_without_warning_stops_the_server_with_the_cause)
{
    server_start(1, NULL);
    struct player *ada = player_join("Ada");
    uint64_t item = first_item(ada);
    disk_fill(&weak_disk);
    assert_true(wr_drop(ada->client, item) >= 0);
    assert_exits(&server.process, EXIT_FAILURE);
    assert_logged(&server.process, "stopping, since the store cannot write");
    assert_logged(&server.process, strerror(ENOSPC));
    assert_closed(ada, WR_CLOSE_LOST);
    assert_int_equal(ada->events[WR_EVENT_OUTCOME], 0);

    run_expecting(EXIT_FAILURE, SERVE);
    assert_logged(&server.other, strerror(ENOSPC));

    assert_true(disk_mend(&weak_disk));
    server_start(1, NULL);
    assert_true(player_carries(player_join("Ada"), item));
}

TEST(a_new_store_survives_a_power_cut_at_each_sync_of_its_folder)
{
    int cuts = 0;
    for (bool held = true; held; cuts += held) {
        disk_arm(&weak_disk, (struct point){SITE_FOLDER, STEP_AFTER_SYNC}, cuts);
        process_start(&server.process, SERVE, server.surroundings);
        AWAIT((held = disk_holds(&weak_disk)) || *stream_text(&server.process.out) ||
              process_ended(&server.process));
        server_kill();
        assert_true(disk_mend(&weak_disk) && disk_cut_power(&weak_disk, NULL));
        server_start(1, NULL);
        server_kill();
        assert_true(files_remove(server.data));
        assert_int_equal(remove(scratch_path("data/checkpoint.socket").text), 0);
    }
    assert_true(cuts > 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WEAK_DISK_TEST(health_follows_the_free_disk_on_an_idle_server),
        WEAK_DISK_TEST(a_full_disk_refuses_a_trade_and_a_transfer_and_keeps_what_came_before),
        WEAK_DISK_TEST(freeing_space_lets_trades_and_transfers_go_on_without_a_restart),
        WEAK_DISK_TEST(a_disk_that_fills_without_warning_stops_the_server_with_the_cause),
        WEAK_DISK_TEST(a_new_store_survives_a_power_cut_at_each_sync_of_its_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
