/* The admin ports of a pool, whose servers share one data folder here. */
#include "tests/pool/servers.h"
#include "tests/server/web.h"

#define OWN_FOLDER WORDS("--data", server.data)

static struct answer get_from(const struct node *node, const char *path)
{
    server.admin_port = node->admin_port;
    return web_get(path);
}

static void start_all(void)
{
    pool_start(north, OWN_FOLDER);
    pool_start(south, OWN_FOLDER);
    pool_start(login, OWN_FOLDER);
    pool_start_all();
}

TEST(each_role_has_its_status_and_metrics_and_is_chosen_by_name)
{
    start_all();
    pool_join("Ada");
    RUN_ADMIN(1, "status");
    assert_said("3 servers share the data folder");
    RUN_ADMIN(1, "status", "--name", "east");
    assert_said("no server called east");
    assert_includes(RUN_ADMIN(0, "status", "--name", "login", "--json"), "\"role\":\"login\"");
    assert_includes(RUN_ADMIN(0, "reload", "--name", "login"), "scripts      no\n");
    RUN_ADMIN(1, "backup", scratch_path("backup").text, "--name", "north");
    assert_said("the store is PostgreSQL");
    assert_string_equal(text_at(json_array_get(audit_lines(), 3), "server"), "north");

    const char *text = get_from(login, "/metrics").body;
    assert_metrics_sound(text);
    assert_true(metric_in(text, "worldring_pool_members{healthy=\"true\"}") == 2);
    assert_true(metric_in(text, "worldring_postgres_commits_total") > 0);
    assert_int_equal(number_at(get_from(login, "/play/world.json").json, "port"), login->port);
    assert_int_equal(get_from(north, "/play/world.json").status, 404);
}

TEST(a_drain_hands_players_over_however_often_it_is_asked_for)
{
    pool_start(north, WORDS("--data", server.data, "--set=pool.beat_seconds=0.5"));
    pool_start(login, OWN_FOLDER);
    struct player *ada = pool_join("Ada");
    pool_start(south, OWN_FOLDER);
    server.admin_port = north->admin_port;
    api_post(200, "/api/drain", NULL);
    api_post(200, "/api/drain", NULL);
    assert_string_equal(web_get("/readyz").body, "draining\n");
    assert_int_equal(node_reap(north), 0);
    AWAIT(node_total(south, "players") == 1);
    assert_ptr_equal(player_server(ada), south);
}

TEST(a_server_is_not_ready_while_its_database_is_down)
{
    pool_start(login, OWN_FOLDER);
    service_kill(&fleet.postgres);
    AWAIT(strcmp(get_from(login, "/readyz").body, "database_down\n") == 0);
    assert_int_equal(web_get("/healthz").status, 200);
    pool_start_postgres();
    AWAIT(web_get("/readyz").status == 200);
}

TEST(with_nowhere_to_keep_a_token_the_probes_answer_and_the_api_refuses_all)
{
    pool_start(north, WORDS("--data", scratch_path("no/such/folder").text));
    assert_true(node_said(north, "the admin API refuses everyone until admin.token"));
    assert_int_equal(get_from(north, "/readyz").status, 200);
    assert_int_equal(web_request("GET", "/api/status", "", NULL).status, 401);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(each_role_has_its_status_and_metrics_and_is_chosen_by_name),
        POOL_TEST(a_drain_hands_players_over_however_often_it_is_asked_for),
        POOL_TEST(a_server_is_not_ready_while_its_database_is_down),
        POOL_TEST(with_nowhere_to_keep_a_token_the_probes_answer_and_the_api_refuses_all),
    };
    return POOL_RUN(tests);
}
