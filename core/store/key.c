#include "core/store/key.h"

#include <string.h>

static void add_number(struct key *key, uint64_t value, unsigned size)
{
    CHECK(key->size + size <= KEY_BYTES_MAX);
    while (size-- > 0) key->bytes[key->size++] = (uint8_t)(value >> 8 * size);
}

/* With its terminator, so that no label is a prefix of another. */
static void add_text(struct key *key, const char *text)
{
    do add_number(key, (uint8_t)*text, 1);
    while (*text++);
}

static struct key start(char tag)
{
    return (struct key){.size = 1, .bytes = {(uint8_t)tag}};
}

struct key key_server(void)
{
    return start('S');
}

struct key key_accounts(void)
{
    return start('A');
}

struct key key_account(enum account_kind kind, const char *name)
{
    struct key key = key_accounts();
    add_number(&key, kind, 1);
    add_text(&key, name);
    return key;
}

struct key key_characters(void)
{
    return start('C');
}

struct key key_characters_of(uint64_t account)
{
    struct key key = key_characters();
    add_number(&key, account, 8);
    return key;
}

struct key key_character(uint64_t account, uint64_t character)
{
    struct key key = key_characters_of(account);
    add_number(&key, character, 8);
    return key;
}

struct key key_runs(void)
{
    return start('R');
}

struct key key_places(void)
{
    return start('P');
}

struct key key_places_of(enum place_kind kind, uint64_t owner)
{
    struct key key = key_places();
    add_number(&key, kind, 1);
    add_number(&key, owner, 8);
    return key;
}

struct key key_place(const struct place *place)
{
    struct key key = key_places_of(place->kind, place->owner);
    add_text(&key, place->label);
    return key;
}

struct key key_sector(const struct place *place, struct cell sector)
{
    struct key key = key_place(place);
    add_number(&key, (uint32_t)sector.y ^ 0x80000000U, 4);
    add_number(&key, (uint32_t)sector.x ^ 0x80000000U, 4);
    return key;
}

static struct key key_item(const struct item_record *item)
{
    struct key key = place_is_ground(&item->place)
                         ? key_sector(&item->place, position_sector(item->at))
                         : key_place(&item->place);
    add_number(&key, 'i', 1);
    add_number(&key, item->id, 8);
    return key;
}

static struct key key_npc(const struct npc_record *npc)
{
    struct key key = key_sector(&npc->place, position_sector(npc->at));
    add_number(&key, 'c', 1);
    add_number(&key, npc->id, 8);
    return key;
}

/* No container or map has an empty label, so these are among their owner's rows and in no place's.
 */
struct key key_variables_of(const struct place *place)
{
    struct key key = key_places_of(place->kind, place->owner);
    add_text(&key, "");
    add_text(&key, place->label);
    return key;
}

static struct key key_variable(const struct variable_record *variable)
{
    struct key key = key_variables_of(&variable->place);
    add_text(&key, variable->name);
    return key;
}

struct key key_name(const char *folded)
{
    struct key key = start('N');
    add_text(&key, folded);
    return key;
}

struct key key_runs_of(const char *group, uint64_t owner)
{
    struct key key = key_runs();
    add_text(&key, group);
    add_number(&key, owner, 8);
    return key;
}

struct key key_run(const char *group, uint64_t owner, uint64_t instance)
{
    struct key key = key_runs_of(group, owner);
    add_number(&key, instance, 8);
    return key;
}

struct key key_claims(void)
{
    return start('V');
}

struct key key_claim(const char *group, uint64_t owner)
{
    struct key key = key_claims();
    add_text(&key, group);
    add_number(&key, owner, 8);
    return key;
}

struct key key_mute(uint64_t account)
{
    struct key key = start('M');
    add_number(&key, account, 8);
    return key;
}

struct key key_sanction(uint64_t account)
{
    struct key key = start('X');
    add_number(&key, account, 8);
    return key;
}

struct key key_band(uint64_t band)
{
    struct key key = start('B');
    add_number(&key, band, 8);
    return key;
}

struct key key_member(uint64_t band, uint64_t character)
{
    struct key key = key_band(band);
    add_number(&key, character, 8);
    return key;
}

struct key key_memberships_of(uint64_t character)
{
    struct key key = start('E');
    add_number(&key, character, 8);
    return key;
}

struct key key_membership(uint64_t character, enum band_kind kind)
{
    struct key key = key_memberships_of(character);
    add_number(&key, kind, 1);
    return key;
}

struct key key_guild_name(const char *folded)
{
    struct key key = start('G');
    add_text(&key, folded);
    return key;
}

struct key key_hold(uint64_t account)
{
    struct key key = start('H');
    add_number(&key, account, 8);
    return key;
}

struct key key_tokens(void)
{
    return start('T');
}

struct key key_token(uint32_t incarnation, const uint8_t digest[TOKEN_DIGEST_BYTES])
{
    struct key key = key_tokens();
    add_number(&key, incarnation, 4);
    for (size_t i = 0; i < TOKEN_DIGEST_BYTES; i++) add_number(&key, digest[i], 1);
    return key;
}

struct key key_of(const struct record *record)
{
    switch (record->kind) {
    case RECORD_SERVER: return key_server();
    case RECORD_ACCOUNT: return key_account(record->account.kind, record->account.name);
    case RECORD_NAME: return key_name(record->name.folded);
    case RECORD_CHARACTER: return key_character(record->character.account, record->character.id);
    case RECORD_ITEM: return key_item(&record->item);
    case RECORD_RUN: return key_run(record->run.group, record->run.owner, record->run.instance);
    case RECORD_VARIABLE: return key_variable(&record->variable);
    case RECORD_NPC: return key_npc(&record->npc);
    case RECORD_MUTE: return key_mute(record->mute.account);
    case RECORD_SANCTION: return key_sanction(record->sanction.account);
    case RECORD_BAND: return key_band(record->band.id);
    case RECORD_MEMBER: return key_member(record->member.band, record->member.character);
    case RECORD_MEMBERSHIP:
        return key_membership(record->membership.character, record->membership.kind);
    case RECORD_GUILD_NAME: return key_guild_name(record->guild_name.folded);
    case RECORD_HOLD: return key_hold(record->hold.account);
    case RECORD_TOKEN: return key_token(record->token.incarnation, record->token.digest);
    case RECORD_CLAIM: return key_claim(record->claim.group, record->claim.owner);
    }
    check_failed("a known kind of record", __FILE__, __LINE__);
}

int key_compare(const struct key *a, const struct key *b)
{
    int order = memcmp(a->bytes, b->bytes, MIN(a->size, b->size));
    return order != 0 ? order : a->size - b->size;
}

bool key_starts_with(const struct key *key, const struct key *prefix)
{
    return key->size >= prefix->size && memcmp(key->bytes, prefix->bytes, prefix->size) == 0;
}
