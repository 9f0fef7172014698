/* The sanction is what ends sessions: see session/sanction.c. The bulletin only has them look.
 *
 * No login from before the batch enters the world after it. The batch expects the hold, so whoever
 * has that one is the last from before, and any later version of it means that they have gone. */
#include "core/admin/proceeding.h"

static bool is_of_account(const struct decree *decree)
{
    return decree->type < DECREE_LOCATE;
}

static void ousted(struct realm *realm, struct proceeding *proceeding)
{
    if (is_of_account(proceeding->decree))
        decree_done(realm, proceeding);
    else
        decree_retry(realm, proceeding);
}

static void give_up(struct realm *realm, struct proceeding *proceeding)
{
    uint32_t server = proceeding->hold.incarnation;
    enum result result = is_of_account(proceeding->decree) ? RESULT_OK : RESULT_IN_PLAY;
    const char *outcome = result == RESULT_OK ? "it is stored" : "only a kick is stored";
    if (!hold_is_live(realm, proceeding->hold))
        decree_answer(realm, proceeding, result, "%s, but the bus was too busy to spread the word",
                      outcome);
    else if (server == realm->incarnation)
        decree_answer(realm, proceeding, result, "%s, but the player is still being saved",
                      outcome);
    else
        decree_answer(realm, proceeding, result,
                      "%s, but the server %s still has the player. It will let go by its next "
                      "autosave, or when its lease ends",
                      outcome, proceeding->decree->server);
}

static void spread_word(struct realm *realm, struct proceeding *proceeding);

static void hold_got(struct realm *realm, struct store_request *request)
{
    struct proceeding *proceeding = request->owner;
    if (request->status == STORE_OK && (request->rows.items[0].version > proceeding->hold.version ||
                                        !hold_is_live(realm, proceeding->hold)))
        ousted(realm, proceeding);
    else
        spread_word(realm, proceeding);
}

static void look_again(void *context, struct timer *timer)
{
    struct realm *realm = context;
    struct proceeding *proceeding = CONTAINER_OF(timer, struct proceeding, pause);
    if (hold_is_live(realm, proceeding->hold))
        realm_store(realm, store_get(key_hold(proceeding->decree->account)), hold_got, proceeding);
    else
        spread_word(realm, proceeding);
}

/* Again and again, since a bulletin may be lost, and a session may be between shards. */
static void spread_word(struct realm *realm, struct proceeding *proceeding)
{
    struct hold hold = proceeding->hold;
    bool is_live = hold_is_live(realm, hold);
    bool published = bus_publish(
        realm, &(struct bulletin){.kind = BULLETIN_SANCTION,
                                  .audience = proceeding->decree->account,
                                  .values = {is_live ? hold.incarnation : 0, hold.version}});
    if (published && !is_live)
        ousted(realm, proceeding);
    else if (!decree_pause(realm, proceeding, look_again))
        give_up(realm, proceeding);
}

static void committed(struct realm *realm, struct store_request *request)
{
    if (request->status == STORE_OK)
        spread_word(realm, request->owner);
    else
        decree_fail(realm, request->owner, request->status);
}

static void change_password(struct store_request *batch, const struct proceeding *proceeding,
                            struct sanction_record *sanction)
{
    struct record account = proceeding->row;
    TEXT_COPY(account.account.password_hash, proceeding->decree->text);
    sanction->account_version = ++account.version;
    store_put(batch, &account, proceeding->row.version);
}

static const char *reason_of(const struct decree *decree)
{
    switch (decree->type) {
    case DECREE_PASSWORD: return "the account's password has been reset";
    case DECREE_RENAME: return "the character is being renamed";
    case DECREE_DELETE: return "the character is being deleted";
    case DECREE_UNBAN: return "";
    default: return decree->text;
    }
}

static void commit(struct realm *realm, struct proceeding *proceeding, struct record record)
{
    struct decree *decree = proceeding->decree;
    struct sanction_record *sanction = &record.sanction;
    struct store_request *batch = realm_batch(realm);
    batch->uses_reserve = true;
    if (decree->type == DECREE_PASSWORD) change_password(batch, proceeding, sanction);
    if (decree->type == DECREE_UNBAN) sanction->until_wall_ms = 0;
    /* A ban outlasts a kick, and so does its reason. */
    if (decree->type == DECREE_BAN || !sanction_bans(sanction, realm->now.wall_ms))
        TEXT_COPY(sanction->reason, reason_of(decree));
    if (decree->type == DECREE_BAN)
        sanction->until_wall_ms = decree->until_wall_ms =
            decree->amount ? realm->now.wall_ms + (int64_t)decree->amount * 1000 : BAN_FOR_GOOD;
    record.version++;
    store_put(batch, &record, record.version - 1);

    store_expect(batch, key_hold(decree->account), proceeding->hold.version);
    decree_note_server(realm, decree,
                       hold_is_live(realm, proceeding->hold) ? proceeding->hold.incarnation : 0);
    realm_store(realm, batch, committed, proceeding);
}

static void sanction_read(struct realm *realm, struct store_request *request)
{
    struct proceeding *proceeding = request->owner;
    const struct decree *decree = proceeding->decree;
    struct record record = {RECORD_SANCTION, VERSION_ABSENT, .sanction.account = decree->account};
    if (request->status == STORE_OK) record = request->rows.items[0];

    if (request->status != STORE_OK && request->status != STORE_NOT_FOUND)
        decree_fail(realm, proceeding, request->status);
    else if (decree->type == DECREE_UNBAN && !sanction_bans(&record.sanction, realm->now.wall_ms))
        decree_answer(realm, proceeding, RESULT_NOT_FOUND, "the account is not banned");
    else
        commit(realm, proceeding, record);
}

void ousting_begin(struct realm *realm, struct proceeding *proceeding)
{
    realm_store(realm, store_get(key_sanction(proceeding->decree->account)), sanction_read,
                proceeding);
}
