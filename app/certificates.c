#include "app/certificates.h"

#include <stdio.h>

#include "storage/text_file.h"

static bool read_pem(const char *path, struct buffer *pem, char *error, size_t error_size)
{
    int cause = text_file_read(path, TLS_PEM_BYTES_MAX, pem);
    if (cause) snprintf(error, error_size, "cannot read %s: %s", path, strerror(cause));
    return cause == 0;
}

bool certificates_load(struct tls_identity *identity, const struct config *config, char *error,
                       size_t error_size)
{
    struct buffer chain = {0}, key = {0};
    bool was_read = read_pem(config->tls_cert_file, &chain, error, error_size) &&
                    read_pem(config->tls_key_file, &key, error, error_size);
    const char *problem = was_read ? tls_identity_set(identity, &chain, &key) : NULL;
    if (problem)
        snprintf(error, error_size, "cannot use %s with %s: %s", config->tls_cert_file,
                 config->tls_key_file, problem);
    memory_wipe(key.bytes, key.size);
    buffer_free(&key);
    buffer_free(&chain);
    return was_read && !problem;
}
