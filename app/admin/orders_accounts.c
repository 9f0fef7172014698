/* The verbs that act on a whole account. */
#include <errno.h>
#include <sodium.h>
#include <string.h>

#include "app/admin/orders.h"
#include "app/server.h"
#include "core/session/name.h"

#define PLAYER_FORMS "character, account:ID, or password:, ticket: or guest:NAME"

enum { DRAWN_PASSWORD_BYTES = 15 };

/* Digits and nothing else, up to `*end`. 0 if there are none, or too many. */
static uint64_t read_number(const char *text, char **end)
{
    errno = 0;
    uint64_t number = strtoull(text, end, 10);
    return errno == 0 && text[0] >= '0' && text[0] <= '9' ? number : 0;
}

/* Names the account that has this id or, if that is 0, the character of this name. */
static bool name_by_search(struct call *call, struct decree *decree, uint64_t id, const char *name)
{
    struct reading reading;
    struct record row;
    if (!reading_open(&reading, call)) return false;
    if (!id && reading_character(&reading, name, &row)) id = row.character.account;
    bool found = reading_seek(&reading, RECORD_ACCOUNT, id, &row);
    if (!reading_close(&reading)) return false;
    if (!found) {
        call_fail(call, HTTP_NOT_FOUND, "not_found", "no account is found for \"%s\"", name);
        return false;
    }
    decree->login = row.account.kind;
    TEXT_COPY(decree->name, row.account.name);
    return true;
}

/* No character's name has a colon. */
static bool name_player(struct call *call, struct decree *decree)
{
    static const char *const prefixes[] = {
        [ACCOUNT_PASSWORD] = "password:", [ACCOUNT_TICKET] = "ticket:", [ACCOUNT_GUEST] = "guest:"};
    const char *player = call_text(call, "player"), *rest;
    for (enum account_kind kind = ACCOUNT_PASSWORD; kind <= ACCOUNT_GUEST; kind++) {
        if (!(rest = text_after(player, prefixes[kind]))) continue;
        decree->login = kind;
        if (kind != ACCOUNT_PASSWORD || !name_fold(NAME_OF_ACCOUNT, rest, decree->name))
            TEXT_COPY(decree->name, rest);
        return true;
    }
    if (strchr(player, ':')) {
        char *end = NULL;
        uint64_t id = (rest = text_after(player, "account:")) ? read_number(rest, &end) : 0;
        if (id && !*end) return name_by_search(call, decree, id, player);
        call_fail(call, HTTP_BAD_REQUEST, "bad_argument", "player must be a " PLAYER_FORMS);
        return false;
    }
    if (decree->type == DECREE_PASSWORD) return name_by_search(call, decree, 0, player);
    TEXT_COPY(decree->name, player);
    return true;
}

/* Takes the decree. */
static json_t *impose(struct call *call, struct decree *decree)
{
    const char *reason = call_text(call, "reason");
    if (reason) TEXT_COPY(decree->text, reason);
    if (!name_player(call, decree)) {
        free(decree);
        return NULL;
    }
    if (!(decree = decree_issue(call, decree))) return NULL;
    json_t *result = json_pack("{so}", "account", json_of_id(decree->account));
    if (decree->type == DECREE_PASSWORD)
        json_object_set_new(result, "name", json_string(decree->name));
    if (decree->type == DECREE_BAN)
        json_object_set_new(result, "ends", json_of_time(decree->until_wall_ms));
    return decree_conclude(decree, result);
}

static json_t *kick(struct call *call)
{
    return impose(call, decree_new(call, DECREE_KICK));
}

/* 0 unless it is a number and a unit, and within the longest ban. */
static uint32_t read_seconds(const char *text)
{
    static const char units[] = "smhd";
    static const uint32_t seconds[] = {1, 60, 3600, 24 * 3600};
    char *end;
    uint64_t number = read_number(text, &end);
    const char *unit = end[0] && !end[1] ? strchr(units, end[0]) : NULL;
    if (!unit || number > BAN_SECONDS_MAX / seconds[unit - units]) return 0;
    return (uint32_t)number * seconds[unit - units];
}

static json_t *ban(struct call *call)
{
    const char *span = call_text(call, "for");
    uint32_t seconds = span ? read_seconds(span) : 0;
    if (span && seconds == 0)
        return call_fail(call, HTTP_BAD_REQUEST, "bad_argument",
                         "for must be like 90s, 30m, 12h or 7d, and from 1s to 50 years");
    struct decree *decree = decree_new(call, DECREE_BAN);
    decree->amount = seconds;
    return impose(call, decree);
}

static json_t *unban(struct call *call)
{
    return impose(call, decree_new(call, DECREE_UNBAN));
}

static json_t *reset_password(struct call *call)
{
    const struct config *config = &call->server->config;
    const char *given = call_text(call, "password");
    uint8_t bytes[DRAWN_PASSWORD_BYTES];
    char drawn[2 * sizeof bytes + 1], hash[crypto_pwhash_STRBYTES];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(drawn, sizeof drawn, bytes, sizeof bytes);
    const char *password = given ? given : drawn;
    if (crypto_pwhash_str_alg(hash, password, strlen(password), config->hash_passes,
                              (size_t)config->hash_memory_kib * 1024, crypto_pwhash_ALG_ARGON2ID13))
        return call_fail(call, HTTP_UNAVAILABLE, "busy", "there is no memory to hash a password");

    struct decree *decree = decree_new(call, DECREE_PASSWORD);
    TEXT_COPY(decree->text, hash);
    json_t *result = impose(call, decree);
    if (result && !given) json_object_set_new(result, "password", json_string(drawn));
    return result;
}

#define ARGUMENT_PLAYER                                                                            \
    {                                                                                              \
        "player", ARGUMENT_TEXT, "A " PLAYER_FORMS, .min = 1, .max = FOLDED_BYTES_MAX              \
    }
#define ARGUMENT_REASON                                                                            \
    {                                                                                              \
        "reason", ARGUMENT_TEXT, "What the player is told", .optional = true, .min = 1,            \
                                                            .max = SANCTION_REASON_BYTES_MAX       \
    }

const struct verb verb_kick = {
    .name = "kick",
    .summary = "Save and disconnect a player, on whichever server",
    .changes = true,
    .run = kick,
    .arguments = {ARGUMENT_PLAYER, ARGUMENT_REASON},
};

const struct verb verb_ban = {
    .name = "ban",
    .summary = "Kick a player, and keep the account out",
    .changes = true,
    .run = ban,
    .arguments = {ARGUMENT_PLAYER,
                  {"for", ARGUMENT_TEXT, "How long, as in 30m, 12h or 7d; for good unless given",
                   .optional = true, .min = 1, .max = 32},
                  ARGUMENT_REASON},
};

const struct verb verb_unban = {
    .name = "unban",
    .summary = "Lift a ban",
    .changes = true,
    .run = unban,
    .arguments = {ARGUMENT_PLAYER},
};

const struct verb verb_reset_password = {
    .name = "reset-password",
    .summary = "Give an account a new password, and end its session",
    .changes = true,
    .run = reset_password,
    .arguments = {ARGUMENT_PLAYER,
                  {"password", ARGUMENT_SECRET, "The new one; drawn and shown unless given",
                   .optional = true, .min = PASSWORD_BYTES_MIN, .max = PASSWORD_BYTES_MAX}},
};
