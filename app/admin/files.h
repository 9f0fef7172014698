/* What the admin side keeps in the data folder, where `worldring admin` finds it. The names all
 * begin with ADMIN_FILES_PREFIX, which the store passes over. A pool's servers may share a folder.
 */
#pragma once

#include "app/config.h"
#include "net/listener.h"
#include "storage/refuse.h"

/* Reads the folder's token. With `may_make`, makes it first if there is none. */
bool files_token(const char *folder, bool may_make, char token[SECRET_BYTES_MAX + 1],
                 struct refusal why);

/* Says where the server of this name, which is empty outside a pool, takes requests. That holds
 * while the returned descriptor is open, so a crash leaves no false address. -1 on failure. */
int files_publish(const char *folder, const char *name, const char *address, struct refusal why);
void files_withdraw(const char *folder, const char *name, int fd);

/* Of the running server of this name; if that is empty, of the folder's only running server. */
bool files_address(const char *folder, const char *name, char address[ADDRESS_TEXT_BYTES],
                   struct refusal why);

/* Where the audit log is. False if the path is too long. */
bool files_audit_path(const struct config *config, char path[PATH_MAX]);

/* Makes the file's name durable. False, with errno set. */
bool files_sync_parent(const char *path);
