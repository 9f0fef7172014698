import { contains, type Chart } from '../atlas.js';
import type { Ground } from './ground.js';
import { noise } from './pen.js';
import type { Prop } from './props.js';
import { themeOf, type Patch, type Theme } from './themes.js';

const FOREST_DENSITY = 0.5;

function patchAt<Kind>(patches: Patch<Kind>[] = [], x: number, y: number): Kind | undefined {
  let found: Kind | undefined;
  for (const [kind, left, top, width, height] of patches) {
    if (x >= left && x < left + width && y >= top && y < top + height) found = kind;
  }
  return found;
}

/** What each tile of a map looks like: the server's walls, dressed in a theme. */
export class Scenery {
  readonly theme: Theme;

  constructor(readonly chart: Chart) {
    this.theme = themeOf(chart.name, chart.facts.bounds, chart.facts.daylight);
  }

  inside(x: number, y: number): boolean {
    return contains(this.chart.facts.bounds, x, y);
  }

  /** Roads and rivers run on beyond the edge. */
  groundAt(tileX: number, tileY: number): Ground | undefined {
    const { theme, chart } = this;
    if (!theme.forest && !this.inside(tileX, tileY)) return undefined;
    if (theme.wall === 'crypt' && this.propAt(tileX, tileY) === 'crypt') return undefined;
    const { left, top, right, bottom } = chart.facts.bounds;
    const x = Math.min(Math.max(tileX, left), right - 1);
    const y = Math.min(Math.max(tileY, top), bottom - 1);
    if (patchAt(theme.walls, x, y) === 'water' && chart.blocked(x, y)) return 'water';
    return patchAt(theme.grounds, x, y) ?? theme.ground;
  }

  propAt(x: number, y: number): Prop | undefined {
    const { theme, chart } = this;
    if (!this.inside(x, y)) {
      const wooded = theme.forest && this.groundAt(x, y) === theme.ground;
      return wooded && noise(x, y, 9) < FOREST_DENSITY ? 'pine' : undefined;
    }
    if (!chart.blocked(x, y)) {
      return theme.lamps?.some((lamp) => lamp[0] === x && lamp[1] === y) ? 'lamp' : undefined;
    }
    const named = patchAt(theme.walls, x, y);
    if (named) return named === 'water' ? undefined : named;
    const joined =
      chart.blocked(x - 1, y) ||
      chart.blocked(x + 1, y) ||
      chart.blocked(x, y - 1) ||
      chart.blocked(x, y + 1);
    return joined ? theme.wall : theme.post;
  }
}
