/* What an operator decides about the game. Immutable once the server runs.
 * docs/configuration.md has the ranges, which the configuration reader enforces. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    TICK_HZ_MAX = 100,
    SECTOR_ITEMS_MAX = 1024,
    /* A sector's slots must hold them twice over, should all be replaced in one step. */
    INSTANCE_CREATURES_MAX = 100000,
};

struct settings {
    uint32_t tick_hz;

    bool passwords, registration, guests;
    uint32_t account_failures_per_minute, address_failures_per_minute;
    uint32_t characters_per_account;
    uint32_t resume_s; /* 0 ends a session with its connection. */
    uint32_t autosave_s;

    bool lazy_load;
    uint32_t warmup_radius, view_radius, load_radius; /* In sectors. */
    uint32_t evict_s;                                 /* At least 1. */

    uint32_t players;          /* Accounts logged in, on all shards together. */
    uint32_t login_queue;      /* Accounts that wait to log in. 0 turns the queue off. */
    uint32_t overload_percent; /* The load of a shard at which logins wait. 0 is never. */
    uint32_t instances_per_core;
    uint32_t hashes_per_core; /* Password logins in progress. */
    uint32_t loads_per_core;  /* Sector reads in flight. */
    uint32_t sector_items;
    uint32_t sector_entities, instance_entities; /* Of every kind. */
    uint32_t instance_creatures; /* In memory, the dead that await a respawn included. */
    uint32_t deals_per_core;     /* Batches of items, gold and variables under way. */

    uint32_t path_nodes;          /* The most that a player's search for a way visits. */
    uint32_t path_nodes_per_tick; /* For all of a core's searches. */

    uint32_t say_range_tiles;
    uint32_t lines_per_minute, line_burst; /* Of one session's chat. Each is at least 1. */
    uint32_t global_lines_per_minute;      /* 0 closes that channel to players. */

    uint32_t party_members, guild_members; /* At most BAND_MEMBERS_MAX. */

    int64_t light_start_wall_ms; /* A midnight of the game's clock. */
    uint32_t light_minute_ms;    /* At least 1. */

    uint32_t script_instructions;      /* For one call. */
    uint32_t script_tick_instructions; /* For all of a core's calls. */
    uint32_t script_call_kib;          /* What one call may allocate. */
    uint32_t script_memory_mib;        /* For each core. */
};

struct settings settings_default(void);
