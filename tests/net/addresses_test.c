/* Connections by address. */
#include "net/addresses.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/random.h"
#include "net/listener.h"
#include "tests/support/test.h"

TEST(each_address_gets_exactly_its_share_even_of_a_full_server)
{
    enum { CONNECTIONS = 3000, EACH = 2, ADDRESSES = 4000 };
    struct addresses *addresses = addresses_new(CONNECTIONS, EACH);
    static struct {
        uint64_t address;
        struct address_count *count;
    } open[CONNECTIONS];
    static uint32_t model[ADDRESSES + 1];
    struct random random = {1};
    for (int turn = 0; turn < 300000; turn++) {
        uint32_t i = random_below(&random, CONNECTIONS);
        uint64_t address = 1 + random_below(&random, ADDRESSES);
        addresses_give(open[i].count);
        model[open[i].address] -= open[i].count != NULL;
        bool taken = addresses_take(addresses, address, &open[i].count);
        assert_int_equal(taken, model[address] < EACH);
        model[address] += taken;
        open[i].address = address;
    }
    free(addresses);
}

enum { THREADS = 4, SHARE = 2 };

struct race {
    struct addresses *addresses;
    _Atomic uint32_t inside, excesses;
};

static void *come_and_go(void *context)
{
    struct race *race = context;
    for (uint64_t turn = 0; turn < 20000; turn++) {
        struct address_count *other, *count;
        addresses_take(race->addresses, 2 + turn % 50, &other);
        if (addresses_take(race->addresses, 1, &count)) {
            race->excesses += ++race->inside > SHARE;
            addresses_give(other);
            other = NULL;
            race->inside--;
        }
        addresses_give(other);
        addresses_give(count);
    }
    return NULL;
}

TEST(threads_that_race_never_exceed_a_share_and_lose_none_of_it)
{
    struct race race = {.addresses = addresses_new(2 * THREADS, SHARE)};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, come_and_go, &race);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    assert_int_equal(race.excesses, 0);
    struct address_count *count;
    for (int i = 0; i <= SHARE; i++)
        assert_int_equal(addresses_take(race.addresses, 1, &count), i < SHARE);
    free(race.addresses);
}

static uint64_t address_of(const char *text)
{
    union {
        struct sockaddr_storage any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } peer = {.any.ss_family = AF_INET};
    if (inet_pton(AF_INET, text, &peer.v4.sin_addr) != 1) {
        peer.any.ss_family = AF_INET6;
        assert_int_equal(inet_pton(AF_INET6, text, &peer.v6.sin6_addr), 1);
    }
    return listener_address(&peer.any);
}

TEST(a_peer_is_its_ipv4_address_or_its_ipv6_network)
{
    assert_int_equal(address_of("2001:db8:1:2::1"), address_of("2001:db8:1:2:ffff::9"));
    assert_int_not_equal(address_of("2001:db8:1:2::1"), address_of("2001:db8:1:3::1"));
    assert_int_equal(address_of("::ffff:192.0.2.1"), address_of("192.0.2.1"));
    assert_int_not_equal(address_of("::ffff:192.0.2.1"), address_of("::ffff:192.0.2.2"));
    assert_int_equal(address_of("::1"), ADDRESS_LOCAL);
    assert_int_equal(address_of("127.0.0.1"), ADDRESS_LOCAL);
    assert_int_equal(address_of("::ffff:127.0.0.1"), ADDRESS_LOCAL);
    assert_int_not_equal(address_of("127.0.0.2"), ADDRESS_LOCAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_address_gets_exactly_its_share_even_of_a_full_server),
        cmocka_unit_test(threads_that_race_never_exceed_a_share_and_lose_none_of_it),
        cmocka_unit_test(a_peer_is_its_ipv4_address_or_its_ipv6_network),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
