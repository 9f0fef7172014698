// How each map looks. The server says only which tiles block; a theme says whether such a tile is a
// tree or a wall, and what the open ones are paved with.
import type { Rect } from '../atlas.js';
import type { Ground } from './ground.js';
import type { Prop } from './props.js';

/** A kind, and its area in tiles. A later patch covers an earlier one. */
export type Patch<Kind> = [kind: Kind, x: number, y: number, width: number, height: number];

export interface Theme {
  /** A map of another size is another world's, whatever its name. */
  size?: [width: number, height: number];
  ground: Ground;
  grounds?: Patch<Ground>[];
  wall: Prop;
  /** For a blocked tile with none beside it. */
  post: Prop;
  walls?: Patch<Prop | 'water'>[];
  /** Open tiles with a street lamp on a corner. */
  lamps?: [x: number, y: number][];
  /** Whether a forest lies beyond the edge. If not, there is darkness. */
  forest?: boolean;
}

const OUTDOORS: Theme = { ground: 'grass', wall: 'stone', post: 'tree', forest: true };
const UNDERGROUND: Theme = { ground: 'flags', wall: 'crypt', post: 'pillar' };

const THEMES = new Map<string, Theme>(
  Object.entries({
    town: {
      ...OUTDOORS,
      size: [40, 30],
      wall: 'tree',
      grounds: [
        ['dirt', 3, 14, 37, 3], ['dirt', 19, 2, 3, 28], ['dirt', 8, 11, 2, 3],
        ['dirt', 31, 11, 1, 9], ['cobbles', 15, 11, 11, 9], ['planks', 3, 3, 11, 8],
        ['rug', 7, 6, 4, 3], ['marble', 27, 4, 9, 7], ['planks', 7, 17, 7, 4],
        ['planks', 31, 20, 1, 1], ['stairs', 20, 2, 1, 1],
      ],
      walls: [
        ['timber', 3, 3, 11, 8], ['barrel', 4, 4, 1, 5], ['counter', 11, 5, 2, 1],
        ['stone', 27, 4, 9, 7], ['counter', 28, 7, 7, 1], ['stone', 18, 1, 5, 2],
        ['barrel', 7, 18, 7, 1], ['stall', 7, 20, 7, 1], ['fountain', 17, 13, 1, 1],
        ['roof', 28, 20, 7, 5], ['water', 4, 23, 6, 5],
      ],
      lamps: [
        [15, 11], [25, 11], [15, 19], [25, 19], [34, 17], [10, 13], [22, 25], [22, 6],
      ],
    },
    field: {
      ...OUTDOORS,
      size: [64, 40],
      ground: 'heath',
      wall: 'pine',
      post: 'pine',
      grounds: [
        ['dirt', 0, 19, 56, 3], ['planks', 40, 19, 3, 3],
      ],
      walls: [
        ['water', 38, 0, 5, 33], ['water', 38, 33, 3, 7], ['boulder', 12, 5, 5, 4],
        ['boulder', 52, 6, 6, 6], ['boulder', 26, 31, 4, 3],
      ],
      lamps: [
        [4, 18], [38, 18], [44, 22],
      ],
    },
    dungeon: {
      ...UNDERGROUND,
      size: [32, 16],
      grounds: [
        ['stairs', 1, 8, 1, 1], ['stairs', 29, 6, 1, 1],
      ],
    },
    'dungeon-3': {
      ...UNDERGROUND,
      size: [24, 15],
      grounds: [
        ['rug', 7, 6, 14, 3], ['stairs', 1, 7, 1, 1],
      ],
    },
    arena: {
      size: [20, 20],
      ground: 'sand',
      wall: 'sandstone',
      post: 'pillar',
      grounds: [
        ['cobbles', 7, 8, 6, 4], ['cobbles', 8, 7, 4, 6], ['rug', 9, 9, 2, 2],
        ['cobbles', 9, 0, 2, 4],
      ],
    },
    house: {
      size: [12, 9],
      ground: 'planks',
      wall: 'timber',
      post: 'barrel',
      grounds: [['rug', 4, 3, 4, 3]],
      walls: [
        ['barrel', 1, 1, 1, 1], ['counter', 8, 1, 3, 1],
      ],
    },
  } satisfies Record<string, Theme>),
);

export function themeOf(map: string, { left, top, right, bottom }: Rect, daylight: boolean): Theme {
  const theme = THEMES.get(map);
  if (theme?.size?.[0] === right - left && theme.size[1] === bottom - top) return theme;
  return daylight ? OUTDOORS : UNDERGROUND;
}
