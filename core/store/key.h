/* Store keys. They sort as bytes, and are laid out so that what loads together shares a prefix.
 * Their bytes are stored, so they never change; docs/storage.md lists them. */
#pragma once

#include "core/store/record.h"

struct key {
    uint8_t size;
    uint8_t bytes[KEY_BYTES_MAX];
};

/* Where a record belongs. A record's fields decide its key. */
struct key key_of(const struct record *record);

struct key key_server(void);
struct key key_account(enum account_kind kind, const char *name);
struct key key_name(const char *folded);
struct key key_character(uint64_t account, uint64_t character);
struct key key_mute(uint64_t account);
struct key key_sanction(uint64_t account);
struct key key_band(uint64_t band); /* Also the prefix of its roster. */
struct key key_member(uint64_t band, uint64_t character);
struct key key_membership(uint64_t character, enum band_kind kind);
struct key key_guild_name(const char *folded);
struct key key_hold(uint64_t account);
struct key key_token(uint32_t incarnation, const uint8_t digest[TOKEN_DIGEST_BYTES]);
struct key key_claim(const char *group, uint64_t owner);

/* Prefixes, for scans. */
struct key key_accounts(void);
struct key key_characters(void);
struct key key_places(void);
struct key key_tokens(void);
struct key key_characters_of(uint64_t account);
struct key key_memberships_of(uint64_t character);
struct key key_runs(void);
struct key key_runs_of(const char *group, uint64_t owner);
struct key key_run(const char *group, uint64_t owner, uint64_t instance);
struct key key_claims(void);
struct key key_places_of(enum place_kind kind, uint64_t owner);
struct key key_place(const struct place *place);
struct key key_sector(const struct place *place, struct cell sector);
struct key key_variables_of(const struct place *place);

/* As memcmp(), with a prefix before what it starts. */
int key_compare(const struct key *a, const struct key *b);
bool key_starts_with(const struct key *key, const struct key *prefix);
