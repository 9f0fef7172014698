/* An instance lives where its id hashes, so choosing an id chooses a shard. A shard's weight is its
 * players plus its instances. It reports that at most once a second, and only after a change. */
#include "core/state.h"

enum { REPORT_MS = 1000, TRIES_PER_SHARD = 32 };

void balance_init(struct realm *realm)
{
    realm->directory.weights = memory_new(realm->shards, sizeof(uint32_t));
}

void balance_free(struct realm *realm)
{
    free(realm->directory.weights);
}

static void report(void *context, struct timer *timer)
{
    (void)timer;
    struct realm *realm = context;
    uint32_t weight = (uint32_t)(realm->stats.players + realm->stats.instances);
    for (uint32_t shard = 0; shard < realm->shards; shard++)
        realm_post(realm, shard, (struct mail){.type = MAIL_LOAD, .load = {realm->shard, weight}});
}

void balance_changed(struct realm *realm)
{
    if (realm->shards > 1 && !timer_armed(&realm->directory.report))
        realm_arm(realm, &realm->directory.report, REPORT_MS, report);
}

void balance_heard(struct realm *realm, const struct mail *mail)
{
    realm->directory.weights[mail->load.shard] = mail->load.weight;
}

/* An overloaded shard outweighs any that is not. */
static uint64_t weight_of(const struct realm *realm, uint32_t shard)
{
    const struct directory *directory = &realm->directory;
    return (uint64_t)directory->overload.shards[shard] << 32 | directory->weights[shard];
}

uint64_t balance_new_id(struct realm *realm)
{
    uint64_t least = UINT64_MAX;
    for (uint32_t shard = 0; shard < realm->shards; shard++)
        least = MIN(least, weight_of(realm, shard));

    /* The last try is taken as it comes, which happens about once in 10^14. */
    uint64_t id = id_next(&realm->ids);
    for (uint32_t i = 1; i < TRIES_PER_SHARD * realm->shards; i++) {
        if (weight_of(realm, id_shard(id, realm->shards)) == least) break;
        id = id_next(&realm->ids);
    }
    realm->directory.weights[id_shard(id, realm->shards)]++;
    return id;
}

void balance_expect_player(struct realm *realm, uint64_t instance)
{
    realm->directory.weights[id_shard(instance, realm->shards)]++;
}
