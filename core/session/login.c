/* From credentials to holding an account. The steps, each awaiting one answer:
 *
 *   LOGIN     address throttle, name throttle, get, compare the password, sanction, claim
 *   REGISTER  address throttle, get, hash the password, put, claim
 *   vouched   get, put if absent or else sanction, claim
 *   RESUME    claim
 *   a token   token.c, claim
 *
 * A claim is answered when the account has a seat, which may be after a wait in the login queue.
 * A throttle is charged beforehand and refunded on success, so attempts made in parallel count too,
 * and no one address can fill the hashing queue.
 */
#include <string.h>
#include <xxhash.h>

#include "core/session/flow.h"
#include "core/session/name.h"

struct login {
    struct session *session;
    struct account_record account;
    uint64_t account_version;
    bool by_password, registers;
    bool name_charged, queued;
    struct secret secret; /* What the session has if its claim is granted. */
    struct hash_job job;
};

static void get_account(struct realm *realm, struct session *session);

void login_abandon(struct realm *realm, struct session *session)
{
    struct login *login = session->login;
    atomic_store(&login->job.abandoned, true);
    if (login->queued)
        accounts_tell(realm, (struct mail){.type = MAIL_WITHDRAW,
                                           .account = login->account.id,
                                           .session = session_ref(realm, session)});
}

void login_free(struct login *login)
{
    if (!login) return;
    memory_wipe(login->job.password, sizeof login->job.password);
    free(login);
}

struct login *login_begin(struct session *session)
{
    session->stage = STAGE_LOGGING_IN;
    session->login = NEW(struct login);
    session->login->session = session;
    return session->login;
}

static void end_password_check(struct realm *realm, struct login *login)
{
    realm->password_logins -= login->by_password;
    login->by_password = false;
    memory_wipe(login->job.password, sizeof login->job.password);
}

static void conclude(struct realm *realm, struct session *session, enum stage stage)
{
    if (session->login) end_password_check(realm, session->login);
    login_free(session->login);
    session->login = NULL;
    session->resuming = false;
    session->stage = stage;
}

void login_refuse(struct realm *realm, struct session *session, enum result result)
{
    realm->stats.logins_refused++;
    realm_log(realm, LOG_DEBUG, "a login was refused: %s", result_name(result));
    if (!session->ending) session_reply(realm, session, MESSAGE_LOGGED_IN, result);
    token_forget(session);
    session->clearance = (struct clearance){0};
    conclude(realm, session, STAGE_GREETED);
}

enum throttled { BY_ADDRESS, BY_NAME };

static void throttle(struct realm *realm, struct session *session, enum mail_type type,
                     enum throttled by, int32_t failures)
{
    const char *name = session->login->account.name;
    struct mail mail = {.type = type, .session = session_ref(realm, session)};
    mail.throttle.key = by == BY_NAME ? XXH3_64bits(name, strlen(name)) : session->address;
    mail.throttle.per_minute = by == BY_NAME ? realm->settings->account_failures_per_minute
                                             : realm->settings->address_failures_per_minute;
    mail.throttle.failures = failures;
    session->awaited += type == MAIL_ATTEMPT;
    throttles_tell(realm, mail);
}

static void refund(struct realm *realm, struct session *session)
{
    if (!session->login->by_password) return;
    throttle(realm, session, MAIL_CHARGE, BY_ADDRESS, -1);
    if (session->login->name_charged) throttle(realm, session, MAIL_CHARGE, BY_NAME, -1);
}

/* Refuses for a cause other than the credentials. It counts only against a client that left. */
static void give_up(struct realm *realm, struct session *session, enum result result)
{
    if (!session->ending) refund(realm, session);
    login_refuse(realm, session, result);
}

static void claim(struct realm *realm, struct session *session, struct secret secret)
{
    if (session->ending) {
        conclude(realm, session, STAGE_GREETED);
        return;
    }
    refund(realm, session);
    end_password_check(realm, session->login);
    session->login->secret = secret;
    session->awaited++;
    accounts_tell(realm, (struct mail){.type = MAIL_CLAIM,
                                       .account = session->login->account.id,
                                       .session = session_ref(realm, session),
                                       .claim = {secret, session->resuming}});
}

static void identify(struct realm *realm, const struct session *session)
{
    if (session->conn) realm_emit(realm, EFFECT_IDENTIFIED, session->conn);
}

void login_queued(struct realm *realm, struct session *session, const struct mail *mail)
{
    bool is_first = !session->login->queued;
    session->login->queued = true;
    if (session->ending) {
        if (is_first) login_abandon(realm, session);
        return;
    }
    identify(realm, session);
    session_send(realm, session, &(struct message){.type = MESSAGE_QUEUED, .place = mail->place});
}

void login_claimed(struct realm *realm, struct session *session, const struct mail *mail)
{
    if (mail->result != RESULT_OK) {
        login_refuse(realm, session, mail->result);
        session_answered(realm, session);
        return;
    }
    const struct bequest *bequest = &mail->bequest;
    uint64_t character = bequest->seat.group ? bequest->character : 0;
    if (session->pass) character = session->pass->character;
    session->account = session->login->account.id;
    session->secret = session->login->secret;
    if (session->resuming)
        session->clearance = (struct clearance){session->account, bequest->clearance};
    realm->stats.logins++;
    conclude(realm, session, STAGE_LOBBY);
    identify(realm, session);
    session_send(realm, session,
                 &(struct message){.type = MESSAGE_LOGGED_IN,
                                   .logged_in = {session->account, session->secret, character}});
    if (bequest->seat.group) {
        realm->stats.resumes++;
        session->seat = bequest->seat;
        session->character_version = bequest->character_version;
        session->hearer.position = bequest->unheard;
        session->hearer.bookmark = bequest->bookmark;
        session->last = (struct whereabouts){bequest->map, bequest->at, bequest->heading};
    }
    if (character) lobby_select(realm, session, character);
    session_answered(realm, session);
}

static void sanction_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    const struct login *login = session->login;
    const struct record *row = request->status == STORE_OK ? request->rows.items : NULL;
    if (!row && request->status != STORE_NOT_FOUND) {
        give_up(realm, session, result_of(request->status));
    } else if (row && login->account_version < row->sanction.account_version) {
        login_refuse(realm, session, RESULT_BAD_CREDENTIALS);
    } else {
        session->clearance = (struct clearance){login->account.id, row ? row->version : 0};
        if (row) sanction_enforce(realm, session, row);
        claim(realm, session, session->secret);
    }
    session_answered(realm, session);
}

/* Only good credentials learn of a ban, and whoever is banned takes no place in the queue. */
static void read_sanction(struct realm *realm, struct session *session)
{
    session_store(realm, session, store_get(key_sanction(session->login->account.id)),
                  sanction_read);
}

static void account_put(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    if (request->status == STORE_OK)
        login_claim_as(realm, session, (struct clearance){.account = session->login->account.id});
    else if (request->status == STORE_CONFLICT) /* Another session made it first. */
        get_account(realm, session);
    else
        give_up(realm, session, result_of(request->status));
    session_answered(realm, session);
}

static void put_account(struct realm *realm, struct session *session)
{
    struct account_record *account = &session->login->account;
    account->id = id_next(&realm->ids);
    account->created_wall_ms = realm->now.wall_ms;
    struct store_request *batch = realm_batch(realm);
    store_put(batch, &(struct record){.kind = RECORD_ACCOUNT, .version = 1, .account = *account},
              VERSION_ABSENT);
    session_store(realm, session, batch, account_put);
}

void login_hashed(struct realm *realm, struct hash_job *job)
{
    struct login *login = CONTAINER_OF(job, struct login, job);
    struct session *session = login->session;
    if (job->result == RESULT_BAD_CREDENTIALS) {
        login_refuse(realm, session, job->result);
    } else if (job->result != RESULT_OK || session->ending) {
        give_up(realm, session, job->result);
    } else if (login->registers) {
        TEXT_COPY(login->account.password_hash, job->hash);
        put_account(realm, session);
    } else {
        read_sanction(realm, session);
    }
    session_answered(realm, session);
}

static void hash_password(struct realm *realm, struct session *session)
{
    struct login *login = session->login;
    login->job.compare = !login->registers;
    TEXT_COPY(login->job.hash, login->account.password_hash);
    session->awaited++;
    realm_emit(realm, EFFECT_HASH, NULL)->hash = &login->job;
}

static void account_got(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    struct login *login = session->login;
    bool exists = request->status == STORE_OK;
    if (exists) {
        login->account = request->rows.items[0].account;
        login->account_version = request->rows.items[0].version;
    }

    if (session->ending || (!exists && request->status != STORE_NOT_FOUND))
        give_up(realm, session, result_of(request->status));
    else if (exists && login->registers)
        login_refuse(realm, session, RESULT_NAME_TAKEN);
    else if (login->by_password)
        hash_password(realm, session);
    else if (exists)
        read_sanction(realm, session);
    else
        put_account(realm, session);
    session_answered(realm, session);
}

static void get_account(struct realm *realm, struct session *session)
{
    const struct account_record *account = &session->login->account;
    session_store(realm, session, store_get(key_account(account->kind, account->name)),
                  account_got);
}

void login_attempted(struct realm *realm, struct session *session, const struct mail *mail)
{
    struct login *login = session->login;
    if (mail->result != RESULT_OK) {
        login_refuse(realm, session, mail->result);
    } else if (login->registers || login->name_charged) {
        get_account(realm, session);
    } else {
        login->name_charged = true;
        throttle(realm, session, MAIL_ATTEMPT, BY_NAME, 1);
    }
    session_answered(realm, session);
}

static enum result check_password_login(struct realm *realm, struct login *login,
                                        const struct request *request)
{
    const struct settings *settings = realm->settings;
    if (realm->role == ROLE_GAME || !settings->passwords ||
        (login->registers && !settings->registration))
        return RESULT_NOT_ALLOWED;
    if (!name_fold(NAME_OF_ACCOUNT, request->login.name, login->account.name))
        return login->registers ? RESULT_BAD_NAME : RESULT_BAD_CREDENTIALS;
    if (login->registers && strlen(request->login.password) < PASSWORD_BYTES_MIN)
        return RESULT_WEAK_PASSWORD;
    if (realm->password_logins >= settings->hashes_per_core) {
        realm->stats.logins_busy++;
        return RESULT_BUSY;
    }
    return RESULT_OK;
}

void login_by_password(struct realm *realm, struct session *session, const struct request *request)
{
    struct login *login = login_begin(session);
    login->account.kind = ACCOUNT_PASSWORD;
    login->registers = request->type == REQUEST_REGISTER;
    enum result result = check_password_login(realm, login, request);
    if (result != RESULT_OK) {
        login_refuse(realm, session, result);
        return;
    }
    login->by_password = true;
    realm->password_logins++;
    TEXT_COPY(login->job.password, request->login.password);
    throttle(realm, session, MAIL_ATTEMPT, BY_ADDRESS, 1);
}

void login_vouched(struct realm *realm, struct session *session, enum result verdict,
                   enum account_kind kind, const char *name)
{
    if (realm->role == ROLE_GAME || (kind == ACCOUNT_GUEST && !realm->settings->guests))
        verdict = RESULT_NOT_ALLOWED;
    if (verdict != RESULT_OK) {
        login_refuse(realm, session, verdict);
        return;
    }
    struct login *login = login_begin(session);
    login->account.kind = kind;
    TEXT_COPY(login->account.name, name);
    get_account(realm, session);
}

void login_resume(struct realm *realm, struct session *session, const struct request *request)
{
    login_begin(session)->account.id = request->resume.account;
    session->resuming = true;
    claim(realm, session, request->resume.secret);
}

void login_claim_as(struct realm *realm, struct session *session, struct clearance clearance)
{
    session->clearance = clearance;
    session->login->account.id = clearance.account;
    claim(realm, session, session->secret);
}
