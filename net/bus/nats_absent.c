/* Stands in for nats.c in a build without the library. */
#include "net/bus/nats.h"

#include <stdio.h>

struct link *nats_link_open(const struct nats_options *options, char *error, size_t error_size)
{
    (void)options;
    snprintf(error, error_size,
             "this build has no NATS support: install libnats-dev, and build it again with "
             "-DWORLDRING_NATS=ON");
    return NULL;
}
