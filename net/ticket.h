/* Login tickets, signed by a studio's backend. docs/accounts.md has the format. */
#pragma once

#include "core/protocol/request.h"

/* Writes a ticket for `account` that is good until `expires_unix_s`. False if the account is not
 * 1 to NAME_BYTES_MAX of the characters A-Z a-z 0-9 _ - . : + @ */
bool ticket_mint(char ticket[TICKET_BYTES_MAX + 1], const char *key, const char *account,
                 int64_t expires_unix_s);

/* RESULT_OK with the account; RESULT_BAD_CREDENTIALS for a wrong signature; RESULT_NOT_ALLOWED
 * for a signed ticket of the wrong form or with a life above `life_s_max`; RESULT_EXPIRED. */
enum result ticket_verify(const char *ticket, const char *key, int64_t now_unix_s,
                          uint32_t life_s_max, char account[NAME_BYTES_MAX + 1]);
