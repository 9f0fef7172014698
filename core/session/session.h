/* A client's session, from its greeting to its last save. The caller may use the pointer until it
 * disconnects, or until an effect closes its connection or sends it to another shard. */
#pragma once

#include "core/realm.h"

struct session;

/* The core has no cryptography, so each session is given the one token that it may ever issue. */
struct token {
    struct secret secret;
    uint8_t digest[TOKEN_DIGEST_BYTES];
};

/* Both secrets are fresh from a secure generator. `address` stands for the peer, in throttles. */
struct session *session_open(struct realm *realm, struct conn *conn, struct secret secret,
                             struct token token, uint64_t address);

/* Takes LOGOUT and every later request but LOGIN_TICKET, LOGIN_GUEST and LOGIN_TOKEN. CHECK_VIEW is
 * only checked for order. Returns false, having done nothing, if the request is out of order. */
bool session_request(struct realm *realm, struct session *session, const struct request *request);

/* A ticket or a guest's key, which the caller has checked: its verdict, and with RESULT_OK the
 * account's name. Returns as session_request() does. */
bool session_vouch(struct realm *realm, struct session *session, enum result verdict,
                   enum account_kind kind, const char *name);

/* LOGIN_TOKEN, by the digest of its token. Returns as session_request() does. */
bool session_redeem(struct realm *realm, struct session *session,
                    const uint8_t digest[TOKEN_DIGEST_BYTES]);

/* The connection is gone. Unless `resumable`, so is the chance to resume. */
void session_disconnect(struct realm *realm, struct session *session, bool resumable);

/* Whether a request with this epoch is meant for where the player is. */
bool session_in_epoch(const struct session *session, uint16_t epoch);

/* Whether its client is in a slow tier, and so should be spared the snapshot of a change of zone.
 * This has no effect, and may be called while effects are carried out. */
void session_note_thinned(struct session *session, bool thinned);
