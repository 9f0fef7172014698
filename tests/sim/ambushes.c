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
    const char *name;
    enum tally tally;
    struct quarry (*find)(const struct rig *server);
    bool (*strike)(struct rig *server, struct client *client);
    bool laid;
};

#define AMBUSH(tally, find, strike)                                                                \
    {                                                                                              \
#tally, TALLY_##tally, find, strike, false                                                 \
    }

static struct ambush on_servers[] = {
    AMBUSH(crashes_in_crossings, find_player, crash),
    AMBUSH(crashes_in_migrations, find_npc, crash),
    AMBUSH(crashes_in_bookings, find_booking, crash),
    AMBUSH(stops_in_crossings, find_player, stop),
    AMBUSH(stops_in_migrations, find_npc, stop),
    AMBUSH(stops_in_bookings, find_booking, stop),
};

static struct ambush on_clients[] = {
    AMBUSH(hang_ups_in_crossings, find_player, hang_up),
    AMBUSH(hang_ups_in_bookings, find_booking, hang_up),
    AMBUSH(logins_in_crossings, find_player, log_in_again),
    AMBUSH(logins_in_bookings, find_booking, log_in_again),
};

void ambush_server(void)
{
    on_servers[draw(COUNT_OF(on_servers))].laid = true;
}

void ambush_client(void)
{
    on_clients[draw(COUNT_OF(on_clients))].laid = true;
}

static void spring(struct ambush *ambush, struct rig *server)
{
    if (!ambush->laid || !server->shards || server->paused) return;
    struct quarry quarry = ambush->find(server);
    if (!quarry.found || !ambush->strike(server, client_of(quarry.conn))) return;
    TRACE("fault: that was one of the %s", ambush->name);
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
