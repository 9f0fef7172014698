#include "app/reload.h"

#include <pthread.h>

#include "app/certificates.h"
#include "core/script/scripts.h"
#include "storage/sources_reader.h"

struct reload {
    struct server *server;
    problem_reporter *report;
    void *context;
    struct problems problems;
};

static void tell(void *context, const char *problem)
{
    const struct reload *reload = context;
    log_format(&reload->server->log, LOG_ERROR, "%s", problem);
    if (reload->report) reload->report(reload->context, problem);
}

static void reload_certificate(struct reload *reload)
{
    struct server *server = reload->server;
    char error[sizeof server->error];
    if (certificates_load(server, error, sizeof error))
        log_format(&server->log, LOG_INFO, "certificate reloaded");
    else
        problems_add(&reload->problems, "certificate not reloaded, so the old one stays: %s",
                     error);
}

static void give_scripts(struct reload *reload, const struct sources *sources)
{
    struct server *server = reload->server;
    uint32_t all = server->config.cores, cores = cores_reload(server->cores, sources);
    if (cores == all)
        log_format(&server->log, LOG_INFO, "scripts reloaded on %u of %u cores", cores, all);
    else
        problems_add(&reload->problems, "scripts reloaded on %u of %u cores", cores, all);
}

/* Tried here first, so that a mistake costs the shards nothing. */
static void reload_scripts(struct reload *reload)
{
    const struct server *server = reload->server;
    struct sources sources = {0};
    if (sources_read(server->config.world, &sources, tell, reload) &&
        scripts_check(server->world, &server->config.game, &sources, tell, reload))
        give_scripts(reload, &sources);
    else
        problems_add(&reload->problems, "scripts not reloaded: the old ones go on. "
                                        "Changes to world.json and maps need a restart");
    sources_free(&sources);
}

bool reload_server(struct server *server, problem_reporter *report, void *context)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    struct reload reload = {server, report, context, {.report = tell, .context = &reload}};
    pthread_mutex_lock(&turn);
    if (server->identity) reload_certificate(&reload);
    if (server->role != ROLE_LOGIN) reload_scripts(&reload);
    pthread_mutex_unlock(&turn);
    return reload.problems.count == 0;
}
