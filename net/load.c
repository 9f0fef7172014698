#include "net/load.h"

#include "core/realm.h"

enum { SAMPLES_PER_S = 20, NS_PER_S = 1000 * 1000 * 1000 };

static uint32_t median(const uint32_t samples[LOAD_SAMPLES])
{
    uint32_t sorted[LOAD_SAMPLES];
    for (int i = 0; i < LOAD_SAMPLES; i++) {
        int at = i;
        for (; at > 0 && sorted[at - 1] > samples[i]; at--) sorted[at] = sorted[at - 1];
        sorted[at] = samples[i];
    }
    return sorted[LOAD_SAMPLES / 2];
}

bool load_sample(struct load *load, uint64_t tick, uint32_t tick_hz, uint64_t busy_ns)
{
    uint64_t ticks = tick - load->tick;
    if (ticks * SAMPLES_PER_S < tick_hz) return false;

    uint64_t share = (busy_ns - load->busy_ns) * LOAD_FULL / (ticks * (NS_PER_S / tick_hz));
    /* Even an idle shard starts a step up to a slice after it is due. */
    uint64_t lateness =
        (MAX(load->late_ms, SLICE_MS) - SLICE_MS) * LOAD_FULL / (STEP_LATE_MS - SLICE_MS);
    load->samples[load->next] = (uint32_t)MIN(MAX(share, lateness), LOAD_FULL);
    load->next = (load->next + 1) % LOAD_SAMPLES;
    load->permille = median(load->samples);

    load->tick = tick;
    load->busy_ns = busy_ns;
    load->late_ms = 0;
    return true;
}
