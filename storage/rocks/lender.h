/* Lending checkpoints of a serving store to commands, from a thread of its own. A checkpoint is a
 * folder of hard links inside the data folder, with every commit confirmed before it was asked for.
 *
 * To connect to the socket in the data folder is to ask. The answer is one packet: LOAN_GRANTED and
 * the checkpoint's name, or LOAN_REFUSED and why. The loan lasts as long as the connection, which
 * the lender may end with a refusal. Nothing that a borrower sends is read. */
#pragma once

#include <sys/un.h>

#include "storage/store.h"

enum { LOANS_MAX = 4, LOAN_GRANTED = '+', LOAN_REFUSED = '-', LOAN_PACKET_BYTES_MAX = 512 };

struct lender;

/* Takes a store from rocks_open(), and its folder. Deletes what an earlier server left behind. If
 * it cannot lend, it logs why and returns NULL. */
struct lender *lender_open(struct store *store, const char *folder);

/* Before the store's `close`. Ends every loan. */
void lender_close(struct lender *lender);

/* Where to reach the lender of the folder that is open as `fd`, however long its path. */
struct sockaddr_un lender_address(const char *folder, int fd);
