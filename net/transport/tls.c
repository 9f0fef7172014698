#include "net/transport/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include "core/base/check.h"

/* Room for the longest chain. Only a peer that provokes alerts and reads none can pass it. */
enum { OWED_BYTES_MAX = 2 * TLS_PEM_BYTES_MAX };

/* The work of reading goes by records and not by bytes, and a key update is worth this many. */
enum { RECORDS_PER_HANDSHAKE_MESSAGE = 16, RECORDS_UNTAKEN_MAX = 256 };

struct tls_identity {
    BIO_METHOD *method;
    CRYPTO_RWLOCK *lock; /* Held only to replace `context`, or to take a reference to it. */
    SSL_CTX *context;
};

/* OpenSSL's own memory BIOs would each keep a buffer of the largest size that they had needed. This
 * one reads and writes the caller's. */
struct tls {
    SSL *ssl;
    struct reader *source; /* During a handshake or a read. */
    struct buffer *sink;   /* `owed`, except during a write. */
    struct buffer owed;
    uint32_t records;
};

static int bio_read(BIO *bio, char *out, size_t capacity, size_t *size)
{
    const struct tls *tls = BIO_get_data(bio);
    struct reader *source = tls->source;
    BIO_clear_retry_flags(bio);
    if (tls->records > RECORDS_UNTAKEN_MAX) return 0;
    *size = source ? MIN(capacity, source->size - source->at) : 0;
    if (*size > 0)
        read_bytes(source, out, *size);
    else
        BIO_set_retry_read(bio);
    return *size > 0;
}

static int bio_write(BIO *bio, const char *bytes, size_t size, size_t *written)
{
    buffer_append(((struct tls *)BIO_get_data(bio))->sink, bytes, size);
    *written = size;
    return 1;
}

static long bio_control(BIO *bio, int command, long number, void *pointer)
{
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

static void count_records(int is_sent, int version, int type, const void *bytes, size_t size,
                          SSL *ssl, void *context)
{
    (void)version, (void)bytes, (void)size, (void)ssl;
    struct tls *tls = context;
    if (is_sent) return;
    if (type == SSL3_RT_HEADER) tls->records++;
    if (type == SSL3_RT_HANDSHAKE) tls->records += RECORDS_PER_HANDSHAKE_MESSAGE;
}

struct tls_identity *tls_identity_new(void)
{
    struct tls_identity *identity = NEW(struct tls_identity);
    identity->lock = CRYPTO_THREAD_lock_new();
    identity->method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "worldring");
    CHECK(identity->lock && identity->method);
    BIO_meth_set_read_ex(identity->method, bio_read);
    BIO_meth_set_write_ex(identity->method, bio_write);
    BIO_meth_set_ctrl(identity->method, bio_control);
    return identity;
}

void tls_identity_free(struct tls_identity *identity)
{
    if (!identity) return;
    SSL_CTX_free(identity->context);
    BIO_meth_free(identity->method);
    CRYPTO_THREAD_lock_free(identity->lock);
    free(identity);
}

/* Sessions are not resumed, so nothing is kept of one that has ended. A client picks the
 * group of the key exchange, and OpenSSL's others would let it make a turn many times longer. */
static SSL_CTX *context_new(void)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    CHECK(context && SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) &&
          SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20"));
    CHECK(SSL_CTX_set1_groups_list(context, "X25519MLKEM768:X25519:P-256") || /* From 3.5 on. */
          SSL_CTX_set1_groups_list(context, "X25519:P-256"));
    SSL_CTX_set_msg_callback(context, count_records);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    return context;
}

static BIO *open_pem(const struct buffer *pem)
{
    BIO *bio = BIO_new_mem_buf(pem->size ? (const void *)pem->bytes : "", (int)pem->size);
    CHECK(bio);
    return bio;
}

static const char *use_chain(SSL_CTX *context, const struct buffer *pem)
{
    BIO *bio = open_pem(pem);
    uint32_t count = 0;
    bool taken = true;
    for (X509 *each; taken && (each = PEM_read_bio_X509(bio, NULL, NULL, (char[]){""})); count++) {
        taken = count == 0 ? SSL_CTX_use_certificate(context, each)
                           : SSL_CTX_add1_chain_cert(context, each);
        X509_free(each);
    }
    BIO_free(bio);
    if (!taken) return "a certificate is too weak, or of a kind that TLS cannot use";
    bool read_to_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    return count > 0 && read_to_end ? NULL : "the certificates are not in PEM, or are cut short";
}

/* The empty passphrase keeps OpenSSL from asking at the terminal. */
static const char *use_key(SSL_CTX *context, const struct buffer *pem)
{
    BIO *bio = open_pem(pem);
    EVP_PKEY *key = PEM_read_bio_PrivateKey(bio, NULL, NULL, (char[]){""});
    BIO_free(bio);
    if (!key) return "the key is not in PEM, or has a passphrase";
    bool fits = SSL_CTX_use_PrivateKey(context, key) && SSL_CTX_check_private_key(context);
    EVP_PKEY_free(key);
    return fits ? NULL : "the key is not the first certificate's";
}

const char *tls_identity_set(struct tls_identity *identity, const struct buffer *chain,
                             const struct buffer *key)
{
    if (chain->size > TLS_PEM_BYTES_MAX || key->size > TLS_PEM_BYTES_MAX)
        return "a file is over 64 KiB";
    SSL_CTX *context = context_new();
    const char *problem = use_chain(context, chain);
    if (!problem) problem = use_key(context, key);
    ERR_clear_error();

    SSL_CTX *unwanted = context;
    if (!problem) {
        CHECK(CRYPTO_THREAD_write_lock(identity->lock));
        unwanted = identity->context;
        identity->context = context;
        CRYPTO_THREAD_unlock(identity->lock);
    }
    SSL_CTX_free(unwanted);
    return problem;
}

struct tls *tls_new(struct tls_identity *identity)
{
    struct tls *tls = NEW(struct tls);
    tls->sink = &tls->owed;
    CHECK(CRYPTO_THREAD_read_lock(identity->lock));
    tls->ssl = SSL_new(identity->context);
    CRYPTO_THREAD_unlock(identity->lock);

    BIO *bio = BIO_new(identity->method);
    CHECK(tls->ssl && bio);
    BIO_set_data(bio, tls);
    BIO_set_init(bio, 1);
    SSL_set_bio(tls->ssl, bio, bio);
    SSL_set_msg_callback_arg(tls->ssl, tls);
    SSL_set_accept_state(tls->ssl);
    return tls;
}

void tls_free(struct tls *tls)
{
    if (!tls) return;
    SSL_free(tls->ssl);
    buffer_free(&tls->owed);
    free(tls);
}

/* Errors queue up by thread, and one left there would be blamed on the next connection. */
static enum tls_status end_reading(struct tls *tls, int result)
{
    tls->source = NULL;
    int error = SSL_get_error(tls->ssl, result);
    if (error == SSL_ERROR_NONE) return TLS_OK;
    if (error == SSL_ERROR_WANT_READ && tls->owed.size <= OWED_BYTES_MAX) return TLS_MORE;
    ERR_clear_error();
    return error == SSL_ERROR_ZERO_RETURN ? TLS_CLOSED : TLS_BROKEN;
}

enum tls_status tls_handshake(struct tls *tls, struct reader *wire)
{
    tls->source = wire;
    return end_reading(tls, SSL_do_handshake(tls->ssl));
}

enum tls_status tls_read(struct tls *tls, struct reader *wire, struct writer *clear)
{
    if (wire->at == wire->size && SSL_pending(tls->ssl) == 0) return TLS_MORE;
    tls->source = wire;
    return end_reading(tls, SSL_read_ex(tls->ssl, clear->bytes, clear->capacity, &clear->size));
}

uint32_t tls_take_records(struct tls *tls)
{
    uint32_t records = tls->records;
    tls->records = 0;
    return records;
}

bool tls_owes(const struct tls *tls)
{
    return tls->owed.size > 0;
}

bool tls_write(struct tls *tls, const uint8_t *bytes, size_t size, bool last, struct buffer *wire)
{
    buffer_append(wire, tls->owed.bytes, tls->owed.size);
    buffer_free(&tls->owed);

    tls->sink = wire;
    size_t written;
    bool sound = size == 0 || SSL_write_ex(tls->ssl, bytes, size, &written);
    if (sound && last) sound = SSL_shutdown(tls->ssl) >= 0;
    tls->sink = &tls->owed;
    if (!sound) ERR_clear_error();
    return sound;
}
