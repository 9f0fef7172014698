import type { Point, Steer } from '../world.js';
import type { Walker } from './walker.js';

export interface Link {
  readonly sessionId: string;
  move(to: Point): void;
  turn(heading: number): void;
}

/** What tells an input from its neighbours once it shows in the state. */
export function inputKey(steer: Steer, at: Point, heading: number | undefined) {
  return steer === 'always' ? at.x * 0x10000 + at.y : heading;
}

export class Bot {
  dueMs = Infinity;
  readonly inputKeys: (number | undefined)[] = [];
  readonly inputDueMs: number[] = [];

  constructor(
    private readonly link: Link,
    private readonly walker: Walker,
    private readonly steer: Steer,
  ) {}

  sendInput(): void {
    this.inputDueMs.push(this.dueMs);
    this.dueMs += this.walker.turn();
    const { at, heading } = this.walker;
    this.inputKeys.push(inputKey(this.steer, at, heading));
    if (this.steer === 'always') this.link.move(at);
    else this.link.turn(heading);
  }
}
