#include "net/transport/upgrade.h"

/* What replaces SHA1_Init() would load OpenSSL's configuration and providers on a shard. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>
#include <sodium.h>
#include <stdio.h>

#include "core/base/check.h"
#include "net/transport/origins.h"

enum { NONCE_BYTES = 16, ANSWER_BYTES_MAX = 512, BASE64 = sodium_base64_VARIANT_ORIGINAL };

/* A header that was not sent has no `at`. */
struct asking {
    bool is_get, to_websocket, upgrades, offers_worldring;
    struct piece host, key, version, origin;
};

static const struct {
    const char *status, *body;
} refusals[] = {
    [UPGRADE_MALFORMED] = {"400 Bad Request", "This is not a well-formed WebSocket request."},
    [UPGRADE_OVERSIZED] = {"431 Request Header Fields Too Large", "The request is too long."},
    [UPGRADE_NOT_ASKED] = {"426 Upgrade Required\r\nUpgrade: websocket",
                           "This is a Worldring game port. It serves no pages: connect with a "
                           "game client, over WebSocket or TCP."},
    [UPGRADE_BAD_VERSION] = {"426 Upgrade Required\r\nUpgrade: websocket\r\n"
                             "Sec-WebSocket-Version: 13",
                             "This server speaks version 13 of WebSocket."},
    [UPGRADE_BAD_ORIGIN] = {"403 Forbidden", "This page's origin is not in transport.origins."},
    [UPGRADE_NEEDS_TLS] = {"403 Forbidden", "This server requires TLS: connect with wss://."},
};

static struct piece trimmed(struct piece text)
{
    while (piece_skip(&text, " ") || piece_skip(&text, "\t")) {
    }
    while (text.size > 0 && piece_among(text.at[text.size - 1], " \t")) text.size--;
    return text;
}

static bool lists(struct piece list, const char *word, bool in_any_case)
{
    for (struct piece item; (item = piece_item(&list)).size > 0;)
        if (piece_is(item, word) && (in_any_case || memcmp(item.at, word, item.size) == 0))
            return true;
    return false;
}

static bool set_once(struct piece *field, struct piece value)
{
    if (field->at) return false;
    *field = value;
    return true;
}

static bool take_header(struct asking *asking, struct piece line)
{
    struct piece rest = line, name = piece_cut(&rest, ": \t"), value = trimmed(rest);
    if (name.size == 0 || name.size == line.size || line.at[name.size] != ':') return false;
    if (piece_is(name, "Host")) return set_once(&asking->host, value);
    if (piece_is(name, "Origin")) return set_once(&asking->origin, value);
    if (piece_is(name, "Sec-WebSocket-Key")) return set_once(&asking->key, value);
    if (piece_is(name, "Sec-WebSocket-Version")) return set_once(&asking->version, value);
    if (piece_is(name, "Upgrade")) asking->to_websocket |= lists(value, "websocket", true);
    if (piece_is(name, "Connection")) asking->upgrades |= lists(value, "upgrade", true);
    if (piece_is(name, "Sec-WebSocket-Protocol"))
        asking->offers_worldring |= lists(value, "worldring", false);
    return true;
}

static bool take_request_line(struct asking *asking, struct piece line)
{
    struct piece method = piece_cut(&line, " "), path = piece_cut(&line, " ");
    asking->is_get = piece_is(method, "GET") && piece_is(line, "HTTP/1.1");
    return path.size > 0 && piece_skip(&line, "HTTP/");
}

/* `head` is lines that each end in CRLF. */
static bool parse(struct asking *asking, struct piece head)
{
    if (memchr(head.at, '\0', head.size)) return false;
    for (bool first = true; head.size > 0; first = false) {
        struct piece line = piece_cut(&head, "\r\n");
        if (line.at[line.size] != '\r' || !piece_skip(&head, "\n")) return false;
        if (!(first ? take_request_line(asking, line) : take_header(asking, line))) return false;
    }
    return true;
}

static bool is_nonce(struct piece key)
{
    uint8_t nonce[NONCE_BYTES];
    size_t size;
    return key.at &&
           sodium_base642bin(nonce, sizeof nonce, key.at, key.size, NULL, &size, NULL, BASE64) ==
               0 &&
           size == sizeof nonce;
}

/* Only a browser sends an origin, and only a browser can be made to connect by a stranger. */
static enum upgrade_verdict judge(struct asking *asking, struct piece head,
                                  struct upgrade_rules rules)
{
    if (!parse(asking, head)) return UPGRADE_MALFORMED;
    if (!asking->is_get || !asking->to_websocket || !asking->upgrades) return UPGRADE_NOT_ASKED;
    if (!piece_is(asking->version, "13")) return UPGRADE_BAD_VERSION;
    if (!asking->host.at || !is_nonce(asking->key)) return UPGRADE_MALFORMED;
    if (rules.lacks_tls) return UPGRADE_NEEDS_TLS;
    if (asking->origin.at && !origins_allow(rules.origins, asking->origin))
        return UPGRADE_BAD_ORIGIN;
    return UPGRADE_ACCEPTED;
}

static void write_acceptance(const struct asking *asking, char text[ANSWER_BYTES_MAX])
{
    static const char salt[] = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    uint8_t digest[SHA_DIGEST_LENGTH];
    char proof[sodium_base64_ENCODED_LEN(SHA_DIGEST_LENGTH, BASE64)];
    SHA_CTX sha;
    SHA1_Init(&sha);
    SHA1_Update(&sha, asking->key.at, asking->key.size);
    SHA1_Update(&sha, salt, strlen(salt));
    SHA1_Final(digest, &sha);
    sodium_bin2base64(proof, sizeof proof, digest, sizeof digest, BASE64);
    snprintf(text, ANSWER_BYTES_MAX,
             "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
             "Sec-WebSocket-Accept: %s\r\n%s\r\n",
             proof, asking->offers_worldring ? "Sec-WebSocket-Protocol: worldring\r\n" : "");
}

static void write_refusal(enum upgrade_verdict verdict, char text[ANSWER_BYTES_MAX])
{
    const char *body = refusals[verdict].body;
    snprintf(text, ANSWER_BYTES_MAX,
             "HTTP/1.1 %s\r\nConnection: close\r\nContent-Type: text/plain\r\n"
             "Content-Length: %zu\r\n\r\n%s\n",
             refusals[verdict].status, strlen(body) + 1, body);
}

enum upgrade_verdict upgrade_answer(struct buffer *input, struct upgrade_rules rules,
                                    struct buffer *answer)
{
    if (input->size == 0) return UPGRADE_MORE;
    const char *start = (const char *)input->bytes;
    const char *end = memmem(start, MIN(input->size, UPGRADE_BYTES_MAX), "\r\n\r\n", 4);
    if (!end && input->size < UPGRADE_BYTES_MAX) return UPGRADE_MORE;

    struct asking asking = {0};
    struct piece head = {start, end ? (size_t)(end - start) + 2 : 0};
    enum upgrade_verdict verdict = end ? judge(&asking, head, rules) : UPGRADE_OVERSIZED;
    char text[ANSWER_BYTES_MAX];
    if (verdict == UPGRADE_ACCEPTED) {
        write_acceptance(&asking, text);
        buffer_consume(input, head.size + 2);
    } else {
        write_refusal(verdict, text);
    }
    buffer_append(answer, text, strlen(text));
    return verdict;
}
