#include "tests/rig/tunnel.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include "core/base/check.h"

enum { CHUNK_BYTES = 4096, DAY_S = 86400 };

static SSL_CTX *client_context;

static void make_client_context(void)
{
    client_context = SSL_CTX_new(TLS_client_method());
}

static void drain(BIO *bio, struct buffer *to)
{
    uint8_t chunk[CHUNK_BYTES];
    for (size_t size; BIO_read_ex(bio, chunk, sizeof chunk, &size);) buffer_append(to, chunk, size);
}

static void flush(struct tunnel *tunnel)
{
    struct buffer *unsent = &tunnel->unsent;
    if (!tunnel->ssl) {
        buffer_append(&tunnel->to_server, unsent->bytes, unsent->size);
        unsent->size = 0;
        return;
    }
    if (SSL_do_handshake(tunnel->ssl) == 1 && unsent->size > 0) {
        SSL_write(tunnel->ssl, unsent->bytes, (int)unsent->size);
        unsent->size = 0;
    }
    ERR_clear_error();
    drain(SSL_get_wbio(tunnel->ssl), &tunnel->to_server);
}

struct tunnel *tunnel_new(enum tunnel_kind kind)
{
    static CRYPTO_ONCE once = CRYPTO_ONCE_STATIC_INIT;
    struct tunnel *tunnel = NEW(struct tunnel);
    if (kind == TUNNEL_TLS || kind == TUNNEL_WSS) {
        CHECK(CRYPTO_THREAD_run_once(&once, make_client_context));
        tunnel->ssl = SSL_new(client_context);
        SSL_set_bio(tunnel->ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
        SSL_set_connect_state(tunnel->ssl);
    }
    tunnel->is_websocket = kind == TUNNEL_WS || kind == TUNNEL_WSS;
    if (tunnel->is_websocket)
        buffer_append(&tunnel->unsent, WS_REQUEST "\r\n", strlen(WS_REQUEST "\r\n"));
    return tunnel;
}

void tunnel_free(struct tunnel *tunnel)
{
    if (!tunnel) return;
    SSL_free(tunnel->ssl);
    buffer_free(&tunnel->to_server);
    buffer_free(&tunnel->stream);
    buffer_free(&tunnel->pong);
    buffer_free(&tunnel->unsent);
    buffer_free(&tunnel->unread);
    free(tunnel);
}

void tunnel_send_unframed(struct tunnel *tunnel, const void *bytes, size_t size)
{
    buffer_append(&tunnel->unsent, bytes, size);
    flush(tunnel);
}

static void put(struct tunnel *tunnel, uint64_t byte)
{
    buffer_append(&tunnel->unsent, &(uint8_t){(uint8_t)byte}, 1);
}

void tunnel_send_frame(struct tunnel *tunnel, uint8_t first_byte, const void *bytes, size_t size)
{
    int length_bytes = size < 126 ? 0 : size < 65536 ? 2 : 8;
    put(tunnel, first_byte);
    put(tunnel, 0x80 | (length_bytes == 0 ? size : length_bytes == 2 ? 126 : 127));
    for (int i = length_bytes - 1; i >= 0; i--) put(tunnel, size >> 8 * i);
    tunnel->mask += 0x9e3779b9;
    for (int i = 0; i < 4; i++) put(tunnel, tunnel->mask >> 8 * i);
    for (size_t i = 0; i < size; i++)
        put(tunnel, ((const uint8_t *)bytes)[i] ^ tunnel->mask >> 8 * (i % 4));
    flush(tunnel);
}

void tunnel_send(struct tunnel *tunnel, const void *bytes, size_t size)
{
    if (tunnel->is_websocket && size > 0)
        tunnel_send_frame(tunnel, WS_FINAL | WS_BINARY, bytes, size);
    else
        tunnel_send_unframed(tunnel, bytes, size);
}

static void take_answer(struct tunnel *tunnel)
{
    struct buffer *unread = &tunnel->unread;
    const uint8_t *end = memmem(unread->bytes, unread->size, "\r\n\r\n", 4);
    if (!end || memcmp(unread->bytes, "HTTP/1.1 101 ", 13) != 0) return;
    size_t size = (size_t)(end - unread->bytes) + 4;
    CHECK(memmem(unread->bytes, size, WS_PROOF, strlen(WS_PROOF)));
    buffer_consume(unread, size);
    tunnel->upgraded = true;
}

/* Returns the frame's size, or 0 if it has not all come. */
static size_t take_frame(struct tunnel *tunnel, const uint8_t *frame, size_t available)
{
    if (available < 2) return 0;
    CHECK(frame[1] < 0x80 && !tunnel->close_code);
    size_t header = frame[1] == 127 ? 10 : frame[1] == 126 ? 4 : 2;
    if (available < header) return 0;
    size_t size = header == 2 ? frame[1] : 0;
    for (size_t i = 2; i < header; i++) size = size << 8 | frame[i];
    CHECK(header == (size < 126 ? 2 : size < 65536 ? 4 : 10));
    if (available - header < size) return 0;

    if (frame[0] == (WS_FINAL | WS_BINARY)) {
        buffer_append(&tunnel->stream, frame + header, size);
    } else if (frame[0] == (WS_FINAL | WS_PONG)) {
        tunnel->pong.size = 0;
        buffer_append(&tunnel->pong, frame + header, size);
    } else {
        CHECK(frame[0] == (WS_FINAL | WS_CLOSE) && size == 2);
        tunnel->close_code = (uint16_t)(frame[2] << 8 | frame[3]);
    }
    return header + size;
}

static void decrypt(struct tunnel *tunnel, const uint8_t *bytes, size_t size, struct buffer *to)
{
    BIO_write(SSL_get_rbio(tunnel->ssl), bytes, (int)size);
    uint8_t chunk[CHUNK_BYTES];
    while (SSL_read_ex(tunnel->ssl, chunk, sizeof chunk, &size)) buffer_append(to, chunk, size);
    tunnel->notified = SSL_get_error(tunnel->ssl, 0) == SSL_ERROR_ZERO_RETURN;
    flush(tunnel);
}

void tunnel_receive(struct tunnel *tunnel, const uint8_t *bytes, size_t size)
{
    struct buffer *clear = tunnel->is_websocket ? &tunnel->unread : &tunnel->stream;
    if (tunnel->ssl)
        decrypt(tunnel, bytes, size, clear);
    else
        buffer_append(clear, bytes, size);
    if (tunnel->unread.size == 0) return;

    if (!tunnel->upgraded) take_answer(tunnel);
    size_t at = 0;
    for (size_t used = tunnel->upgraded; used > 0; at += used)
        used = take_frame(tunnel, clear->bytes + at, clear->size - at);
    buffer_consume(clear, at);
}

const char *tunnel_kind_name(enum tunnel_kind kind)
{
    return (const char *[TUNNEL_KINDS]){"tcp", "ws", "tls", "wss"}[kind];
}

void tunnel_make_pair(const char *name, int32_t days, struct buffer *certificate,
                      struct buffer *key)
{
    EVP_PKEY *pair = EVP_EC_gen("P-256");
    X509 *made = X509_new();
    BIO *pem = BIO_new(BIO_s_mem());
    CHECK(pair && made && pem);
    X509_NAME *subject = X509_get_subject_name(made);
    X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, (const uint8_t *)name, -1, -1, 0);
    X509_set_issuer_name(made, subject);
    X509_gmtime_adj(X509_getm_notBefore(made), 0);
    X509_gmtime_adj(X509_getm_notAfter(made), (long)days * DAY_S);
    X509_set_pubkey(made, pair);
    CHECK(X509_sign(made, pair, EVP_sha256()) && PEM_write_bio_X509(pem, made));
    drain(pem, certificate);
    CHECK(PEM_write_bio_PrivateKey(pem, pair, NULL, NULL, 0, NULL, NULL));
    drain(pem, key);
    BIO_free(pem);
    X509_free(made);
    EVP_PKEY_free(pair);
}
