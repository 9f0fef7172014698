import { MAX_INPUTS } from '../limits.js';
import { advance, headingOf, ticksBetween, type Motion } from './motion.js';

export type Intent =
  | { op: 'WALK'; heading: number }
  | { op: 'STOP' }
  | { op: 'GO_TO'; x: number; y: number };

export interface Input {
  intent: Intent;
  sequence: number;
  /** The server's tick when it was sent. */
  sentTick: number;
  /** The step from this tick to the next is expected to be the first that follows it. */
  tick: number;
}

const MAX_REPLAY_TICKS = 64;

function steer(motion: Motion, intent: Intent, speed: number): Motion {
  if (intent.op === 'STOP') return { ...motion, speed: 0 };
  if (intent.op === 'WALK') return { ...motion, heading: intent.heading, speed };
  const [dx, dy] = [intent.x - motion.x, intent.y - motion.y];
  return { ...motion, heading: dx || dy ? headingOf(dx, dy) : motion.heading, speed };
}

/** The player's own motion: the server's last word, with the unacknowledged inputs replayed. */
export class Prediction {
  #inputs: Input[] = [];
  #acknowledged: Intent | undefined;
  #speed = 0;

  constructor(
    private base: Motion,
    private readonly blocked: (tileX: number, tileY: number) => boolean,
  ) {}

  input(input: Input): void {
    if (this.#inputs.push(input) > MAX_INPUTS) this.#inputs.shift();
  }

  /** Takes the player's entity as of a frame. Returns the input that `ack` names. */
  reconcile(motion: Motion, tick: number, walkSpeed: number, ack?: number): Input | undefined {
    this.base = advance(motion, tick);
    this.#speed = walkSpeed;
    const index = this.#inputs.findIndex((input) => input.sequence === ack);
    const input = this.#inputs.splice(0, index + 1).pop();
    this.#acknowledged = input?.intent ?? this.#acknowledged;
    return input;
  }

  /** At a whole tick. */
  at(tick: number): Motion {
    let motion = advance(this.base, tick - MAX_REPLAY_TICKS);
    let intent = this.#acknowledged;
    let next = 0;
    while (ticksBetween(motion.tick, tick) > 0) {
      for (let input; (input = this.#inputs[next]); next++) {
        if (ticksBetween(input.tick, motion.tick) < 0) break;
        intent = input.intent;
      }
      motion = this.#step(next > 0 && intent ? steer(motion, intent, this.#speed) : motion, intent);
    }
    return motion;
  }

  #step(motion: Motion, intent: Intent | undefined): Motion {
    const tick = motion.tick + 1;
    let to = advance(motion, tick);
    if (intent?.op === 'GO_TO') {
      const { x, y } = intent;
      if (Math.hypot(x - motion.x, y - motion.y) <= motion.speed) to = { ...to, x, y, speed: 0 };
    }
    return this.blocked(to.x >> 10, to.y >> 10) ? { ...motion, speed: 0, tick } : to;
  }
}
