// Which picture an entity gets. The feet are at the origin.
import type { Entity } from 'worldring';
import { drawIcon } from './icons.js';
import { colorOf, type Pen } from './pen.js';
import { drawPerson, outfitOf, type Outfit, type Stance } from './people.js';

export interface Figure {
  /** In tiles, for labels and clicks. */
  height: number;
  draw(pen: Pen, stance: Stance, entity: Entity): void;
}

interface Coat {
  fur: string;
  belly: string;
  eye: string;
  tail: [color: string, width: number, rise: number];
  snout: number;
}

/** The world's scripts/dungeon.lua sets it to "up" or "down". */
const FIELD_POSE = 32;

function person(outfit: Outfit, size = 1): Figure {
  return {
    height: (outfit.hat ? 1.42 : 1.22) * size,
    draw: (pen, stance) => pen.at(0, 0, () => drawPerson(pen, outfit, stance), 0, size),
  };
}

function beast({ fur, belly, eye, tail, snout }: Coat, size: number): Figure {
  const draw = (pen: Pen, { stride, swing }: Stance) => {
    pen.line(tail[0], tail[1], -0.36, -0.44, -0.56, -0.44 - stride * 0.04, -0.7, -0.44 - tail[2]);
    [-0.3, -0.18, 0.14, 0.26].forEach((x, leg) => {
      pen.line(fur, 0.09, x, -0.34, x + stride * (leg % 2 ? 0.13 : -0.13), -0.05);
    });
    pen.oval(fur, 0, -0.42, 0.43, 0.2);
    pen.at(0.38 + swing * 0.14, -0.58 + swing * 0.1, () => {
      for (const x of [-0.14, 0.02]) {
        pen.shape(fur, x - 0.03, -0.08, x + 0.03, -0.33, x + 0.14, -0.1);
      }
      pen.shape(belly, 0.06, -0.06, 0.16 + snout, 0.03, 0.14 + snout, 0.11, 0.02, 0.16);
      pen.oval(fur, 0, 0, 0.18, 0.17);
      pen.inked = false;
      pen.oval(belly, -0.08, 0.2, 0.11, 0.1);
      pen.oval(eye, 0.08, -0.03, 0.036);
      pen.oval('#231c26', 0.16 + snout, 0.04, 0.04);
    });
  };
  return {
    height: 0.95 * size,
    draw: (pen, stance) => pen.at(0, 0, () => pen.outlined(() => draw(pen, stance)), 0, size),
  };
}

const lever: Figure = {
  height: 0.85,
  draw(pen, _stance, { fields }) {
    const x = new TextDecoder().decode(fields.get(FIELD_POSE)) === 'down' ? 0.34 : -0.3;
    pen.outlined(() => {
      pen.line('#a9714a', 0.08, 0, -0.15, x, -0.62);
      pen.oval('#c6473f', x, -0.62, 0.1);
      pen.box('#7d808c', -0.28, -0.24, 0.56, 0.26, 0.08);
    });
  },
};

const item: Figure = {
  height: 0.65,
  draw: (pen, _stance, { type }) => pen.at(0, -0.3, () => drawIcon(pen, type), 0, 0.78),
};

const BONE = '#e6e0cf';

const CREATURES = new Map<string, Figure>(
  Object.entries({
    warden: person({
      ...outfitOf('warden'),
      tunic: '#8b97a8',
      hat: 'helmet',
      cloak: '#a8353a',
      weapon: 'sword',
    }),
    merchant: person({ ...outfitOf('merchant'), tunic: '#3f8a5a', hat: 'cap', longHair: false }),
    banker: person({ ...outfitOf('banker'), tunic: '#5b4390', hair: '#d8d4cc', longHair: true }),
    skeleton: person({ skin: BONE, tunic: BONE, legs: BONE, ribs: true, weapon: 'sword' }),
    cinder_king: person(
      {
        skin: '#4a3c40',
        tunic: '#5e2a2a',
        legs: '#332a30',
        eyes: '#ffb13e',
        hat: 'crown',
        cloak: '#d9522b',
        weapon: 'emberblade',
      },
      1.6,
    ),
    wolf: beast(
      {
        fur: '#757987',
        belly: '#cfd0d4',
        eye: '#ffd447',
        tail: ['#757987', 0.16, -0.12],
        snout: 0.2,
      },
      1.1,
    ),
    rat: beast(
      {
        fur: '#8a7260',
        belly: '#b9a48e',
        eye: '#ff5a4a',
        tail: ['#e0a3a0', 0.05, -0.25],
        snout: 0.18,
      },
      0.7,
    ),
    cat: beast(
      {
        fur: '#3d3944',
        belly: '#e8e4dc',
        eye: '#9be86a',
        tail: ['#3d3944', 0.09, 0.36],
        snout: 0.03,
      },
      0.7,
    ),
    lever,
  }),
);

/** `worn` has the types of a player's equipment. Only its own client is told those. */
export function figureOf(entity: Entity, worn: string[] = []): Figure {
  if (entity.kind === 'item') return item;
  if (entity.kind === 'player') {
    return person({
      ...outfitOf(entity.name),
      hat: worn.includes('helmet') ? 'helmet' : undefined,
      cloak: worn.includes('cloak') ? '#3f8a68' : undefined,
      weapon: worn.find((type) => type === 'sword' || type === 'emberblade'),
    });
  }
  // Of creatures with no art, those that fight are beasts and the rest are people.
  const known = CREATURES.get(entity.type);
  if (known || !entity.vitals) return known ?? person(outfitOf(entity.type));
  const fur = colorOf(entity.type, 45);
  return beast(
    { fur, belly: colorOf(entity.type, 78), eye: '#ffffff', tail: [fur, 0.1, 0.15], snout: 0.12 },
    0.9,
  );
}
