/* An account is held by one session. A newer one waits here until the older has saved everything
 * and let go, so a login never reads behind a commit.
 *
 * The server's seats start out divided among the homes. One that runs out asks round the others,
 * and keeps what it is lent. So the limit is exact, and no shard sees every login. Only when
 * there is none to be had, or the door is shut, does an account go to the login queue. */
#include "core/state.h"

struct account {
    uint64_t id;
    struct session_ref holder; /* None while a seat is being sought. */
    struct secret secret;
    struct mail claim; /* The one that waits, if its session is not none. */
    bool queued;       /* It has asked the queue for its seat. */
    uint32_t place;    /* In the queue, as last heard. 0 is not known. */
    uint64_t leaver;   /* The session that has asked to leave the queue, if one has. */
};

void accounts_init(struct realm *realm)
{
    realm->directory.seats_free =
        accounts_share(realm->settings->players, realm->shard, realm->shards);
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
    account->place = 0;
    answer(realm, account->holder, RESULT_OK, bequest);
}

static void evict(struct realm *realm, struct session_ref session)
{
    realm_post(realm, session.shard, (struct mail){.type = MAIL_EVICT, .session = session});
}

static void tell_place(struct realm *realm, const struct account *account)
{
    struct session_ref session = account->claim.session;
    realm_post(realm, session.shard,
               (struct mail){.type = MAIL_QUEUED, .session = session, .place = account->place});
}

static void join_queue(struct realm *realm, struct account *account)
{
    account->queued = true;
    realm_post(realm, QUEUE_SHARD, (struct mail){.type = MAIL_JOIN, .account = account->id});
}

static void seek_seat(struct realm *realm, struct account *account)
{
    account->queued = false;
    account->leaver = 0;
    if (realm->directory.door_shut)
        join_queue(realm, account);
    else
        accounts_borrow(realm, &(struct mail){.account = account->id});
}

static void free_seats(struct realm *realm, uint32_t seats)
{
    if (!realm->directory.door_shut)
        realm->directory.seats_free += seats;
    else if (seats > 0)
        realm_post(realm, QUEUE_SHARD, (struct mail){.type = MAIL_SEATS, .seats = seats});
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
        realm->directory.unseated++;
        seek_seat(realm, account);
        return;
    }
    if (account->claim.session.id) {
        evict(realm, account->claim.session);
        refuse(realm, account->claim.session, RESULT_BUSY);
    } else {
        evict(realm, account->holder);
    }
    account->claim = *mail;
    if (account->place) tell_place(realm, account);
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
    /* A newer claim came while the older was leaving the queue. */
    if (mail->result == RESULT_CANCELLED && account->claim.session.id != account->leaver) {
        seek_seat(realm, account);
        return;
    }
    if (mail->result == RESULT_FULL && !account->queued && realm->settings->login_queue > 0) {
        join_queue(realm, account);
        return;
    }
    realm->directory.unseated--;
    if (mail->result == RESULT_OK) {
        grant(realm, account, (struct bequest){0});
        return;
    }
    realm->stats.logins_full += mail->result == RESULT_FULL;
    refuse(realm, account->claim.session, mail->result);
    forget(realm, account);
}

void accounts_place(struct realm *realm, const struct mail *mail)
{
    struct account *account = table_get(&realm->directory.accounts, mail->account);
    CHECK(account && !account->holder.id);
    if (account->leaver) return;
    account->place = mail->place;
    tell_place(realm, account);
}

/* The claim may have been granted or replaced meanwhile. */
void accounts_withdraw(struct realm *realm, const struct mail *mail)
{
    struct account *account = table_get(&realm->directory.accounts, mail->account);
    if (!account || account->claim.session.id != mail->session.id) return;
    account->leaver = mail->session.id;
    account->place = 0;
    realm_post(realm, QUEUE_SHARD, (struct mail){.type = MAIL_LEAVE, .account = account->id});
}

void accounts_shut(struct realm *realm)
{
    struct directory *directory = &realm->directory;
    directory->door_shut = true;
    free_seats(realm, directory->seats_free);
    directory->seats_free = 0;
    overload_report(realm);
}

void accounts_reopened(struct realm *realm, const struct mail *mail)
{
    realm->directory.door_shut = false;
    free_seats(realm, mail->seats);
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

void accounts_wanted(struct realm *realm, const struct bulletin *bulletin)
{
    uint64_t id = bulletin->audience, hold_version = bulletin->values[1];
    if (bulletin->values[0] != realm->incarnation || id_shard(id, realm->shards) != realm->shard)
        return;
    /* A server that wakes without its lease may yet go on with a login, which cannot succeed. */
    if (realm_is_gone(realm, bulletin->stamp.origin)) return;
    const struct account *account = table_get(&realm->directory.accounts, id);
    if (account && account->holder.id)
        realm_post(realm, account->holder.shard,
                   (struct mail){.type = MAIL_WANTED,
                                 .session = account->holder,
                                 .hold_version = hold_version});
    else
        hold_release_stale(realm, id, hold_version);
}

static void ask_to_review(struct realm *realm, struct session_ref session)
{
    if (session.id)
        realm_post(realm, session.shard, (struct mail){.type = MAIL_REVIEW, .session = session});
}

void accounts_sanctioned(struct realm *realm, const struct bulletin *bulletin)
{
    uint64_t id = bulletin->audience;
    if (!id || id_shard(id, realm->shards) != realm->shard) return;
    const struct account *account = table_get(&realm->directory.accounts, id);
    if (account) {
        ask_to_review(realm, account->holder);
        ask_to_review(realm, account->claim.session);
    } else if (bulletin->values[0] == realm->incarnation) {
        hold_release_stale(realm, id, bulletin->values[1]);
    }
}

void accounts_seek(struct realm *realm, const struct mail *mail)
{
    const struct account *account = table_get(&realm->directory.accounts, mail->account);
    struct mail onward = {.type = MAIL_VISIT, .proceeding = mail->proceeding};
    if (account && account->holder.id) {
        onward.session = account->holder;
        realm_post(realm, account->holder.shard, onward);
        return;
    }
    onward.type = MAIL_REPORT;
    onward.result = RESULT_OFFLINE;
    realm_post(realm, mail->session.shard, onward);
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
    if (!bequest.seat.group) {
        free(bequest.bookmark);
        bequest.bookmark = NULL;
    }
    if (awaited) {
        grant(realm, account, bequest);
        return;
    }
    free_seats(realm, 1);
    forget(realm, account);
}
