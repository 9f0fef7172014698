// What lies flat. Each painter fills the square from 0,0 to 1,1.
import { noise, pick, type Pen } from './pen.js';

export const GROUND_COLORS = {
  grass: '#6aa355',
  heath: '#879458',
  water: '#4489bd',
  dirt: '#c2a372',
  sand: '#d9bc84',
  cobbles: '#85807f',
  flags: '#55504f',
  marble: '#c3bfb8',
  planks: '#a87848',
  rug: '#9c3640',
  stairs: '#56525f',
};

export type Ground = keyof typeof GROUND_COLORS;

interface Tile {
  pen: Pen;
  /** The same for the same tile and salt. */
  chance: (salt: number) => number;
  /** Whether the tile that far away is of the same ground. */
  joins: (dx: number, dy: number) => boolean;
  odd: boolean;
}

/** Each with the corner at which its edge starts. */
const SIDES = [
  [0, -1, 0, 0], [0, 1, 0, 1], [-1, 0, 0, 0], [1, 0, 1, 0],
] as const;

function eachEdge({ joins }: Tile, draw: (x: number, y: number, dx: number, dy: number) => void) {
  for (const [dx, dy, x, y] of SIDES) if (!joins(dx, dy)) draw(x, y, Math.abs(dy), Math.abs(dx));
}

function border(tile: Tile, color: string, width: number): void {
  eachEdge(tile, (x, y, dx, dy) => tile.pen.line(color, width, x, y, x + dx, y + dy));
}

function meadow({ pen, chance }: Tile, blades: string, flowers: [string, ...string[]]): void {
  pen.oval(chance(0) < 0.5 ? '#ffffb408' : '#0030200a', chance(1), chance(2), 0.95, 0.6);
  const [x, y] = [0.15 + chance(3) * 0.7, 0.2 + chance(4) * 0.7];
  if (chance(5) < 0.5) {
    pen.line(
      blades, 0.04, x - 0.09, y - 0.1, x - 0.04, y, x, y - 0.15, x + 0.04, y, x + 0.1, y - 0.1,
    );
  } else if (chance(5) > 0.9) {
    for (const [dx, dy] of [
      [0, 0], [0.17, 0.08], [0.04, 0.2],
    ] as const) {
      pen.oval(pick(flowers, chance(6)), x + dx, y + dy, 0.045);
    }
  }
}

function grit({ pen, chance }: Tile): void {
  for (let i = 0; i < 3; i++) {
    const size = 0.025 + chance(i + 20) * 0.04;
    pen.oval(i ? '#5a3c1e26' : '#ffffff30', chance(i), chance(i + 10), size * 1.4, size);
  }
}

function paving({ pen, chance }: Tile, across: number, colors: [string, ...string[]]): void {
  const [side, gap] = [1 / across, 0.022];
  for (let i = 0; i < across * across; i++) {
    const [x, y] = [(i % across) * side + gap, Math.floor(i / across) * side + gap];
    pen.box(
      pick(colors, chance(i)),
      x, y, side - 2 * gap, side - 2 * gap, 0.04 + chance(i + 9) * 0.07,
    );
  }
}

const PAINTERS: Record<Ground, (tile: Tile) => void> = {
  grass: (tile) => meadow(tile, '#548c47', ['#fff6e0', '#ffd95e', '#f4a6c8']),
  heath(tile) {
    const { pen, chance } = tile;
    meadow(tile, '#6c7a48', ['#b58ac4', '#a9a79c', '#d9c97a']);
    if (chance(7) < 0.025) {
      pen.oval('#63656a', 0.5, 0.56, 0.2, 0.12);
      pen.oval('#a3a49f', 0.48, 0.51, 0.17, 0.1);
    } else if (chance(7) < 0.075) {
      for (const x of [0.3, 0.5, 0.7]) {
        const y = 0.45 + chance(x * 100) * 0.15;
        pen.oval('#5d7045', x, y + 0.05, 0.17, 0.13);
        pen.oval('#9a78a8', x, y - 0.02, 0.11, 0.07);
      }
    }
  },
  water({ pen, chance }) {
    const [x, y] = [0.1 + chance(0) * 0.45, 0.2 + chance(1) * 0.6];
    pen.line('#ffffff40', 0.04, x, y, x + 0.12, y - 0.04, x + 0.24, y, x + 0.36, y - 0.04);
  },
  dirt: grit,
  sand: grit,
  cobbles(tile) {
    paving(tile, 3, ['#a39d98', '#9b9592', '#aaa49c', '#96918f']);
    border(tile, '#bdb6aa', 0.12);
  },
  flags(tile) {
    paving(tile, tile.chance(30) < 0.3 ? 2 : 1, ['#857e78', '#7f7874', '#8a837b', '#7a7572']);
    if (tile.chance(31) < 0.12) {
      tile.pen.line('#55504f', 0.03, 0.2, 0.05, 0.35, 0.35, 0.3, 0.5, 0.5, 0.7);
    }
  },
  marble: ({ pen, odd }) => pen.box(odd ? '#d9d5cb' : '#b4b2b2', 0.02, 0.02, 0.96, 0.96),
  planks(tile) {
    const { pen, chance } = tile;
    for (let i = 0; i < 3; i++) {
      pen.box('#4a2a1240', 0, i / 3, 1, 0.03);
      if (chance(i) < 0.5) pen.box('#4a2a1240', chance(i + 3), i / 3, 0.03, 1 / 3);
    }
    border(tile, '#6e4a2a', 0.09);
  },
  rug(tile) {
    tile.pen.shape('#b5504c', 0.5, 0.2, 0.8, 0.5, 0.5, 0.8, 0.2, 0.5);
    tile.pen.oval('#dcae5c', 0.5, 0.5, 0.06);
    border(tile, '#dcae5c', 0.1);
  },
  stairs({ pen }) {
    ['#17141d', '#35313f', '#565162', '#7b7686'].forEach((color, i) =>
      pen.box(color, 0.05, i / 4, 0.9, 0.22),
    );
  },
};

/** These spill over their edges, in each colour in turn, so that a road or a bank is not ruled. */
const FRINGES: Partial<Record<Ground, [color: string, reach: number][]>> = {
  water: [
    ['#c9bb88', 0.3], ['#79b6d6', 0.17], [GROUND_COLORS.water, 0.05],
  ],
  dirt: [
    ['#9c9a5c', 0.16], [GROUND_COLORS.dirt, 0.08],
  ],
};

/** From the bottom up: each is painted over all of those before it. */
const LAYERS = Object.keys(GROUND_COLORS) as Ground[];

/** Paints a square of tiles, and what spills into it from those around. */
export function paintGround(
  pen: Pen,
  left: number,
  top: number,
  side: number,
  groundAt: (x: number, y: number) => Ground | undefined,
): void {
  const tiles: (Tile & { x: number; y: number; ground: Ground | undefined })[] = [];
  for (let y = top - 1; y <= top + side; y++) {
    for (let x = left - 1; x <= left + side; x++) {
      const ground = groundAt(x, y);
      const joins = (dx: number, dy: number) => groundAt(x + dx, y + dy) === ground;
      tiles.push({
        pen, x, y, ground, joins,
        odd: !!((x + y) & 1),
        chance: (salt) => noise(x, y, salt),
      });
    }
  }
  for (const layer of LAYERS) {
    const own = tiles.filter(({ ground }) => ground === layer);
    for (const [color, reach] of FRINGES[layer] ?? []) {
      for (const { x, y, chance } of own) {
        const out = reach + chance(40) * 0.07;
        pen.box(color, x - out, y - out, 1 + 2 * out, 1 + 2 * out, out + 0.12);
      }
    }
    if (!FRINGES[layer]) for (const { x, y } of own) pen.box(GROUND_COLORS[layer], x, y, 1, 1);
    for (const tile of own) pen.at(tile.x, tile.y, () => PAINTERS[layer](tile));
  }
}
