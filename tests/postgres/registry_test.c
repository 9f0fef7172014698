#include <stdatomic.h>

#include "tests/postgres/database.h"

enum { SHORT_LEASE_MS = 400, JOINERS = 6 };

static char error[RIG_LINE_BYTES];

struct renewer {
    struct registry *registry;
    atomic_bool done;
};

static void *keep_renewing(void *argument)
{
    struct renewer *renewer = argument;
    for (; !renewer->done; usleep(LOOK_US)) registry_renew(renewer->registry, MEMBER_OPEN, 0);
    return NULL;
}

/* Tries to join while `rival` is alive. */
static void assert_refused(struct registry *rival, struct registry_options options,
                           const char *cause)
{
    struct renewer renewer = {.registry = rival};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, keep_renewing, &renewer), 0);
    struct registry *registry = registry_join(&options, error, sizeof error);
    renewer.done = true;
    pthread_join(thread, NULL);
    assert_null(registry);
    assert_contains(error, cause);
}

static struct server_pool pool_of(struct registry *registry)
{
    struct server_pool pool;
    assert_int_equal(registry_poll(registry, &pool), REGISTRY_OK);
    return pool;
}

static struct registry_options login_server(void)
{
    struct registry_options options = game_server(NULL, 0);
    options.is_login = true;
    return options;
}

static struct registry *join_briefly(const char *name, uint16_t port)
{
    struct registry_options options = game_server(name, port);
    options.lease_ms = SHORT_LEASE_MS;
    return join(options);
}

TEST(the_pool_is_the_game_servers_as_they_last_renewed_until_they_leave)
{
    struct registry *login = join(login_server());
    struct registry *north = join(game_server("north", 1)), *south = join(game_server("south", 2));
    assert_int_equal(registry_renew(south, MEMBER_DRAINING, 42), REGISTRY_OK);
    struct server_pool pool = pool_of(login);
    assert_int_equal(pool.horizon, 3);
    assert_int_equal(pool.count, 2);
    assert_int_equal(pool.members[0].status, MEMBER_STARTING);
    const struct pool_member *member = &pool.members[1];
    assert_int_equal(member->incarnation, registry_incarnation(south));
    assert_string_equal(member->name, "south");
    assert_string_equal(member->host, "127.0.0.1");
    assert_int_equal(member->port, 2);
    assert_int_equal(member->status, MEMBER_DRAINING);
    assert_int_equal(member->players, 42);
    assert_int_equal(member->capacity, 100);

    assert_true(registry_leave(north) && registry_leave(south));
    assert_int_equal(pool_of(login).count, 0);
    registry_leave(login);
}

TEST(a_name_or_an_address_that_is_taken_is_refused)
{
    struct registry *north = join(game_server("north", 1));
    assert_refused(north, game_server("north", 2),
                   "the name north is taken, by the server at 127.0.0.1:1");
    assert_refused(north, game_server("south", 1),
                   "the address 127.0.0.1:1 is taken, by the server north");
    assert_refused(north, game_server("north", 1), "the name north is taken");
    assert_int_equal(pool_of(north).horizon, 1);
    registry_leave(north);
}

TEST(a_game_server_too_many_is_refused_and_login_servers_do_not_count)
{
    struct registry_options north = game_server("north", 1), south = game_server("south", 2),
                            door = login_server();
    north.servers_max = south.servers_max = door.servers_max = 1;
    struct registry *before = join(door), *first = join(north), *after = join(door);
    assert_refused(first, south, "it is full: the most game servers allowed is 1");
    registry_leave(first);
    registry_leave(join(south));
    registry_leave(before);
    registry_leave(after);
}

TEST(another_protocol_or_format_is_refused_for_as_long_as_the_old_one_runs)
{
    struct registry *north = join(game_server("north", 1));
    struct registry_options game = game_server("south", 2), login = login_server();
    login.protocol = ++game.protocol;
    assert_refused(north, game, "its servers speak protocol version");
    assert_refused(north, login, "its servers speak protocol version");
    query("UPDATE worldring_leases SET format = 99");
    assert_refused(north, game_server("south", 2), "its servers store format 99");
    registry_leave(north);
    registry_leave(join(game));
}

TEST(tables_of_a_later_layout_and_bad_options_are_refused)
{
    struct registry *north = join(game_server("north", 1));
    assert_refused(north, game_server("", 2), "a server's name must be 1 to 63 printable bytes");
    assert_refused(north, game_server("south", 0), "a game server needs a host");
    query("UPDATE worldring_pool SET layout = layout + 1");
    assert_refused(north, game_server("south", 2), "newer");
    registry_leave(north);
}

TEST(a_lease_that_is_not_renewed_runs_out_for_good)
{
    struct registry *login = join(login_server()), *north = join_briefly("north", 1);
    EVENTUALLY(pool_of(login).count == 0);
    struct server_pool pool = pool_of(login);
    assert_true(pool_is_gone(&pool, registry_incarnation(north)));
    assert_int_equal(registry_renew(north, MEMBER_OPEN, 0), REGISTRY_FENCED);
    assert_int_equal(registry_poll(north, &pool), REGISTRY_FENCED);
    registry_leave(north);
    registry_leave(login);
}

TEST(a_late_server_is_not_healthy_and_a_renewal_saves_it_until_it_is_revoked)
{
    struct registry *north = join(game_server("north", 1));
    query("UPDATE worldring_leases SET expires = now() + term / 2");
    assert_false(pool_of(north).members[0].healthy);
    query("UPDATE worldring_leases SET expires = now()");
    assert_int_equal(registry_renew(north, MEMBER_OPEN, 0), REGISTRY_OK);
    struct server_pool pool = pool_of(north);
    assert_true(pool.count == 1 && pool.members[0].healthy);
    registry_leave(north);
}

TEST(leases_start_afresh_after_a_restart_of_the_database_or_a_long_silence)
{
    struct registry *login = join(login_server()), *north = join(game_server("north", 1));
    query("UPDATE worldring_leases SET expires = now()");
    service_stop(&database);
    assert_int_equal(registry_renew(north, MEMBER_OPEN, 0), REGISTRY_UNREACHABLE);
    database_start();
    assert_int_equal(pool_of(login).count, 1);

    query("UPDATE worldring_leases SET expires = now(), term = '1 s';"
          "SELECT pg_sleep(0.5)");
    assert_int_equal(pool_of(login).count, 1);
    assert_int_equal(registry_renew(north, MEMBER_OPEN, 0), REGISTRY_OK);
    registry_leave(north);
    registry_leave(login);
}

TEST(a_short_lease_runs_out_among_servers_that_poll_less_often)
{
    struct registry *login = join(login_server()), *north = join_briefly("north", 1);
    query("SELECT pg_sleep(%d / 1000.0)", SHORT_LEASE_MS + 1);
    assert_int_equal(pool_of(login).count, 0);
    registry_leave(north);
    registry_leave(login);
}

TEST(a_server_that_has_died_is_replaced_at_once_under_its_name_and_address)
{
    struct registry *dead = join(game_server("north", 1));
    query("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity"
          " WHERE application_name = 'worldring 1 registry'");
    struct registry *reborn = join(game_server("north", 1));
    struct server_pool pool = pool_of(reborn);
    assert_int_equal(pool.count, 1);
    assert_int_equal(pool.members[0].incarnation, 2);
    assert_int_equal(registry_renew(dead, MEMBER_OPEN, 0), REGISTRY_FENCED);
    registry_leave(dead);
    registry_leave(reborn);
}

TEST(a_silent_server_that_is_still_connected_keeps_its_name_until_its_lease_runs_out)
{
    struct registry *silent = join_briefly("north", 1);
    query("CREATE TABLE promised AS SELECT expires FROM worldring_leases");
    struct registry *heir = join(game_server("north", 1));
    assert_true(query("SELECT (renewed > p.expires)::int FROM worldring_leases, promised p"));
    assert_int_equal(registry_renew(silent, MEMBER_OPEN, 0), REGISTRY_FENCED);
    registry_leave(silent);
    registry_leave(heir);
}

static void *join_as_login(void *argument __attribute__((unused)))
{
    char cause[RIG_LINE_BYTES];
    struct registry_options options = login_server();
    return registry_join(&options, cause, sizeof cause);
}

TEST(servers_that_start_together_on_a_new_database_each_get_an_incarnation)
{
    pthread_t threads[JOINERS];
    for (unsigned i = 0; i < JOINERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, join_as_login, NULL), 0);
    unsigned given = 0;
    for (unsigned i = 0; i < JOINERS; i++) {
        void *registry;
        pthread_join(threads[i], &registry);
        assert_non_null(registry);
        given |= 1U << (registry_incarnation(registry) - 1);
        registry_leave(registry);
    }
    assert_int_equal(given, (1U << JOINERS) - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DATABASE_TEST(the_pool_is_the_game_servers_as_they_last_renewed_until_they_leave),
        DATABASE_TEST(a_name_or_an_address_that_is_taken_is_refused),
        DATABASE_TEST(a_game_server_too_many_is_refused_and_login_servers_do_not_count),
        DATABASE_TEST(another_protocol_or_format_is_refused_for_as_long_as_the_old_one_runs),
        DATABASE_TEST(tables_of_a_later_layout_and_bad_options_are_refused),
        DATABASE_TEST(a_lease_that_is_not_renewed_runs_out_for_good),
        DATABASE_TEST(a_late_server_is_not_healthy_and_a_renewal_saves_it_until_it_is_revoked),
        DATABASE_TEST(leases_start_afresh_after_a_restart_of_the_database_or_a_long_silence),
        DATABASE_TEST(a_short_lease_runs_out_among_servers_that_poll_less_often),
        DATABASE_TEST(a_server_that_has_died_is_replaced_at_once_under_its_name_and_address),
        DATABASE_TEST(
            a_silent_server_that_is_still_connected_keeps_its_name_until_its_lease_runs_out),
        DATABASE_TEST(servers_that_start_together_on_a_new_database_each_get_an_incarnation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
