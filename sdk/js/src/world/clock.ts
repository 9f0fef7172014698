import { MAX_CLOCK_SAMPLES } from '../limits.js';
import { ticksBetween } from './motion.js';

interface Sample {
  roundTripMs: number;
  atMs: number;
  tick: number;
}

/** One server's clock, as seen from here. */
export class Clock {
  #samples: Sample[] = [];
  #best: Sample | undefined;

  constructor(readonly tickHz: number) {}

  /** The shortest of the recent round trips, which is the one least skewed by queues. */
  get roundTripMs(): number {
    return this.#best?.roundTripMs ?? 0;
  }

  ticksIn(ms: number): number {
    return (ms * this.tickHz) / 1000;
  }

  /** With a fraction. Compare ticks with `ticksBetween`, since they wrap. */
  tickAt(nowMs: number): number {
    return this.#best ? this.#best.tick + this.ticksIn(nowMs - this.#best.atMs) : 0;
  }

  pong(pong: { tick: number; intoTickMs: number }, roundTripMs: number, nowMs: number): void {
    const tick = pong.tick + this.ticksIn(pong.intoTickMs + roundTripMs / 2);
    this.#samples.push({ roundTripMs, atMs: nowMs, tick });
    this.#samples = this.#samples.slice(-MAX_CLOCK_SAMPLES);
    this.#best = this.#samples.reduce((a, b) => (b.roundTripMs <= a.roundTripMs ? b : a));
  }

  /** A frame proves that its tick has begun. */
  frame(tick: number, nowMs: number): void {
    if (this.#best && ticksBetween(this.tickAt(nowMs), tick) <= 0) return;
    this.#best = Object.assign(this.#best ?? { roundTripMs: 0 }, { atMs: nowMs, tick });
  }
}
