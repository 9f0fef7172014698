#include "app/config_table.h"

#include "core/base/id.h"
#include "core/protocol/codes.h"
#include "core/space/position.h"
#include "net/codec/codec.h"

enum { HOUR_S = 3600, DAY_S = 24 * HOUR_S, MILLION = 1000 * 1000, KIB = 1024, MIB = 1024 * KIB };

/* These do not compile for a field of another type. */
#define OFFSET(field, ...)                                                                         \
    _Generic(((struct config *)0)->field, __VA_ARGS__ : offsetof(struct config, field))
#define NUMBER(field, low, high)                                                                   \
    SETTING_NUMBER, OFFSET(field, uint32_t), .min = (low), .max = (high)
#define SWITCH(field) SETTING_SWITCH, .offset = OFFSET(field, bool)
#define CHOICE(field, names)                                                                       \
    SETTING_CHOICE, OFFSET(field, unsigned), .max = COUNT_OF(names) - 1, .choices = (names)
#define PATH(field) .offset = OFFSET(field, char *)
#define FLAG(name, value, help) .flag = (name), .flag_value = (value), .flag_help = (help)
#define TEXT(field, least)                                                                         \
    OFFSET(field, char *), .min = (least), .max = sizeof((struct config *)0)->field - 1

static const char *const backend_names[] = {
    [BACKEND_AUTO] = "auto", [BACKEND_URING] = "uring", [BACKEND_EPOLL] = "epoll"};
static const char *const level_names[] = {
    [LOG_ERROR] = "error", [LOG_WARNING] = "warning", [LOG_INFO] = "info", [LOG_DEBUG] = "debug"};
static const char *const style_names[] = {[LOG_TEXT] = "text", [LOG_JSON] = "json"};
static const char *const play_names[] = {
    [PLAY_AUTO] = "auto", [PLAY_ON] = "on", [PLAY_OFF] = "off"};

const struct setting config_table[] = {
    {"server", "listen", SETTING_ADDRESS, OFFSET(listen, struct sockaddr_storage),
     FLAG("--listen", "HOST:PORT", "Where clients connect")},
    {"server", "world", SETTING_PATH, PATH(world),
     FLAG("--world", "DIR", "The folder that holds world.json")},
    {"server", "data", SETTING_PATH, PATH(data),
     FLAG("--data", "DIR", "Where accounts, characters and items are stored")},
    {"server", "cores", SETTING_CORES, OFFSET(cores, uint32_t), 1, SHARDS_MAX,
     FLAG("--cores", "N", "How many event loops to run")},
    {"server", "io", CHOICE(io, backend_names),
     FLAG("--io", "auto|uring|epoll", "How the event loops reach the kernel")},
    {"server", "tick_hz", NUMBER(game.tick_hz, 1, TICK_HZ_MAX)},
    {"server", "send_hz", NUMBER(net.send_hz, 0, TICK_HZ_MAX)},
    {"server", "log_level", CHOICE(log_level, level_names)},
    {"server", "log_format", CHOICE(log_style, style_names)},
    {"server", "shutdown_seconds", NUMBER(shutdown_s, 1, HOUR_S)},
    {"server", "view_checks", SWITCH(net.view_checks)},

    {"admin", "listen", SETTING_OPTIONAL_ADDRESS, OFFSET(admin.listen, struct optional_address),
     FLAG("--admin", "HOST:PORT|off", "Where the dashboard, the metrics and the admin API are")},
    {"admin", "token", SETTING_KEY, TEXT(admin.token, ADMIN_TOKEN_BYTES_MIN)},
    {"admin", "token_file", SETTING_KEY_FILE, PATH(admin.token_file),
     FLAG("--token-file", "FILE", "The admin API's token, if not the data folder's")},
    {"admin", "audit_file", SETTING_FILE, PATH(admin.audit_file)},
    {"admin", "play", CHOICE(admin.play, play_names)},

    {"transport", "tls_cert_file", SETTING_FILE, PATH(tls_cert_file)},
    {"transport", "tls_key_file", SETTING_FILE, PATH(tls_key_file)},
    {"transport", "require_tls", SWITCH(net.require_tls)},
    {"transport", "origins", SETTING_ORIGINS, TEXT(net.origins, 0)},
    {"transport", "trusted_proxies", SETTING_NETWORKS,
     .offset = OFFSET(net.proxies, struct proxies)},

    {"accounts", "passwords", SWITCH(game.passwords)},
    {"accounts", "registration", SWITCH(game.registration)},
    {"accounts", "guests", SWITCH(game.guests)},
    {"accounts", "ticket_key", SETTING_KEY, TEXT(net.ticket_key, TICKET_KEY_BYTES_MIN)},
    {"accounts", "ticket_key_file", SETTING_KEY_FILE, PATH(ticket_key_file)},
    {"accounts", "ticket_life_seconds", NUMBER(net.ticket_life_s_max, 1, DAY_S)},
    {"accounts", "characters_per_account", NUMBER(game.characters_per_account, 1, CHARACTERS_MAX)},
    {"accounts", "account_failures_per_minute",
     NUMBER(game.account_failures_per_minute, 1, MILLION)},
    {"accounts", "address_failures_per_minute",
     NUMBER(game.address_failures_per_minute, 1, MILLION)},
    {"accounts", "hash_threads", NUMBER(hash_threads, 1, 64)},
    {"accounts", "hash_memory_kib", NUMBER(hash_memory_kib, 8, MIB)},
    {"accounts", "hash_passes", NUMBER(hash_passes, 1, 64)},

    {"sessions", "login_timeout_seconds", NUMBER(net.login_timeout_s, 1, HOUR_S)},
    {"sessions", "idle_timeout_seconds", NUMBER(net.idle_timeout_s, 1, UINT16_MAX)},
    {"sessions", "resume_seconds", NUMBER(game.resume_s, 0, UINT16_MAX)},
    {"sessions", "autosave_seconds", NUMBER(game.autosave_s, 1, DAY_S)},
    {"sessions", "slow_reader_seconds", NUMBER(net.slow_reader_s, 1, HOUR_S)},

    {"sectors", "lazy_load", SWITCH(game.lazy_load)},
    {"sectors", "warmup_radius", NUMBER(game.warmup_radius, 0, RADIUS_SECTORS_MAX)},
    {"sectors", "view_radius", NUMBER(game.view_radius, 0, RADIUS_SECTORS_MAX)},
    {"sectors", "load_radius", NUMBER(game.load_radius, 0, RADIUS_SECTORS_MAX)},
    {"sectors", "evict_seconds", NUMBER(game.evict_s, 1, DAY_S)},

    {"chat", "say_range_tiles", NUMBER(game.say_range_tiles, 1, 256)},
    {"chat", "lines_per_minute", NUMBER(game.lines_per_minute, 1, 60000)},
    {"chat", "global_lines_per_minute", NUMBER(game.global_lines_per_minute, 0, 60000)},
    {"chat", "line_burst", NUMBER(game.line_burst, 1, 1000)},

    {"groups", "party_members", NUMBER(game.party_members, 2, BAND_MEMBERS_MAX)},
    {"groups", "guild_members", NUMBER(game.guild_members, 2, BAND_MEMBERS_MAX)},

    {"light", "world_start_utc", SETTING_MOMENT,
     .offset = OFFSET(game.light_start_wall_ms, int64_t)},
    {"light", "seconds_per_minute", SETTING_SECONDS, OFFSET(game.light_minute_ms, uint32_t),
     .min = 1, .max = HOUR_S * 1000},

    {"scripts", "call_instructions", NUMBER(game.script_instructions, 1000, 1000 * MILLION)},
    {"scripts", "tick_instructions", NUMBER(game.script_tick_instructions, 1000, 1000 * MILLION)},
    {"scripts", "call_kib", NUMBER(game.script_call_kib, 64, MIB)},
    {"scripts", "memory_mib", NUMBER(game.script_memory_mib, 1, 64 * KIB)},

    {"limits", "players", NUMBER(game.players, 1, MILLION)},
    {"limits", "login_queue", NUMBER(game.login_queue, 0, MILLION)},
    {"limits", "overload_percent", NUMBER(game.overload_percent, 0, 100)},
    {"limits", "connections", NUMBER(net.connections, 1, MILLION)},
    {"limits", "connections_per_address", NUMBER(net.connections_per_address, 0, MILLION)},
    {"limits", "pending_logins_per_core", NUMBER(net.pending_logins_per_core, 1, MILLION)},
    {"limits", "instances_per_core", NUMBER(game.instances_per_core, 1, MILLION)},
    {"limits", "hashes_per_core", NUMBER(game.hashes_per_core, 1, 4096)},
    {"limits", "loads_per_core", NUMBER(game.loads_per_core, 1, 4096)},
    {"limits", "sector_items", NUMBER(game.sector_items, 1, SECTOR_ITEMS_MAX)},
    {"limits", "sector_entities", NUMBER(game.sector_entities, 1, MILLION)},
    {"limits", "instance_entities", NUMBER(game.instance_entities, 1, 100 * MILLION)},
    {"limits", "instance_creatures", NUMBER(game.instance_creatures, 1, INSTANCE_CREATURES_MAX)},
    {"limits", "deals_per_core", NUMBER(game.deals_per_core, 1, MILLION)},
    {"limits", "path_nodes", NUMBER(game.path_nodes, 64, 4 * MILLION)},
    {"limits", "path_nodes_per_tick", NUMBER(game.path_nodes_per_tick, 64, 4 * MILLION)},
    {"limits", "request_bytes", NUMBER(net.request_bytes, REQUEST_BYTES_MIN, REQUEST_BYTES_MAX)},
    {"limits", "messages_per_second", NUMBER(net.messages_per_s, 1, MILLION)},
    {"limits", "message_burst", NUMBER(net.message_burst, 1, MILLION)},
    {"limits", "budget_bytes", NUMBER(net.budget_bytes, 0, 64 * MIB)},
    {"limits", "lag_bytes", NUMBER(net.lag_bytes, KIB, 64 * MIB)},
    {"limits", "send_queue_bytes", NUMBER(net.send_queue_bytes, 2 * KIB, 256 * MIB)},
    {"limits", "kernel_send_bytes", NUMBER(net.kernel_send_bytes, KIB, 16 * MIB)},

    {"storage", "reserve_mib", NUMBER(reserve_mib, 0, UINT32_MAX)},
    {"storage", "cache_mib", NUMBER(cache_mib, 1, MIB)},

    {"pool", "name", SETTING_WORD, TEXT(pool.name, 0),
     FLAG("--name", "NAME", "What this server is called in a pool")},
    {"pool", "advertise", SETTING_ENDPOINT, OFFSET(pool.advertise, struct endpoint),
     FLAG("--advertise", "HOST:PORT", "Where other servers send clients to reach this one")},
    {"pool", "max_game_servers", NUMBER(pool.game_servers_max, 1, POOL_MEMBERS_MAX)},
    {"pool", "players_per_server", NUMBER(pool.players_per_server, 0, MILLION)},
    {"pool", "query_timeout_seconds", SETTING_SECONDS, OFFSET(pool.query_timeout_ms, uint32_t),
     .min = 500, .max = HOUR_S * 1000},
    {"pool", "lease_seconds", SETTING_SECONDS, OFFSET(pool.lease_ms, uint32_t), .min = 1000,
     .max = HOUR_S * 1000},
    {"pool", "beat_seconds", SETTING_SECONDS, OFFSET(pool.beat_ms, uint32_t), .min = 20,
     .max = 60 * 1000},
    {"pool", "drain_seconds", NUMBER(pool.drain_s, 0, HOUR_S)},

    {"postgres", "url", SETTING_KEY, TEXT(postgres.url, 1),
     FLAG("--postgres", "URL", "Join the pool whose store is this database")},
    {"postgres", "user", SETTING_KEY, TEXT(postgres.user, 1)},
    {"postgres", "password", SETTING_KEY, TEXT(postgres.password, 1)},
    {"postgres", "password_file", SETTING_KEY_FILE, PATH(postgres.password_file)},
    {"postgres", "tls_ca_file", SETTING_FILE, PATH(postgres.tls_ca_file)},
    {"postgres", "tls_cert_file", SETTING_FILE, PATH(postgres.tls_cert_file)},
    {"postgres", "tls_key_file", SETTING_FILE, PATH(postgres.tls_key_file)},

    {"nats", "url", SETTING_KEY, TEXT(nats.url, 1),
     FLAG("--nats", "URL", "The pool's NATS server")},
    {"nats", "user", SETTING_KEY, TEXT(nats.user, 1)},
    {"nats", "password", SETTING_KEY, TEXT(nats.password, 1)},
    {"nats", "password_file", SETTING_KEY_FILE, PATH(nats.password_file)},
    {"nats", "token", SETTING_KEY, TEXT(nats_token, 1)},
    {"nats", "token_file", SETTING_KEY_FILE, PATH(nats_token_file)},
    {"nats", "tls_ca_file", SETTING_FILE, PATH(nats.tls_ca_file)},
    {"nats", "tls_cert_file", SETTING_FILE, PATH(nats.tls_cert_file)},
    {"nats", "tls_key_file", SETTING_FILE, PATH(nats.tls_key_file)},
    {"nats", "prefix", SETTING_WORD, TEXT(nats_prefix, 1)},
};

void config_defaults(struct config *config)
{
    *config = (struct config){
        .world = "world",
        .data = "data",
        .log_level = LOG_INFO,
        .shutdown_s = 10,
        .hash_threads = 2,
        .hash_memory_kib = 19 * KIB,
        .hash_passes = 2,
        .reserve_mib = 256,
        .cache_mib = 32,
        .pool = {.game_servers_max = 10,
                 .query_timeout_ms = 10000,
                 .lease_ms = 8000,
                 .beat_ms = 1000,
                 .drain_s = 60},
        .nats_prefix = "worldring",
        .game = settings_default(),
        .net = net_settings_default(),
    };
    struct optional_address *admin = &config->admin.listen;
    CHECK(config_parse_address(CONFIG_LISTEN_DEFAULT, &config->listen, &config->listen_size));
    CHECK(config_parse_address(CONFIG_ADMIN_DEFAULT, &admin->address, &admin->size));
}
