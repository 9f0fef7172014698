export const TILE = 1024;
export const SECTOR = 32 * TILE;

export interface Position {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** Where something was at `tick`, and how it goes on from there. */
export interface Motion extends Position {
  readonly tick: number;
  readonly heading: number;
  readonly speed: number;
}

const QUARTER = [
  0, 402, 803, 1205, 1605, 2005, 2404, 2801, 3196, 3589, 3980, 4369, 4756,
  5139, 5519, 5896, 6269, 6639, 7005, 7366, 7723, 8075, 8423, 8765, 9102, 9434,
  9759, 10079, 10393, 10701, 11002, 11297, 11585, 11866, 12139, 12406, 12665, 12916, 13159,
  13395, 13622, 13842, 14053, 14255, 14449, 14634, 14810, 14978, 15136, 15286, 15426, 15557,
  15678, 15790, 15892, 15985, 16069, 16142, 16206, 16260, 16305, 16339, 16364, 16379, 16384,
];

function sin(heading: number): number {
  if (heading >= 128) return -sin(heading - 128);
  return QUARTER[heading <= 64 ? heading : 128 - heading]!;
}

/** In units a tick. */
export function velocity(heading: number, speed: number): { x: number; y: number } {
  return {
    x: ((speed * sin((heading + 64) & 255)) / 16384) | 0,
    y: ((speed * sin(heading)) / 16384) | 0,
  };
}

/** The heading nearest to a direction. */
export function headingOf(dx: number, dy: number): number {
  return Math.round((Math.atan2(dy, dx) * 128) / Math.PI) & 255;
}

/** The signed difference modulo 2^32, which keeps fractions. */
export function ticksBetween(from: number, to: number): number {
  const difference = to - from;
  return difference - Math.round(difference / 2 ** 32) * 2 ** 32;
}

/** Exact at a whole tick. */
export function reckon(motion: Motion, tick: number): Position {
  const { x, y } = velocity(motion.heading, motion.speed);
  const ticks = ticksBetween(motion.tick, tick);
  return { x: motion.x + x * ticks, y: motion.y + y * ticks, z: motion.z };
}

/** The point at a fractional tick, between those at the whole ticks on either side. */
export function between(at: (wholeTick: number) => Motion, tick: number): Motion {
  const whole = Math.floor(tick);
  const [from, to, part] = [at(whole), at(whole + 1), tick - whole];
  const mix = (axis: keyof Position) => from[axis] + (to[axis] - from[axis]) * part;
  return { ...to, x: mix('x'), y: mix('y'), z: mix('z'), tick };
}

/** Carries a motion forward to a tick, but never back before its start. */
export function advance(motion: Motion, tick: number): Motion {
  if (ticksBetween(motion.tick, tick) <= 0) return motion;
  return { ...motion, ...reckon(motion, tick), tick };
}
