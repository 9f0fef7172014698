#include "tests/sim/rest.h"

#include <stdio.h>

#include "tests/sim/checks.h"
#include "tests/sim/client.h"
#include "tests/sim/servers.h"

enum {
    PATIENCE_MS = 2 * MINUTE_MS,
    LOOK_MS = 20,
    YEAR_DAYS = 366, /* Longer than any timer that a world or a setting can ask for. */
};

/* Runs until `amiss` finds nothing. */
static void await(const char *what, const char *(*amiss)(void))
{
    uint64_t deadline_ms = sim_now_ms() + PATIENCE_MS;
    for (const char *reason; (reason = amiss());) {
        REQUIRE(sim_now_ms() < deadline_ms, "with no more faults, %s: %s", what, reason);
        for (int ms = 0; ms < LOOK_MS; ms += SLICE_MS) sim_step();
    }
}

static const char *find_unsettled(const struct client *client)
{
    const char *amiss = client_awaits(client);
    if (amiss || wr_client_state(client->sdk) != WR_STATE_WORLD) return amiss;
    const struct session *session = session_of_client(client);
    if (!session || !session->player.unit.instance || session->journey.stage ||
        session->epoch != wr_client_map(client->sdk)->epoch)
        return "its journey never ends";
    amiss = checks_unsettled(client);
    if (!amiss) TALLY(mirrors_checked);
    return amiss;
}

/* Scripts may keep a world busy, so each client need only be right at some moment of its own. */
static const char *settle_clients(void)
{
    static char reason[256];
    reason[0] = '\0';
    for (struct client *client = clients; client < clients + sim.options->clients; client++) {
        client_stand(client);
        const char *amiss = client->settled ? NULL : find_unsettled(client);
        client->settled = !amiss;
        if (amiss) snprintf(reason, sizeof reason, "client %u: %s", client->number, amiss);
    }
    return reason[0] ? reason : NULL;
}

static struct client *returner;

static const char *settle_returner(void)
{
    client_return(returner);
    client_stand(returner);
    return client_self(returner) ? find_unsettled(returner) : "it does not get into the world";
}

static const char *find_connected(void)
{
    for (uint64_t i = 0; i < sim.options->clients; i++)
        if (clients[i].bot->wire) return "it is never closed";
    return NULL;
}

static void let_timers_fire(void)
{
    rig_skip(sim.rig, (uint64_t)YEAR_DAYS * 24 * 60 * MINUTE_MS);
}

/* One timer may arm the next: a session's, then its copy's, then a sector's. */
static const char *find_unrested(void)
{
    const char *amiss = checks_unrested();
    if (amiss) let_timers_fire();
    return amiss;
}

static const char *find_running(void)
{
    SERVER_EACH (server)
        if (!post_quiet(server->post)) return "it never ends";
    return NULL;
}

/* In a pool, runs that their servers have left are found by a patrol, which takes its time. */
static const char *find_run(void)
{
    const struct row *row;
    TABLE_EACH (row, ledger_rows()) {
        const struct place *place = record_place(&row->record);
        if (row->record.kind != RECORD_RUN && !(place && place->kind == PLACE_RUN)) continue;
        let_timers_fire();
        return record_describe(&row->record);
    }
    return NULL;
}

static void await_rest(void)
{
    await("a client logs out", find_connected);
    await("a server does not come to rest", find_unrested);
}

static void empty_and_stop(void)
{
    await_rest();
    SERVER_EACH (server) rig_begin_stop(server);
    await("a clean stop", find_running);
    SERVER_EACH (server) server_end_stopped(server);
}

/* One whose last save failed stays held until it is next wanted, and by now each has been. */
static void check_holds(void)
{
    const struct row *row;
    TABLE_EACH (row, ledger_rows())
        REQUIRE(row->record.kind != RECORD_HOLD || row->record.hold.incarnation == 0,
                "still stored after everybody has logged out: %s", record_describe(&row->record));
}

void rest_follow(void)
{
    for (uint64_t i = 0; i < sim.options->clients; i++) client_recover(&clients[i]);
    await("a client does not settle", settle_clients);

    TRACE("the clients leave");
    for (uint64_t i = 0; i < sim.options->clients; i++) client_leave(&clients[i], 0);

    /* Alone, so that no limit can be what keeps it out. */
    for (returner = clients; returner < clients + sim.options->clients; returner++) {
        await_rest();
        await("a client comes back", settle_returner);
        client_leave(returner, 0);
    }
    empty_and_stop();
    check_holds();

    /* A sweep that the store refused is taken up by the next start. */
    SERVER_EACH (server) server_start(server);
    await("still stored after every run has expired", find_run);
    empty_and_stop();
    ledger_compare_with_store(sim.rig);
}
