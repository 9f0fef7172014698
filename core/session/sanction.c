/* Every kick, ban and reset of a password raises the version of the account's sanction. A login
 * notes the version that it finds, its *clearance*, and that goes with it through resumptions and
 * handoffs. The batch that enters the world expects it. A session that finds a later one ends.
 * It looks when that batch is refused, when a bulletin says so, and in a pool, where that may be
 * lost, at each autosave. */
#include <stdio.h>

#include "core/session/flow.h"

/* In the greatest unit of which there are at least two, rounded up. */
static void describe_ban(char *out, size_t size, const struct sanction_record *sanction,
                         int64_t now_wall_ms)
{
    static const struct {
        const char *name;
        int64_t ms;
    } units[] = {{"days", 86400000}, {"h", 3600000}, {"min", 60000}, {"s", 1000}};
    const char *colon = sanction->reason[0] ? ": " : "";
    int64_t left_ms = sanction->until_wall_ms - now_wall_ms;
    size_t i = 0;
    while (i + 1 < COUNT_OF(units) && left_ms < 2 * units[i].ms) i++;
    if (left_ms > (int64_t)BAN_SECONDS_MAX * 1000)
        snprintf(out, size, "banned for good%s%s", colon, sanction->reason);
    else
        snprintf(out, size, "banned for another %u %s%s%s",
                 (uint16_t)((left_ms + units[i].ms - 1) / units[i].ms), units[i].name, colon,
                 sanction->reason);
}

void sanction_enforce(struct realm *realm, struct session *session, const struct record *row)
{
    const struct sanction_record *sanction = &row->sanction;
    bool bans = sanction_bans(sanction, realm->now.wall_ms);
    if (session->ending || sanction->account != session->clearance.account ||
        (!bans && row->version <= session->clearance.version))
        return;
    session_mark_end(realm, session, bans ? CLOSE_BANNED : CLOSE_KICKED);
    session->farewell = memory_new(TITLE_BYTES_MAX + 1, 1);
    if (bans)
        describe_ban(session->farewell, TITLE_BYTES_MAX + 1, sanction, realm->now.wall_ms);
    else
        text_copy(session->farewell, TITLE_BYTES_MAX + 1, sanction->reason);
}

static void reviewed(struct realm *realm, struct store_request *request)
{
    if (request->status == STORE_OK) sanction_enforce(realm, request->owner, request->rows.items);
    session_answered(realm, request->owner);
}

void sanction_review(struct realm *realm, struct session *session)
{
    if (session->ending || !session->clearance.account) return;
    session_store(realm, session, store_get(key_sanction(session->clearance.account)), reviewed);
}
