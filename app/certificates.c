#include "app/certificates.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdio.h>
#include <time.h>

#include "storage/text_file.h"

/* An error names the setting and not its value, which may be the key itself, given by mistake. */
static bool read_pem(const char *setting, const char *path, struct buffer *pem, char *error,
                     size_t error_size)
{
    int cause = text_file_read(path, TLS_PEM_BYTES_MAX, pem);
    if (cause)
        snprintf(error, error_size, "cannot read transport.%s: %s", setting, strerror(cause));
    return cause == 0;
}

/* Of the first certificate, in Unix time. INT64_MAX if there is none, which TLS will refuse. */
static int64_t expiry_s(const struct buffer *chain)
{
    BIO *bio = BIO_new_mem_buf(chain->bytes, (int)chain->size);
    X509 *first = bio ? PEM_read_bio_X509(bio, NULL, NULL, (char[]){""}) : NULL;
    struct tm utc;
    bool known = first && ASN1_TIME_to_tm(X509_get0_notAfter(first), &utc);
    X509_free(first);
    BIO_free(bio);
    ERR_clear_error();
    return known ? timegm(&utc) : INT64_MAX;
}

static const char *use(struct server *server, const struct buffer *chain, const struct buffer *key)
{
    int64_t ends_s = expiry_s(chain);
    bool expired = ends_s < time(NULL);
    if (expired && server->stage != STAGE_STARTING) return "the certificate has expired";
    const char *problem = tls_identity_set(server->identity, chain, key);
    if (problem) return problem;
    if (expired) log_format(&server->log, LOG_WARNING, "the certificate has expired");
    server->certificate_expiry_s = ends_s;
    return NULL;
}

bool certificates_load(struct server *server, char *error, size_t error_size)
{
    const struct config *config = &server->config;
    struct buffer chain = {0}, key = {0};
    bool was_read = read_pem("tls_cert_file", config->tls_cert_file, &chain, error, error_size) &&
                    read_pem("tls_key_file", config->tls_key_file, &key, error, error_size);
    const char *problem = was_read ? use(server, &chain, &key) : NULL;
    if (problem)
        snprintf(error, error_size, "cannot use %s with %s: %s", config->tls_cert_file,
                 config->tls_key_file, problem);
    memory_wipe(key.bytes, key.size);
    buffer_free(&key);
    buffer_free(&chain);
    return was_read && !problem;
}
