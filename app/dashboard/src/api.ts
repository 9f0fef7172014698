// The parts of the admin server's JSON that the dashboard reads.

export const PHASES = ['input', 'store', 'step', 'frames', 'output', 'kernel'] as const;
export type Phase = (typeof PHASES)[number];

/** Counts from the server's start. A bucket is an upper bound in microseconds and a count. */
export interface Histogram {
  sum_us: number;
  max_us: number;
  buckets: [number, number][];
}

export type Phases = Record<Phase | 'total', Histogram>;

export type Figures = Record<
  | 'players' | 'connections' | 'queued' | 'load_permille' | 'overloaded' | 'sectors'
  | 'creatures_awake' | 'store_requests' | 'commits_refused' | 'wakes' | 'steps' | 'steps_late'
  | 'requests' | 'frames' | 'bytes_in' | 'bytes_out', number>;

export interface Status {
  world: string;
  version: string;
  uptime_s: number;
  tick_hz: number;
  io: string;
  health: string;
  ready: boolean;
  heap_bytes: number;
  disk_free_bytes?: number;
  pool?: { role: string; name: string; status: string };
  total: Figures;
  phases: Phases;
  shards: (Figures & { phases: Phases })[];
  store_latency: Record<'reads' | 'commits', Histogram>;
}

export interface Instance {
  id: string;
  map: string;
  kind: string;
  zone: number | null;
  shard: number;
  players: number;
  creatures: number;
  entities: number;
  sectors: number;
}

export interface Instances {
  instances: Instance[];
  truncated: boolean;
}

/** Left, top, right and bottom, half-open. */
export type Rect = [number, number, number, number];

export type Metric = 'players' | 'entities' | 'creatures' | 'items' | 'watchers';

export interface Sector extends Record<Metric, number> {
  sector: [number, number];
  tiles: Rect;
  state: 'unloaded' | 'loading' | 'ready';
  zone: number | null;
  shard: number;
}

export interface Sectors {
  bounds: Rect;
  /** Each of a map that is cut, whether or not any of it is in memory. */
  zones: Rect[];
  sectors: Sector[];
  truncated: boolean;
}

const INSTANCES_MAX = 1000;
const TIMEOUT_MS = 5000;

/** The server answered, with an error. */
export class Refusal extends Error {
  constructor(readonly status: number, message: string) {
    super(message);
  }
}

/** No whole answer came. */
export class Silence extends Error {}

function silent(cause: unknown): never {
  throw new Silence('no answer', { cause });
}

/** Addresses are relative, so that a proxy may serve the dashboard under any path. */
export class Api {
  constructor(private readonly token: string) {}

  status(): Promise<Status> {
    return this.#get('api/status');
  }

  instances(): Promise<Instances> {
    return this.#get(`api/instances?limit=${INSTANCES_MAX}`);
  }

  /** Undefined if the instance has ended. */
  async sectors({ id, map }: Instance): Promise<Sectors | undefined> {
    try {
      return await this.#get(`api/sectors?${new URLSearchParams({ instance: id, map })}`);
    } catch (error) {
      if (error instanceof Refusal && error.status === 404) return undefined;
      throw error;
    }
  }

  async #get<T>(path: string): Promise<T> {
    const response = await fetch(path, {
      headers: { Authorization: `Bearer ${this.token}` },
      cache: 'no-store',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(silent);
    if (response.ok) return await response.json().catch(silent) as T;
    // A proxy's error is not JSON.
    const { message } = await response.json().catch(() => ({})) as { message?: string };
    throw new Refusal(response.status, message ?? `HTTP status ${response.status}`);
  }
}
