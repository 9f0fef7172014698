/* The way between shards. It holds mail back, each pair of shards by its own time and in order, and
 * knows the sessions that are travelling. */
#pragma once

#include "net/mailbox.h"

struct rig;

struct mail_weather {
    uint32_t delay_ms_max; /* 0 delays none. */
    uint32_t delay_one_in;
};

extern struct mail_weather mail_weather;

/* Before each slice: wakes the shards whose late mail is now due. */
void mail_wake_readers(void);

/* Each envelope that holds a session, from its sending to its arrival, and then NULL. */
const struct envelope *mail_traveller(const struct rig *server, uint32_t index);

bool mail_is_empty(const struct rig *server);

/* The server has ended. */
void mail_forget(const struct rig *server);
