import { paintGround } from '../art/ground.js';
import { noise, Pen } from '../art/pen.js';
import { lightOf, PROPS, type Prop, type Setting } from '../art/props.js';
import type { Scenery } from '../art/scenery.js';
import { Cache } from '../cache.js';
import type { Point } from '../play/game.js';
import type { Camera } from './camera.js';

/** Something upright. Those with a greater `y` are nearer, and are drawn later. */
export interface Standing {
  y: number;
  draw(): void;
}

interface Chunk {
  ground: HTMLCanvasElement;
  props: (Point & { sprite: HTMLCanvasElement })[];
  lights: Point[];
}

const CHUNK_TILES = 8;
const VARIANTS = 5;
/** A prop's sprite reaches this far out of its tile. */
const REACH = { side: 0.5, up: 1.5, down: 0.5 };
const MAX_SPRITES = 512;

/** The map itself. It is painted once, in chunks, so that a frame only copies pictures. */
export class Landscape {
  readonly #chunks = new Cache<string, Chunk>(1);
  readonly #sprites = new Cache<string, HTMLCanvasElement>(MAX_SPRITES);
  #painted = '';

  constructor(
    readonly scenery: Scenery,
    private readonly camera: Camera,
  ) {}

  /** Draws the ground, and gives what is still to be drawn on it. */
  draw(pen: Pen): { standing: Standing[]; lights: Point[] } {
    const { camera } = this;
    const { left, top, right, bottom } = camera.visible(CHUNK_TILES, 2);
    const painted = `${camera.scale} ${this.scenery.chart.revision}`;
    if (painted !== this.#painted) this.#chunks.clear();
    this.#painted = painted;
    this.#chunks.size = 2 * (right - left + 1) * (bottom - top + 1);

    const copy = (picture: HTMLCanvasElement, x: number, y: number) => {
      pen.context.drawImage(
        picture, x, y, picture.width / camera.scale, picture.height / camera.scale,
      );
    };
    const standing: Standing[] = [];
    const lights: Point[] = [];
    for (let y = top * CHUNK_TILES; y < bottom * CHUNK_TILES; y += CHUNK_TILES) {
      for (let x = left * CHUNK_TILES; x < right * CHUNK_TILES; x += CHUNK_TILES) {
        const chunk = this.#chunks.get(`${x} ${y}`, () => this.#paint(x, y));
        copy(chunk.ground, x, y);
        lights.push(...chunk.lights);
        for (const prop of chunk.props) {
          const draw = () =>
            copy(prop.sprite, prop.x - this.#whole(REACH.side), prop.y - this.#whole(REACH.up));
          standing.push({ y: prop.y + 0.5, draw });
        }
      }
    }
    return { standing, lights };
  }

  /** Rounds tiles up to a whole number of pixels. */
  #whole(tiles: number): number {
    return Math.ceil(tiles * this.camera.scale) / this.camera.scale;
  }

  #paint(left: number, top: number): Chunk {
    const { scenery } = this;
    const pen = Pen.onSheet(left, top, CHUNK_TILES, CHUNK_TILES, this.camera.scale);
    paintGround(pen, left, top, CHUNK_TILES, (x, y) => scenery.groundAt(x, y));
    const chunk: Chunk = { ground: pen.context.canvas, props: [], lights: [] };
    for (let y = top; y < top + CHUNK_TILES; y++) {
      for (let x = left; x < left + CHUNK_TILES; x++) {
        if (scenery.theme.forest && !scenery.inside(x, y)) pen.box('#0c201c48', x, y, 1, 1);
        const prop = scenery.propAt(x, y);
        if (!prop) continue;
        const setting = this.#settingOf(prop, x, y);
        const light = lightOf(prop, setting);
        chunk.props.push({ x, y, sprite: this.#spriteOf(prop, setting) });
        if (light !== undefined) chunk.lights.push({ x: x + 0.5, y: y + light });
      }
    }
    return chunk;
  }

  #settingOf(prop: Prop, x: number, y: number): Setting {
    const { scenery } = this;
    // Underground, the rock goes on for ever.
    const joins = (dx: number, dy: number) =>
      scenery.propAt(x + dx, y + dy) === prop ||
      (prop === 'crypt' && !scenery.inside(x + dx, y + dy));
    return {
      variant: Math.floor(noise(x, y, 7) * VARIANTS) / VARIANTS,
      north: joins(0, -1),
      south: joins(0, 1),
      west: joins(-1, 0),
      east: joins(1, 0),
    };
  }

  #spriteOf(prop: Prop, setting: Setting): HTMLCanvasElement {
    const { scale } = this.camera;
    return this.#sprites.get(JSON.stringify([prop, setting, scale]), () => {
      const [side, up] = [this.#whole(REACH.side), this.#whole(REACH.up)];
      const pen = Pen.onSheet(-side, -up, 1 + 2 * side, up + 1 + REACH.down, scale);
      PROPS[prop](pen, setting);
      return pen.context.canvas;
    });
  }
}
