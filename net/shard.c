#include "core/base/tick.h"
#include "net/conn.h"

enum {
    /* Mail to itself is answered within the wake, this many exchanges deep. */
    MAIL_ROUNDS_MAX = 8,
    PAUSED_WAKE_MS = 50,
    SLEEP_MS_MAX = 1000,
};

struct shard *shard_new(const struct shard_options *options)
{
    struct shard *shard = NEW(struct shard);
    shard->settings = options->settings;
    shard->game = options->realm.settings;
    shard->world = options->realm.world;
    shard->role = options->realm.role;
    shard->index = options->realm.shard;
    shard->ticks_per_send =
        shard->settings->send_hz ? shard->game->tick_hz / shard->settings->send_hz : 1;
    shard->io = options->io;
    shard->store = options->store;
    shard->hasher = options->hasher;
    shard->log = options->log;
    shard->mailbox = post_mailbox(options->post, shard->index);
    shard->hub = options->hub;
    shard->admission = options->admission;
    shard->identity = options->identity;
    memcpy(shard->secret_seed, options->secret_seed, sizeof shard->secret_seed);

    shard->now = shard->io->now(shard->io);
    shard->due_ms = shard->now.ms;
    list_init(&shard->conns);
    list_init(&shard->newcomers);
    list_init(&shard->pending);
    list_init(&shard->handshakes);
    list_init(&shard->unsettled);
    wheel_init(&shard->wheel, shard->now.ms);
    shard->realm = realm_new(&options->realm, shard->now, &shard->effects);
    effects_apply(shard);
    return shard;
}

void shard_discard(const struct envelope *envelope)
{
    mail_discard(&envelope->mail);
    if (envelope->conn) conn_free(envelope->conn);
}

void shard_free(struct shard *shard)
{
    LIST_EACH_SAFE (link, &shard->conns) {
        struct conn *conn = CONTAINER_OF(link, struct conn, in_shard);
        if (conn->moving)
            mail_discard(&(struct mail){.type = MAIL_TRAVELLER, .traveller = conn->traveller});
        conn_free(conn);
    }
    realm_free(shard->realm);
    frames_free(&shard->frames);
    free(shard->effects.list.items);
    free(shard->effects.recipients.items);
    free(shard);
}

static void read_clock(struct shard *shard)
{
    shard->now = shard->io->now(shard->io);
    realm_set_time(shard->realm, shard->now);
}

static void take_completions(struct shard *shard)
{
    for (struct completion completion; shard->io->next(shard->io, &completion);) {
        switch (completion.op) {
        case IO_ACCEPT: acceptor_complete(shard, &completion); break;
        case IO_RECEIVE: conn_received(shard, &completion); break;
        case IO_SEND: conn_sent(shard, &completion); break;
        }
    }
}

static void take_answers(struct shard *shard)
{
    for (struct store_request *request; (request = shard->store->poll(shard->store));) {
        realm_stored(shard->realm, request);
        effects_apply(shard);
    }
    for (struct hash_job *job; (job = shard->hasher->poll(shard->hasher));) {
        realm_hashed(shard->realm, job);
        effects_apply(shard);
    }
}

static void take_bulletins(struct shard *shard)
{
    struct bulletin bulletin;
    for (int i = 0; i < HUB_STREAM_BULLETINS && hub_next(shard->hub, shard->index, &bulletin);
         i++) {
        realm_bulletin(shard->realm, &bulletin);
        effects_apply(shard);
    }
}

static void open_envelope(void *context, const struct envelope *envelope)
{
    struct shard *shard = context;
    /* The sender may have read the clock, and the stream, after this shard did. */
    if (envelope->conn || envelope->mail.type == MAIL_TRAVELLER) {
        read_clock(shard);
        take_bulletins(shard);
    }
    if (envelope->conn) {
        conn_adopt(shard, envelope);
        return;
    }
    realm_mail(shard->realm, &envelope->mail);
    effects_apply(shard);
}

static void settle(struct shard *shard)
{
    for (struct list *link; (link = list_pop(&shard->unsettled));)
        conn_settle(shard, CONTAINER_OF(link, struct conn, in_unsettled));
}

static bool is_busy(const struct shard *shard)
{
    return !realm_drained(shard->realm) || !list_empty(&shard->conns) ||
           shard->acceptor.pending > 0;
}

/* Returns whether mail is left over. */
static bool exchange_mail(struct shard *shard)
{
    bool again = true;
    for (int round = 0; again && round < MAIL_ROUNDS_MAX; round++) {
        mailbox_receive(shard->mailbox, open_envelope, shard);
        do settle(shard);
        while (wheel_fire(&shard->wheel, shard->now.ms, shard));
        again = mailbox_flush(shard->mailbox, shard->io, is_busy(shard));
    }
    return again;
}

static struct shard_wait plan_wait(const struct shard *shard, bool soon, bool accepting)
{
    uint64_t next_slice_ms = shard->now.ms - shard->now.ms % SLICE_MS + SLICE_MS;
    if (realm_active(shard->realm)) return (struct shard_wait){next_slice_ms, false};
    if (soon || shard->stopping) return (struct shard_wait){next_slice_ms, true};

    uint64_t until_ms = shard->now.ms + (accepting ? SLEEP_MS_MAX : PAUSED_WAKE_MS);
    uint64_t realm_ms = realm_next_timer_ms(shard->realm), net_ms = wheel_next_ms(&shard->wheel);
    return (struct shard_wait){MIN(until_ms, MIN(realm_ms, net_ms)), true};
}

/* A stall fades in real time, since what piled up during it may take several wakes to read. */
static void measure_stall(struct shard *shard, uint64_t last_wake_ms)
{
    uint64_t late_ms = shard->now.ms - MIN(shard->now.ms, shard->due_ms);
    uint64_t faded_ms = shard->stalled_ms - MIN(shard->stalled_ms, shard->now.ms - last_wake_ms);
    shard->stalled_ms = MAX(late_ms, faded_ms);
}

static void measure_load(struct shard *shard)
{
    uint32_t tick_hz = shard->game->tick_hz;
    uint64_t tick = tick_at(shard->now.ms, tick_hz);
    phases_wake(&shard->phases, tick, shard->io->now_ns(shard->io));
    if (!load_sample(&shard->load, tick, tick_hz, shard->phases.busy_ns)) return;
    realm_set_load(shard->realm, shard->load.permille);
    effects_apply(shard);
}

struct shard_wait shard_run(struct shard *shard)
{
    uint64_t last_wake_ms = shard->now.ms;
    read_clock(shard);
    measure_stall(shard, last_wake_ms);
    shard->stats.wakes++;
    measure_load(shard);

    /* Input comes before timers, so that after a stall nobody is timed out with a request unread.
     */
    take_completions(shard);
    bool newcomers_left = acceptor_let_in(shard);
    newcomers_left |= conn_take_handshakes(shard);
    settle(shard); /* So that a line for a connection just lost is kept for its resumption. */
    take_bulletins(shard);
    shard_enter(shard, PHASE_STORE);
    take_answers(shard);
    shard_enter(shard, PHASE_STEP);
    settle(shard);
    while (realm_run_timer(shard->realm)) effects_apply(shard);
    shard_enter(shard, PHASE_OUTPUT);
    bool mail_left = exchange_mail(shard);

    shard->store->flush(shard->store);
    hub_flush(shard->hub, shard->index);
    struct shard_wait wait = plan_wait(shard, mail_left || newcomers_left, acceptor_arm(shard));
    shard->due_ms = wait.until_ms;
    shard_enter(shard, PHASE_KERNEL);
    return wait;
}

void shard_charge_kernel(struct shard *shard, uint64_t ns)
{
    shard->phases.spent_ns[PHASE_KERNEL] += ns;
}

bool shard_reload(struct shard *shard, const struct sources *sources)
{
    bool reloaded = realm_reload(shard->realm, sources);
    effects_apply(shard);
    return reloaded;
}

void shard_set_pool(struct shard *shard, const struct server_pool *pool)
{
    realm_set_pool(shard->realm, pool);
    effects_apply(shard);
}

void shard_decree(struct shard *shard, struct decree *decree)
{
    read_clock(shard);
    realm_decree(shard->realm, decree);
    effects_apply(shard);
}

static void close_doors(struct shard *shard)
{
    effects_apply(shard);
    if (shard->stopping) return;
    shard->stopping = true;
    LIST_EACH (link, &shard->conns) {
        struct conn *conn = CONTAINER_OF(link, struct conn, in_shard);
        if (!conn->greeted) conn_close(shard, conn, CLOSE_SHUTDOWN);
    }
}

void shard_stop(struct shard *shard)
{
    realm_stop(shard->realm);
    close_doors(shard);
}

void shard_drain(struct shard *shard)
{
    realm_drain(shard->realm);
    close_doors(shard);
}

struct realm *shard_realm(const struct shard *shard)
{
    return shard->realm;
}

const struct phases *shard_phases(const struct shard *shard)
{
    return &shard->phases;
}

struct net_stats shard_stats(const struct shard *shard)
{
    struct net_stats stats = shard->stats;
    stats.frame_bodies = shard->frames.bodies_built;
    return stats;
}
