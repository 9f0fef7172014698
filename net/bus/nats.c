#include "net/bus/nats.h"

#include <stdio.h>

struct link *nats_link_open(const struct nats_options *options, char *error, size_t error_size)
{
    (void)options;
    snprintf(error, error_size, "this build has no NATS: install libnats-dev, and build again");
    return NULL;
}
