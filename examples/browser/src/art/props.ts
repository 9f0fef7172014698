// What stands on a tile. Each painter has that tile at 0,0 to 1,1, and may reach up out of it.
import { pick, type Pen } from './pen.js';

export interface Setting {
  /** One of a few values from 0 to 1, so that neighbours differ but sprites can be shared. */
  variant: number;
  /** Whether the same prop stands on that side. */
  north: boolean;
  south: boolean;
  west: boolean;
  east: boolean;
}

const SHADOW = '#10141c38';
const WALL_HEIGHT = 0.7;

/** The face towards the viewer shows only where no more wall stands before it. */
function wall(top: string, rim: string, face: string, joint: string) {
  return (pen: Pen, setting: Setting) => {
    const [roof, eaves] = [-WALL_HEIGHT, 1 - WALL_HEIGHT];
    pen.box(top, 0, roof, 1, 1.03);
    if (!setting.north) pen.box(rim, 0, roof, 1, 0.09);
    if (!setting.west) pen.box(rim, 0, roof, 0.09, 1.03);
    if (!setting.east) pen.box(rim, 0.91, roof, 0.09, 1.03);
    if (setting.south) return;
    pen.box(SHADOW, 0, 1, 1, 0.18);
    pen.box(face, 0, eaves, 1, WALL_HEIGHT);
    for (let row = 0; row < 3; row++) {
      const y = eaves + (row * WALL_HEIGHT) / 3;
      pen.box(joint, 0, y, 1, 0.03);
      for (const x of row % 2 ? [0.25, 0.75] : [0, 0.5]) {
        pen.box(joint, x, y, 0.03, WALL_HEIGHT / 3);
      }
    }
    pen.box(rim, 0, eaves - 0.09, 1, 0.09);
    if (hasTorch(setting)) flame(pen, 0.5, 0.62);
  };
}

function hasTorch({ south, variant }: Setting): boolean {
  return !south && variant < 0.2;
}

function flame(pen: Pen, x: number, y: number): void {
  pen.line('#3a2a20', 0.08, x, y, x, y + 0.22);
  pen.shape('#ff9436', x, y - 0.3, x + 0.11, y - 0.06, x, y + 0.04, x - 0.11, y - 0.06);
  pen.oval('#ffe9a0', x, y - 0.06, 0.05, 0.07);
}

function plaster(pen: Pen, { variant }: Setting): void {
  pen.box(SHADOW, 0, 1, 1, 0.18);
  pen.box('#ead9b5', 0, 0.3, 1, 0.7);
  for (const x of [0, 0.95]) pen.box('#65432a', x, 0.3, 0.05, 0.7);
  for (const y of [0.28, 0.92]) pen.box('#65432a', 0, y, 1, 0.08);
  if (variant >= 0.4) return pen.line('#65432a', 0.06, 0.06, 0.92, 0.94, 0.36);
  pen.box('#65432a', 0.28, 0.42, 0.44, 0.4, 0.04);
  for (const x of [0.33, 0.52]) pen.box('#ffd980', x, 0.47, 0.15, 0.3);
}

function counter(pen: Pen, { west, east }: Setting): void {
  const [left, right] = [west ? 0 : 0.06, east ? 1 : 0.94];
  pen.box(SHADOW, left, 0.9, right - left, 0.16);
  pen.box('#6b4326', left, 0.5, right - left, 0.44);
  pen.box('#57341d', 0.16, 0.62, 0.68, 0.24, 0.03);
  pen.box('#d1a066', left, 0.02, right - left, 0.52);
}

const timberTop = wall('#6f4a2f', '#8d6340', '#ead9b5', '#ead9b5');

export const PROPS = {
  stone: wall('#8f929c', '#b5b8c0', '#6d707c', '#565863'),
  sandstone: wall('#b98a58', '#dab27a', '#94673f', '#75502f'),
  crypt: wall('#17151e', '#6f6878', '#5a5360', '#3b3642'),
  timber(pen, setting) {
    timberTop(pen, setting);
    if (!setting.south) plaster(pen, setting);
  },
  roof(pen, setting) {
    if (!setting.south) plaster(pen, setting);
    // The far edge is kept low, or it would hide a door on that side.
    const top = setting.north ? -WALL_HEIGHT : -0.04;
    pen.box('#8f3d32', 0, top, 1, 0.33 - top);
    for (let i = setting.north ? 0 : 6; i < 9; i++) {
      const color = pick(['#b9553f', '#c05e46', '#b04f3c'], (setting.variant + i * 0.38) % 1);
      pen.box(color, (i % 3) / 3 + 0.015, Math.floor(i / 3) / 3 - WALL_HEIGHT, 0.3, 0.29, 0.06);
    }
    if (!setting.north) pen.box('#65432a', 0, top - 0.06, 1, 0.1);
    if (!setting.west) pen.box('#65432a', 0, top, 0.1, 0.33 - top);
    if (!setting.east) pen.box('#65432a', 0.9, top, 0.1, 0.33 - top);
  },
  tree(pen, { variant }) {
    const [dark, light] = pick(
      [
        ['#2f7043', '#4b9450'], ['#3b7a3e', '#62a34e'], ['#a8642c', '#d18f3c'],
        ['#2f7043', '#559c55'], ['#357547', '#4f9a5a'],
      ],
      variant,
    );
    const lobes = [
      [0.17, 0.05, 0.4], [0.83, 0.05, 0.4], [0.5, -0.35, 0.52], [0.5, 0.15, 0.4],
    ] as const;
    pen.context.translate((variant - 0.4) * 0.45, 0);
    pen.oval(SHADOW, 0.55, 0.82, 0.6, 0.24);
    pen.box('#6a4730', 0.39, 0.3, 0.22, 0.58, 0.06);
    for (const [x, y, radius] of lobes) pen.oval('#1f4430', x, y, radius + 0.035);
    for (const [x, y, radius] of lobes) pen.oval(dark, x, y, radius);
    for (const [x, y, radius] of lobes) pen.oval(light, x - 0.06, y - 0.11, radius * 0.68);
  },
  pine(pen, { variant }) {
    const [x, rise] = [0.32 + variant * 0.45, 0.36 + ((variant * 3) % 1) * 0.1];
    pen.oval(SHADOW, x + 0.05, 0.82, 0.52, 0.2);
    pen.box('#56392a', x - 0.08, 0.5, 0.16, 0.38, 0.04);
    for (let tier = 0; tier < 3; tier++) {
      const [y, half] = [0.62 - tier * rise, 0.58 - tier * 0.13];
      pen.shape('#23503e', x - half, y, x, y - 0.82, x + half, y, x, y + 0.09);
      pen.shape('#36704d', x - half, y, x, y - 0.82, x - 0.04, y + 0.04);
    }
  },
  boulder(pen, { variant }) {
    const top = -0.3 + variant * 0.3;
    pen.oval(SHADOW, 0.55, 0.85, 0.62, 0.2);
    pen.outlined(() =>
      pen.shape(
        '#777883', -0.03, 0.8, 0.05, 0.2, 0.35, top, 0.8, top + 0.1, 1.03, 0.45, 0.98, 0.86, 0.5,
        0.96,
      ),
    );
    pen.shape('#a0a1a8', 0.05, 0.2, 0.35, top, 0.8, top + 0.1, 0.68, 0.36, 0.28, 0.45);
  },
  pillar(pen) {
    pen.oval(SHADOW, 0.55, 0.85, 0.55, 0.2);
    pen.outlined(() => {
      pen.box('#8b8896', 0.12, 0.62, 0.76, 0.3, 0.05);
      pen.box('#a9a6b2', 0.24, -0.5, 0.52, 1.18);
      pen.box('#bebbc6', 0.12, -0.7, 0.76, 0.26, 0.05);
    });
    for (const x of [0.36, 0.5, 0.64]) pen.line('#8b8896', 0.04, x, -0.36, x, 0.58);
    flame(pen, 0.5, -0.86);
  },
  barrel(pen) {
    pen.oval(SHADOW, 0.54, 0.86, 0.44, 0.15);
    pen.outlined(() => pen.box('#96622f', 0.16, 0.05, 0.68, 0.85, 0.2));
    for (const y of [0.4, 0.68]) pen.box('#4b4650', 0.16, y, 0.68, 0.07);
    pen.oval('#c8975a', 0.5, 0.2, 0.29, 0.13);
  },
  counter,
  stall(pen, setting) {
    counter(pen, setting);
    const wares = pick(['#d8493f', '#e8b13e', '#7cb850', '#8c5cb8', '#e88438'], setting.variant);
    pen.box('#7d5230', 0.14, 0.1, 0.72, 0.34, 0.04);
    for (let i = 0; i < 6; i++) pen.oval(wares, 0.28 + (i % 3) * 0.22, i < 3 ? 0.16 : 0.3, 0.1);
    for (let i = 0; i < 4; i++) {
      pen.box(i % 2 ? '#f4ead2' : '#c6473f', i / 4, 0.52, 0.25, 0.26, 0.06);
    }
  },
  fountain(pen) {
    pen.oval(SHADOW, 0.55, 0.75, 0.78, 0.4);
    pen.outlined(() => pen.oval('#8b8a92', 0.5, 0.62, 0.7, 0.44));
    pen.oval('#d2cfca', 0.5, 0.5, 0.69, 0.4);
    pen.oval('#58a5d6', 0.5, 0.5, 0.55, 0.29);
    pen.box('#bcb9b6', 0.42, -0.1, 0.16, 0.62, 0.05);
    pen.oval('#d2cfca', 0.5, -0.08, 0.26, 0.1);
    for (const side of [-1, 1]) {
      pen.line(
        '#d6f1ff', 0.05, 0.5, -0.1, 0.5 + side * 0.08, -0.42, 0.5 + side * 0.24, -0.34,
        0.5 + side * 0.36, 0, 0.5 + side * 0.38, 0.42,
      );
    }
  },
  lamp(pen) {
    pen.oval(SHADOW, 0.52, 0.5, 0.2, 0.08);
    pen.line('#2f2b36', 0.08, 0.5, 0.46, 0.5, -0.6);
    pen.outlined(() => pen.shape('#ffe08f', 0.36, -0.9, 0.64, -0.9, 0.6, -0.6, 0.4, -0.6));
    pen.shape('#2f2b36', 0.28, -0.89, 0.5, -1.08, 0.72, -0.89);
  },
} satisfies Record<string, (pen: Pen, setting: Setting) => void>;

export type Prop = keyof typeof PROPS;

const WALLS: Prop[] = ['stone', 'sandstone', 'crypt', 'timber', 'roof'];

/** Where in its tile, from the top, a prop gives light. Undefined if it gives none. */
export function lightOf(prop: Prop, setting: Setting): number | undefined {
  if (prop === 'lamp' || prop === 'pillar') return -0.3;
  return WALLS.includes(prop) && hasTorch(setting) ? 1 : undefined;
}

/** One tile of a door: bars while it is shut, and their sockets while it is open. */
export function drawDoor(pen: Pen, open: boolean): void {
  for (const x of [0.2, 0.5, 0.8]) {
    pen.oval('#17141d', x, 0.8, 0.08, 0.05);
    if (!open) pen.outlined(() => pen.line('#9a9eac', 0.08, x, 0.78, x, -0.55));
  }
  if (open) return;
  for (const y of [-0.3, 0.4]) pen.outlined(() => pen.line('#7b6250', 0.09, 0.05, y, 0.95, y));
}
