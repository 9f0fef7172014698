/* Who acts on each kind of bulletin. */
#include "core/band/band.h"
#include "core/band/ties.h"
#include "core/state.h"

/* Once on every shard, as it arrives. */
void bulletin_deliver(struct realm *realm, const struct bulletin *bulletin)
{
    switch (bulletin->kind) {
    case BULLETIN_GAP:
        mutes_changed(realm);
        bands_doubt(realm);
        break;
    case BULLETIN_OUTAGE: realm->bus.cut_off = bulletin->values[0] != 0; break;
    case BULLETIN_LINE: hearing_deliver(realm, bulletin); break;
    case BULLETIN_WANTED: accounts_wanted(realm, bulletin); break;
    case BULLETIN_SANCTION: accounts_sanctioned(realm, bulletin); break;
    case BULLETIN_MUTE: mutes_changed(realm); break;
    case BULLETIN_ROSTER: news_deliver(realm, bulletin); break;
    case BULLETIN_INVITED:
    case BULLETIN_DECLINED: invitation_deliver(realm, bulletin); break;
    case BULLETIN_RELEASED: claims_heard(realm, bulletin); break;
    default: break;
    }
}

/* In order, for a session that was between shards, connections or servers when it arrived. Nothing
 * here may free or move the session. */
void bulletin_replay(struct realm *realm, struct session *session, const struct bulletin *bulletin)
{
    switch (bulletin->kind) {
    case BULLETIN_LINE: hearing_replay(realm, session, bulletin); break;
    case BULLETIN_GAP: ties_doubt(realm, session, bulletin->position); break;
    case BULLETIN_ROSTER: news_replay(realm, session, bulletin); break;
    case BULLETIN_INVITED:
    case BULLETIN_DECLINED: invitation_replay(realm, session, bulletin); break;
    default: break;
    }
}
