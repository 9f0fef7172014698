/* An operator's orders, given at one server about a player on another. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tests/pool/servers.h"

#define TOKEN "--set=admin.token=0123456789abcdef0123456789abcdef"
#define ADMIN(status, ...)                                                                         \
    run_expecting(status, WORDS("admin", __VA_ARGS__, "--admin", door, TOKEN))

static char door[sizeof "127.0.0.1:65535"];

TEST(orders_at_the_login_server_hold_for_the_whole_pool)
{
    snprintf(door, sizeof door, "127.0.0.1:%u", service_free_port());
    pool_start(login, WORDS("--admin", door, TOKEN));
    pool_start_all();
    struct player *ada = pool_join_in("Ada", "field"), *bo = pool_join_in("Bo", "marsh");
    assert_null(strstr(ADMIN(0, "announce", "Hear ye"), "warning"));
    AWAIT(strstr(ada->heard, "Hear ye") && strstr(bo->heard, "Hear ye"));

    char item[24], type[WR_LABEL_BYTES_MAX + 1];
    size_t count;
    snprintf(type, sizeof type, "%s", wr_client_items(ada->client, &count)->type);
    snprintf(item, sizeof item, "%" PRIu64, player_drop(ada));
    assert_includes(ADMIN(0, "item", item, "--json"), "\"map\":\"field\"");
    assert_includes(ADMIN(0, "character", "Bo", "--json"), "\"online\":true,\"server\":\"south\"");
    ADMIN(1, "grant", "Ada", type);
    assert_said("Ada is in play on the server north");

    assert_includes(ADMIN(0, "ban", "Ada", "--json"), "\"server\":\"north\"}");
    assert_closed(ada, WR_CLOSE_BANNED);
    ADMIN(0, "grant", "Ada", type, "--count", "2");
    ADMIN(0, "teleport", "Ada", "marsh", "--x", "5", "--y", "6");
    ADMIN(0, "unban", "Ada");
    ADMIN(0, "delete", "Bo", "--yes");
    assert_closed(bo, WR_CLOSE_KICKED);
    ada = pool_join("Ada");
    assert_stands(ada, "marsh", 5, 6);
    assert_int_equal(player_item_count(ada), count + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(orders_at_the_login_server_hold_for_the_whole_pool),
    };
    return POOL_RUN(tests);
}
