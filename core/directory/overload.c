/* Turns a shard's load into a pace: how many logins a second it could take if all came to it.
 *
 * Where a newcomer will play is not known at login, and an open map or a town's copy cannot choose
 * its shard. So the login queue goes at the pace of the slowest. */
#include "core/state.h"

enum {
    /* An overload ends once the load has stayed under this part of the setting for this long. */
    RELIEF_PERCENT = 90,
    RELIEF_MS = 1000,
    /* The pace would fill the room that is left in this time, and is reckoned anew far sooner. That
     * allows for newcomers who take a while to arrive, or cost more than those who are here. */
    FILL_S = 4,
    REPORT_MS = 250,
};

void overload_init(struct realm *realm)
{
    realm->directory.overload.shards = memory_new(realm->shards, sizeof(bool));
}

void overload_free(struct realm *realm)
{
    free(realm->directory.overload.shards);
}

static uint32_t limit_permille(const struct realm *realm)
{
    return realm->settings->overload_percent * (LOAD_FULL / 100);
}

static uint32_t pace_per_s(const struct realm *realm)
{
    if (realm->stats.overloaded) return 0;
    uint64_t load = realm->stats.load_permille, limit = limit_permille(realm);
    if (limit == 0 || load == 0 || realm->stats.players == 0) return PACE_PER_S_MAX;
    /* The load lags, so it is put down to those who were here a little earlier. */
    uint64_t players = MIN(realm->stats.players, MAX(realm->directory.overload.players[0], 1));
    uint64_t room = players * (limit - MIN(load, limit)) / load;
    return (uint32_t)MIN(MAX(room / FILL_S, 1), PACE_PER_S_MAX);
}

static struct mail pace_mail(const struct realm *realm, enum mail_type type)
{
    return (struct mail){.type = type, .pace = {realm->shard, pace_per_s(realm)}};
}

void overload_report(struct realm *realm)
{
    realm_post(realm, QUEUE_SHARD, pace_mail(realm, MAIL_PACE));
}

static void change(struct realm *realm, bool overloaded)
{
    realm->stats.overloaded = overloaded;
    realm->stats.overloads += overloaded;
    realm_log(
        realm, overloaded ? LOG_WARNING : LOG_INFO, "core %u is %s, at %u%% load (players: %u): %s",
        realm->shard, overloaded ? "overloaded" : "no longer overloaded",
        (unsigned)(realm->stats.load_permille * 100 / LOAD_FULL), (unsigned)realm->stats.players,
        overloaded ? "new logins are held back" : "it holds back no logins");
    for (uint32_t shard = 0; shard < realm->shards; shard++)
        realm_post(realm, shard, pace_mail(realm, MAIL_OVERLOAD));
}

void realm_set_load(struct realm *realm, uint32_t permille)
{
    struct overload *overload = &realm->directory.overload;
    uint32_t limit = limit_permille(realm);
    realm->stats.load_permille = permille;
    if (limit == 0 || realm->stopping) return;

    if (permille >= limit * RELIEF_PERCENT / 100) overload->strained_ms = realm->now.ms;
    if (!realm->stats.overloaded && permille >= limit)
        change(realm, true);
    else if (realm->stats.overloaded && realm->now.ms - overload->strained_ms >= RELIEF_MS)
        change(realm, false);

    if (realm->now.ms - overload->counted_ms < REPORT_MS) return;
    overload->counted_ms = realm->now.ms;
    overload->players[0] = overload->players[1];
    overload->players[1] = realm->stats.players;
    if (realm->directory.door_shut && !realm->stats.overloaded) overload_report(realm);
}

void overload_heard(struct realm *realm, const struct mail *mail)
{
    realm->directory.overload.shards[mail->pace.shard] = mail->pace.per_s == 0;
    if (realm->shard == QUEUE_SHARD) queue_pace(realm, mail);
}
