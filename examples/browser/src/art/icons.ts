// Items and spells, each within half a tile of the origin.
import { colorOf, Pen } from './pen.js';

const ICON_PIXELS = 96;

function blade(metal: string, hilt: string) {
  return (pen: Pen) => {
    pen.shape(metal, 0.38, -0.38, 0.34, -0.2, -0.1, 0.2, -0.2, 0.1, 0.2, -0.34);
    pen.line('#7a4a2a', 0.09, -0.18, 0.18, -0.33, 0.33);
    pen.line(hilt, 0.08, -0.28, 0.02, -0.02, 0.28);
  };
}

const ICONS = new Map<string, (pen: Pen) => void>(
  Object.entries({
    sword: blade('#dbe2ea', '#d9a944'),
    emberblade: blade('#ff8a3a', '#b8322e'),
    bread(pen) {
      pen.oval('#d69a4e', 0, 0.03, 0.38, 0.24);
      pen.inked = false;
      for (const x of [-0.17, 0, 0.17]) pen.line('#f7dfae', 0.05, x + 0.04, -0.12, x - 0.04, 0.06);
    },
    potion(pen) {
      pen.box('#cfe4ea', -0.09, -0.28, 0.18, 0.25);
      pen.oval('#e2404f', 0, 0.13, 0.26);
      pen.box('#b9854e', -0.11, -0.39, 0.22, 0.12, 0.03);
      pen.inked = false;
      pen.oval('#ffffffb0', -0.1, 0.05, 0.05, 0.08);
    },
    pelt(pen) {
      pen.shape(
        '#9396a1', 0, -0.38, 0.13, -0.22, 0.36, -0.28, 0.22, 0, 0.37, 0.28, 0.1, 0.22, 0, 0.42,
        -0.1, 0.22, -0.37, 0.28, -0.22, 0, -0.36, -0.28, -0.13, -0.22,
      );
      pen.inked = false;
      pen.oval('#6a6d79', 0, 0, 0.08, 0.22);
    },
    homestone(pen) {
      pen.oval('#c3cbd8', 0, 0, 0.33, 0.36);
      pen.inked = false;
      pen.line(
        '#2f86d6', 0.07, -0.15, 0.16, -0.15, -0.03, 0, -0.19, 0.15, -0.03, 0.15, 0.16, -0.15, 0.16,
      );
    },
    helmet(pen) {
      pen.box('#b6bfcc', -0.3, -0.32, 0.6, 0.64, 0.24);
      pen.inked = false;
      pen.line('#231c26', 0.09, -0.18, 0, 0.18, 0, 0, 0, 0, 0.28);
    },
    cloak(pen) {
      pen.shape(
        '#3f8a68', -0.14, -0.32, 0.14, -0.32, 0.36, 0.32, 0.12, 0.37, 0, 0.3, -0.12, 0.37, -0.36,
        0.32,
      );
      pen.oval('#f2c464', 0, -0.22, 0.06);
    },
    strike(pen) {
      pen.at(0, 0, () => blade('#9aa4b4', '#a98236')(pen), -Math.PI / 2);
      blade('#eef2f7', '#d9a944')(pen);
    },
    firebolt(pen) {
      pen.shape(
        '#e8552b', -0.28, -0.04, 0.1, -0.34, 0.08, -0.2, 0.4, -0.4, 0.22, -0.08, 0.36, -0.1, 0.04,
        0.29,
      );
      pen.inked = false;
      pen.oval('#ff9436', -0.12, 0.12, 0.24);
      pen.oval('#ffeaa6', -0.14, 0.14, 0.13);
    },
    mend(pen) {
      pen.shape(
        '#6fdc84', -0.11, -0.34, 0.11, -0.34, 0.11, -0.11, 0.34, -0.11, 0.34, 0.11, 0.11, 0.11,
        0.11, 0.34, -0.11, 0.34, -0.11, 0.11, -0.34, 0.11, -0.34, -0.11, -0.11, -0.11,
      );
    },
  } satisfies Record<string, (pen: Pen) => void>),
);

/** For a label with no art: a gem in a colour of its own. */
function gem(pen: Pen, label: string): void {
  pen.shape(colorOf(label), -0.2, -0.26, 0.2, -0.26, 0.35, -0.06, 0, 0.34, -0.35, -0.06);
  pen.inked = false;
  pen.shape(colorOf(label, 76), -0.2, -0.26, 0.2, -0.26, 0.14, -0.06, -0.14, -0.06);
}

export function drawIcon(pen: Pen, label: string): void {
  pen.outlined(() => (ICONS.get(label) ?? gem)(pen, label));
}

export function iconOf(label: string): HTMLCanvasElement {
  const pen = Pen.onSheet(-0.5, -0.5, 1, 1, ICON_PIXELS);
  drawIcon(pen, label);
  return pen.context.canvas;
}
