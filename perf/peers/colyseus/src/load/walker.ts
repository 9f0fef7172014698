import { HEADINGS, MOVE_MS, VELOCITY, reckon, type Point, type Steer } from '../world.js';

const TURN_MEAN_MS = 2000;
const LEAD_MS = 300;
const LEG_MIN_MS = 200;
const DISTINCT_HEADINGS = 16;
const DRAWS_MAX = 64;

function msToEdge(at: number, velocity: number, side: number): number {
  return velocity === 0 ? Infinity : ((velocity > 0 ? side - 1 : 0) - at) / velocity;
}

/** Walks as the bots of worldring-bench do. */
export class Walker {
  at: Point;
  heading = 0;
  private legMs = 0;
  private readonly recent: number[] = [];

  constructor(
    private readonly side: number,
    private readonly steer: Steer,
  ) {
    this.at = { x: Math.floor(Math.random() * side), y: Math.floor(Math.random() * side) };
  }

  /** Finishes a leg, takes a new heading, and returns how long that will last. */
  turn(): number {
    this.at = reckon(this.at, this.heading, this.legMs, this.side);
    const roomMs = this.drawHeading();
    const wishMs = -TURN_MEAN_MS * Math.log(1 - Math.random());
    this.legMs = this.steer === 'always' ? MOVE_MS : Math.min(wishMs, roomMs);
    return this.legMs;
  }

  private drawHeading(): number {
    let roomMs = 0;
    for (let draws = 0; roomMs < LEG_MIN_MS && draws < DRAWS_MAX; draws++) {
      const heading = Math.floor(Math.random() * HEADINGS);
      if (this.recent.includes(heading)) continue;
      const { x, y } = VELOCITY[heading];
      const edgeMs = Math.min(msToEdge(this.at.x, x, this.side), msToEdge(this.at.y, y, this.side));
      roomMs = edgeMs - LEAD_MS;
      this.heading = heading;
    }
    if (this.recent.push(this.heading) > DISTINCT_HEADINGS) this.recent.shift();
    return Math.max(roomMs, LEG_MIN_MS);
  }
}
