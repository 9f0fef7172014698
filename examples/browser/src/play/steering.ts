import { headingOf, TILE, type Entity, type Portal } from 'worldring';
import { refusalText } from '../words.js';
import { distance, isDead, type Game, type Point } from './game.js';

/** Something to do on getting near enough to an entity. */
interface Errand {
  entity: Entity;
  withinTiles: number;
  act(): void;
  /** Where the entity was when the way to it was last asked for. */
  goal?: Point;
}

const STEP_MS = 25;
const RETRY_MS = 100;
/** The server stops a walker dead at a wall, so the keys turn aside this far before one. */
const FEELER_TILES = 0.45;
/** How long the player may stand, when it ought to be walking, before that counts as a stop. */
const PATIENCE_MS = 400;
/** How much longer while the server has yet to start the walk, as over a slow link. */
const ANSWER_MS = 3000;
/** Whoever is already in a portal's range takes it by going this much further in. */
const DEEPER_TILES = 0.4;

/** Turns held keys and clicks into intents, and takes the portals that the player walks into. */
export class Steering {
  /** Where a click is taking the player. */
  destination: Point | undefined;
  /** While set, a held key does not start the player off again, which would break the cast. */
  casting = false;

  #push: Point = { x: 0, y: 0 };
  #heading: number | undefined;
  #errand: Errand | undefined;
  #movedMs = 0;
  /** The portal that was last tried or arrived at, and how far from its middle that was. */
  #spent: { portal: Portal; tiles: number } | undefined;
  #arriving = false;

  constructor(private readonly game: Game) {
    const timer = setInterval(() => this.#step(), STEP_MS);
    game.ended.addEventListener('abort', () => clearInterval(timer));
    game.client.on('TRANSITION', ({ result }) => {
      if (result !== 'ok') return;
      this.#heading = this.#errand = this.destination = undefined;
      this.#arriving = true;
    });
  }

  /** The direction of the keys that are held. Each axis is -1, 0 or 1. */
  push(direction: Point): void {
    this.#push = direction;
    if (direction.x || direction.y) this.#errand = this.destination = undefined;
    this.#step();
  }

  goTo(point: Point): void {
    this.#errand = undefined;
    this.destination = point;
    this.#ask(point);
  }

  approach(entity: Entity, withinTiles: number, act: () => void): void {
    this.#errand = { entity, withinTiles, act };
    this.#step();
  }

  /** Walks into the world's reach, with room to spare, and then acts. */
  reach(entity: Entity, act: () => void): void {
    this.approach(entity, this.game.world.reach * 0.7, act);
  }

  #ask({ x, y }: Point): void {
    this.#heading = undefined;
    this.#movedMs = performance.now() + ANSWER_MS;
    this.game.client.goTo(x * TILE, y * TILE);
  }

  #step(): void {
    const { me, status } = this.game.client;
    if (!me || status !== 'world' || isDead(me)) return;
    if (me.motion.speed > 0 || this.casting) this.#movedMs = performance.now();
    const stalled = performance.now() - this.#movedMs > PATIENCE_MS;
    if (stalled) this.destination = undefined;
    this.#followKeys(me, stalled);
    if (this.#errand) this.#runErrand(me, this.#errand, stalled);
    this.#takePortal(me);
  }

  #followKeys(me: Entity, stalled: boolean): void {
    const way = this.#wayPast(this.game.seenAt(me));
    const heading = way && headingOf(way.x, way.y);
    if (heading === this.#heading && !(way && stalled)) return;
    this.#heading = heading;
    this.#movedMs = performance.now();
    if (heading === undefined) this.game.client.stop();
    else this.game.client.walk(heading);
  }

  /** The keys' own direction if that is open, or else one along a wall or round a corner. */
  #wayPast(from: Point): Point | undefined {
    const { x, y } = this.#push;
    if (!x && !y) return undefined;
    const open = (dx: number, dy: number) => this.#isOpen(from.x + dx, from.y + dy);
    const [aheadX, aheadY] = [x * FEELER_TILES, y * FEELER_TILES];
    const [across, down] = [x && open(aheadX, 0), y && open(0, aheadY)];
    if (across && down && open(aheadX, aheadY)) return { x, y };
    if (across) return { x, y: 0 };
    if (down) return { x: 0, y };
    if (x && y) return undefined;
    const nearerSide = (at: number) => (at - Math.floor(at) < 0.5 ? -1 : 1);
    const side = x ? { x: 0, y: nearerSide(from.y) } : { x: nearerSide(from.x), y: 0 };
    return open(side.x, side.y) && open(side.x + aheadX, side.y + aheadY) ? side : undefined;
  }

  #isOpen(x: number, y: number): boolean {
    const [tileX, tileY] = [Math.floor(x), Math.floor(y)];
    return !this.game.client.state.blocks(tileX, tileY) && !this.game.chart?.blocked(tileX, tileY);
  }

  #runErrand(me: Entity, errand: Errand, stalled: boolean): void {
    const { game } = this;
    const there = game.trulyAt(errand.entity);
    if (game.client.view.get(errand.entity.id) !== errand.entity) {
      this.#errand = undefined;
    } else if (
      distance(game.trulyAt(me), there) <= errand.withinTiles ||
      (errand.goal && stalled)
    ) {
      // If there is no way nearer, the server will say whether this is near enough.
      this.#errand = undefined;
      if (errand.goal) game.client.stop();
      errand.act();
    } else if (!errand.goal || distance(errand.goal, there) > 1) {
      this.destination = undefined;
      this.#ask((errand.goal = there));
    }
  }

  #takePortal(me: Entity): void {
    const { game } = this;
    const { x, y } = game.trulyAt(me);
    const portal = game.client.state.portalAt({ x: x * TILE, y: y * TILE, z: me.motion.z });
    const [arriving, spent] = [this.#arriving, this.#spent];
    this.#arriving = false;
    if (!portal) return void (this.#spent = undefined);
    const tiles = Math.hypot(portal.at.x / TILE - x, portal.at.y / TILE - y);
    if (spent?.portal === portal && tiles > spent.tiles - DEEPER_TILES) return;
    this.#spent = { portal, tiles };
    if (arriving) return;
    void game.client.enterMap(portal.map).then((outcome) => {
      // The server may be a step behind our reckoning of it, or still have an earlier try.
      const early = outcome === 'not_near_portal' || outcome === 'busy';
      const rearm = () => this.#spent?.portal === portal && (this.#spent = undefined);
      if (early) setTimeout(rearm, RETRY_MS);
      else if (outcome !== 'ok') game.tell(refusalText(outcome), 'refusal');
    });
  }
}
