/* Reaching NATS: credentials, TLS and URLs. */
#include "tests/pool/servers.h"
#include "tests/support/certificates.h"

#define SECRET "hunter2"

static void restart_nats(const char *const *options)
{
    service_stop(&fleet.nats);
    service_start(&fleet.nats, options);
}

static void assert_links(const char *const *arguments)
{
    pool_start(north, arguments);
    assert_true(json_is_true(node_figure(north, "bus", "linked")));
    node_kill(north);
    assert_false(node_said(north, SECRET));
}

/* Good until the next call. */
static const char *url_of(const char *before_port, const char *after_port)
{
    static char url[PATH_BYTES];
    snprintf(url, sizeof url, "--nats=%s:%u%s", before_port, fleet.nats.port, after_port);
    return url;
}

static struct path setting(const char *key, const char *value)
{
    struct path flag;
    CHECK(snprintf(flag.text, sizeof flag.text, "--set=nats.%s=%s", key, value) <
          (int)sizeof flag.text);
    return flag;
}

TEST(a_user_and_a_password_are_taken_from_settings_or_the_url)
{
    restart_nats(WORDS("--user", "game", "--pass", SECRET));
    assert_refused(north, NULL, "cannot use NATS: it does not accept nats.token");
    assert_refused(north, WORDS(url_of("nats://game:not-" SECRET "@127.0.0.1", "")),
                   "it does not accept nats.token");
    assert_links(WORDS("--set=nats.user=game", setting("password", SECRET).text));
    assert_links(WORDS(url_of("nats://game:" SECRET "@127.0.0.1", "")));
}

TEST(a_token_is_taken_from_a_file)
{
    restart_nats(WORDS("--auth", SECRET));
    assert_refused(north, WORDS(setting("token", "not-" SECRET).text),
                   "it does not accept nats.token");
    struct path file = scratch_path("token");
    file_write(file.text, SECRET "\n");
    assert_links(WORDS(setting("token_file", file.text).text));
}

TEST(an_authority_requires_tls_with_its_certificate_for_that_host)
{
    static struct certificates made;
    certificates_make(&made, server.folder);
    struct path authority = setting("tls_ca_file", made.authority),
                stranger = setting("tls_ca_file", made.stranger),
                certificate = setting("tls_cert_file", made.client),
                key = setting("tls_key_file", made.client_key);
    restart_nats(NULL);
    assert_refused(north, WORDS(authority.text), "Secure Connection not available");
    restart_nats(WORDS("--tls", "--tlscert", made.stranger, "--tlskey", made.stranger_key));
    assert_refused(north, WORDS(stranger.text), "mismatch");

    restart_nats(WORDS("--tls", "--tlscert", made.server, "--tlskey", made.server_key));
    assert_refused(north, NULL, "unable to get local issuer certificate");
    assert_refused(north, WORDS(stranger.text), "unable to get local issuer certificate");
    assert_links(WORDS(authority.text));

    restart_nats(WORDS("--tlsverify", "--tlscert", made.server, "--tlskey", made.server_key,
                       "--tlscacert", made.authority));
    assert_links(WORDS(authority.text, certificate.text, key.text));
}

TEST(a_url_that_cannot_be_read_is_refused_and_not_repeated)
{
    static const char *const urls[][2] = {
        {"127.0.0.1", ""},
        {"http://game:" SECRET "@127.0.0.1", ""},
        {"nats://game:" SECRET "@", ""},
        {"nats://game:" SECRET "@127.0.0.1", "x"},
    };
    restart_nats(NULL);
    for (size_t i = 0; i < COUNT_OF(urls); i++)
        assert_refused(north, WORDS(url_of(urls[i][0], urls[i][1])), "the URL must be");
    assert_links(WORDS(url_of("nats://127.0.0.1", "/")));
}

TEST(a_server_starts_without_nats_and_links_when_it_comes)
{
    service_stop(&fleet.nats);
    pool_start(north, NULL);
    assert_true(node_said(north, "cannot connect to NATS, and will go on trying"));
    assert_true(json_is_false(node_figure(north, "bus", "linked")));
    service_start(&fleet.nats, NULL);
    AWAIT(json_is_true(node_figure(north, "bus", "linked")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(a_user_and_a_password_are_taken_from_settings_or_the_url),
        POOL_TEST(a_token_is_taken_from_a_file),
        POOL_TEST(an_authority_requires_tls_with_its_certificate_for_that_host),
        POOL_TEST(a_url_that_cannot_be_read_is_refused_and_not_repeated),
        POOL_TEST(a_server_starts_without_nats_and_links_when_it_comes),
    };
    return POOL_RUN(tests);
}
