/* The game port's certificate and key, from their files. */
#pragma once

#include "app/config.h"
#include "net/transport/tls.h"

/* False, with one line in `error` and `identity` as it was, if the pair cannot be used. */
bool certificates_load(struct tls_identity *identity, const struct config *config, char *error,
                       size_t error_size);
