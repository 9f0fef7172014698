/* v1.EXPIRES_UNIX.ACCOUNT.HEX_HMAC_SHA256, where the MAC covers all before the last dot. */
#include "net/ticket.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

#define PREFIX "v1."
#define DIGITS "0123456789"

enum {
    MAC_BYTES = crypto_auth_hmacsha256_BYTES,
    MAC_DIGITS = 2 * MAC_BYTES,
    EXPIRY_DIGITS_MAX = 19, /* As many as INT64_MAX has, and too few to overflow a uint64_t. */
};

_Static_assert(sizeof PREFIX + EXPIRY_DIGITS_MAX + NAME_BYTES_MAX + 1 + MAC_DIGITS <=
                   TICKET_BYTES_MAX,
               "the longest ticket fits");

static bool account_valid(const char *account, size_t size)
{
    static const char allowed[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" DIGITS "_-.:+@";
    return size >= 1 && size <= NAME_BYTES_MAX && strspn(account, allowed) >= size;
}

static void sign(uint8_t mac[MAC_BYTES], const char *key, const char *text, size_t size)
{
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, (const uint8_t *)key, strlen(key));
    crypto_auth_hmacsha256_update(&state, (const uint8_t *)text, size);
    crypto_auth_hmacsha256_final(&state, mac);
    sodium_memzero(&state, sizeof state);
}

bool ticket_mint(char ticket[TICKET_BYTES_MAX + 1], const char *key, const char *account,
                 int64_t expires_unix_s)
{
    if (!account_valid(account, strlen(account))) return false;
    size_t size = (size_t)snprintf(ticket, TICKET_BYTES_MAX + 1, PREFIX "%" PRId64 ".%s.",
                                   expires_unix_s, account);
    uint8_t mac[MAC_BYTES];
    sign(mac, key, ticket, size - 1);
    sodium_bin2hex(ticket + size, MAC_DIGITS + 1, mac, sizeof mac);
    return true;
}

static bool signed_by(const char *key, const char *ticket, const char *last_dot)
{
    uint8_t given[MAC_BYTES], right[MAC_BYTES];
    if (strlen(last_dot + 1) != MAC_DIGITS ||
        sodium_hex2bin(given, sizeof given, last_dot + 1, MAC_DIGITS, NULL, NULL, NULL) != 0)
        return false;
    sign(right, key, ticket, (size_t)(last_dot - ticket));
    return crypto_verify_32(given, right) == 0;
}

enum result ticket_verify(const char *ticket, const char *key, int64_t now_unix_s,
                          uint32_t life_s_max, char account[NAME_BYTES_MAX + 1])
{
    /* Anyone could sign with an empty key. */
    const char *last_dot = strrchr(ticket, '.');
    if (!key[0] || strncmp(ticket, PREFIX, strlen(PREFIX)) != 0 || !last_dot ||
        !signed_by(key, ticket, last_dot))
        return RESULT_BAD_CREDENTIALS;

    const char *expiry = ticket + strlen(PREFIX);
    size_t digits = strspn(expiry, DIGITS);
    const char *dot = expiry + digits;
    if (digits < 1 || digits > EXPIRY_DIGITS_MAX || *dot != '.' || dot == last_dot)
        return RESULT_NOT_ALLOWED;
    size_t size = (size_t)(last_dot - dot - 1);
    if (!account_valid(dot + 1, size)) return RESULT_NOT_ALLOWED;

    uint64_t expires_s = strtoull(expiry, NULL, 10);
    uint64_t now_s = now_unix_s > 0 ? (uint64_t)now_unix_s : 0;
    if (expires_s > now_s + life_s_max) return RESULT_NOT_ALLOWED;
    if (expires_s <= now_s) return RESULT_EXPIRED;
    memcpy(account, dot + 1, size);
    account[size] = '\0';
    return RESULT_OK;
}
