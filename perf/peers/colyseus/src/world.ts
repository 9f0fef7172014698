export type Workload = 'towns' | 'field' | 'crowd';
export type Steer = 'natural' | 'always';

export interface Point {
  x: number;
  y: number;
}

/** Units a tile: the largest map then fits a uint16. */
export const TILE = 32;
export const SIDE: Record<Workload, number> = {
  towns: 128 * TILE,
  field: 1024 * TILE,
  crowd: 128 * TILE,
};

export const TICK_MS = 50;
export const MOVE_MS = 100;
export const UNITS_PER_MS = (10 * TILE) / 1000;
export const HEADINGS = 256;

/** In units a millisecond, by heading. */
export const VELOCITY: readonly Point[] = Array.from({ length: HEADINGS }, (_, heading) => {
  const angle = (2 * Math.PI * heading) / HEADINGS;
  return { x: Math.cos(angle) * UNITS_PER_MS, y: Math.sin(angle) * UNITS_PER_MS };
});

export function reckon(from: Point, heading: number, ms: number, side: number): Point {
  const velocity = VELOCITY[heading];
  return { x: onMap(from.x + velocity.x * ms, side), y: onMap(from.y + velocity.y * ms, side) };
}

function onMap(at: number, side: number): number {
  return Math.min(Math.max(Math.round(at), 0), side - 1);
}
