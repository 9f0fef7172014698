import { MAX_TRACK_MOTIONS } from '../limits.js';
import { advance, between, ticksBetween, TILE, type Motion } from './motion.js';

const HALF_LIFE_MS = 60;
/** A longer jump is a teleport, and is shown as one. */
const SNAP_UNITS = 4 * TILE;

/** Hides a jump behind an offset that fades. */
export class Smoother {
  #x = 0;
  #y = 0;
  #sinceMs = -Infinity;

  /** `drawn` is where the thing was being shown, and `to` where it now turns out to be. */
  jump(drawn: Motion, to: Motion, nowMs: number): void {
    const [x, y] = [drawn.x - to.x, drawn.y - to.y];
    [this.#x, this.#y] = Math.hypot(x, y) > SNAP_UNITS ? [0, 0] : [x, y];
    this.#sinceMs = nowMs;
  }

  apply(motion: Motion, nowMs: number): Motion {
    const left = 0.5 ** ((nowMs - this.#sinceMs) / HALF_LIFE_MS);
    return { ...motion, x: motion.x + this.#x * left, y: motion.y + this.#y * left };
  }
}

/** An entity's recent motions. Drawn a little in the past, it turns where it really did. */
export class Track {
  #motions: Motion[];
  readonly #smoother = new Smoother();

  constructor(first: Motion) {
    this.#motions = [first];
  }

  add(motion: Motion, drawnTick: number, nowMs: number): void {
    if (motion === this.#motions.at(-1)) return;
    const drawn = this.pose(drawnTick, nowMs);
    const earlier = this.#motions.filter((old) => ticksBetween(old.tick, motion.tick) > 0);
    this.#motions = [...earlier, motion].slice(-MAX_TRACK_MOTIONS);
    this.#smoother.jump(drawn, this.#at(drawnTick), nowMs);
  }

  pose(drawnTick: number, nowMs: number): Motion {
    return this.#smoother.apply(this.#at(drawnTick), nowMs);
  }

  #at(tick: number): Motion {
    return between((whole) => advance(this.#inForce(whole), whole), tick);
  }

  #inForce(tick: number): Motion {
    return this.#motions.reduce((found, m) => (ticksBetween(m.tick, tick) >= 0 ? m : found));
  }
}
