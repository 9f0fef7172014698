/* The protocol's numbers. proto.txt says what each means. */
#pragma once

enum {
    PROTOCOL_VERSION = 1,
    PASSWORD_BYTES_MIN = 8,
    PASSWORD_BYTES_MAX = 128,
    TICKET_BYTES_MAX = 255,
    SECRET_BYTES = 16,
    HOST_BYTES_MAX = 253,
    CHARACTERS_MAX = 64,
    TRADE_ITEMS_MAX = 16,
    MENU_CHOICES_MAX = 32,
    GAME_BYTES_MAX = 512,
    ITEM_DATA_BYTES_MAX = 256,
    FIELD_BYTES_MAX = 127,
    CHAT_BYTES_MAX = 255,
};

#define RESULTS(X)                                                                                 \
    X(OK, 0, "ok")                                                                                 \
    X(MAP_NOT_FOUND, 1, "map_not_found")                                                           \
    X(NOT_NEAR_PORTAL, 2, "not_near_portal")                                                       \
    X(LEVEL_TOO_LOW, 3, "level_too_low")                                                           \
    X(LEVEL_TOO_HIGH, 4, "level_too_high")                                                         \
    X(FULL, 5, "full")                                                                             \
    X(BUSY, 6, "busy")                                                                             \
    X(DISK_FULL, 7, "disk_full")                                                                   \
    X(DAMAGED, 8, "damaged")                                                                       \
    X(STORE_FAILED, 9, "store_failed")                                                             \
    X(NOT_ALLOWED, 10, "not_allowed")                                                              \
    X(BAD_CREDENTIALS, 11, "bad_credentials")                                                      \
    X(EXPIRED, 12, "expired")                                                                      \
    X(THROTTLED, 13, "throttled")                                                                  \
    X(BAD_NAME, 14, "bad_name")                                                                    \
    X(NAME_TAKEN, 15, "name_taken")                                                                \
    X(WEAK_PASSWORD, 16, "weak_password")                                                          \
    X(NOT_FOUND, 17, "not_found")                                                                  \
    X(TOO_FAR, 18, "too_far")                                                                      \
    X(STALE, 19, "stale")                                                                          \
    X(DEAD, 20, "dead")                                                                            \
    X(BAD_TARGET, 21, "bad_target")                                                                \
    X(OUT_OF_SIGHT, 22, "out_of_sight")                                                            \
    X(COOLING_DOWN, 23, "cooling_down")                                                            \
    X(INTERRUPTED, 24, "interrupted")                                                              \
    X(NOT_ENOUGH, 25, "not_enough")                                                                \
    X(CHANGED, 26, "changed")                                                                      \
    X(CANCELLED, 27, "cancelled")                                                                  \
    X(SCRIPT_FAILED, 28, "script_failed")                                                          \
    X(NO_SERVER, 29, "no_server")                                                                  \
    X(IN_PLAY, 30, "in_play")                                                                      \
    X(MUTED, 31, "muted")                                                                          \
    X(OFFLINE, 32, "offline")                                                                      \
    X(NOT_MEMBER, 33, "not_member")                                                                \
    X(ALREADY_MEMBER, 34, "already_member")

#define CLOSE_REASONS(X)                                                                           \
    X(LOGGED_OUT, 0, "logged_out")                                                                 \
    X(MALFORMED, 1, "malformed")                                                                   \
    X(OVERSIZED, 2, "oversized")                                                                   \
    X(OUT_OF_ORDER, 3, "out_of_order")                                                             \
    X(FLOODING, 4, "flooding")                                                                     \
    X(BAD_VERSION, 5, "bad_version")                                                               \
    X(LOGIN_TIMEOUT, 6, "login_timeout")                                                           \
    X(IDLE_TIMEOUT, 7, "idle_timeout")                                                             \
    X(SLOW_READER, 8, "slow_reader")                                                               \
    X(SERVER_FULL, 9, "server_full")                                                               \
    X(REPLACED, 10, "replaced")                                                                    \
    X(SHUTDOWN, 11, "shutdown")                                                                    \
    X(ADDRESS_FULL, 12, "address_full")                                                            \
    X(BUSY, 13, "busy")                                                                            \
    X(HANDED_OFF, 14, "handed_off")                                                                \
    X(KICKED, 15, "kicked")                                                                        \
    X(BANNED, 16, "banned")

enum result {
#define X(name, value, text) RESULT_##name = (value),
    RESULTS(X)
#undef X
};

enum close_reason {
#define X(name, value, text) CLOSE_##name = (value),
    CLOSE_REASONS(X)
#undef X
};

/* Bits of WELCOME's `methods`. */
enum { METHOD_PASSWORD = 1, METHOD_REGISTER = 2, METHOD_TICKET = 4, METHOD_GUEST = 8 };

enum entity_kind { ENTITY_PLAYER, ENTITY_CREATURE, ENTITY_ITEM };
enum { ENTITY_KINDS = ENTITY_ITEM + 1 };

/* FIELD_VITALS is health, the most health and the level, a var each. The game has the numbers from
 * FIELD_GAME_MIN to FIELD_GAME_MAX. An empty value unsets a field. */
enum { FIELD_VITALS = 0, FIELD_GAME_MIN = 32, FIELD_GAME_MAX = 65535 };

enum trade_state { TRADE_INVITED, TRADE_OPEN, TRADE_ENDED };

enum channel {
    CHANNEL_SAY,
    CHANNEL_WHISPER,
    CHANNEL_PARTY,
    CHANNEL_GUILD,
    CHANNEL_GLOBAL,
    CHANNEL_SYSTEM, /* Only the server speaks on it. */
};

/* Each returns "unknown" for a code of a later version. */
const char *result_name(unsigned result);
const char *close_reason_name(unsigned reason);
const char *channel_name(unsigned channel);
const char *rank_name(unsigned rank);
