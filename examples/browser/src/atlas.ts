// What the protocol does not carry, fetched from beside the page. docs/browser.md has the format.
import { Cache } from './cache.js';

/** In tiles, half-open. */
export interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface Spell {
  name: string;
  target: 'enemy' | 'friend' | 'self';
  cast_ms: number;
  cooldown_ms: number;
  range: number;
  min_level: number;
}

export interface ItemType {
  name: string;
  stack: number;
  slot: string;
  power: number;
  armor: number;
  heals: number;
}

export interface World {
  title: string;
  host: string | null;
  port: number;
  tls: boolean;
  reach: number;
  bag_slots: number;
  spells: Spell[];
  items: ItemType[];
}

export interface MapFacts {
  bounds: Rect;
  block_tiles: number;
  daylight: boolean;
  pvp: boolean;
  zones: Rect[];
  exits: { map: string; title: string; min_level: number }[];
}

interface Block {
  walls?: Uint8Array;
}

const TIMEOUT_MS = 15_000;
const RETRY_MS = 2000;
const MAX_BLOCKS = 64;

async function fetchJson<T>(path: string): Promise<T> {
  const response = await fetch(path, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return (await response.json()) as T;
}

export function fetchWorld(): Promise<World> {
  return fetchJson('world.json');
}

export function contains(rect: Rect, x: number, y: number): boolean {
  return x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom;
}

/** One map's walls. A block is fetched when one of its tiles is first asked about. */
export class Chart {
  /** Rises whenever more is known, so that what was drawn from less can be drawn again. */
  revision = 0;

  readonly #blocks = new Cache<number, Block>(MAX_BLOCKS);

  private constructor(
    readonly name: string,
    readonly facts: MapFacts,
  ) {}

  /** Comes with the walls around a tile, so that the first picture is whole. */
  static async fetch(name: string, x: number, y: number): Promise<Chart> {
    const chart = new Chart(name, await fetchJson(`maps/${encodeURIComponent(name)}.json`));
    const { bounds, block_tiles: side } = chart.facts;
    const [column, row] = [((x - bounds.left) / side) | 0, ((y - bounds.top) / side) | 0];
    const walls = await chart.#fetchWalls(column, row);
    chart.#blocks.get(blockKey(column, row), () => ({ walls }));
    return chart;
  }

  /** A tile that has yet to arrive counts as open. The server has the last word anyway. */
  blocked(tileX: number, tileY: number): boolean {
    const { bounds, block_tiles: side } = this.facts;
    if (!contains(bounds, tileX, tileY)) return true;
    const [x, y] = [tileX - bounds.left, tileY - bounds.top];
    const [column, row] = [(x / side) | 0, (y / side) | 0];
    const { walls } = this.#blocks.get(blockKey(column, row), () => this.#request(column, row));
    return walls?.[(y % side) * side + (x % side)] === 1;
  }

  #request(column: number, row: number): Block {
    const block: Block = {};
    this.#fetchWalls(column, row).then(
      (walls) => {
        block.walls = walls;
        this.revision++;
      },
      () => setTimeout(() => this.#blocks.delete(blockKey(column, row)), RETRY_MS),
    );
    return block;
  }

  async #fetchWalls(column: number, row: number): Promise<Uint8Array> {
    const path = `maps/${encodeURIComponent(this.name)}/${column}/${row}.json`;
    const { bounds, runs } = await fetchJson<{ bounds: Rect; runs: number[] }>(path);
    const [side, width] = [this.facts.block_tiles, bounds.right - bounds.left];
    const walls = new Uint8Array(side * side);
    let at = 0;
    runs.forEach((length, index) => {
      for (const end = at + length; at < end; at++) {
        walls[Math.floor(at / width) * side + (at % width)] = index % 2;
      }
    });
    return walls;
  }
}

function blockKey(column: number, row: number): number {
  return row * 65536 + column;
}
