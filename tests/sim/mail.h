/* The way between shards. It holds mail back, each pair of shards by its own time and in order, and
 * knows the sessions and parcels that are travelling. */
#pragma once

#include "net/mailbox.h"
#include "tests/sim/sim.h"

struct mail_weather {
    uint32_t delay_ms_max; /* 0 delays none. */
    uint32_t delay_one_in;

    /* By server, sender and reader. */
    struct leg {
        uint32_t delay_ms; /* For all its mail, on top of the rest. */
        uint64_t shut_ms;  /* Nothing arrives before this. */
    } legs[SIM_SERVERS_MAX][SIM_SHARDS_MAX][SIM_SHARDS_MAX];
};

extern struct mail_weather mail_weather;

/* Before each slice: wakes the shards whose late mail is now due. */
void mail_wake_readers(void);

/* Each envelope that holds a session, from its sending to its arrival, and then NULL. */
const struct envelope *mail_traveller(const struct rig *server, uint32_t index);

/* Likewise each MAIL_PARCEL and MAIL_PARCEL_BACK. */
const struct mail *mail_parcel(const struct rig *server, uint32_t index);

/* After each slice. Mail is delayed in it if some is held back, a ring is full, a shard is stalled
 * or the clock has jumped. */
void mail_note_delays(void);

/* How late a zone's news may be with no delay: two ticks. */
uint32_t mail_lateness_ms(void);

/* When mail was last delayed, and the time before which all that happened is known to all zones. */
uint64_t mail_delayed_ms(const struct rig *server);
uint64_t mail_horizon_ms(const struct rig *server);

/* Whether the server is up, and no delay has had any effect since that tick. */
bool mail_prompt_since(const struct rig *server, uint64_t tick);

bool mail_is_empty(const struct rig *server);

/* The server has ended. */
void mail_forget(const struct rig *server);
