// The server counts from its start. This turns its answers into the last few minutes.
import { PHASES, type Figures, type Phase, type Phases, type Status } from './api.js';
import { Timings } from './timings.js';

export const WINDOW_MS = 180_000;
/** Figures for "now" are of this long, so that they can be read before they change. */
const RECENT_MS = 5000;
/** Uptime is rounded, and two machines' clocks differ a little. */
const UPTIME_SLACK_S = 2;

/** Times are of `performance.now()`. */
export interface Reading {
  status: Status;
  askedMs: number;
  answeredMs: number;
}

export interface CoreSample {
  load: number;
  ticks: Timings;
  phaseUs: Record<Phase, number>;
}

/** What happened between two readings. */
export interface Sample {
  fromMs: number;
  toMs: number;
  before: Figures;
  after: Figures;
  heapBytes: number;
  all: CoreSample;
  cores: CoreSample[];
  reads: Timings;
  commits: Timings;
}

function coreSample(figures: Figures, before: Phases, after: Phases): CoreSample {
  const spent = PHASES.map((phase) => [phase, after[phase].sum_us - before[phase].sum_us]);
  return {
    load: figures.load_permille / 1000,
    ticks: Timings.between(before.total, after.total),
    phaseUs: Object.fromEntries(spent) as Record<Phase, number>,
  };
}

function sampleBetween(first: Reading, second: Reading): Sample {
  const before = first.status, after = second.status;
  return {
    fromMs: first.answeredMs,
    toMs: second.answeredMs,
    before: before.total,
    after: after.total,
    heapBytes: after.heap_bytes,
    all: coreSample(after.total, before.phases, after.phases),
    cores: after.shards.map((shard, index) =>
      coreSample(shard, (before.shards[index] ?? shard).phases, shard.phases)),
    reads: Timings.between(before.store_latency.reads, after.store_latency.reads),
    commits: Timings.between(before.store_latency.commits, after.store_latency.commits),
  };
}

/** After a long silence, a new process may already have outlived and outcounted the old one. */
function restartedBetween(first: Reading, second: Reading): boolean {
  const before = first.status, after = second.status;
  const silenceS = (second.askedMs - first.answeredMs) / 1000;
  return after.uptime_s < before.uptime_s + Math.max(silenceS - UPTIME_SLACK_S, 0) ||
    after.total.wakes < before.total.wakes;
}

export class History {
  samples: Sample[] = [];
  #last?: Reading;

  /** Returns whether the server has restarted since the last reading. */
  add(reading: Reading): boolean {
    const last = this.#last;
    const restarted = last !== undefined && restartedBetween(last, reading);
    this.#last = reading;
    if (last && !restarted) this.samples.push(sampleBetween(last, reading));
    this.samples = this.#since(WINDOW_MS);
    return restarted;
  }

  get nowMs(): number {
    return this.#last?.answeredMs ?? 0;
  }

  get recent(): Sample[] {
    return this.#since(RECENT_MS);
  }

  #since(agoMs: number): Sample[] {
    return this.samples.filter((sample) => sample.toMs > this.nowMs - agoMs);
  }
}

export function sum<T>(items: T[], value: (item: T) => number): number {
  return items.reduce((total, item) => total + value(item), 0);
}

export function growth(samples: Sample[], counter: keyof Figures): number {
  return sum(samples, ({ before, after }) => after[counter] - before[counter]);
}

export function perSecond(samples: Sample[], counter: keyof Figures): number | undefined {
  const ms = sum(samples, ({ fromMs, toMs }) => toMs - fromMs);
  return ms > 0 ? growth(samples, counter) * 1000 / ms : undefined;
}
