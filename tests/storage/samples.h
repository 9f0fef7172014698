/* Valid records, at version 1. */
#pragma once

#include "core/store/key.h"

extern const struct place sample_bag, sample_field;

struct record sample_server(uint32_t incarnation);
struct record sample_account(void);
struct record sample_name(void);
struct record sample_character(void);
struct record sample_run(uint64_t instance);
struct record sample_bag_item(uint64_t id);
struct record sample_ground_item(uint64_t id, struct cell tile);
struct record sample_gold(int64_t amount);
struct record sample_variable(struct value value);
struct record sample_npc(uint64_t id, struct cell tile);

/* The four rows of a guild that has only the sample character. */
struct record sample_guild(void);
struct record sample_member(void);
struct record sample_membership(void);
struct record sample_guild_name(void);

static inline struct record at_version(struct record record, uint64_t version)
{
    record.version = version;
    return record;
}

/* Writes the checksum that the last bytes of `value` should be. */
void reseal(struct key key, uint8_t *value, size_t size);
