#include "storage/record_kinds.h"

#include <string.h>
#include <xxhash.h>

#include "core/base/id.h"
#include "core/session/name.h"
#include "core/world/rules.h"
#include "storage/record_format.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments name members. */
#define FIELD(label, kind, member)                                                                 \
    .name = label, .type = kind, .offset = offsetof(struct record, member),                        \
    .size = sizeof((struct record){0}.member)

/* clang-format off */
#define NUMBER(label, member, low, high) {FIELD(label, FIELD_NUMBER, member), .min = low, .max = high}
#define ID(label, member, low) {FIELD(label, FIELD_ID, member), .min = low, .max = UINT64_MAX}
#define TEXT(label, member, low) {FIELD(label, FIELD_TEXT, member), .min = low}
#define POSITION(label, member) {FIELD(label, FIELD_POSITION, member)}
#define CHOICE(label, member, names) \
    {FIELD(label, FIELD_CHOICE, member), .min = 1, .max = COUNT_OF(names) - 1, .choices = names}
#define BYTES(label, member) \
    {FIELD(label, FIELD_BYTES, member), .count_offset = offsetof(struct record, member##_size)}
/* clang-format on */

#define VERSION NUMBER("version", version, 1, RECORD_VERSION_MAX)
#define WALL_MS(label, member) NUMBER(label, member, 0, RECORD_WALL_MS_MAX)
#define PLACE(member)                                                                              \
    CHOICE("place.kind", member.kind, place_kinds), ID("place.owner", member.owner, OPTIONAL),     \
        TEXT("place.label", member.label, REQUIRED)
#define LOCATION(label, member)                                                                    \
    TEXT(label ".map", member.map, OPTIONAL), POSITION(label ".at", member.at),                    \
        NUMBER(label ".heading", member.heading, 0, UINT8_MAX)
/* NOLINTEND(bugprone-macro-parentheses) */

enum { OPTIONAL, REQUIRED };

static const char *const account_kinds[] = {
    [ACCOUNT_PASSWORD] = "password", [ACCOUNT_TICKET] = "ticket", [ACCOUNT_GUEST] = "guest"};

static const char *const place_kinds[] = {[PLACE_CHARACTER] = "character",
                                          [PLACE_ACCOUNT] = "account",
                                          [PLACE_MAP] = "map",
                                          [PLACE_HOUSE] = "house",
                                          [PLACE_RUN] = "run"};

static struct link is(enum role role, uint64_t id)
{
    return (struct link){LINK_IS, role, id, 0};
}

static struct link needs(enum role role, uint64_t id)
{
    return (struct link){LINK_NEEDS, role, id, 0};
}

static struct link needs_owner(const struct place *place)
{
    if (place->kind == PLACE_CHARACTER) return needs(ROLE_CHARACTER, place->owner);
    return needs(place->kind == PLACE_RUN ? ROLE_RUN : ROLE_ACCOUNT, place->owner);
}

static const char *place_rule(const struct place *place)
{
    if ((place->owner == 0) == (place->kind == PLACE_MAP)) return NULL;
    return "a place of the kind \"map\" has the owner \"0\", and no other has";
}

static const struct field server_fields[] = {
    VERSION,
    NUMBER("incarnation", server.incarnation, 1, INCARNATION_MAX),
    NUMBER("format", server.format, 1, UINT16_MAX),
    BYTES("migrated", server.migrated),
};

static const struct field account_fields[] = {
    VERSION,
    CHOICE("login", account.kind, account_kinds),
    TEXT("name", account.name, REQUIRED),
    ID("id", account.id, REQUIRED),
    WALL_MS("created_ms", account.created_wall_ms),
    TEXT("password_hash", account.password_hash, OPTIONAL),
};

static const char *account_rule(const struct record *record)
{
    const struct account_record *account = &record->account;
    if (account->kind == ACCOUNT_PASSWORD || account->password_hash[0] == '\0') return NULL;
    return "only an account whose login is \"password\" has a password_hash";
}

static struct links account_links(const struct record *record)
{
    return (struct links){{is(ROLE_ACCOUNT, record->account.id)}};
}

static const struct field name_fields[] = {
    VERSION,
    TEXT("name", name.folded, REQUIRED),
    ID("account", name.account, REQUIRED),
    ID("character", name.character, REQUIRED),
};

static struct link under_name(struct link link, const char *folded, uint64_t account)
{
    link.detail = XXH3_64bits_withSeed(folded, strlen(folded), account);
    return link;
}

static struct links name_links(const struct record *record)
{
    const struct name_record *name = &record->name;
    return (struct links){{
        under_name(is(ROLE_NAME, name->character), name->folded, name->account),
        under_name(needs(ROLE_NAME_BEARER, name->character), name->folded, name->account),
    }};
}

static const struct field character_fields[] = {
    VERSION,
    ID("account", character.account, REQUIRED),
    ID("id", character.id, REQUIRED),
    TEXT("name", character.name, REQUIRED),
    NUMBER("level", character.level, 1, UINT16_MAX),
    NUMBER("health", character.health, 0, POINTS_MAX),
    NUMBER("experience", character.experience, 0, AMOUNT_MAX),
    NUMBER("owner_incarnation", character.owner_incarnation, 0, INCARNATION_MAX),
    LOCATION("location", character.location),
    LOCATION("previous", character.previous),
};

static struct links character_links(const struct record *record)
{
    const struct character_record *character = &record->character;
    char folded[FOLDED_BYTES_MAX + 1];
    if (!name_fold(NAME_OF_CHARACTER, character->name, folded)) folded[0] = '\0';
    return (struct links){{
        is(ROLE_CHARACTER, character->id),
        needs(ROLE_ACCOUNT, character->account),
        under_name(is(ROLE_NAME_BEARER, character->id), folded, character->account),
        under_name(needs(ROLE_NAME, character->id), folded, character->account),
    }};
}

static const struct field item_fields[] = {
    VERSION,
    ID("id", item.id, REQUIRED),
    PLACE(item.place),
    POSITION("at", item.at),
    TEXT("type", item.type, REQUIRED),
    NUMBER("count", item.count, 1, UINT32_MAX),
    WALL_MS("decays_ms", item.decays_wall_ms),
    BYTES("extra", item.extra),
};

static const char *item_rule(const struct record *record)
{
    const struct item_record *item = &record->item;
    if (!place_is_ground(&item->place) && !position_equal(item->at, (struct position){0}))
        return "an item in a container is at [0,0,0]";
    return place_rule(&item->place);
}

static struct links item_links(const struct record *record)
{
    return (struct links){{is(ROLE_ITEM, record->item.id), needs_owner(&record->item.place)}};
}

static const struct field run_fields[] = {
    VERSION,
    TEXT("group", run.group, REQUIRED),
    ID("owner", run.owner, OPTIONAL),
    ID("instance", run.instance, REQUIRED),
    WALL_MS("expires_ms", run.expires_wall_ms),
};

/* It does not need its owner, since a party's run outlasts the party. */
static struct links run_links(const struct record *record)
{
    return (struct links){{is(ROLE_RUN, record->run.instance)}};
}

static const struct field variable_fields[] = {
    VERSION,
    PLACE(variable.place),
    TEXT("name", variable.name, REQUIRED),
    {FIELD("value", FIELD_VALUE, variable.value)},
};

static const char *variable_rule(const struct record *record)
{
    const struct variable_record *variable = &record->variable;
    const struct place *place = &variable->place;
    const struct value *value = &variable->value;
    if (place_is_ground(place) || strcmp(place->label, PLACE_SCRIPT) == 0) return place_rule(place);
    if (strcmp(place->label, PLACE_PURSE) != 0)
        return "the variables of a character or an account have the label \"purse\" or \"script\"";
    if (strcmp(variable->name, VARIABLE_GOLD) != 0 && strcmp(variable->name, VARIABLE_REWARDS) != 0)
        return "a purse holds only \"gold\" and \"rewards\"";
    if (value->kind != VALUE_INTEGER || value->integer < 0 || value->integer > AMOUNT_MAX)
        return "a value in a purse is a whole number from 0 to 2^53 - 1";
    return place_rule(place);
}

static struct links variable_links(const struct record *record)
{
    return (struct links){{needs_owner(&record->variable.place)}};
}

static const struct field npc_fields[] = {
    VERSION,
    ID("id", npc.id, REQUIRED),
    PLACE(npc.place),
    POSITION("at", npc.at),
    POSITION("home", npc.home),
    NUMBER("heading", npc.heading, 0, UINT8_MAX),
    TEXT("type", npc.type, REQUIRED),
    NUMBER("health", npc.health, 0, POINTS_MAX),
};

static const char *npc_rule(const struct record *record)
{
    const struct place *place = &record->npc.place;
    return place_is_ground(place) ? place_rule(place) : "a creature is not in a container";
}

static struct links npc_links(const struct record *record)
{
    return (struct links){{is(ROLE_CREATURE, record->npc.id), needs_owner(&record->npc.place)}};
}

static const struct field mute_fields[] = {
    VERSION,
    ID("account", mute.account, REQUIRED),
    WALL_MS("until_ms", mute.until_wall_ms),
};

static struct links mute_links(const struct record *record)
{
    return (struct links){{needs(ROLE_ACCOUNT, record->mute.account)}};
}

static const struct field sanction_fields[] = {
    VERSION,
    ID("account", sanction.account, REQUIRED),
    WALL_MS("until_ms", sanction.until_wall_ms),
    NUMBER("account_version", sanction.account_version, 0, RECORD_VERSION_MAX),
    TEXT("reason", sanction.reason, OPTIONAL),
};

static const char *sanction_rule(const struct record *record)
{
    return text_is_line(record->sanction.reason) ? NULL : "a reason has no control character";
}

static struct links sanction_links(const struct record *record)
{
    return (struct links){{needs(ROLE_ACCOUNT, record->sanction.account)}};
}

static const char *const band_kinds[] = {[BAND_PARTY] = "party", [BAND_GUILD] = "guild"};
static const char *const ranks[] = {[RANK_MEMBER] = "member", [RANK_OFFICER] = "officer"};

static struct link with(struct link link, uint64_t number)
{
    link.detail = XXH3_64bits(&number, sizeof number);
    return link;
}

static const struct field band_fields[] = {
    VERSION,
    ID("id", band.id, REQUIRED),
    CHOICE("type", band.kind, band_kinds),
    ID("leader", band.leader, REQUIRED),
    TEXT("name", band.name, OPTIONAL),
};

static const char *band_rule(const struct record *record)
{
    if ((record->band.kind == BAND_GUILD) == (record->band.name[0] != '\0')) return NULL;
    return "a guild has a name, and a party has none";
}

static struct links band_links(const struct record *record)
{
    const struct band_record *band = &record->band;
    char folded[FOLDED_BYTES_MAX + 1];
    if (!name_fold(NAME_OF_CHARACTER, band->name, folded)) folded[0] = '\0';
    uint64_t guild = band->kind == BAND_GUILD ? band->id : 0;
    return (struct links){{
        is(ROLE_BAND, band->id),
        with(is(ROLE_BAND_OF_KIND, band->id), band->kind),
        with(needs(ROLE_MEMBER, band->leader), band->id),
        under_name(is(ROLE_GUILD_NAME_BEARER, guild), folded, 0),
        under_name(needs(ROLE_GUILD_NAME, guild), folded, 0),
    }};
}

static const struct field member_fields[] = {
    VERSION,
    ID("band", member.band, REQUIRED),
    ID("character", member.character, REQUIRED),
    TEXT("name", member.name, REQUIRED),
    CHOICE("rank", member.rank, ranks),
    NUMBER("joined", member.joined, 1, RECORD_VERSION_MAX),
    NUMBER("server", member.server, 0, INCARNATION_MAX),
};

static struct links member_links(const struct record *record)
{
    const struct member_record *member = &record->member;
    return (struct links){{
        with(is(ROLE_MEMBER, member->character), member->band),
        with(needs(ROLE_MEMBERSHIP, member->character), member->band),
        needs(ROLE_BAND, member->band),
    }};
}

static const struct field membership_fields[] = {
    NUMBER("version", version, 1, 1),
    ID("character", membership.character, REQUIRED),
    CHOICE("type", membership.kind, band_kinds),
    ID("band", membership.band, REQUIRED),
};

static struct links membership_links(const struct record *record)
{
    const struct membership_record *membership = &record->membership;
    return (struct links){{
        with(is(ROLE_MEMBERSHIP, membership->character), membership->band),
        with(needs(ROLE_MEMBER, membership->character), membership->band),
        with(needs(ROLE_BAND_OF_KIND, membership->band), membership->kind),
        needs(ROLE_CHARACTER, membership->character),
    }};
}

static const struct field guild_name_fields[] = {
    NUMBER("version", version, 1, 1),
    TEXT("name", guild_name.folded, REQUIRED),
    ID("band", guild_name.band, REQUIRED),
};

static struct links guild_name_links(const struct record *record)
{
    const struct guild_name_record *name = &record->guild_name;
    return (struct links){{
        under_name(is(ROLE_GUILD_NAME, name->band), name->folded, 0),
        under_name(needs(ROLE_GUILD_NAME_BEARER, name->band), name->folded, 0),
    }};
}

static const struct field hold_fields[] = {
    VERSION,
    ID("account", hold.account, REQUIRED),
    NUMBER("incarnation", hold.incarnation, 0, INCARNATION_MAX),
};

static struct links hold_links(const struct record *record)
{
    return (struct links){{needs(ROLE_ACCOUNT, record->hold.account)}};
}

static const struct field token_fields[] = {
    VERSION,
    NUMBER("incarnation", token.incarnation, 1, INCARNATION_MAX),
    NUMBER("leaver", token.leaver, 0, INCARNATION_MAX),
    BYTES("digest", token.digest),
    ID("account", token.account, REQUIRED),
    ID("character", token.character, REQUIRED),
    WALL_MS("expires_ms", token.expires_wall_ms),
    NUMBER("clearance", token.clearance, 0, RECORD_VERSION_MAX),
    NUMBER("character_version", token.character_version, 1, RECORD_VERSION_MAX),
    LOCATION("to", token.to),
    ID("company", token.company, OPTIONAL),
    NUMBER("revives", token.revives, 0, 1),
    NUMBER("bounces", token.bounces, 0, UINT8_MAX),
    BYTES("bookmark", token.bookmark),
};

static const char *token_rule(const struct record *record)
{
    return record->token.digest_size == TOKEN_DIGEST_BYTES ? NULL : "a digest has 16 bytes";
}

/* It does not need its character, which may be deleted before the token is swept. */
static struct links token_links(const struct record *record)
{
    return (struct links){{needs(ROLE_ACCOUNT, record->token.account)}};
}

static const struct field claim_fields[] = {
    VERSION,
    TEXT("group", claim.group, REQUIRED),
    ID("owner", claim.owner, OPTIONAL),
    NUMBER("incarnation", claim.incarnation, 1, INCARNATION_MAX),
};

#define FIELDS(array) array, COUNT_OF(array)

static const struct record_type types[RECORD_KIND_LAST + 1] = {
    [RECORD_SERVER] = {"server", FIELDS(server_fields), NULL, NULL},
    [RECORD_ACCOUNT] = {"account", FIELDS(account_fields), account_rule, account_links},
    [RECORD_NAME] = {"name", FIELDS(name_fields), NULL, name_links},
    [RECORD_CHARACTER] = {"character", FIELDS(character_fields), NULL, character_links},
    [RECORD_ITEM] = {"item", FIELDS(item_fields), item_rule, item_links},
    [RECORD_RUN] = {"run", FIELDS(run_fields), NULL, run_links},
    [RECORD_VARIABLE] = {"variable", FIELDS(variable_fields), variable_rule, variable_links},
    [RECORD_NPC] = {"creature", FIELDS(npc_fields), npc_rule, npc_links},
    [RECORD_MUTE] = {"mute", FIELDS(mute_fields), NULL, mute_links},
    [RECORD_BAND] = {"band", FIELDS(band_fields), band_rule, band_links},
    [RECORD_MEMBERSHIP] = {"membership", FIELDS(membership_fields), NULL, membership_links},
    [RECORD_GUILD_NAME] = {"guild_name", FIELDS(guild_name_fields), NULL, guild_name_links},
    [RECORD_MEMBER] = {"member", FIELDS(member_fields), NULL, member_links},
    [RECORD_HOLD] = {"hold", FIELDS(hold_fields), NULL, hold_links},
    [RECORD_TOKEN] = {"token", FIELDS(token_fields), token_rule, token_links},
    [RECORD_CLAIM] = {"claim", FIELDS(claim_fields), NULL, NULL},
    [RECORD_SANCTION] = {"sanction", FIELDS(sanction_fields), sanction_rule, sanction_links},
};

const struct record_type *record_type(enum record_kind kind)
{
    return (size_t)kind < COUNT_OF(types) && types[kind].name ? &types[kind] : NULL;
}

const char *role_name(enum role role)
{
    static const char *const names[ROLE_COUNT] = {
        [ROLE_ACCOUNT] = "account",
        [ROLE_CHARACTER] = "character",
        [ROLE_ITEM] = "item",
        [ROLE_CREATURE] = "creature",
        [ROLE_RUN] = "run",
        [ROLE_BAND] = "band",
        [ROLE_NAME] = "a matching name record for character",
        [ROLE_NAME_BEARER] = "a character of that name and account with the id",
        [ROLE_BAND_OF_KIND] = "a band of that type with the id",
        [ROLE_MEMBER] = "a matching member record for character",
        [ROLE_MEMBERSHIP] = "a matching membership record for character",
        [ROLE_GUILD_NAME] = "a matching guild_name record for band",
        [ROLE_GUILD_NAME_BEARER] = "a guild of that name with the id",
    };
    return names[role];
}
