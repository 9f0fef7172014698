import { Client, reckon, TILE, webSocket, type Entity, type Outcome } from 'worldring';
import { Chart, type ItemType, type World } from '../atlas.js';
import { errorText, refusalText, type Phrases } from '../words.js';

/** In tiles, with a fraction. */
export interface Point {
  x: number;
  y: number;
}

export type Tone = 'notice' | 'refusal';

const RETRY_MS = 2000;

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

export function isDead(entity: Entity): boolean {
  return entity.vitals?.health === 0;
}

/** One connection's worth of play: what all the parts of the page share. */
export class Game {
  readonly client: Client;
  /** Undefined while the present map's is on its way. */
  chart: Chart | undefined;
  target: Entity | undefined;

  readonly #ending = new AbortController();
  readonly #listeners: ((text: string, tone: Tone) => void)[] = [];
  readonly #itemTypes: Map<string, ItemType>;

  constructor(readonly world: World) {
    this.#itemTypes = new Map(world.items.map((type) => [type.name, type]));
    this.client = new Client({
      host: world.host ?? location.hostname.replace(/^\[|\]$/g, ''),
      port: world.port,
      transport: webSocket({ secure: world.tls }),
      blocked: (x, y) => this.chart?.blocked(x, y) ?? false,
    });
    this.client.on('TRANSITION', () => void this.#fetchChart());
    this.client.on('closed', () => this.#ending.abort());
    this.client.view.on('despawn', (entity) => {
      if (entity === this.target) this.target = undefined;
    });
  }

  /** Aborts when the connection closes for good. Listeners on the page end with it. */
  get ended(): AbortSignal {
    return this.#ending.signal;
  }

  itemType(name: string): ItemType | undefined {
    return this.#itemTypes.get(name);
  }

  /** Where an entity is drawn. */
  seenAt(entity: Entity): Point {
    const { x, y } = this.client.pose(entity);
    return { x: x / TILE, y: y / TILE };
  }

  /** Where the server has it, which is what reach and portals go by. */
  trulyAt(entity: Entity): Point {
    const { x, y } = reckon(entity.motion, this.client.tick - 1);
    return { x: x / TILE, y: y / TILE };
  }

  nearest(withinTiles: number, fits: (entity: Entity) => boolean): Entity | undefined {
    const { me, view } = this.client;
    if (!me) return undefined;
    const here = this.seenAt(me);
    let found: Entity | undefined;
    for (const entity of view) {
      const tiles = entity !== me && fits(entity) ? distance(here, this.seenAt(entity)) : Infinity;
      if (tiles < withinTiles) [found, withinTiles] = [entity, tiles];
    }
    return found;
  }

  isEnemy(entity: Entity): boolean {
    if (!entity.vitals || isDead(entity) || entity === this.client.me) return false;
    if (entity.kind === 'creature') return true;
    return !!this.chart?.facts.pvp && !this.client.state.party?.members.has(entity.id);
  }

  onTell(listener: (text: string, tone: Tone) => void): void {
    this.#listeners.push(listener);
  }

  tell(text: string, tone: Tone = 'notice'): void {
    for (const listener of this.#listeners) listener(text, tone);
  }

  /** Tells the player if an action is refused. Gives whether it was done, and never rejects. */
  async attempt(action: Promise<Outcome>, phrases?: Phrases): Promise<boolean> {
    try {
      const outcome = await action;
      if (outcome === 'ok') return true;
      this.tell(refusalText(outcome, phrases), 'refusal');
    } catch (error) {
      this.tell(errorText(error), 'refusal');
    }
    return false;
  }

  async #fetchChart(): Promise<void> {
    const { place } = this.client.state;
    if (!place || place.map === this.chart?.name || this.ended.aborted) return;
    this.chart = undefined;
    try {
      const chart = await Chart.fetch(place.map, place.at.x >> 10, place.at.y >> 10);
      if (this.client.state.place?.map === chart.name) this.chart = chart;
    } catch {
      this.tell('The map did not load. Trying again…', 'refusal');
      setTimeout(() => void this.#fetchChart(), RETRY_MS);
    }
  }
}
