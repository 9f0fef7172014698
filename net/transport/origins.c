#include "net/transport/origins.h"

/* A browser sends no path and no pattern, so an entry with either could never match. */
static bool is_origin(struct piece text)
{
    struct piece scheme = piece_cut(&text, ":");
    return scheme.size > 0 && piece_skip(&text, "//") && text.size > 0 &&
           !memchr(text.at, '/', text.size) && !memchr(text.at, '*', text.size);
}

bool origins_valid(const char *list)
{
    struct piece rest = piece_of(list);
    for (struct piece item; (item = piece_item(&rest)).size > 0;)
        if (!piece_is(item, "*") && !piece_is(item, "loopback") && !piece_is(item, "null") &&
            !is_origin(item))
            return false;
    return true;
}

static bool is_loopback(struct piece origin)
{
    uint32_t port;
    return (piece_skip(&origin, "http://") || piece_skip(&origin, "https://")) &&
           (piece_skip(&origin, "localhost") || piece_skip(&origin, "127.0.0.1") ||
            piece_skip(&origin, "[::1]")) &&
           (origin.size == 0 ||
            (piece_skip(&origin, ":") && piece_number(origin, UINT16_MAX, &port)));
}

bool origins_allow(const char *list, struct piece origin)
{
    struct piece rest = piece_of(list);
    for (struct piece item; (item = piece_item(&rest)).size > 0;)
        if (piece_is(item, "loopback") ? is_loopback(origin)
                                       : piece_is(item, "*") || piece_same(item, origin))
            return true;
    return false;
}
