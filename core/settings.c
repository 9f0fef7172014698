#include "core/settings.h"

struct settings settings_default(void)
{
    return (struct settings){
        .tick_hz = 20,
        .passwords = true,
        .registration = true,
        .guests = false,
        .account_failures_per_minute = 5,
        .address_failures_per_minute = 30,
        .characters_per_account = 8,
        .resume_s = 30,
        .autosave_s = 30,
        .lazy_load = true,
        .warmup_radius = 1,
        .view_radius = 3,
        .load_radius = 3,
        .evict_s = 60,
        .players = 50000,
        .login_queue = 5000,
        .overload_percent = 75,
        .instances_per_core = 65536,
        .hashes_per_core = 256,
        .loads_per_core = 256,
        .sector_items = 256,
        .sector_entities = 4096,
        .instance_entities = 1000000,
        .instance_creatures = 65536,
        .deals_per_core = 16384,
        .path_nodes = 65536,
        .path_nodes_per_tick = 20000,
        .light_start_wall_ms = INT64_C(873072000000), /* 1997-09-01T00:00:00Z */
        .light_minute_ms = 5000,
        .script_instructions = 200000,
        .script_tick_instructions = 5000000,
        .script_call_kib = 4096,
        .script_memory_mib = 128,
    };
}
