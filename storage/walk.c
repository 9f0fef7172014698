#include "storage/walk.h"

#include <stdio.h>

#include "storage/record_format.h"

enum { KEY_BITS = 8 * KEY_BYTES_MAX, GAPS_MAX = 1 << 16 };

/* Takes a key as a number of KEY_BYTES_MAX bytes, and adds 2 to the power `bit`, up to the most. */
static struct key key_plus(struct key key, unsigned bit)
{
    memset(key.bytes + key.size, 0, KEY_BYTES_MAX - key.size);
    key.size = KEY_BYTES_MAX;
    unsigned carry = 1U << bit % 8;
    for (unsigned at = KEY_BYTES_MAX - bit / 8; at-- > 0; carry >>= 8) {
        carry += key.bytes[at];
        key.bytes[at] = (uint8_t)carry;
    }
    if (carry) memset(key.bytes, UINT8_MAX, KEY_BYTES_MAX);
    return key;
}

static bool scan_after(struct store *store, struct store_request *scan, struct key after)
{
    scan->after = after;
    store->call(store, scan);
    return scan->status == STORE_OK;
}

/* A scan says only that it failed, so the far edge of the damage is searched for, by steps that
 * double and then halve. Leaves the first row beyond it in `scan`. */
static bool cross_gap(struct store *store, struct store_request *scan, struct key failing)
{
    unsigned bit = 0;
    while (!scan_after(store, scan, key_plus(failing, bit)))
        if (++bit == KEY_BITS) return false;
    while (bit-- > 0)
        if (!scan_after(store, scan, key_plus(failing, bit))) failing = scan->after;
    return scan_after(store, scan, key_plus(failing, 0));
}

static void visit_page(const struct store_request *scan, struct walker *walker)
{
    for (uint32_t i = 0; i < scan->rows.count; i++) walker->record(walker, &scan->rows.items[i]);
    for (uint32_t i = 0; walker->damaged && i < scan->damaged.count; i++)
        walker->damaged(walker, &scan->damaged.items[i]);
}

void walk_store(struct store *store, struct walker *walker)
{
    const struct key none = {0};
    struct store_request *scan = store_scan(none, STORE_SCAN_ROWS_MAX);
    uint32_t gaps = 0;
    for (bool more = true; more && !walker->stop; more = scan->more) {
        struct key after = scan->last;
        /* Ever smaller pages get all that lies before the damage. */
        while (!scan_after(store, scan, after) && scan->rows_max > 1) scan->rows_max /= 2;
        if (scan->status != STORE_OK) {
            bool crossed = ++gaps < GAPS_MAX && cross_gap(store, scan, after);
            bool has_row = crossed && scan->rows.count + scan->damaged.count > 0;
            if (walker->unreadable)
                walker->unreadable(walker, &after, has_row ? &scan->last : &none);
        }
        visit_page(scan, walker);
        scan->rows_max = MIN(2 * scan->rows_max, STORE_SCAN_ROWS_MAX);
    }
    store_request_free(scan);
}

struct gap_text gap_text(const struct key *after, const struct key *before)
{
    struct gap_text gap;
    snprintf(gap.text, sizeof gap.text, "the rows between %s%s and %s%s",
             after->size ? "key " : "the start", key_text(after).hex,
             before->size ? "key " : "the end", key_text(before).hex);
    return gap;
}
