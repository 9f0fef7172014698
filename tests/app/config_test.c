#include <arpa/inet.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/commands.h"
#include "app/config_table.h"
#include "core/base/check.h"
#include "storage/text_file.h"
#include "tests/app/config_capture.h"
#include "tests/support/test.h"

#define KEY "0123456789abcdef0123456789abcdef"
#define OTHER_KEY "fedcba9876543210fedcba9876543210"

static char folder[] = "/tmp/worldring-config-XXXXXX";
static struct config config;
static const char *printed;

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int load(int argc, char **argv)
{
    capture_begin();
    int status = config_load(&config, argc, argv);
    printed = capture_end();
    return status;
}

#define LOAD(...) load(ARGUMENTS("serve", __VA_ARGS__))

static int load_ini(const char *text)
{
    write_file("etc/a.ini", text);
    return LOAD("--config", "etc/a.ini");
}

TEST(with_nothing_given_it_listens_on_loopback_and_admits_no_guests)
{
    assert_true(load(ARGUMENTS("serve")) == CONFIG_READY);
    const struct sockaddr_in *address = (const void *)&config.listen;
    assert_int_equal(ntohl(address->sin_addr.s_addr), INADDR_LOOPBACK);
    assert_int_equal(ntohs(address->sin_port), 7400);
    assert_false(config.game.guests || config.net.ticket_key[0]);
}

TEST(a_later_flag_beats_an_earlier_one_the_environment_and_the_file)
{
    write_file("etc/a.ini", "[server]\ncores = 1\ntick_hz = 10\nshutdown_seconds = 5\n");
    setenv("WORLDRING_SERVER_CORES", "2", 1);
    setenv("WORLDRING_SERVER_TICK_HZ", "30", 1);
    setenv("WORLDRING_SERVER_SHUTDOWN_SECONDS", "", 1);
    assert_true(LOAD("--cores=3", "--set", "server.cores=4", "--config=etc/a.ini") == CONFIG_READY);
    assert_int_equal(config.cores, 4);
    assert_int_equal(config.game.tick_hz, 30);
    assert_int_equal(config.shutdown_s, 5);
    assert_true(LOAD("--cores", "auto") == CONFIG_READY && config.cores == 0);
}

TEST(a_file_may_be_written_as_people_write_them)
{
    assert_true(load_ini("\xef\xbb\xbf; top\r\n[ Server ] # here\r\n  Tick-Hz = 50 # fast\r\n"
                         "\tsend_hz: 10\t; slow\r\n    data = \"/a #b\" # c\r\nworld=/w#1\r\n"
                         "[accounts]\rguests = YES") == CONFIG_READY);
    assert_int_equal(config.game.tick_hz, 50);
    assert_int_equal(config.net.send_hz, 10);
    assert_string_equal(config.data, "/a #b");
    assert_string_equal(config.world, "/w#1");
    assert_true(config.game.guests);
}

TEST(a_no_break_space_does_not_turn_a_comment_into_a_path)
{
    assert_int_equal(load_ini("[server]\ndata = d\xc2\xa0# where\n"), EXIT_BAD_INPUT);
    assert_contains(printed, "a.ini:2: has a no-break space");
}

TEST(a_long_line_is_read_whole_or_refused)
{
    char text[2 * PATH_MAX];
    snprintf(text, sizeof text, "# %03000d\n[server]\ndata = /%03000d\n", 0, 0);
    assert_true(load_ini(text) == CONFIG_READY);
    assert_int_equal(strlen(config.data), 3001);
    snprintf(text, sizeof text, "[server]\ndata = %0*d\n", PATH_MAX - 2, 0);
    assert_int_equal(load_ini(text), EXIT_BAD_INPUT);
}

TEST(only_paths_in_a_file_are_relative_to_it)
{
    write_file("etc/a.ini", "[server]\nworld = w\n");
    assert_true(LOAD("--config", "etc/a.ini", "--data", "d") == CONFIG_READY);
    assert_string_equal(config.world, "etc/w");
    assert_string_equal(config.data, "d");
}

TEST(every_problem_in_a_file_is_reported_with_its_line)
{
    assert_int_equal(load_ini("[server]\ncores = 0\ntick_hs = 1\nguests = on\ncores = 2\noops\n"
                              "data = 'x\n[limits] players = 1\n"),
                     EXIT_BAD_INPUT);
    assert_string_equal(
        printed, "worldring: etc/a.ini:2: server.cores: must be 1 to 1024, or auto, not '0'\n"
                 "worldring: etc/a.ini:3: no setting is called 'tick_hs'; did you mean 'tick_hz'?\n"
                 "worldring: etc/a.ini:4: guests belongs in the section [accounts]\n"
                 "worldring: etc/a.ini:5: server.cores: was already set on line 2\n"
                 "worldring: etc/a.ini:6: expected [section] or key = value\n"
                 "worldring: etc/a.ini:7: a value that starts with a quote must end with it\n"
                 "worldring: etc/a.ini:8: expected [section] or key = value\n");
}

TEST(a_bad_value_names_its_variable_or_flag)
{
    setenv("WORLDRING_SECTORS_VIEW_RADIUS", "8", 1);
    assert_int_equal(LOAD("--cores", "18446744073709551617", "--config", "no.ini"), EXIT_BAD_INPUT);
    assert_contains(printed, "WORLDRING_SECTORS_VIEW_RADIUS: sectors.view_radius: must be 0 to 7");
    assert_contains(printed, "--cores: server.cores: must be");
    assert_contains(printed, "no.ini: No such file");
}

TEST(wrong_usage_exits_with_2_and_help_with_0)
{
    assert_int_equal(LOAD("--port", "1"), EXIT_USAGE);
    assert_contains(printed, "unknown option '--port'");
    assert_int_equal(LOAD("--world", "--data", "d"), EXIT_USAGE);
    assert_int_equal(LOAD("--set", "cores=1.5"), EXIT_USAGE);
    assert_int_equal(LOAD("stray"), EXIT_USAGE);
    assert_int_equal(LOAD("--cores", "0", "--help"), 0);
    assert_contains(printed, "kernel_send_bytes");
}

TEST(a_variable_that_looks_like_a_setting_draws_a_warning)
{
    setenv("WORLDRING_WERROR", "1", 1);
    setenv("WORLDRING_SERVERLESS", "1", 1);
    setenv("WORLDRING_SERVER_CORES", "1", 1);
    setenv("WORLDRING_SERVER_EMPTY", "", 1);
    assert_true(load(ARGUMENTS("serve")) == CONFIG_READY);
    assert_string_equal(printed, "");

    const char *cases[][2] = {
        {"WORLDRING_SERVER_TICKHZ", "; did you mean 'WORLDRING_SERVER_TICK_HZ'?"},
        {"WORLDRING_GUESTS", "; did you mean 'WORLDRING_ACCOUNTS_GUESTS'?"},
        {"WORLDRING_SERVER_GUESTS", "; did you mean 'WORLDRING_ACCOUNTS_GUESTS'?"},
        {"WORLDRING_SERVER_PORT", "; did you mean 'WORLDRING_SERVER_LISTEN'?"},
        {"WORLDRING_server_cores", "; did you mean 'WORLDRING_SERVER_CORES'?"},
        {"WORLDRING_LIMITS_ZZZ", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char line[256];
        snprintf(line, sizeof line, "worldring: warning: %s names no setting%s\n", cases[i][0],
                 cases[i][1]);
        setenv(cases[i][0], "1", 1);
        assert_true(load(ARGUMENTS("serve")) == CONFIG_READY);
        assert_string_equal(printed, line);
        unsetenv(cases[i][0]);
    }
}

TEST(a_wrong_name_points_to_the_right_one)
{
    assert_int_equal(LOAD("--set", "guests=on"), EXIT_USAGE);
    assert_contains(printed, "--set takes SECTION.KEY=VALUE; did you mean 'accounts.guests'?");
    assert_int_equal(LOAD("--port", "1"), EXIT_USAGE);
    assert_contains(printed, "did you mean '--listen'?");
    assert_int_equal(load_ini("guests = on\n[sever]\ncores = 1\n[server]\nport = 1\n"), 1);
    assert_contains(printed, "a.ini:1: guests belongs in the section [accounts]");
    assert_contains(printed, "a.ini:3: no section is called 'sever'; cores belongs in [server]");
    assert_contains(printed, "a.ini:5: no setting is called 'port'; did you mean 'listen'?");
    assert_int_equal(LOAD("--set", "limit.zzz=1"), EXIT_BAD_INPUT);
    assert_contains(printed, "no section is called 'limit'; did you mean 'limits'?");
}

TEST(an_unreadable_key_file_is_named)
{
    assert_int_equal(load_ini("[accounts]\nticket_key_file = secrets/of/the/game/server/key"), 1);
    assert_contains(printed, "ticket_key_file: etc/secrets/of/the/game/server/key: No such file");
}

TEST(an_address_is_ipv4_ipv6_or_localhost_with_a_port)
{
    assert_true(LOAD("--listen", "[::1]:0") == CONFIG_READY);
    assert_int_equal(config.listen.ss_family, AF_INET6);
    assert_int_equal(config.listen_size, sizeof(struct sockaddr_in6));
    assert_true(LOAD("--listen", "localhost:65535") == CONFIG_READY);
    assert_int_equal(config.listen.ss_family, AF_INET);

    const char *wrong[] = {"7400", ":7400", "localhost:", "localhost:65536", "::1:7400", "[:1"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(LOAD("--listen", wrong[i]), EXIT_BAD_INPUT);
}

static int load_light(const char *key, const char *value)
{
    char text[256];
    snprintf(text, sizeof text, "[light]\n%s = %s\n", key, value);
    return load_ini(text);
}

TEST(the_world_starts_at_an_iso_8601_moment_in_any_local_zone)
{
    const struct {
        const char *text;
        int64_t after_midnight_ms;
    } cases[] = {
        {"2024-02-29T00:01:02Z", 62000},  {"2024-02-29T00:01:02.25Z", 62250},
        {"2024-02-29 00:01:02", 62000},   {"2024-02-29T00:01Z", 60000},
        {"2024-02-29T02:00:00+02:00", 0}, {"2024-02-29", 0},
    };
    setenv("TZ", "EST5", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(load_light("world_start_utc", cases[i].text) == CONFIG_READY);
        assert_int_equal(config.game.light_start_wall_ms,
                         INT64_C(1709164800000) + cases[i].after_midnight_ms);
    }
    const char *wrong[] = {"",
                           "2023-02-29",
                           "01/02/2024",
                           "1969-12-31",
                           "24-02-01",
                           "2024-02-01T25:00:00Z",
                           "2024-02-01.5",
                           "2024-02-01T00:00Zx",
                           "2024-02-01 00:00 CET"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_int_equal(load_light("world_start_utc", wrong[i]), EXIT_BAD_INPUT);
        assert_contains(printed, "a.ini:2: light.world_start_utc: must be YYYY-MM-DDThh:mm:ssZ");
    }
}

TEST(a_minute_of_the_game_may_take_a_fraction_of_a_second)
{
    assert_true(load_light("seconds_per_minute", "4.1666667") == CONFIG_READY);
    assert_int_equal(config.game.light_minute_ms, 4167);
    assert_true(load_light("seconds_per_minute", "0.001") == CONFIG_READY);
    assert_int_equal(config.game.light_minute_ms, 1);
    const char *wrong[] = {"", "0", "0.0009", "3600.5", "2,5", "5s", "nan", "-1"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_int_equal(load_light("seconds_per_minute", wrong[i]), EXIT_BAD_INPUT);
        assert_contains(printed, "light.seconds_per_minute: must be 0.001 to 3600");
    }
}

TEST(no_two_settings_share_a_field)
{
    for (size_t i = 0; i < SETTING_COUNT; i++)
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal(config_table[i].offset, config_table[j].offset);
}

TEST(settings_must_agree_with_each_other)
{
    assert_int_equal(load_ini("[server]\nsend_hz = 3\n[limits]\nlag_bytes = 524288\n"
                              "[accounts]\npasswords = off\n"),
                     EXIT_BAD_INPUT);
    assert_contains(printed, "a.ini:2: server.send_hz: must divide tick_hz (20)");
    assert_contains(printed, "a.ini:4: limits.lag_bytes: ");
    assert_contains(printed, "a.ini:6: accounts.passwords: ");
    assert_true(load_ini("[accounts]\npasswords = off\nguests = on\n") == CONFIG_READY);
    assert_false(config.game.registration);
}

TEST(the_key_comes_from_the_last_source_that_gives_it_or_its_file)
{
    write_file("etc/key", KEY "\r\n");
    assert_true(load_ini("[accounts]\nticket_key_file = key\n") == CONFIG_READY);
    assert_string_equal(config.net.ticket_key, KEY);

    assert_int_equal(load_ini("[accounts]\nticket_key_file = key\nticket_key = " KEY), 1);
    assert_contains(printed, "keep one of them");

    setenv("WORLDRING_ACCOUNTS_TICKET_KEY", OTHER_KEY, 1);
    assert_true(load_ini("[accounts]\nticket_key_file = key\n") == CONFIG_READY);
    assert_string_equal(config.net.ticket_key, OTHER_KEY);
}

TEST(a_key_is_never_echoed_wherever_it_was_put)
{
    write_file("etc/key", "0123\n");
    const char *files[] = {
        "[accounts]\nticket_key = 0123\n",
        "[accounts]\nticket_key = \"" KEY "\n",
        "[accounts]\nticket_key " KEY "=\n",
        "[accounts]\nticket_kay = " KEY "\n",
        "[accounts]\nticket_key_file = " KEY "\n",
        "[accounts]\nticket_key_file = key\n",
        "[accounts]\nguests = " KEY "\n",
        "[accounts]\nticket_key_file = 0123Zm9vYmFy+Zm9v/YmFyZm9vYmFyZm9vYmFy0123A=\n",
        "[" KEY "]\nguests = on\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_int_equal(load_ini(files[i]), EXIT_BAD_INPUT);
        assert_null(strstr(printed, "0123"));
    }
    assert_int_equal(LOAD("--key=" KEY, KEY), EXIT_USAGE);
    assert_null(strstr(printed, "0123"));
}

TEST(each_service_has_its_own_secrets_and_files)
{
    write_file("etc/key", "hunter2\n");
    setenv("WORLDRING_NATS_PASSWORD", "other", 1);
    assert_true(load_ini("[postgres]\nurl = host=db\npassword_file = key\ntls_ca_file = ca.pem\n"
                         "[nats]\nurl = nats://bus\ntoken_file = key\n") == CONFIG_READY);
    assert_string_equal(printed, "");
    assert_string_equal(config.postgres.url, "host=db");
    assert_string_equal(config.postgres.password, "hunter2");
    assert_string_equal(config.postgres.tls_ca_file, "etc/ca.pem");
    assert_string_equal(config.nats.url, "nats://bus");
    assert_string_equal(config.nats.password, "other");
    assert_string_equal(config.nats_token, "hunter2");
    assert_string_equal(config.nats.tls_ca_file, "");
}

TEST(a_service_is_given_whole_or_not_at_all)
{
    assert_int_equal(load_ini("[nat]\nurl = nats://bus\n"), 1);
    assert_contains(printed, "did you mean 'nats'");
    assert_int_equal(load_ini("[nats]\nurl = nats://a:hunter2@bus\ntls_key_file = k\n"), 1);
    assert_contains(printed, "a.ini:2: nats.url: needs postgres.url too");
    assert_contains(printed, "a.ini:3: nats.tls_key_file: needs nats.tls_cert_file too");
    assert_null(strstr(printed, "hunter2"));
    write_file("etc/key", "hunter2\nmore\n");
    assert_int_equal(load_ini("[postgres]\npassword_file = key\n"), EXIT_BAD_INPUT);
    assert_contains(printed, "etc/key: the file must hold one line of 1 to 255 bytes");
}

TEST(an_advertised_address_is_a_host_and_perhaps_a_port)
{
    assert_true(LOAD("--advertise", "eu-1.example:7401", "--name", "eu-1") == CONFIG_READY);
    assert_string_equal(config.pool.advertise.host, "eu-1.example");
    assert_int_equal(config.pool.advertise.port, 7401);
    assert_true(LOAD("--advertise", "[::1]") == CONFIG_READY);
    assert_string_equal(config.pool.advertise.host, "::1");
    assert_int_equal(config.pool.advertise.port, 0);

    const char *wrong[] = {":1", "a:", "a:0", "a:65536", "::1", "[::1", "[a]:1", "a b", "[::1]1"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(LOAD("--advertise", wrong[i]), EXIT_BAD_INPUT);
    assert_int_equal(LOAD("--name", "eu 1"), EXIT_BAD_INPUT);
    assert_int_equal(LOAD("--set", "nats.prefix=>"), EXIT_BAD_INPUT);
}

TEST(the_sample_is_valid_and_holds_no_key)
{
    assert_true(LOAD("--config", SOURCE_DIR "/examples/worldring.ini") == CONFIG_READY);
    assert_string_equal(config.world, SOURCE_DIR "/examples/world");
    assert_true(config.game.guests && config.net.view_checks && !config.net.ticket_key[0]);
}

static size_t count_phrase(const char *text, const char *phrase)
{
    size_t count = 0;
    for (; (text = strstr(text, phrase)); text++) count++;
    return count;
}

TEST(the_manual_lists_exactly_the_settings_with_their_defaults_and_ranges)
{
    struct buffer file = {0};
    assert_int_equal(text_file_read(SOURCE_DIR "/docs/configuration.md", 1 << 20, &file), 0);
    buffer_append(&file, "", 1);
    const char *page = (const char *)file.bytes;

    for (const struct setting *each = config_table; each < config_table + SETTING_COUNT; each++) {
        char initial[SETTING_TEXT_BYTES_MAX + 1], range[SETTING_TEXT_BYTES_MAX + 1], text[512];
        setting_default(each, initial);
        setting_range(each, range);
        snprintf(text, sizeof text, "\n## [%s]\n", each->section);
        const char *section = strstr(page, text);
        CHECK(section);
        snprintf(text, sizeof text, "\n| `%s` | %s | %s | ", each->key, initial, range);
        const char *row = strstr(section, text), *next = strstr(section + 1, "\n## ");
        if (!row || (next && row > next)) fail_msg("[%s] lacks the row%s", each->section, text);
    }
    assert_int_equal(count_phrase(page, "\n| `"), SETTING_COUNT);
    buffer_free(&file);
}

static int enter_folder(void **state)
{
    (void)state;
    return !mkdtemp(folder) || chdir(folder) != 0 || mkdir("etc", 0700) != 0;
}

static int remove_folder(void **state)
{
    (void)state;
    remove("etc/a.ini");
    remove("etc/key");
    return rmdir("etc") != 0 || rmdir(folder) != 0;
}

static int clear_environment(void **state)
{
    (void)state;
    return clearenv();
}

#define CASE(name) cmocka_unit_test_setup(name, clear_environment)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(with_nothing_given_it_listens_on_loopback_and_admits_no_guests),
        CASE(a_later_flag_beats_an_earlier_one_the_environment_and_the_file),
        CASE(a_file_may_be_written_as_people_write_them),
        CASE(a_no_break_space_does_not_turn_a_comment_into_a_path),
        CASE(a_long_line_is_read_whole_or_refused),
        CASE(only_paths_in_a_file_are_relative_to_it),
        CASE(every_problem_in_a_file_is_reported_with_its_line),
        CASE(a_bad_value_names_its_variable_or_flag),
        CASE(wrong_usage_exits_with_2_and_help_with_0),
        CASE(a_variable_that_looks_like_a_setting_draws_a_warning),
        CASE(a_wrong_name_points_to_the_right_one),
        CASE(an_unreadable_key_file_is_named),
        CASE(an_address_is_ipv4_ipv6_or_localhost_with_a_port),
        CASE(the_world_starts_at_an_iso_8601_moment_in_any_local_zone),
        CASE(a_minute_of_the_game_may_take_a_fraction_of_a_second),
        CASE(no_two_settings_share_a_field),
        CASE(settings_must_agree_with_each_other),
        CASE(the_key_comes_from_the_last_source_that_gives_it_or_its_file),
        CASE(a_key_is_never_echoed_wherever_it_was_put),
        CASE(each_service_has_its_own_secrets_and_files),
        CASE(a_service_is_given_whole_or_not_at_all),
        CASE(an_advertised_address_is_a_host_and_perhaps_a_port),
        CASE(the_sample_is_valid_and_holds_no_key),
        CASE(the_manual_lists_exactly_the_settings_with_their_defaults_and_ranges),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
