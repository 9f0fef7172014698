/* The verbs `reload`, `backup` and `drain`. */
#include <signal.h>
#include <unistd.h>

#include "app/admin/backup.h"
#include "app/admin/verbs.h"
#include "app/reload.h"

static json_t *reload(struct call *call)
{
    struct server *server = call->server;
    struct grievances grievances = {0};
    if (!reload_server(server, grievances_note, &grievances))
        return call_fail(call, HTTP_CONFLICT, "not_reloaded", "%s", grievances.text);
    return json_pack("{sb sb}", "scripts", server->role != ROLE_LOGIN, "certificate",
                     server->identity != NULL);
}

/* One at a time, since the budget of descriptors has room for one. */
static json_t *backup(struct call *call)
{
    static atomic_bool running;
    if (call->server->membership)
        return call_fail(call, HTTP_CONFLICT, "not_supported",
                         "the store is PostgreSQL: use worldring export or PostgreSQL's own tools");
    if (atomic_exchange(&running, true))
        return call_fail(call, HTTP_CONFLICT, "busy", "another backup is under way");
    json_t *result = backup_make(call, &call->server->config, call_text(call, "folder"));
    running = false;
    return result;
}

static void print_backup(FILE *out, const json_t *result)
{
    fprintf(out, "backed up %lld records at incarnation %lld: no problems\n",
            json_integer_value(json_object_get(result, "records")),
            json_integer_value(json_object_get(result, "incarnation")));
}

/* Only the first request signals, since a second SIGTERM would cut the drain short. */
static json_t *drain(struct call *call)
{
    struct server *server = call->server;
    uint32_t players = cores_population(server->cores);
    enum server_stage serving = STAGE_SERVING;
    if (atomic_compare_exchange_strong(&server->stage, &serving, STAGE_DRAINING))
        kill(getpid(), SIGTERM);
    return json_pack("{sb si}", "draining", true, "players", players);
}

const struct verb verb_reload = {
    .name = "reload",
    .summary = "Reload the scripts and the certificate, as SIGHUP does",
    .changes = true,
    .run = reload,
};

const struct verb verb_backup = {
    .name = "backup",
    .summary = "Copy the store while it serves, and verify the copy",
    .changes = true,
    .run = backup,
    .print = print_backup,
    .arguments = {{.name = "folder", ARGUMENT_PATH, "New or empty, on the server's machine"}},
};

const struct verb verb_drain = {
    .name = "drain",
    .summary = "Hand over or save every player and exit, as SIGTERM does",
    .changes = true,
    .run = drain,
};
