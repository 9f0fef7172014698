/* The input is tried as a ticket, and then signed and tried again, since no fuzzer would get past
 * the MAC to the rest of the parser. */
#include <sodium.h>
#include <string.h>

#include "core/base/check.h"
#include "fuzz/fuzz.h"
#include "net/ticket.h"

enum { NOW_S = 1800000000, LIFE_S = 600, MAC_DIGITS = 2 * crypto_auth_hmacsha256_BYTES };

static const char key[crypto_auth_hmacsha256_KEYBYTES + 1] = "0123456789abcdef0123456789abcdef";

static void try_ticket(const char *ticket)
{
    char account[NAME_BYTES_MAX + 1], minted[TICKET_BYTES_MAX + 1], again[NAME_BYTES_MAX + 1];
    if (ticket_verify(ticket, key, NOW_S, LIFE_S, account) != RESULT_OK) return;
    CHECK(ticket_mint(minted, key, account, NOW_S + 1));
    CHECK(ticket_verify(minted, key, NOW_S, LIFE_S, again) == RESULT_OK);
    CHECK(strcmp(account, again) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > TICKET_BYTES_MAX) return 0;
    char ticket[TICKET_BYTES_MAX + 1 + MAC_DIGITS + 1] = "";
    memcpy(ticket, data, size);
    try_ticket(ticket);

    uint8_t mac[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256(mac, data, size, (const uint8_t *)key);
    ticket[size] = '.';
    sodium_bin2hex(ticket + size + 1, MAC_DIGITS + 1, mac, sizeof mac);
    try_ticket(ticket);
    return 0;
}
