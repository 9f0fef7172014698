/* The PROXY protocol, versions 1 and 2, by which a proxy says whose connection this is. Addresses
 * are as in net/addresses.h. */
#pragma once

#include <stdbool.h>

#include "core/base/buffer.h"

enum { PROXIES_MAX = 32, PROXY_HEADER_BYTES_MAX = 4096 };

/* The networks whose connections begin with a header, and are believed. */
struct proxies {
    uint32_t count;
    struct {
        uint64_t address, mask;
    } networks[PROXIES_MAX];
};

/* From addresses and CIDRs, with commas or spaces between. False leaves `proxies` as it was. */
bool proxies_parse(struct proxies *proxies, const char *list);

bool proxies_include(const struct proxies *proxies, uint64_t address);

enum proxy_verdict { PROXY_MORE, PROXY_TAKEN, PROXY_MALFORMED };

/* Takes a header off the front of `input`. One that names no source, as a health check's does,
 * leaves `*source` alone. */
enum proxy_verdict proxy_take_header(struct buffer *input, uint64_t *source);
