import type { Histogram } from './api.js';

/** How long things took in some stretch of time. */
export class Timings {
  count = 0;
  #sumUs = 0;
  /** By upper bound. */
  readonly #buckets = new Map<number, number>();

  static between(before: Histogram, after: Histogram): Timings {
    const timings = new Timings();
    const earlier = new Map(before.buckets);
    for (const [bound, count] of after.buckets) {
      timings.#add(Math.min(bound, after.max_us), count - (earlier.get(bound) ?? 0));
    }
    timings.#sumUs = after.sum_us - before.sum_us;
    return timings;
  }

  static merged(parts: (Timings | undefined)[]): Timings {
    const timings = new Timings();
    for (const part of parts) {
      if (!part) continue;
      for (const [bound, count] of part.#buckets) timings.#add(bound, count);
      timings.#sumUs += part.#sumUs;
    }
    return timings;
  }

  get meanUs(): number | undefined {
    return this.count > 0 ? this.#sumUs / this.count : undefined;
  }

  /** Rounds up to a bucket's bound, as the server does. */
  percentileUs(percent: number): number | undefined {
    let seen = 0;
    for (const [bound, count] of [...this.#buckets].sort(([a], [b]) => a - b)) {
      seen += count;
      if (seen * 100 >= this.count * percent) return bound;
    }
    return undefined;
  }

  #add(bound: number, count: number): void {
    if (count <= 0) return;
    this.#buckets.set(bound, (this.#buckets.get(bound) ?? 0) + count);
    this.count += count;
  }
}
