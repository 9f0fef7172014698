#include "app/admin/admin.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/stat.h>

#include "app/admin/api.h"
#include "app/admin/atlas.h"
#include "app/admin/files.h"
#include "app/admin/pages.h"
#include "app/admin/probes.h"
#include "app/server.h"

#define PAGE_POLICY                                                                                \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "              \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; connect-src 'self'"

struct admin {
    struct server *server;
    struct listener_options listening;
    char address[ADDRESS_TEXT_BYTES];
    int address_file;
    bool plays;
    char game_host[HOST_BYTES_MAX + 1];
    struct atlas atlas;
    struct probes probes;
    struct api api;
    struct http *http;
};

static struct http_response answer_page(const struct admin *admin, const char *path)
{
    const char *in_play = text_after(path, "/play");
    if (in_play && !admin->plays)
        return http_error(HTTP_NOT_FOUND, "not_found", "this server has no game page");
    if (in_play && !in_play[0])
        return (struct http_response){HTTP_MOVED, .header = "Location", .value = "play/"};
    char *json = in_play ? atlas_read(&admin->atlas, path) : NULL;
    if (json) return (struct http_response){HTTP_OK, "application/json", .text = json};

    const struct page *page = pages_find(path);
    if (!page) return http_error(HTTP_NOT_FOUND, "not_found", "there is nothing at this path");
    /* Any host and port, since a pool hands a player from one server to another. */
    return (struct http_response){HTTP_OK, page->type, .bytes = page->bytes, .size = page->size,
                                  .policy = in_play ? PAGE_POLICY " ws: wss:" : PAGE_POLICY};
}

static struct http_response answer(void *context, const struct http_request *request)
{
    struct admin *admin = context;
    const char *path = request->path, *verb = text_after(path, "/api/");
    if (verb && admin->server->stage == STAGE_STARTING)
        return http_error(HTTP_UNAVAILABLE, "starting", "the server is starting");
    if (verb) return api_answer(&admin->api, request, verb);

    if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
        return http_wrong_method("GET, HEAD");
    if (strcmp(path, "/healthz") == 0) return probes_health(&admin->probes);
    if (strcmp(path, "/readyz") == 0) return probes_readiness(&admin->probes);
    if (strcmp(path, "/metrics") == 0) return probes_metrics(&admin->probes);
    return answer_page(admin, path);
}

/* The port is in the same place in both families. */
static in_port_t *port_of(struct sockaddr_storage *address)
{
    return &((struct sockaddr_in *)address)->sin_port;
}

/* An address that nobody chose gives way, so that several servers start with no settings. */
static int listen_somewhere(struct admin *admin, struct refusal why)
{
    struct server *server = admin->server;
    const struct optional_address *wanted = &server->config.admin.listen;
    struct listener_options *listening = &admin->listening;
    *listening =
        (struct listener_options){.address = wanted->address, .address_size = wanted->size};
    listener_name(listening, admin->address);
    if (!wanted->given && *port_of(&server->config.listen) == 0) *port_of(&listening->address) = 0;

    int listener = http_listen(listening);
    if (listener == -EADDRINUSE && !wanted->given) {
        log_format(&server->log, LOG_WARNING,
                   "%s is in use, so the admin server takes another port", admin->address);
        *port_of(&listening->address) = 0;
        listener = http_listen(listening);
    }
    if (listener < 0)
        refuse(why, "cannot listen on %s for --admin: %s", admin->address,
               listener == -EADDRINUSE ? "the port is in use" : strerror(-listener));
    listener_name(listening, admin->address);
    return listener;
}

/* A pool's game server takes no logins, so its page would be of no use. */
static void prepare_play(struct admin *admin)
{
    struct server *server = admin->server;
    const struct config *config = &server->config;
    const struct endpoint *advertised = &config->pool.advertise;
    admin->plays = server->role != ROLE_GAME &&
                   (config->admin.play == PLAY_AUTO ? listener_is_loopback(&admin->listening)
                                                    : config->admin.play == PLAY_ON);
    char *host = admin->game_host;
    TEXT_COPY(admin->game_host, advertised->host);
    if (!host[0])
        getnameinfo((const struct sockaddr *)&server->listening.address,
                    server->listening.address_size, host, sizeof admin->game_host, NULL, 0,
                    NI_NUMERICHOST);
    char own[ADDRESS_TEXT_BYTES];
    listener_name(&admin->listening, own);
    const char *own_port = text_after(own, host);
    bool as_page =
        strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0 || (own_port && own_port[0] == ':');
    admin->atlas = (struct atlas){
        .world = server->world,
        .host = as_page ? NULL : host,
        .port = advertised->port ? advertised->port : ntohs(*port_of(&server->listening.address)),
        .tls = config->net.require_tls,
    };
}

struct admin *admin_open(struct server *server, struct refusal why)
{
    struct admin *admin = NEW(struct admin);
    admin->server = admin->api.server = server;
    admin->address_file = -1;
    pthread_mutex_init(&admin->api.audit.lock, NULL);
    probes_init(&admin->probes, server);
    int listener = listen_somewhere(admin, why);
    if (listener >= 0) {
        prepare_play(admin);
        admin->http = http_open(listener, answer, admin);
        if (admin->http) return admin;
        refuse(why, "cannot start the admin server");
    }
    admin_close(admin);
    return NULL;
}

static const char *name_of(const struct server *server)
{
    return server->role == ROLE_WHOLE ? "" : server->config.pool.name;
}

static bool find_token(struct admin *admin, struct refusal why)
{
    const struct config *config = &admin->server->config;
    char token[SECRET_BYTES_MAX + 1];
    TEXT_COPY(token, config->admin.token);
    if (!token[0] && !files_token(config->data, true, token, why)) return false;
    api_set_token(&admin->api, token);
    memory_wipe(token, sizeof token);
    return true;
}

/* A pool's server may have nowhere to write, and its probes are of use even so. */
bool admin_prepare(struct admin *admin, struct refusal why)
{
    struct server *server = admin->server;
    const struct config *config = &server->config;
    struct audit *audit = &admin->api.audit;
    audit->server = name_of(server);
    if (!files_audit_path(config, audit->path))
        return refuse(why, "the path of the data folder is too long");
    if (server->role != ROLE_WHOLE) mkdir(config->data, S_IRWXU);
    if (!find_token(admin, why)) {
        if (server->role == ROLE_WHOLE) return false;
        log_format(
            &server->log, LOG_WARNING,
            "the admin API refuses everyone until admin.token or admin.token_file is set: %s",
            why.line);
    }
    admin->address_file = files_publish(config->data, audit->server, admin->address, why);
    if (admin->address_file < 0)
        log_format(&server->log, LOG_WARNING, "worldring admin will need --admin: %s", why.line);
    if (!listener_is_loopback(&admin->listening))
        log_format(&server->log, LOG_WARNING,
                   "the admin server on %s has no TLS: whoever can reach it can read the metrics, "
                   "and its token crosses the network in the clear",
                   admin->address);
    return true;
}

void admin_announce(const struct admin *admin)
{
    printf("dashboard at http://%s/\n", admin->address);
    if (admin->plays) printf("play at http://%s/play/\n", admin->address);
}

void admin_close(struct admin *admin)
{
    const struct server *server = admin->server;
    if (admin->address_file >= 0)
        files_withdraw(server->config.data, name_of(server), admin->address_file);
    if (admin->http) http_close(admin->http);
    probes_free(&admin->probes);
    pthread_mutex_destroy(&admin->api.audit.lock);
    free(admin);
}
