/* What a real server's log holds, and what becomes of the server when nobody reads it. */
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "net/ticket.h"
#include "tests/server/player.h"

#define KEY "a key that signs tickets, and is a secret"
#define PASSWORD "open sesame"

enum { REFUSALS_PER_LOOK = 200, REFUSALS_MAX = 5000 };

static const char key_setting[] = "accounts.ticket_key=" KEY;

static unsigned answer(struct player *player, int status)
{
    return player_answer(player, status, WR_EVENT_LOGGED_IN);
}

static void write_script(const char *source)
{
    char path[PATH_BYTES + sizeof "/scripts/main.lua"];
    snprintf(path, sizeof path, "%s/scripts", server.world);
    CHECK(mkdir(path, S_IRWXU) == 0);
    snprintf(path, sizeof path, "%s/scripts/main.lua", server.world);
    FILE *file = fopen(path, "we");
    CHECK(file && fputs(source, file) >= 0 && fclose(file) == 0);
}

TEST(every_line_is_json_whatever_a_script_prints)
{
    write_script("print('\"}\\n\\27[2J\\255\\u{2028}é')");
    server_start(1, WORDS("server.log_format=json"));
    player_join("Ada");
    server_stop();

    const char *log = stream_text(&server.process.err);
    for (const char *line = log; *line; line = strchr(line, '\n') + 1) {
        json_t *parsed = json_loadb(line, strcspn(line, "\n"), 0, NULL);
        if (json_object_size(parsed) != 3) fail_msg("not a line of the log: %s", line);
        json_decref(parsed);
    }
    if (!strstr(log, "\\\"} ?[2J??é\"}\n")) fail_msg("%s", log);
    assert_non_null(strstr(log, "\"level\":\"info\",\"message\":\"stopped\"}\n"));
}

static void use_passwords(void)
{
    struct player *first = player_connect(), *second = player_connect();
    assert_int_equal(answer(first, wr_register(first->client, "ada", PASSWORD)), WR_OK);
    assert_int_equal(answer(second, wr_register(second->client, "ada", PASSWORD)), WR_NAME_TAKEN);
    /* As when it is typed into the wrong box. */
    assert_int_not_equal(answer(second, wr_login(second->client, PASSWORD, PASSWORD "!")), WR_OK);
    assert_int_equal(answer(second, wr_login(second->client, "ada", PASSWORD)), WR_OK);
}

static void use_ticket(char ticket[TICKET_BYTES_MAX + 1], int64_t life_s, unsigned result)
{
    assert_true(ticket_mint(ticket, KEY, "bob", time(NULL) + life_s));
    struct player *player = player_connect();
    assert_int_equal(answer(player, wr_login_ticket(player->client, ticket)), result);
}

static struct wr_session use_resume_secret(void)
{
    struct player *guest = player_join("Cyd"), *back = player_connect();
    struct wr_session session = *wr_client_session(guest->client), wrong = session;
    wrong.secret[WR_SECRET_BYTES - 1] ^= 1;
    player_hang_up(guest);
    assert_int_equal(answer(back, wr_resume(back->client, &wrong)), WR_EXPIRED);
    assert_int_equal(answer(back, wr_resume(back->client, &session)), WR_OK);
    return session;
}

TEST(no_way_of_logging_in_leaves_a_secret_even_at_debug_level)
{
    server_start(2, WORDS("server.log_level=debug", key_setting));
    char good[TICKET_BYTES_MAX + 1], expired[TICKET_BYTES_MAX + 1], hex[WR_SECRET_BYTES + 1];
    use_passwords();
    use_ticket(good, 60, WR_OK);
    use_ticket(expired, -60, WR_EXPIRED);
    struct wr_session session = use_resume_secret();
    sodium_bin2hex(hex, sizeof hex, session.secret, WR_SECRET_BYTES / 2);
    server_report(SIGUSR2);
    server_stop();

    const char *log = stream_text(&server.process.err), *out = stream_text(&server.process.out);
    assert_non_null(strstr(log, "debug: a login was refused"));
    const char *const secrets[] = {PASSWORD, "$argon2", KEY, good, expired, hex};
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        if (strcasestr(log, secrets[i]) || strcasestr(out, secrets[i]))
            fail_msg("'%s' is in:\n%s%s", secrets[i], log, out);
    assert_null(strchr(log, '?')); /* Which is what raw bytes would come to. */
}

static int64_t lines_dropped(void)
{
    const json_t *line = json_array_get(server_report(SIGUSR1), 0);
    return json_integer_value(json_object_get(line, "log_lines_dropped"));
}

TEST(a_server_whose_log_nobody_reads_plays_on_and_stops)
{
    int ends[2];
    CHECK(pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[1], F_SETPIPE_SZ, 1) > 0);
    server.surroundings.errors = ends[1];
    server_start(1, WORDS("server.log_level=debug", "limits.message_burst=100000", key_setting));
    /* Before anyone plays, since a shard with players answers only once a slice. */
    struct player *forger = player_connect();
    do {
        for (int i = 0; i < REFUSALS_PER_LOOK; i++)
            assert_int_not_equal(answer(forger, wr_login_ticket(forger->client, "forged")), WR_OK);
        assert_true(forger->events[WR_EVENT_LOGGED_IN] < REFUSALS_MAX);
    } while (lines_dropped() == 0);
    assert_plays_on(player_join("Ada"));
    server_stop();
    close(ends[0]);
    close(ends[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(every_line_is_json_whatever_a_script_prints),
        SERVER_TEST(no_way_of_logging_in_leaves_a_secret_even_at_debug_level),
        SERVER_TEST(a_server_whose_log_nobody_reads_plays_on_and_stops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
