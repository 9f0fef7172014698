/* Two threads stand between the hub and the library, whose calls may block: one connects and
 * receives, and the other sends. The library's own reconnecting is off. It would keep packets back
 * until they were stale, and it gives up for good on a server that refuses it twice. */
#include "net/bus/nats.h"

#include <ctype.h>
#include <errno.h>
#include <nats/nats.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "core/base/check.h"
#include "core/base/memory.h"
#include "net/ring.h"

enum {
    PATIENCE_MS = 2000, /* To connect, and for one write. */
    PING_MS = 1000,
    PINGS_UNANSWERED_MAX = 3,
    RETRY_MS = 250,
    POLL_MS = 100, /* How soon the receiver sees that it is to stop. */
    PREFIX_BYTES_MAX = 127,
    URLS_BYTES_MAX = 1023,
    URLS_MAX = 16,
    CAUSE_BYTES = 200,
};

struct nats_link {
    struct link link;
    natsOptions *settings;
    char subject[PREFIX_BYTES_MAX + sizeof ".bus"];
    struct log_port *log;
    void *context;
    void (*wake)(void *context);

    struct ring *outgoing, *incoming;
    sem_t to_send;
    pthread_t sender, receiver;
    bool has_sender, has_receiver;
    atomic_bool sender_stops, receiver_stops;

    /* Only the receiver changes these. The sender holds the lock while it uses the connection. */
    pthread_mutex_t lock;
    natsConnection *connection;
    natsSubscription *subscription;
    uint32_t connections_made;
    _Atomic uint32_t connection_number;
    natsStatus last_failure;
};

static struct nats_link *nats_of(struct link *link)
{
    return CONTAINER_OF(link, struct nats_link, link);
}

/* The library's longer texts may quote a URL, which may hold a password. Those of TLS do not. */
static void explain(natsStatus status, char cause[CAUSE_BYTES])
{
    const char *detail = status == NATS_SSL_ERROR ? nats_GetLastError(NULL) : NULL;
    if (status == NATS_PROTOCOL_ERROR) detail = "it is not NATS, or it wants a client certificate";
    if (status == NATS_NO_SERVER) detail = "nothing answers at nats.url";
    if (status == NATS_CONNECTION_AUTH_FAILED)
        detail = "it does not accept nats.token, or nats.user and nats.password";
    snprintf(cause, CAUSE_BYTES, "%s", detail && *detail ? detail : natsStatus_GetText(status));
}

static void report(const struct nats_link *nats, enum log_level level, const char *what,
                   natsStatus status)
{
    char cause[CAUSE_BYTES], line[2 * CAUSE_BYTES];
    explain(status, cause);
    snprintf(line, sizeof line, "%s%s%s", what, status ? ": " : "", status ? cause : "");
    if (nats->log) nats->log->write(nats->log, level, line);
}

static void set_connection(struct nats_link *nats, natsConnection *connection)
{
    pthread_mutex_lock(&nats->lock);
    nats->connection = connection;
    pthread_mutex_unlock(&nats->lock);
    nats->connection_number = connection ? ++nats->connections_made : 0;
    nats->wake(nats->context);
}

/* The link is up only once the server has the subscription. */
static natsStatus dial(struct nats_link *nats)
{
    natsConnection *connection = NULL;
    natsSubscription *subscription = NULL;
    natsStatus status = natsConnection_Connect(&connection, nats->settings);
    if (!status) status = natsConnection_SubscribeSync(&subscription, connection, nats->subject);
    if (!status) status = natsConnection_FlushTimeout(connection, PATIENCE_MS);
    const char *refusal;
    if (!status) status = natsConnection_GetLastError(connection, &refusal);
    if (status) {
        natsSubscription_Destroy(subscription);
        natsConnection_Destroy(connection);
        return status;
    }
    nats->subscription = subscription;
    set_connection(nats, connection);
    return NATS_OK;
}

static void hang_up(struct nats_link *nats)
{
    natsConnection *connection = nats->connection;
    set_connection(nats, NULL);
    natsSubscription_Destroy(nats->subscription);
    natsConnection_Destroy(connection);
    nats->subscription = NULL;
}

static void redial(struct nats_link *nats)
{
    natsStatus status = dial(nats);
    if (status == NATS_OK)
        report(nats, LOG_INFO, "connected to NATS", NATS_OK);
    else if (status != nats->last_failure)
        report(nats, LOG_WARNING, "cannot connect to NATS, and will go on trying", status);
    nats->last_failure = status;
    if (status) nats_Sleep(RETRY_MS);
}

/* What is dropped here, the hub finds missing by its sequence. */
static void receive_one(struct nats_link *nats)
{
    natsMsg *message = NULL;
    natsStatus status = natsSubscription_NextMsg(&message, nats->subscription, POLL_MS);
    if (status == NATS_TIMEOUT || status == NATS_SLOW_CONSUMER) return;
    if (status) {
        report(nats, LOG_WARNING, "lost the connection to NATS", NATS_OK);
        hang_up(nats);
        return;
    }
    struct datagram datagram = {0};
    int size = natsMsg_GetDataLength(message);
    if (size > 0 && size <= PACKET_BYTES_MAX) {
        datagram.size = (uint32_t)size;
        memcpy(datagram.bytes, natsMsg_GetData(message), datagram.size);
    }
    natsMsg_Destroy(message);
    if (ring_push(nats->incoming, &datagram)) nats->wake(nats->context);
}

static void *run_receiver(void *argument)
{
    struct nats_link *nats = argument;
    pthread_setname_np(pthread_self(), "nats-in");
    while (!nats->receiver_stops) {
        if (nats->connection)
            receive_one(nats);
        else
            redial(nats);
    }
    nats_ReleaseThreadMemory();
    return NULL;
}

static void *run_sender(void *argument)
{
    struct nats_link *nats = argument;
    pthread_setname_np(pthread_self(), "nats-out");
    for (bool is_last = false; !is_last;) {
        while (sem_wait(&nats->to_send) != 0) CHECK(errno == EINTR);
        is_last = nats->sender_stops;
        for (struct datagram datagram; ring_pop(nats->outgoing, &datagram);) {
            pthread_mutex_lock(&nats->lock);
            if (nats->connection && natsConnection_Publish(nats->connection, nats->subject,
                                                           datagram.bytes, (int)datagram.size))
                natsConnection_Close(nats->connection);
            pthread_mutex_unlock(&nats->lock);
        }
    }
    nats_ReleaseThreadMemory();
    return NULL;
}

static bool send_packet(struct link *link, const struct datagram *datagram)
{
    struct nats_link *nats = nats_of(link);
    if (!nats->connection_number || !ring_push(nats->outgoing, datagram)) return false;
    sem_post(&nats->to_send);
    return true;
}

static bool receive_packet(struct link *link, struct datagram *datagram)
{
    return ring_pop(nats_of(link)->incoming, datagram);
}

static uint32_t connection_number(struct link *link)
{
    return nats_of(link)->connection_number;
}

static void close_link(struct link *link)
{
    struct nats_link *nats = nats_of(link);
    nats->sender_stops = nats->receiver_stops = true;
    sem_post(&nats->to_send);
    if (nats->has_sender) pthread_join(nats->sender, NULL);
    if (nats->has_receiver) pthread_join(nats->receiver, NULL);
    if (nats->connection) {
        natsConnection_FlushTimeout(nats->connection, PATIENCE_MS);
        hang_up(nats);
    }
    natsOptions_Destroy(nats->settings);
    pthread_mutex_destroy(&nats->lock);
    sem_destroy(&nats->to_send);
    free(nats->outgoing);
    free(nats->incoming);
    free(nats);
}

static const char *given(const char *text)
{
    return text && *text ? text : NULL;
}

/* The library would put its defaults in place of a host or a port that it cannot read. */
static bool is_address(const char *address)
{
    const char *colon = strchr(address[0] == '[' ? address + strcspn(address, "]") : address, ':');
    if (!address[0] || colon == address) return false;
    if (!colon) return true;
    char *end;
    unsigned long port = strtoul(colon + 1, &end, 10);
    return isdigit((unsigned char)colon[1]) && port >= 1 && port <= UINT16_MAX &&
           (!end[0] || strcmp(end, "/") == 0);
}

static natsStatus set_urls(natsOptions *settings, const char *list)
{
    char copy[URLS_BYTES_MAX + 1], *rest = NULL;
    const char *urls[URLS_MAX];
    int count = 0;
    if (strlen(list) > URLS_BYTES_MAX) return NATS_INVALID_ARG;
    memcpy(copy, list, strlen(list) + 1);
    for (char *url = strtok_r(copy, ", ", &rest); url; url = strtok_r(NULL, ", ", &rest)) {
        bool is_ours = strncmp(url, "nats://", strlen("nats://")) == 0 ||
                       strncmp(url, "tls://", strlen("tls://")) == 0;
        if (count == URLS_MAX || !is_ours) return NATS_INVALID_ARG;
        if (!is_address(strchr(url, '@') ? strrchr(url, '@') + 1 : strchr(url, '/') + 2))
            return NATS_INVALID_ARG;
        urls[count++] = url;
    }
    return count > 0 ? natsOptions_SetServers(settings, urls, count) : NATS_INVALID_ARG;
}

/* Unless one is set, the library prints to standard error. */
static void ignore_error(natsConnection *connection, natsSubscription *subscription,
                         natsStatus status, void *context)
{
    (void)connection;
    (void)subscription;
    (void)status;
    (void)context;
}

static natsStatus set_conduct(natsOptions *settings, const struct nats_options *options)
{
    natsStatus status = natsOptions_SetAllowReconnect(settings, false);
    if (!status) status = natsOptions_SetNoEcho(settings, true);
    if (!status) status = natsOptions_SetTimeout(settings, PATIENCE_MS);
    if (!status) status = natsOptions_SetWriteDeadline(settings, PATIENCE_MS);
    if (!status) status = natsOptions_SetPingInterval(settings, PING_MS);
    if (!status) status = natsOptions_SetMaxPingsOut(settings, PINGS_UNANSWERED_MAX);
    if (!status) status = natsOptions_SetMaxPendingMsgs(settings, NATS_BACKLOG_MAX);
    if (!status) status = natsOptions_SetErrorHandler(settings, ignore_error, NULL);
    if (!status) status = natsOptions_SetName(settings, given(options->name));
    if (!status) status = natsOptions_SetToken(settings, given(options->token));
    if (!status)
        status = natsOptions_SetUserInfo(settings, given(options->user), given(options->password));
    return status;
}

/* Returns what is wrong, or NULL. */
static const char *configure(struct nats_link *nats, const struct nats_options *options)
{
    size_t size = strspn(options->prefix, "abcdefghijklmnopqrstuvwxyz"
                                          "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.");
    snprintf(nats->subject, sizeof nats->subject, "%s.bus", options->prefix);
    if (options->prefix[size] || size > PREFIX_BYTES_MAX || nats->subject[0] == '.' ||
        strstr(nats->subject, ".."))
        return "the prefix must be words of letters, digits, - and _, with dots between";

    if (natsOptions_Create(&nats->settings) || set_conduct(nats->settings, options))
        return "the library refused its options";
    if (set_urls(nats->settings, options->url))
        return "the URL must be nats://HOST:PORT or tls://HOST:PORT, or up to 16 with commas";

    const char *authority = given(options->ca_file), *key = given(options->key_file);
    const char *certificate = given(options->certificate_file);
    if (!certificate != !key) return "a TLS certificate and its key must be given together";
    if ((authority || key || strstr(options->url, "tls://")) &&
        natsOptions_SetSecure(nats->settings, true))
        return "the library has no TLS";
    if (authority && natsOptions_LoadCATrustedCertificates(nats->settings, authority))
        return "the TLS authority's file cannot be read as certificates";
    if (key && natsOptions_LoadCertificatesChain(nats->settings, certificate, key))
        return "the TLS certificate and its key cannot be read, or do not match";
    return NULL;
}

/* Waiting would not mend these. */
static bool is_refusal(natsStatus status)
{
    return status == NATS_CONNECTION_AUTH_FAILED || status == NATS_NOT_PERMITTED ||
           status == NATS_SSL_ERROR || status == NATS_SECURE_CONNECTION_WANTED ||
           status == NATS_SECURE_CONNECTION_REQUIRED || status == NATS_INVALID_ARG;
}

static const char *start(struct nats_link *nats, char cause[CAUSE_BYTES])
{
    natsStatus status = nats->last_failure = dial(nats);
    if (is_refusal(status)) {
        explain(status, cause);
        return cause;
    }
    if (status) report(nats, LOG_WARNING, "cannot connect to NATS, and will go on trying", status);
    nats->has_sender = pthread_create(&nats->sender, NULL, run_sender, nats) == 0;
    nats->has_receiver = pthread_create(&nats->receiver, NULL, run_receiver, nats) == 0;
    return nats->has_sender && nats->has_receiver ? NULL : "a thread cannot be started";
}

struct link *nats_link_open(const struct nats_options *options, char *error, size_t error_size)
{
    struct nats_link *nats = NEW(struct nats_link);
    nats->link = (struct link){send_packet, receive_packet, connection_number, close_link};
    nats->log = options->log;
    nats->context = options->context;
    nats->wake = options->wake;
    nats->outgoing = ring_new(NATS_BACKLOG_MAX, sizeof(struct datagram));
    nats->incoming = ring_new(NATS_BACKLOG_MAX, sizeof(struct datagram));
    sem_init(&nats->to_send, 0, 0);
    pthread_mutex_init(&nats->lock, NULL);

    char cause[CAUSE_BYTES];
    const char *problem = configure(nats, options);
    if (!problem) problem = start(nats, cause);
    if (!problem) return &nats->link;
    snprintf(error, error_size, "cannot use NATS: %s", problem);
    close_link(&nats->link);
    return NULL;
}
