#include "tests/sim/store.h"

#include "storage/record_format.h"
#include "tests/sim/checks.h"
#include "tests/sim/sim.h"

TAP(realm_stored);

struct store_weather store_weather;

static struct {
    uint32_t pending;    /* Commits that the store has yet to apply or refuse. */
    uint32_t unanswered; /* Of items or gold, and durable. */
} commits[SIM_SERVERS_MAX];

static bool has_goods(const struct store_request *request)
{
    for (uint32_t i = 0; i < request->ops.count; i++) {
        const struct store_op *op = &request->ops.items[i];
        if (op->kind == STORE_PUT &&
            (op->record.kind == RECORD_ITEM || record_is_gold(&op->record)))
            return true;
    }
    return false;
}

static uint32_t draw_delay(uint32_t ms_max)
{
    uint32_t delay_ms = ms_max ? draw_scale(ms_max) : 0;
    if (delay_ms > SLICE_MS) TALLY(store_delays);
    return delay_ms;
}

static struct fake_faults draw_fate(const struct store_request *request)
{
    const struct store_weather *weather = &store_weather;
    struct fake_faults fate = {0};
    if (request->call != STORE_COMMIT) {
        fate.read_delay_ms = draw_delay(weather->read_ms_max);
        if (weather->read_fails_one_in && one_in(weather->read_fails_one_in)) {
            fate.read_status = STORE_FAILED;
            TALLY(reads_failed);
        }
        return fate;
    }
    fate.commit_delay_ms = draw_delay(weather->commit_ms_max);
    if (weather->disk_full && !request->uses_reserve) {
        fate.commit_status = STORE_DISK_FULL;
        TALLY(disk_full);
    } else if (weather->commit_fails_one_in && one_in(weather->commit_fails_one_in)) {
        fate.commit_status = STORE_FAILED;
        TALLY(commits_failed);
    }
    return fate;
}

static void submitted(void *context, uint32_t shard, const struct store_request *request)
{
    struct rig *server = context;
    *fake_faults(server->store) = draw_fate(request);
    if (request->call != STORE_COMMIT) return;
    TRACE("shard %u.%u: submits batch %" PRIu64, server->number, shard, request->batch_id);
    commits[server->number].pending++;
    checks_submitted(&(struct commit){server, shard, request, plan_of_request(request), NULL, 0});
}

static void record_rewrites(const struct store_request *request, const struct rewrite *rewrites)
{
    for (uint32_t i = 0; i < request->ops.count; i++) {
        const struct store_op *op = &request->ops.items[i];
        uint8_t value[RECORD_BYTES_MAX];
        sim_digest(op->key.bytes, op->key.size);
        if (op->kind == STORE_PUT) sim_digest(value, record_encode(&op->record, value));
        if (rewrite_either(&rewrites[i])->kind)
            TRACE("    %s %s", op->kind == STORE_PUT ? "puts" : "deletes",
                  record_describe(rewrite_either(&rewrites[i])));
    }
}

/* A character that enters the world has read its purses, whoever was answered before. */
static void mark_purses_read(const struct commit *commit)
{
    const struct session *session = commit_entrant(commit);
    if (!session) return;
    struct row *purses[] = {ledger_purse(PLACE_CHARACTER, session->character.id),
                            ledger_purse(PLACE_ACCOUNT, session->account)};
    for (size_t i = 0; i < COUNT_OF(purses); i++) {
        if (!purses[i]) continue;
        purses[i]->answered = purses[i]->record.variable.value.integer;
        purses[i]->answered_version = purses[i]->record.version;
    }
}

static void decided(void *context, uint32_t shard, const struct store_request *request)
{
    struct rig *server = context;
    if (request->call != STORE_COMMIT) return;
    TRACE("store: batch %" PRIu64 " of shard %u.%u: %s", request->batch_id, server->number, shard,
          store_status_name(request->status));
    commits[server->number].pending--;
    struct commit commit = {server, shard, request, plan_of_request(request), NULL, 0};
    if (request->status != STORE_OK) {
        checks_refused(&commit);
        return;
    }
    struct rewrite *rewrites = memory_new(request->ops.count, sizeof *rewrites);
    ledger_apply(request, rewrites);
    record_rewrites(request, rewrites);
    commit.rewrites = rewrites;
    commit.count = request->ops.count;
    checks_durable(&commit);
    mark_purses_read(&commit);
    free(rewrites);
    commits[server->number].unanswered += has_goods(request);
    TALLY(commits_checked);
}

/* The gold that a commit put is marked as answered, and its change lasts while `answering`. */
static void mark_purses(const struct store_request *request, bool answering)
{
    for (uint32_t i = 0; i < request->ops.count; i++) {
        const struct store_op *op = &request->ops.items[i];
        if (op->kind != STORE_PUT || !record_is_gold(&op->record)) continue;
        struct row *row = ledger_row(&op->key);
        REQUIRE(row, "deleted: %s", record_describe(&op->record));
        if (op->record.version < row->answered_version) continue; /* Another server has it now. */
        row->answered_change = answering ? op->record.variable.value.integer - row->answered : 0;
        row->answered = op->record.variable.value.integer;
        row->answered_version = op->record.version;
    }
}

void tap_realm_stored(struct realm *realm, struct store_request *request)
{
    const struct rig *server = sim_running();
    sim.stirred[server->number] = true;
    if (request->call != STORE_COMMIT || request->status != STORE_OK || !has_goods(request)) {
        real_realm_stored(realm, request);
        return;
    }
    commits[server->number].unanswered--;
    struct store_request *copy = store_commit(request->batch_id);
    for (uint32_t i = 0; i < request->ops.count; i++)
        *ARRAY_PUSH(&copy->ops) = request->ops.items[i];
    mark_purses(copy, true);
    real_realm_stored(realm, request);
    mark_purses(copy, false);
    store_request_free(copy);
}

void store_watch(struct rig *server)
{
    fake_observe(server->store, submitted, server);
    fake_observe_answers(server->store, decided, server);
}

bool store_owes_answer(const struct rig *server)
{
    return commits[server->number].unanswered > 0;
}

void store_forget(const struct rig *server)
{
    sim.outcome->tallies[TALLY_commits_forgotten] += commits[server->number].pending;
    sim.outcome->tallies[TALLY_commits_unanswered] += commits[server->number].unanswered;
    commits[server->number].pending = commits[server->number].unanswered = 0;
}
