// Whatever walks on two legs. The feet are at the origin, and it faces right unless mirrored.
import { drawIcon } from './icons.js';
import { noise, pick, seedOf, type Pen } from './pen.js';

export interface Stance {
  /** Whether it shows its side, its face or its back. */
  facing: 'side' | 'front' | 'back';
  /** From -1 to 1 and back while it walks. */
  stride: number;
  /** From 0 to 1 and back while it strikes or casts. */
  swing: number;
}

export interface Outfit {
  skin: string;
  tunic: string;
  legs: string;
  hair?: string;
  longHair?: boolean;
  eyes?: string;
  hat?: 'helmet' | 'cap' | 'crown';
  cloak?: string;
  /** The label of an icon. */
  weapon?: string;
  ribs?: boolean;
}

/** The same for the same name, on every screen. */
export function outfitOf(name: string): Outfit {
  const chance = (salt: number) => noise(seedOf(name), 0, salt);
  return {
    skin: pick(['#f6d2ae', '#e8b98c', '#c98f62', '#96623f'], chance(0)),
    tunic: `hsl(${Math.floor(chance(1) * 360)} 58% 52%)`,
    legs: pick(['#4a3b34', '#3a4058', '#57493a'], chance(2)),
    hair: pick(['#3a2a24', '#7a4a26', '#d9b054', '#b04a2a', '#2a2a38', '#d8d4cc'], chance(3)),
    longHair: chance(4) < 0.5,
  };
}

function hat(pen: Pen, { hat, tunic }: Outfit): void {
  if (hat === 'helmet') {
    pen.shape('#b6bfcc', -0.27, -0.02, -0.23, -0.2, 0, -0.33, 0.23, -0.2, 0.27, -0.02);
  }
  if (hat === 'crown') {
    pen.shape(
      '#ffc73e', -0.22, -0.14, -0.27, -0.44, -0.12, -0.3, 0, -0.5, 0.12, -0.3, 0.27, -0.44, 0.22,
      -0.14,
    );
  }
  if (hat === 'cap') {
    pen.box(tunic, -0.19, -0.38, 0.38, 0.26, 0.08);
    pen.oval(tunic, 0, -0.14, 0.34, 0.06);
  }
}

function head(pen: Pen, outfit: Outfit, { facing }: Stance): void {
  const { skin, hair, longHair, eyes = '#231c26' } = outfit;
  if (hair && longHair) pen.box(hair, -0.27, -0.18, facing === 'side' ? 0.34 : 0.54, 0.48, 0.12);
  pen.oval(hair ?? skin, 0, -0.01, 0.25, 0.24);
  pen.inked = false;
  if (facing !== 'back') {
    const turn = facing === 'side' ? 0.07 : 0;
    pen.oval(skin, turn * 0.7, 0.065, 0.2, 0.165);
    for (const x of [-0.08, 0.08]) pen.oval(eyes, x + turn * 1.2, 0.06, hair ? 0.028 : 0.05, 0.045);
  } else if (hair) {
    for (const x of [-0.24, 0.24]) pen.oval(skin, x, 0.06, 0.045, 0.06);
    for (const x of [-0.1, 0, 0.1]) pen.line('#00000038', 0.03, x * 0.5, -0.08, x, 0.04, x, 0.17);
  }
  pen.inked = true;
  hat(pen, outfit);
}

export function drawPerson(pen: Pen, outfit: Outfit, stance: Stance): void {
  const { skin, tunic, legs, cloak, weapon, ribs } = outfit;
  const { facing, stride, swing } = stance;
  const [along, lift] = facing === 'side' ? [stride * 0.16, 0] : [0, stride * 0.06];
  const cape = () =>
    cloak && pen.shape(cloak, -0.2, -0.74, 0.2, -0.74, 0.3, -0.14, -0.34 - Math.abs(along), -0.14);
  const hand = { x: 0.27 + swing * 0.1 - along * 0.5, y: -0.38 - swing * 0.26 };

  pen.outlined(() => {
    if (facing !== 'back') cape();
    pen.line(legs, 0.13, -0.09, -0.3, -0.09 + along, -0.06 - Math.max(0, lift));
    pen.line(legs, 0.13, 0.09, -0.3, 0.09 - along, -0.06 + Math.min(0, lift));
    pen.at(0, -Math.abs(stride) * 0.04, () => {
      pen.line(tunic, 0.1, -0.18, -0.62, -0.26 + along * 0.5, -0.42);
      pen.line(tunic, 0.1, 0.18, -0.62, hand.x, hand.y - 0.03);
      pen.box(tunic, -0.2, -0.72, 0.4, 0.48, 0.1);
      pen.inked = false;
      for (const y of ribs ? [-0.6, -0.5, -0.4] : [-0.42]) {
        pen.box('#231c2690', -0.2, y, 0.4, 0.055);
      }
      pen.oval(skin, -0.26 + along * 0.5, -0.38, 0.06);
      pen.inked = true;
      if (facing === 'back') cape();
      pen.at(0, -0.92, () => head(pen, outfit, stance));
      if (weapon) {
        pen.at(
          hand.x, hand.y,
          () => pen.at(0.26, -0.26, () => drawIcon(pen, weapon)),
          swing * 1.5 - 0.45, 0.75,
        );
      }
      pen.inked = false;
      pen.oval(skin, hand.x, hand.y, 0.06);
    });
  });
}
