/* A token is stored only together with the save and the release of its character, and is handed out
 * only once it is stored. It lets one client in, at its own server and in time. */
#include <xxhash.h>

#include "tests/sim/checks.h"
#include "tests/sim/sim.h"

struct stub {
    enum { STORED, DELETED, USED } state;
    uint32_t deleter;
};

static struct table stubs; /* Of every token that was ever stored, by digest. */

static uint64_t key_for(const uint8_t digest[TOKEN_DIGEST_BYTES])
{
    return XXH3_64bits(digest, TOKEN_DIGEST_BYTES);
}

static void check_issue(const struct commit *commit, const struct token_record *token)
{
    REQUIRE(!table_get(&stubs, key_for(token->digest)), "a token is issued twice");
    table_put(&stubs, key_for(token->digest), NEW(struct stub));
    const struct session *session = commit->request->owner;
    if (session->stage != STAGE_WORLD) return;
    const struct record *character = &ledger_find(token->character)->record;
    REQUIRE(character->version == token->character_version &&
                character->character.owner_incarnation == 0 && ledger_holder(token->account) == 0,
            "a token is issued before character %" PRIu64 " is saved and released",
            token->character);
}

static void check_deletion(const struct commit *commit, const struct token_record *token)
{
    uint32_t deleter = commit->server->incarnation;
    REQUIRE(deleter == token->incarnation || !sim_leased(token->incarnation),
            "incarnation %u deletes a token for another that is still there", deleter);
    *(struct stub *)table_get(&stubs, key_for(token->digest)) = (struct stub){DELETED, deleter};
}

static void check_commit(const struct commit *commit)
{
    for (const struct rewrite *each = commit->rewrites; each < commit->rewrites + commit->count;
         each++) {
        if (rewrite_either(each)->kind != RECORD_TOKEN) continue;
        if (!each->before.kind) check_issue(commit, &each->after.token);
        if (!each->after.kind) check_deletion(commit, &each->before.token);
    }
}

static void check_message(const struct realm *realm, const struct session *session,
                          const struct message *message)
{
    if (message->type == MESSAGE_HANDOFF)
        REQUIRE(table_get(&stubs, key_for(session->token.digest)),
                "character %" PRIu64 " is given a token that is not stored", session->character.id);
    if (message->type != MESSAGE_LOGGED_IN || message->result != RESULT_OK || !session->pass)
        return;
    const struct token_record *token = session->pass;
    struct stub *stub = table_get(&stubs, key_for(token->digest));
    REQUIRE(stub && stub->state == DELETED && stub->deleter == realm->incarnation,
            "character %" PRIu64 " gets in by a token that is used, or still stored",
            token->character);
    REQUIRE(token->incarnation == realm->incarnation &&
                session->shown_wall_ms < token->expires_wall_ms,
            "character %" PRIu64 " gets in by a token that is late, or another server's",
            token->character);
    stub->state = USED;
}

static const char *find_dangling(const struct rig *server)
{
    (void)server;
    const struct row *row;
    TABLE_EACH (row, ledger_rows())
        if (row->record.kind == RECORD_TOKEN) return record_describe(&row->record);
    return NULL;
}

static void free_stubs(void)
{
    struct stub *stub;
    TABLE_EACH (stub, &stubs) free(stub);
    table_free(&stubs);
}

const struct check tokens_check = {
    .durable = check_commit, .told = check_message, .unrested = find_dangling, .free = free_stubs};
