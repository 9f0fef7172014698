/* An attempt finds whom a decree names, and who has that in play:
 *
 *   a character  the name, once; the character; the hold; for a rename, the new name
 *   an account   the account; the hold
 */
#include <stdarg.h>
#include <stdio.h>

#include "core/admin/proceeding.h"
#include "core/session/name.h"

enum { PAUSE_MS_MIN = 20, PAUSE_MS_MAX = 250 };

static void release(struct proceeding *proceeding)
{
    list_remove(&proceeding->link);
    timer_cancel(&proceeding->pause);
    edit_forget(proceeding);
    free(proceeding);
}

void decrees_free(struct realm *realm)
{
    LIST_EACH_SAFE (link, &realm->decrees) release(CONTAINER_OF(link, struct proceeding, link));
}

static void conclude(struct realm *realm, struct proceeding *proceeding, enum result result)
{
    proceeding->decree->result = result;
    if (result != RESULT_OK) proceeding->decree->stack_count = 0;
    realm->stats.decrees_refused += result != RESULT_OK;
    realm->decree_count--;
    realm_emit(realm, EFFECT_ANSWER, NULL)->decree = proceeding->decree;
    release(proceeding);
}

void decree_done(struct realm *realm, struct proceeding *proceeding)
{
    conclude(realm, proceeding, RESULT_OK);
}

void decree_answer(struct realm *realm, struct proceeding *proceeding, enum result result,
                   const char *remark, ...)
{
    va_list arguments;
    va_start(arguments, remark);
    vsnprintf(proceeding->decree->remark, sizeof proceeding->decree->remark, remark, arguments);
    va_end(arguments);
    conclude(realm, proceeding, result);
}

void decree_fail(struct realm *realm, struct proceeding *proceeding, enum store_status status)
{
    const struct decree *decree = proceeding->decree;
    if (status == STORE_CONFLICT)
        decree_retry(realm, proceeding);
    else if (status == STORE_NOT_FOUND)
        decree_answer(realm, proceeding, RESULT_NOT_FOUND, "no %s is called \"%s\"",
                      decree->login ? "account" : "character", decree->name);
    else
        decree_answer(realm, proceeding, result_of(status), "%s", store_status_name(status));
}

void decree_note_server(const struct realm *realm, struct decree *decree, uint32_t incarnation)
{
    const struct pool_member *member = pool_find(&realm->pool, incarnation);
    decree->online = incarnation != 0;
    TEXT_COPY(decree->server, member ? member->name : "");
    /* One that has only just started is not among the members yet. */
    if (!member && incarnation && realm->pooled)
        snprintf(decree->server, sizeof decree->server, "of incarnation %u", incarnation);
}

static void visit(struct realm *realm, struct proceeding *proceeding)
{
    accounts_tell(realm, (struct mail){.type = MAIL_SEEK,
                                       .account = proceeding->decree->account,
                                       .session.shard = realm->shard,
                                       .proceeding = proceeding});
}

/* Of a session's refusal to travel, or to take a grant. */
static const char *cause_of(enum result result)
{
    switch (result) {
    case RESULT_FULL: return "that map has no room";
    case RESULT_NO_SERVER: return "the server that has that map is taking no players";
    case RESULT_DISK_FULL: return store_status_name(STORE_DISK_FULL);
    case RESULT_DAMAGED: return store_status_name(STORE_DAMAGED);
    case RESULT_STORE_FAILED: return store_status_name(STORE_FAILED);
    default: return result_name(result);
    }
}

void decree_reported(struct realm *realm, const struct mail *mail)
{
    struct proceeding *proceeding = mail->proceeding;
    struct decree *decree = proceeding->decree;
    enum result result = mail->result;
    if (result == RESULT_OFFLINE) decree_note_server(realm, decree, 0);
    if (result == RESULT_OK || (result == RESULT_OFFLINE && decree->type == DECREE_LOCATE))
        decree_done(realm, proceeding);
    else if (result == RESULT_OFFLINE)
        edit_begin(realm, proceeding);
    else if (result == RESULT_BUSY)
        decree_retry(realm, proceeding);
    else if (result == RESULT_FULL && decree->type == DECREE_GRANT)
        grant_refuse_full(realm, proceeding);
    else
        decree_answer(realm, proceeding, result, "%s", cause_of(result));
}

/* A character's row goes on naming a server whose last save of it failed, and the hold does not. */
static void deal_with_character(struct realm *realm, struct proceeding *proceeding)
{
    struct decree *decree = proceeding->decree;
    uint32_t server = proceeding->row.character.owner_incarnation;
    if (server != proceeding->hold.incarnation || !hold_is_live(realm, proceeding->hold))
        server = 0;
    bool ousts = decree->type == DECREE_RENAME || decree->type == DECREE_DELETE;
    if (server || !ousts) decree_note_server(realm, decree, server);

    if (decree->type == DECREE_LOCATE && server != realm->incarnation)
        decree_done(realm, proceeding);
    else if (!server)
        edit_begin(realm, proceeding);
    else if (ousts)
        ousting_begin(realm, proceeding);
    else if (server == realm->incarnation)
        visit(realm, proceeding);
    else
        decree_answer(realm, proceeding, RESULT_IN_PLAY,
                      "%s is in play on the server %s: ask that one, or kick the player first",
                      proceeding->row.character.name, decree->server);
}

/* The commit would find a taken name too, but only after the player has been ousted. */
static void new_name_read(struct realm *realm, struct store_request *request)
{
    struct proceeding *proceeding = request->owner;
    if (request->status != STORE_OK && request->status != STORE_NOT_FOUND)
        decree_fail(realm, proceeding, request->status);
    else if (request->status == STORE_OK &&
             request->rows.items[0].name.character != proceeding->decree->character)
        decree_answer(realm, proceeding, RESULT_NAME_TAKEN, "another character is called \"%s\"",
                      proceeding->decree->text);
    else
        deal_with_character(realm, proceeding);
}

static void hold_got(struct realm *realm, struct store_request *request)
{
    struct proceeding *proceeding = request->owner;
    enum decree_type type = proceeding->decree->type;
    const struct record *row = request->status == STORE_OK ? request->rows.items : NULL;
    proceeding->hold = row ? (struct hold){row->version, row->hold.incarnation} : (struct hold){0};
    if (!row && request->status != STORE_NOT_FOUND)
        decree_fail(realm, proceeding, request->status);
    else if (type < DECREE_LOCATE)
        ousting_begin(realm, proceeding);
    else if (type == DECREE_RENAME)
        realm_store(realm, store_get(key_name(proceeding->folded)), new_name_read, proceeding);
    else
        deal_with_character(realm, proceeding);
}

static void row_read(struct realm *realm, struct store_request *request)
{
    struct proceeding *proceeding = request->owner;
    struct decree *decree = proceeding->decree;
    if (request->status != STORE_OK) {
        decree_fail(realm, proceeding, request->status);
        return;
    }
    proceeding->row = request->rows.items[0];
    if (decree->login) decree->account = proceeding->row.account.id;
    realm_store(realm, store_get(key_hold(decree->account)), hold_got, proceeding);
}

static void attempt(struct realm *realm, struct proceeding *proceeding)
{
    const struct decree *decree = proceeding->decree;
    struct key key = decree->login ? key_account(decree->login, decree->name)
                                   : key_character(decree->account, decree->character);
    realm_store(realm, store_get(key), row_read, proceeding);
}

static void name_read(struct realm *realm, struct store_request *request)
{
    struct proceeding *proceeding = request->owner;
    if (request->status != STORE_OK) {
        decree_fail(realm, proceeding, request->status);
        return;
    }
    proceeding->decree->account = request->rows.items[0].name.account;
    proceeding->decree->character = request->rows.items[0].name.character;
    attempt(realm, proceeding);
}

bool decree_pause(struct realm *realm, struct proceeding *proceeding,
                  void (*fire)(void *realm, struct timer *timer))
{
    if (realm->stopping || realm->now.ms >= proceeding->deadline_ms) return false;
    proceeding->pause_ms =
        MIN(MAX(2 * proceeding->pause_ms, (uint32_t)PAUSE_MS_MIN), (uint32_t)PAUSE_MS_MAX);
    realm_arm(realm, &proceeding->pause, proceeding->pause_ms, fire);
    return true;
}

static void attempt_again(void *context, struct timer *timer)
{
    attempt(context, CONTAINER_OF(timer, struct proceeding, pause));
}

void decree_retry(struct realm *realm, struct proceeding *proceeding)
{
    edit_forget(proceeding);
    proceeding->decree->stack_count = 0;
    if (!decree_pause(realm, proceeding, attempt_again))
        decree_answer(realm, proceeding, RESULT_BUSY, "%s",
                      realm->stopping
                          ? "the server is stopping"
                          : "the player kept travelling, entering or leaving: try again");
}

static void announce(struct realm *realm, struct proceeding *proceeding)
{
    if (!speech_announce(realm, proceeding->decree->text))
        decree_answer(realm, proceeding, RESULT_BUSY, "too much chat is under way: try again");
    else if (realm->bus.cut_off)
        decree_answer(realm, proceeding, RESULT_OK,
                      "the bus is down, so only this server's players heard it");
    else
        decree_done(realm, proceeding);
}

static void begin(struct realm *realm, struct proceeding *proceeding)
{
    const struct decree *decree = proceeding->decree;
    char folded[FOLDED_BYTES_MAX + 1];
    if (decree->type == DECREE_ANNOUNCE)
        announce(realm, proceeding);
    else if (decree->login)
        attempt(realm, proceeding);
    else if (name_fold(NAME_OF_CHARACTER, decree->name, folded))
        realm_store(realm, store_get(key_name(folded)), name_read, proceeding);
    else
        decree_fail(realm, proceeding, STORE_NOT_FOUND);
}

void realm_decree(struct realm *realm, struct decree *decree)
{
    struct proceeding *proceeding = NEW(struct proceeding);
    proceeding->decree = decree;
    proceeding->shard = realm->shard;
    proceeding->deadline_ms = realm->now.ms + DECREE_PATIENCE_MS;
    list_append(&realm->decrees, &proceeding->link);
    realm->stats.decrees++;
    if (++realm->decree_count > DECREES_MAX)
        decree_answer(realm, proceeding, RESULT_BUSY, "%d orders are under way already",
                      DECREES_MAX);
    else if (realm->stopping)
        decree_answer(realm, proceeding, RESULT_BUSY, "the server is stopping");
    else if (terms_accept(realm, proceeding))
        begin(realm, proceeding);
}
