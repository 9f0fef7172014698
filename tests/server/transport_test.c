/* TLS and WebSocket in the real program, against OpenSSL's client. */
#include <openssl/ssl.h>
#include <sys/socket.h>

#include "tests/rig/tunnel.h"
#include "tests/server/player.h"
#include "tests/server/web.h"
#include "tests/server/wire.h"
#include "tests/support/scratch.h"

enum { SETTING_BYTES = 2 * PATH_BYTES };

struct visitor {
    struct wire *wire;
    struct tunnel *tunnel;
};

static char certificate_setting[SETTING_BYTES], key_setting[SETTING_BYTES];

static void write_pem(char *setting, const char *key, struct buffer *pem, bool wanted)
{
    snprintf(setting, SETTING_BYTES, "transport.%s=%s/%s", key, server.folder, key);
    buffer_append(pem, "", 1);
    if (wanted) scratch_text(strchr(setting, '=') + 1, (const char *)pem->bytes);
    buffer_free(pem);
}

static void write_pair(const char *name, int32_t days, bool with_key)
{
    struct buffer certificate = {0}, key = {0};
    tunnel_make_pair(name, days, &certificate, &key);
    write_pem(certificate_setting, "tls_cert_file", &certificate, true);
    write_pem(key_setting, "tls_key_file", &key, with_key);
}

/* Exchanges what it can, and passes over messages until one of that type. */
static bool has_heard(struct visitor visitor, enum message_type type)
{
    struct tunnel *tunnel = visitor.tunnel;
    if (tunnel->to_server.size > 0)
        wire_send(visitor.wire, tunnel->to_server.bytes, tunnel->to_server.size);
    tunnel->to_server.size = 0;
    uint8_t bytes[4096];
    ssize_t size = recv(visitor.wire->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size > 0) tunnel_receive(tunnel, bytes, (size_t)size);

    struct message message;
    for (size_t used;
         message_decode(tunnel->stream.bytes, tunnel->stream.size, &message, &used) == DECODE_OK;) {
        buffer_consume(&tunnel->stream, used);
        if (message.type == type) return true;
    }
    return false;
}

static void ask(struct visitor visitor, struct request request, enum message_type answer)
{
    struct buffer bytes = {0};
    append_request(&bytes, request);
    tunnel_send(visitor.tunnel, bytes.bytes, bytes.size);
    buffer_free(&bytes);
    AWAIT(has_heard(visitor, answer));
}

static struct visitor visit(enum tunnel_kind kind, const char *expected_name)
{
    struct visitor visitor = {wire_connect(), tunnel_new(kind)};
    ask(visitor, (struct request){.type = REQUEST_HELLO, .hello = {1, 1}}, MESSAGE_WELCOME);
    char name[64];
    X509_NAME_get_text_by_NID(X509_get_subject_name(SSL_get0_peer_certificate(visitor.tunnel->ssl)),
                              NID_commonName, name, sizeof name);
    assert_string_equal(name, expected_name);
    return visitor;
}

static void reload(const char *awaited)
{
    server_signal(SIGHUP);
    AWAIT(strstr(stream_text(&server.process.err), awaited));
}

TEST(sighup_takes_a_new_certificate_but_not_a_bad_one_and_drops_nobody)
{
    write_pair("first", 1, true);
    server_start(2, WORDS(certificate_setting, key_setting));
    struct visitor early = visit(TUNNEL_WSS, "first");
    write_pair("keyless", 1, false);
    reload("the key is not the first certificate's");
    tunnel_free(visit(TUNNEL_TLS, "first").tunnel);
    write_pair("second", 1, true);
    reload("certificate reloaded");
    tunnel_free(visit(TUNNEL_TLS, "second").tunnel);
    ask(early, (struct request){.type = REQUEST_PING}, MESSAGE_PONG);
    tunnel_free(early.tunnel);
}

TEST(an_expired_certificate_is_warned_of_at_the_start_and_replaces_no_other)
{
    write_pair("stale", -1, true);
    server_start(1, WORDS(certificate_setting, key_setting));
    server_await_log("warning: the certificate has expired");
    write_pair("fresh", 30, true);
    api_post(200, "/api/reload", NULL);
    write_pair("stale", -1, true);
    assert_includes(text_at(api_post(409, "/api/reload", NULL), "message"), "has expired");
    tunnel_free(visit(TUNNEL_TLS, "fresh").tunnel);
    int64_t left_s = number_at(api_get(200, "/api/status"), "certificate_expiry_s") - time(NULL);
    assert_in_range(left_s / (24 * INT64_C(3600)), 29, 30);
    assert_includes(web_request("GET", "/metrics", NULL, NULL).body,
                    "\nworldring_certificate_expiry_timestamp_seconds ");
}

TEST(websocket_inside_tls_follows_its_player_from_core_to_core)
{
    write_pair("server", 1, true);
    server_start(2, WORDS(certificate_setting, key_setting));
    struct player *ann = player_join("Ann");
    uint64_t character = ann->offered;
    struct request login = {.type = REQUEST_LOGIN_GUEST, .guest = {"Ann"}};
    player_log_out(ann);

    int64_t handovers = server_figure("handovers_in");
    struct visitor visitor = visit(TUNNEL_WSS, "server");
    ask(visitor, login, MESSAGE_LOGGED_IN);
    ask(visitor, (struct request){.type = REQUEST_SELECT_CHARACTER, .character = character},
        MESSAGE_TRANSITION);
    static const char *const maps[] = {"dungeon", "field", "house", "town"};
    for (uint16_t epoch = 1; server_figure("handovers_in") < handovers + 2; epoch++) {
        assert_in_range(epoch, 1, 12);
        struct request enter = {.type = REQUEST_ENTER_MAP, .epoch = epoch};
        TEXT_COPY(enter.map, maps[(epoch - 1U) % COUNT_OF(maps)]);
        ask(visitor, enter, MESSAGE_TRANSITION);
    }
    ask(visitor, (struct request){.type = REQUEST_LOGOUT}, MESSAGE_CLOSE);
    assert_int_equal(visitor.tunnel->close_code, 1000);
    tunnel_free(visitor.tunnel);
}

static void serve_with(const char *a, const char *b, const char *c)
{
    process_start(&server.other,
                  WORDS("serve", "--world", server.world, "--data", server.data, "--cores=1",
                        "--set=server.listen=127.0.0.1:0", "--set", a, "--set", b, "--set", c),
                  (struct surroundings){0});
}

static void assert_start_refused(const char *a, const char *b, const char *complaint)
{
    serve_with(a, b, "transport.require_tls=on");
    assert_exits(&server.other, 1);
    assert_non_null(strstr(stream_text(&server.other.err), complaint));
}

TEST(settings_that_cannot_be_used_stop_the_start)
{
    write_pair("keyless", 1, false);
    assert_start_refused(certificate_setting, key_setting, "tls_key_file: No such file");
    assert_start_refused(certificate_setting, "transport.origins=*",
                         "needs transport.tls_key_file");
    assert_start_refused(
        "transport.origins=", "transport.trusted_proxies=", "needs transport.tls_cert_file");
    assert_start_refused(key_setting, "transport.origins=https://a.example/", "SCHEME://HOST");
    assert_start_refused(key_setting, "transport.trusted_proxies=10.0.0.0/40", "IPv4[/BITS]");
}

TEST(a_key_given_in_place_of_its_path_is_not_shown)
{
    write_pair("server", 1, true);
    assert_start_refused(certificate_setting,
                         "transport.tls_key_file=-----BEGIN PRIVATE KEY----- MIGHAgEA",
                         "cannot read transport.tls_key_file");
    assert_null(strstr(stream_text(&server.other.err), "MIGHAgEA"));
}

static bool warns_with(const char *setting)
{
    serve_with(certificate_setting, key_setting, setting);
    AWAIT(strstr(stream_text(&server.other.out), "listening on"));
    return strstr(stream_text(&server.other.err), "passwords can cross the network in the clear");
}

TEST(a_server_warns_of_passwords_in_the_clear_only_on_a_public_address)
{
    write_pair("server", 1, true);
    assert_false(warns_with("server.listen=127.0.0.2:0"));
    process_free(&server.other);
    assert_true(warns_with("server.listen=0.0.0.0:0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(sighup_takes_a_new_certificate_but_not_a_bad_one_and_drops_nobody),
        SERVER_TEST(an_expired_certificate_is_warned_of_at_the_start_and_replaces_no_other),
        SERVER_TEST(websocket_inside_tls_follows_its_player_from_core_to_core),
        SERVER_TEST(settings_that_cannot_be_used_stop_the_start),
        SERVER_TEST(a_key_given_in_place_of_its_path_is_not_shown),
        SERVER_TEST(a_server_warns_of_passwords_in_the_clear_only_on_a_public_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
