#include "tests/sim/checks.h"

#include "net/conn.h"
#include "tests/sim/client.h"
#include "tests/sim/mail.h"

static const struct check *const checks[] = {
    &owners_check, &items_check,     &goods_check, &promises_check,
    &views_check,  &creatures_check, &caps_check,  &pools_check,
};

#define TELL_ALL(member, ...)                                                                      \
    for (size_t each = 0; each < COUNT_OF(checks); each++)                                         \
        if (checks[each]->member) checks[each]->member(__VA_ARGS__)

static struct census census;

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
        if (instance->players.count > 0 || !list_empty(&instance->deals))
            *ARRAY_PUSH(&census.instances) = instance;
}

void checks_take_census(void)
{
    census.number++;
    census.sessions.count = census.conns.count = census.instances.count = 0;
    for (uint32_t i = 0; i < sim.rig->shard_count; i++) count_shard(sim.rig->shards[i].shard);
    const struct envelope *envelope;
    for (uint32_t i = 0; (envelope = mail_traveller(i)); i++) {
        *ARRAY_PUSH(&census.sessions) = envelope->mail.traveller;
        if (envelope->conn) *ARRAY_PUSH(&census.conns) = envelope->conn;
    }
    TELL_ALL(census, &census);
    TALLY(censuses);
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
    for (size_t i = 0; !amiss && i < COUNT_OF(checks); i++)
        if (checks[i]->unrested) amiss = checks[i]->unrested();
    return amiss;
}

void checks_forget(void)
{
    TELL_ALL(forget, );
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
    for (uint32_t i = 0; i < sim.rig->shard_count; i++) {
        const struct session *session;
        TABLE_EACH (session, &sim_realm(i)->sessions)
            if (session->conn && session->conn->socket == client->bot->wire->socket) return session;
    }
    return NULL;
}
