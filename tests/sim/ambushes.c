#include "tests/sim/ambushes.h"

#include "net/conn.h"
#include "tests/sim/checks.h"
#include "tests/sim/client.h"
#include "tests/sim/mail.h"
#include "tests/sim/outages.h"
#include "tests/sim/patchwork.h"

/* What is between two zones. */
struct quarry {
    bool found;
    const struct conn *conn; /* Of its player, if it has one. */
};

static struct quarry find_player(const struct rig *server)
{
    const struct envelope *envelope;
    for (uint32_t i = 0; (envelope = mail_traveller(server, i)); i++)
        if (envelope->mail.traveller->crossing.seamless)
            return (struct quarry){true, envelope->conn};
    for (uint32_t i = 0; i < server->shard_count; i++) {
        LIST_EACH (link, &server->shards[i].shard->conns) {
            const struct conn *conn = CONTAINER_OF(link, struct conn, in_shard);
            if (conn->moving && conn->traveller->crossing.seamless)
                return (struct quarry){true, conn};
        }
    }
    return (struct quarry){0};
}

static struct quarry find_npc(const struct rig *server)
{
    const struct mail *mail;
    for (uint32_t i = 0; (mail = mail_parcel(server, i)); i++) ERRAND_EACH(errand, mail->parcel)
    if (mail->type == MAIL_PARCEL && errand->kind == ERRAND_MIGRANT &&
        patchwork_migrant_npc(mail->parcel, errand))
        return (struct quarry){.found = true};
    return (struct quarry){0};
}

static struct quarry find_booking(const struct rig *server)
{
    const struct instance *instance;
    for (uint32_t i = 0; i < server->shard_count; i++) {
        INSTANCE_EACH (instance, sim_realm(server, i)) {
            LIST_EACH (link, &instance->deals) {
                const struct deal *deal = CONTAINER_OF(link, struct deal, link);
                if (deal->booked > 0)
                    return (struct quarry){true, deal->actor ? deal->actor->viewer.conn : NULL};
            }
        }
    }
    return (struct quarry){0};
}

static struct client *client_of(const struct conn *conn)
{
    for (struct client *each = clients; conn && each < clients + sim.options->clients; each++)
        if (each->bot->wire && each->bot->wire->socket == conn->socket) return each;
    return NULL;
}

/* Each returns whether it could strike. */
static bool crash(struct rig *server, struct client *client)
{
    (void)client;
    outage_crash_of(server);
    return true;
}

static bool stop(struct rig *server, struct client *client)
{
    (void)client;
    return outage_leave(server, sim.cluster && one_in(2));
}

static bool hang_up(struct rig *server, struct client *client)
{
    (void)server;
    if (client) bot_hang_up(client->bot);
    return client;
}

static bool log_in_again(struct rig *server, struct client *client)
{
    (void)server;
    struct client *intruder = &clients[draw(sim.options->clients)];
    if (!client || intruder == client) return false;
    client_intrude(intruder, client);
    return true;
}

struct ambush {
    enum tally tally;
    struct quarry (*find)(const struct rig *server);
    bool (*strike)(struct rig *server, struct client *client);
    uint32_t one_in; /* Chances to lay it. A quarry that is rare has all of them. */
    bool laid;
};

static struct ambush on_servers[] = {
    {TALLY_crashes_in_crossings, find_player, crash, 6, false},
    {TALLY_crashes_in_migrations, find_npc, crash, 1, false},
    {TALLY_crashes_in_bookings, find_booking, crash, 6, false},
    {TALLY_stops_in_crossings, find_player, stop, 6, false},
    {TALLY_stops_in_migrations, find_npc, stop, 1, false},
    {TALLY_stops_in_bookings, find_booking, stop, 6, false},
};

static struct ambush on_clients[] = {
    {TALLY_hang_ups_in_crossings, find_player, hang_up, 4, false},
    {TALLY_hang_ups_in_bookings, find_booking, hang_up, 4, false},
    {TALLY_logins_in_crossings, find_player, log_in_again, 4, false},
    {TALLY_logins_in_bookings, find_booking, log_in_again, 4, false},
};

void ambush_server(void)
{
    for (size_t i = 0; i < COUNT_OF(on_servers); i++)
        on_servers[i].laid |= one_in(on_servers[i].one_in);
}

void ambush_client(void)
{
    for (size_t i = 0; i < COUNT_OF(on_clients); i++)
        on_clients[i].laid |= one_in(on_clients[i].one_in);
}

static void spring(struct ambush *ambush, struct rig *server)
{
    if (!ambush->laid || !server->shards || server->paused) return;
    struct quarry quarry = ambush->find(server);
    if (!quarry.found || !ambush->strike(server, client_of(quarry.conn))) return;
    TRACE("fault: that was an ambush at server %u", server->number);
    sim.outcome->tallies[ambush->tally]++;
    ambush->laid = false;
}

void ambushes_step(void)
{
    SERVER_EACH (server) {
        for (size_t i = 0; i < COUNT_OF(on_clients); i++) spring(&on_clients[i], server);
        for (size_t i = 0; i < COUNT_OF(on_servers); i++) spring(&on_servers[i], server);
    }
}
