/* An invitation is a bulletin, which the invited session keeps. It is never stored. */
#pragma once

#include "core/band/petition.h"
#include "core/bus/bulletin.h"

struct realm;
struct session;

struct invitation {
    uint64_t band, inviter; /* 0 is none. */
    uint64_t expires_ms;
};

enum result invitation_send(struct realm *realm, const struct roster *roster,
                            const struct petition *petition);

/* Uses it up, if it is for that band and still holds. */
enum result invitation_take(const struct realm *realm, struct invitation *invitation,
                            uint64_t band);

enum result invitation_decline(struct realm *realm, struct session *session, enum band_kind kind,
                               uint64_t band);

/* BULLETIN_INVITED and BULLETIN_DECLINED. */
void invitation_deliver(struct realm *realm, const struct bulletin *bulletin);
void invitation_replay(struct realm *realm, struct session *session,
                       const struct bulletin *bulletin);
