#include "app/certificates.h"

#include <stdio.h>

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

bool certificates_load(struct tls_identity *identity, const struct config *config, char *error,
                       size_t error_size)
{
    struct buffer chain = {0}, key = {0};
    bool was_read = read_pem("tls_cert_file", config->tls_cert_file, &chain, error, error_size) &&
                    read_pem("tls_key_file", config->tls_key_file, &key, error, error_size);
    const char *problem = was_read ? tls_identity_set(identity, &chain, &key) : NULL;
    if (problem)
        snprintf(error, error_size, "cannot use %s with %s: %s", config->tls_cert_file,
                 config->tls_key_file, problem);
    memory_wipe(key.bytes, key.size);
    buffer_free(&key);
    buffer_free(&chain);
    return was_read && !problem;
}
