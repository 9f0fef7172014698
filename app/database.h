/* The [postgres] settings, as the store takes them. */
#pragma once

#include "app/config.h"
#include "storage/postgres.h"

/* It points into `config`. */
static inline struct postgres_address database_address(const struct config *config)
{
    const struct service_config *given = &config->postgres;
    return (struct postgres_address){.url = given->url,
                                     .user = given->user,
                                     .password = given->password,
                                     .ca_file = given->tls_ca_file,
                                     .certificate_file = given->tls_cert_file,
                                     .key_file = given->tls_key_file};
}
