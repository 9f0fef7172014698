import type { StateView } from '@colyseus/schema';
import { TILE, type Point } from '../world.js';
import type { Player } from './state.js';

const SECTOR = 32 * TILE;
const RADIUS = 3;

export interface Viewer {
  readonly player: Player;
  readonly view: StateView;
  sector?: Sector;
}

interface Sector extends Point {
  readonly viewers: Set<Viewer>;
  around: Sector[];
}

function inView(a: Sector, b: Sector | undefined): boolean {
  return b !== undefined && Math.abs(a.x - b.x) <= RADIUS && Math.abs(a.y - b.y) <= RADIUS;
}

/** Views change only when somebody crosses a border, and only by the strips that differ. */
export class Sectors {
  private readonly across: number;
  private readonly all: Sector[];

  constructor(side: number) {
    const across = (this.across = side / SECTOR);
    this.all = Array.from({ length: across * across }, (_, i) => ({
      x: i % across,
      y: Math.floor(i / across),
      viewers: new Set(),
      around: [],
    }));
    for (const sector of this.all) sector.around = this.all.filter((s) => inView(s, sector));
  }

  place(viewer: Viewer, at: Point): void {
    const from = viewer.sector;
    const to = this.all[Math.floor(at.y / SECTOR) * this.across + Math.floor(at.x / SECTOR)];
    if (to === from) return;
    this.remove(viewer);
    for (const sector of from?.around ?? []) {
      if (inView(sector, to)) continue;
      for (const other of sector.viewers) {
        viewer.view.remove(other.player);
        other.view.remove(viewer.player);
      }
    }
    for (const sector of to.around) {
      if (inView(sector, from)) continue;
      for (const other of sector.viewers) {
        viewer.view.add(other.player);
        other.view.add(viewer.player);
      }
    }
    to.viewers.add(viewer);
    viewer.sector = to;
  }

  remove(viewer: Viewer): void {
    viewer.sector?.viewers.delete(viewer);
  }
}
