/* An account is held by one session. A newer one waits here until the older has saved everything
 * and let go, so a login never reads behind a commit.
 *
 * The server's seats start out divided among the homes. One that runs out asks round the others,
 * and keeps what it is lent. So the limit is exact, and no shard sees every login. */
#include "core/state.h"

struct account {
    uint64_t id;
    struct session_ref holder; /* None while a seat is being borrowed. */
    struct secret secret;
    struct mail claim; /* The one that waits, if its session is not none. */
};

void accounts_init(struct realm *realm)
{
    uint32_t seats = realm->settings->players;
    realm->directory.seats_free = seats / realm->shards + (realm->shard < seats % realm->shards);
}

void accounts_free(struct realm *realm)
{
    struct account *account;
    TABLE_EACH (account, &realm->directory.accounts) free(account);
    table_free(&realm->directory.accounts);
}

void accounts_tell(struct realm *realm, struct mail mail)
{
    realm_post(realm, id_shard(mail.account, realm->shards), mail);
}

static void forget(struct realm *realm, struct account *account)
{
    table_remove(&realm->directory.accounts, account->id);
    free(account);
}

static void answer(struct realm *realm, struct session_ref session, enum result result,
                   struct bequest bequest)
{
    realm_post(realm, session.shard,
               (struct mail){
                   .type = MAIL_CLAIMED, .session = session, .result = result, .bequest = bequest});
}

static void refuse(struct realm *realm, struct session_ref session, enum result result)
{
    answer(realm, session, result, (struct bequest){0});
}

static void grant(struct realm *realm, struct account *account, struct bequest bequest)
{
    account->holder = account->claim.session;
    account->secret = account->claim.claim.secret;
    account->claim.session.id = 0;
    answer(realm, account->holder, RESULT_OK, bequest);
}

static void evict(struct realm *realm, struct session_ref session)
{
    realm_post(realm, session.shard, (struct mail){.type = MAIL_EVICT, .session = session});
}

/* Takes the same time wherever they differ. */
static bool secret_equal(const struct secret *a, const struct secret *b)
{
    volatile uint8_t difference = 0;
    for (size_t i = 0; i < SECRET_BYTES; i++) difference |= a->bytes[i] ^ b->bytes[i];
    return difference == 0;
}

void accounts_claim(struct realm *realm, const struct mail *mail)
{
    struct account *account = table_get(&realm->directory.accounts, mail->account);
    if (mail->claim.resume &&
        !(account && account->holder.id && secret_equal(&account->secret, &mail->claim.secret))) {
        refuse(realm, mail->session, RESULT_EXPIRED);
        return;
    }
    if (!account) {
        account = NEW(struct account);
        *account = (struct account){.id = mail->account, .claim = *mail};
        table_put(&realm->directory.accounts, account->id, account);
        accounts_borrow(realm, mail);
        return;
    }
    if (account->claim.session.id) {
        evict(realm, account->claim.session);
        refuse(realm, account->claim.session, RESULT_BUSY);
    } else {
        evict(realm, account->holder);
    }
    account->claim = *mail;
}

void accounts_borrow(struct realm *realm, const struct mail *mail)
{
    struct mail onward = {.type = MAIL_LENT, .account = mail->account, .result = RESULT_FULL};
    uint32_t home = id_shard(mail->account, realm->shards);
    uint32_t to = (realm->shard + 1) % realm->shards;
    if (realm->directory.seats_free > 0) {
        realm->directory.seats_free--;
        onward.result = RESULT_OK;
        to = home;
    } else if (to != home) {
        onward.type = MAIL_BORROW;
    }
    realm_post(realm, to, onward);
}

void accounts_lent(struct realm *realm, const struct mail *mail)
{
    struct account *account = table_get(&realm->directory.accounts, mail->account);
    CHECK(account && !account->holder.id);
    if (mail->result == RESULT_OK) {
        grant(realm, account, (struct bequest){0});
        return;
    }
    realm->stats.logins_full++;
    refuse(realm, account->claim.session, mail->result);
    forget(realm, account);
}

/* The session stays where it is until it has the answer, so these come in order. */
void accounts_moved(struct realm *realm, const struct mail *mail)
{
    struct account *account = table_get(&realm->directory.accounts, mail->account);
    CHECK(account && account->holder.id == mail->session.id);
    account->holder = mail->session;
    realm_post(realm, mail->session.shard,
               (struct mail){.type = MAIL_NOTED, .session = mail->session});
    if (account->claim.session.id) evict(realm, account->holder);
}

void accounts_release(struct realm *realm, const struct mail *mail)
{
    struct account *account = table_get(&realm->directory.accounts, mail->account);
    CHECK(account && account->holder.id == mail->session.id);

    if (account->claim.session.id && account->claim.claim.resume && mail->result != RESULT_OK) {
        refuse(realm, account->claim.session, mail->result);
        account->claim.session.id = 0;
    }
    struct bequest bequest = mail->bequest;
    bool awaited = account->claim.session.id != 0;
    if (!awaited || !account->claim.claim.resume) seat_vacate(realm, &bequest.seat);
    if (awaited) {
        grant(realm, account, bequest);
        return;
    }
    realm->directory.seats_free++;
    forget(realm, account);
}
