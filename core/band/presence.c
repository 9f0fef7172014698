/* A member's row names the server that has it online, so presence needs no recovery of its own: it
 * is read with the roster, and a dead server's members are offline as soon as that is gone.
 *
 * Sessions report to the band's home, which counts them, since reports from two shards may cross.
 * It then writes whatever the roster has wrong about this server, in one batch. */
#include "core/band/band.h"
#include "core/state.h"

enum {
    GATHER_MS = 100,
    /* Long enough that a handoff, or a quick resumption, does not show. */
    GRACE_MS = 2000,
    RETRY_MS = 1000,
};

static void roll_call(void *context, struct timer *timer)
{
    struct band *band = CONTAINER_OF(timer, struct band, home.roll_call);
    band->home.roll_call_due = true;
    home_advance(context, band);
}

static void call_roll_within(struct realm *realm, struct home *home, uint64_t delay_ms)
{
    if (!timer_armed(&home->roll_call) || realm->now.ms + delay_ms < home->roll_call.due_ms)
        realm_arm(realm, &home->roll_call, delay_ms, roll_call);
}

void presence_review(struct realm *realm, struct band *band)
{
    if (band->home.attendances.count > 0) call_roll_within(realm, &band->home, GATHER_MS);
}

void presence_retry(struct realm *realm, struct band *band)
{
    call_roll_within(realm, &band->home, RETRY_MS);
}

void presence_tell(struct realm *realm, uint64_t band, uint64_t character, int32_t sessions)
{
    if (realm->stopping) return;
    home_tell(realm, band,
              (struct mail){.type = MAIL_PRESENCE, .presence = {band, character, sessions}});
}

void presence_heard(struct realm *realm, const struct mail *mail)
{
    if (realm->stopping) return;
    struct band *band = band_open(realm, mail->presence.band);
    struct home *home = &band->home;
    uint64_t character = mail->presence.character;
    uint32_t i = 0;
    while (i < home->attendances.count && home->attendances.items[i].character != character) i++;
    if (i == home->attendances.count)
        *ARRAY_PUSH(&home->attendances) = (struct attendance){.character = character};
    home->attendances.items[i].sessions += mail->presence.sessions;
    home->attendances.items[i].changed_ms = realm->now.ms;
    presence_review(realm, band);
}

bool presence_correct(struct realm *realm, struct band *band, struct roster *next)
{
    struct home *home = &band->home;
    bool corrected = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < home->attendances.count; i++) {
        struct attendance attendance = home->attendances.items[i];
        const struct member *member = roster_find(next, attendance.character);
        bool here = attendance.sessions > 0;
        bool listed_here = member && member->row.server == realm->incarnation;
        uint64_t age_ms = realm->now.ms - attendance.changed_ms;
        bool in_grace = !here && age_ms < GRACE_MS;

        if (attendance.sessions != 0 || listed_here || in_grace)
            home->attendances.items[kept++] = attendance;
        if (in_grace) {
            call_roll_within(realm, home, GRACE_MS - age_ms);
        } else if (member && here != listed_here) {
            struct member_record row = member->row;
            row.server = here ? realm->incarnation : 0;
            roster_put(next, row);
            corrected = true;
        }
    }
    home->attendances.count = kept;
    return corrected;
}
