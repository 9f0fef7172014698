/* Credentials and TLS. */
#include "tests/postgres/database.h"
#include "tests/support/certificates.h"

#define SECRET "hunter2"

static struct certificates certificates;

/* Good until the next call. */
__attribute__((format(printf, 1, 2))) static const char *url_of(const char *format, ...)
{
    static char url[RIG_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(url, sizeof url, format, arguments);
    va_end(arguments);
    return url;
}

static void assert_keeps_secrets(const char *message)
{
    if (strstr(message, SECRET) || strstr(message, database.password)) fail_msg("%s", message);
}

static void assert_refused(struct postgres_address address, const char *cause)
{
    char error[RIG_LINE_BYTES];
    struct registry_options options = game_server("north", 1);
    options.address = address;
    assert_null(registry_join(&options, error, sizeof error));
    assert_contains(error, cause);
    assert_keeps_secrets(error);
}

/* Returns how many of its store's two connections have TLS. */
static long assert_commits(struct postgres_address address)
{
    struct node *node = node_new((struct postgres_options){.address = address});
    struct record item = sample_bag_item(node->options.incarnation);
    rig_add(&node->rig, item);
    assert_int_equal(rig_version(&node->rig, item), 1);
    long secure = query("SELECT count(*) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)"
                        " WHERE ssl AND application_name ~ '^worldring %u (writer|reader)'",
                        node->options.incarnation);
    node_free(node);
    return secure;
}

TEST(a_user_and_a_password_that_are_given_apart_beat_the_url)
{
    const char *url = url_of("postgresql://other:" SECRET "@127.0.0.1:%u/postgres", database.port);
    assert_refused((struct postgres_address){.url = url}, "password authentication failed");
    assert_refused((struct postgres_address){.url = database.url, .password = SECRET},
                   "password authentication failed");
    assert_commits(
        (struct postgres_address){.url = url, .user = "worldring", .password = database.password});
}

TEST(a_role_needs_only_to_own_its_database)
{
    query("CREATE ROLE game LOGIN PASSWORD '" SECRET "'");
    struct registry_options options = game_server("north", 1);
    options.address.url =
        url_of("host=127.0.0.1 port=%u user=game password=" SECRET " dbname=game", database.port);
    query("CREATE DATABASE game OWNER game");
    struct registry *registry = join(options);
    struct server_pool pool;
    assert_int_equal(registry_poll(registry, &pool), REGISTRY_OK);
    assert_true(registry_leave(registry));

    assert_refused(
        (struct postgres_address){.url = database.url, .user = "game", .password = SECRET},
        "cannot make the tables");
}

TEST(a_url_that_cannot_be_read_is_refused_and_not_repeated)
{
    /* Whatever libpq made of these, it could reach no database but this one. */
    setenv("PGHOSTADDR", "127.0.0.1", true);
    setenv("PGPORT", url_of("%u", database.port), true);
    static const char *const urls[] = {
        "postgresql://worldring:" SECRET "%zz@127.0.0.1/postgres",
        "postgresql://worldring:a@" SECRET "@127.0.0.1/postgres",
        "postgresql://worldring:" SECRET "/a@127.0.0.1/postgres",
        "postgresql://worldring:/" SECRET "@127.0.0.1/postgres",
        "mysql://worldring:" SECRET "@127.0.0.1/postgres",
        ("pasword=" SECRET),
    };
    for (size_t i = 0; i < COUNT_OF(urls); i++)
        assert_refused((struct postgres_address){.url = urls[i]}, "the URL is not like");
    unsetenv("PGHOSTADDR");
    unsetenv("PGPORT");
}

TEST(a_database_that_is_down_is_named_without_its_password)
{
    struct node *node = node_new((struct postgres_options){.patience_ms = 1});
    service_stop(&database);
    assert_refused((struct postgres_address){.url = database.url}, "Connection refused");
    assert_int_equal(rig_run(&node->rig, gold_commit(1, 10)), STORE_FAILED);
    assert_contains(node->rig.logged, "is waiting for PostgreSQL");
    assert_keeps_secrets(node->rig.logged);
    node_free(node);
}

static void turn_on_tls(void)
{
    query("CREATE ROLE client LOGIN SUPERUSER");
    service_stop(&database);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/data/pg_hba.conf", database.folder);
    FILE *rules = fopen(path, "we");
    assert_non_null(rules);
    fputs("hostssl all client 127.0.0.1/32 cert\n"
          "host all worldring 127.0.0.1/32 scram-sha-256\n",
          rules);
    fclose(rules);
    service_start(&database,
                  (const char *[]){"--fsync=off", "--ssl=on", "--ssl_cert_file=../server.pem",
                                   "--ssl_key_file=../server.key", "--ssl_ca_file=../authority.pem",
                                   NULL});
}

TEST(an_authority_requires_tls_with_its_certificate_for_that_host)
{
    certificates_make(&certificates, database.folder);
    struct postgres_address address = {.url = url_of("%s?sslmode=disable", database.url),
                                       .ca_file = certificates.authority};
    assert_refused(address, "server does not support SSL");
    turn_on_tls();
    assert_int_equal(assert_commits(address), 2);
    assert_int_equal(assert_commits((struct postgres_address){.url = address.url}), 0);

    address.ca_file = certificates.stranger;
    assert_refused(address, "certificate verify failed");
    address.ca_file = certificates.authority;
    address.url = url_of("%s?host=localhost&hostaddr=127.0.0.1", database.url);
    assert_refused(address, "does not match host name");

    address.url = url_of("postgresql://client@127.0.0.1:%u/postgres", database.port);
    assert_refused(address, "requires a valid client certificate");
    address.certificate_file = certificates.client;
    address.key_file = certificates.client_key;
    assert_int_equal(assert_commits(address), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DATABASE_TEST(a_user_and_a_password_that_are_given_apart_beat_the_url),
        DATABASE_TEST(a_role_needs_only_to_own_its_database),
        DATABASE_TEST(a_url_that_cannot_be_read_is_refused_and_not_repeated),
        DATABASE_TEST(a_database_that_is_down_is_named_without_its_password),
        DATABASE_TEST(an_authority_requires_tls_with_its_certificate_for_that_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
