#include "tests/sim/checks.h"

#include "net/conn.h"
#include "tests/sim/client.h"
#include "tests/sim/mail.h"

TAP(session_reply);
TAP(session_send);

static const struct check *const checks[] = {
    &leases_check, &tokens_check,  &bands_check,     &chat_check,        &owners_check,
    &items_check,  &goods_check,   &promises_check,  &views_check,       &creatures_check,
    &caps_check,   &pools_check,   &crossings_check, &reflections_check, &sectors_check,
    &seams_check,  &earshot_check, &decrees_check,
};

#define TELL_ALL(member, ...)                                                                      \
    for (size_t each = 0; each < COUNT_OF(checks); each++)                                         \
        if (checks[each]->member) checks[each]->member(__VA_ARGS__)

static struct census census;

const struct session *commit_entrant(const struct commit *commit)
{
    for (uint32_t i = 0; i < commit->request->ops.count; i++) {
        const struct store_op *op = &commit->request->ops.items[i];
        if (op->kind == STORE_PUT && op->record.kind == RECORD_HOLD && op->record.hold.incarnation)
            return commit->request->owner;
    }
    return NULL;
}

void checks_submitted(const struct commit *commit)
{
    TELL_ALL(submitted, commit);
}

void checks_durable(const struct commit *commit)
{
    TELL_ALL(durable, commit);
}

void checks_refused(const struct commit *commit)
{
    TELL_ALL(refused, commit);
}

static void count_shard(const struct shard *shard)
{
    struct session *session;
    TABLE_EACH (session, &shard->realm->sessions) *ARRAY_PUSH(&census.sessions) = session;
    LIST_EACH (link, &shard->conns) {
        struct conn *conn = CONTAINER_OF(link, struct conn, in_shard);
        *ARRAY_PUSH(&census.conns) = conn;
        if (conn->moving) *ARRAY_PUSH(&census.sessions) = conn->traveller;
    }
    struct instance *instance;
    INSTANCE_EACH (instance, shard->realm)
        if (instance->players.count > 0 || !list_empty(&instance->deals) ||
            (instance->zone && census.regular))
            *ARRAY_PUSH(&census.instances) = instance;
}

static void count_server(const struct rig *server)
{
    census.server = server;
    census.sessions.count = census.conns.count = census.instances.count = 0;
    for (uint32_t i = 0; i < server->shard_count; i++) count_shard(server->shards[i].shard);
    const struct envelope *envelope;
    for (uint32_t i = 0; (envelope = mail_traveller(server, i)); i++) {
        *ARRAY_PUSH(&census.sessions) = envelope->mail.traveller;
        if (envelope->conn) *ARRAY_PUSH(&census.conns) = envelope->conn;
    }
    TELL_ALL(census, &census);
    TALLY(censuses);
}

void checks_take_census(void)
{
    census.number++;
    census.regular = sim_now_ms() % CENSUS_MS == 0;
    SERVER_EACH (server) {
        bool due = sim.stirred[server->number] || census.regular;
        sim.stirred[server->number] = false;
        if (due && sim_is_live(server)) count_server(server);
    }
}

void tap_session_send(struct realm *realm, const struct session *session,
                      const struct message *message)
{
    TELL_ALL(told, realm, session, message);
    real_session_send(realm, session, message);
}

void tap_session_reply(struct realm *realm, const struct session *session, enum message_type type,
                       enum result result)
{
    TELL_ALL(told, realm, session, &(struct message){.type = type, .result = (uint8_t)result});
    real_session_reply(realm, session, type, result);
}

void checks_heard(struct client *client, const struct wr_event *event)
{
    TELL_ALL(heard, client, event);
}

const char *checks_unsettled(const struct client *client)
{
    const char *amiss = NULL;
    for (size_t i = 0; !amiss && i < COUNT_OF(checks); i++)
        if (checks[i]->unsettled) amiss = checks[i]->unsettled(client);
    return amiss;
}

const char *checks_unrested(void)
{
    const char *amiss = NULL;
    SERVER_EACH (server)
        for (size_t i = 0; !amiss && i < COUNT_OF(checks); i++)
            if (checks[i]->unrested) amiss = checks[i]->unrested(server);
    return amiss;
}

void checks_forget(const struct rig *server)
{
    TELL_ALL(forget, server);
}

void checks_free(void)
{
    TELL_ALL(free, );
    free(census.sessions.items);
    free(census.conns.items);
    free(census.instances.items);
}

const struct session *session_of_client(const struct client *client)
{
    const struct rig *server = client->bot->rig;
    for (uint32_t i = 0; i < server->network.shards; i++) {
        const struct session *session;
        TABLE_EACH (session, &sim_realm(server, i)->sessions)
            if (session->conn && session->conn->socket == client->bot->wire->socket) return session;
    }
    return NULL;
}
