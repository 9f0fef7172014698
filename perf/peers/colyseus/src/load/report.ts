import type { Stats } from '../server/stats.js';
import { TICK_MS } from '../world.js';
import type { Swarm } from './swarm.js';

// Node's intervals drift by about a millisecond each, so even an idle room falls short of 20 Hz.
const PATCH_HZ_MIN = 19;

export interface Reading {
  server: Stats;
  atMs: number;
  cpuUs: number;
  bytes: number;
  frames: number;
}

function round(value: number, digits = 1): number {
  return Number(value.toFixed(digits));
}

/** NaN with no samples, which JSON writes as null. */
function percentiles(samples: number[], ...shares: number[]): number[] {
  const sorted = Float64Array.from(samples).sort();
  return shares.map((share) => sorted[Math.ceil(share * sorted.length) - 1] ?? NaN);
}

export function report(swarm: Swarm, seconds: number, from: Reading, to: Reading, drained: Stats) {
  const { tally, observers } = swarm;
  const players = swarm.bots.size;
  const grew = (field: keyof Stats) => to.server[field] - from.server[field];
  const serverS = grew('atMs') / 1000;
  const botsS = (to.atMs - from.atMs) / 1000;
  const rawBotS = (players - observers.length) * botsS;

  const patchHz = grew('patches') / to.server.rooms / serverS;
  const onTime = 1 - grew('latePatches') / grew('patches');
  const taken = 1 - (tally.inputs - drained.inputs) / Math.max(tally.sendDelaysMs.length, 1);
  const held = patchHz >= PATCH_HZ_MIN && onTime >= 0.99 && taken >= 0.999 && !tally.disconnects;

  const cpu = round(grew('cpuUs') / players / serverS);
  const botsShare = (to.cpuUs - from.cpuUs) / 1e6 / botsS;
  const [p50, p99] = percentiles(tally.latenciesMs, 0.5, 0.99);
  const [sendDelay] = percentiles(tally.sendDelaysMs, 0.99);
  const viewed = observers.reduce((sum, observer) => sum + observer.viewSize(), 0);

  return {
    workload: swarm.workload,
    players,
    steer: swarm.steer,
    seconds,
    tick_hz: 1000 / TICK_MS,
    patch_hz: round(patchHz),
    server_cpu_us_per_player_s: held ? cpu : null,
    saturated_cpu_us_per_player_s: held ? null : cpu,
    server_cpu_share: round(grew('cpuUs') / 1e6 / serverS, 3),
    bytes_per_player_s: round((to.bytes - from.bytes) / rawBotS),
    frames_per_player_s: round((to.frames - from.frames) / rawBotS),
    latency_p50_ms: round(p50),
    latency_p99_ms: round(p99),
    latency_samples: tally.latenciesMs.length,
    rss_mib: round(to.server.rssBytes / 2 ** 20),
    view_errors: null,
    view_entities_mean: round(viewed / observers.length),
    send_delay_p99_ms: round(sendDelay),
    bots_cpu_share: round(botsShare, 3),
    bots_limited: sendDelay > 10 || botsShare > 0.95,
    steps_on_time_share: round(onTime, 4),
    inputs_acknowledged_share: round(Math.max(taken, 0), 4),
    disconnects: tally.disconnects,
    held,
  };
}
