import type { Rect } from '../atlas.js';
import type { Point } from '../play/game.js';

/** CSS pixels to a tile. */
const ZOOMS = [16, 22, 30, 38, 46, 56, 68];
const WHEEL_STEP = 80;
const MAX_DENSITY = 2;

/** Makes a canvas's pixels those of the screen. Returns how many there are to a CSS pixel. */
export function fitCanvas(canvas: HTMLCanvasElement): number {
  const density = Math.min(devicePixelRatio, MAX_DENSITY);
  const width = Math.max(1, Math.round(canvas.clientWidth * density));
  const height = Math.max(1, Math.round(canvas.clientHeight * density));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return density;
}

/** Which part of the map a canvas shows. */
export class Camera {
  /** Canvas pixels to a tile. */
  scale = 1;
  density = 1;
  /** The canvas pixel of the map's origin. It is whole, so that cached art stays sharp. */
  origin: Point = { x: 0, y: 0 };

  #zoom = 4;

  constructor(readonly canvas: HTMLCanvasElement) {}

  zoom(wheelPixels: number): void {
    const steps = Math.min(Math.max(wheelPixels / WHEEL_STEP, -1), 1);
    this.#zoom = Math.min(Math.max(this.#zoom - steps, 0), ZOOMS.length - 1);
  }

  /** `tilesAcross` overrides the zoom. */
  lookAt(centre: Point, tilesAcross?: number): void {
    const { canvas } = this;
    this.density = fitCanvas(canvas);
    this.scale = tilesAcross
      ? canvas.width / tilesAcross
      : Math.round(ZOOMS[Math.round(this.#zoom)]! * this.density);
    this.origin = {
      x: Math.round(canvas.width / 2 - centre.x * this.scale),
      y: Math.round(canvas.height / 2 - centre.y * this.scale),
    };
  }

  /** The squares of `side` tiles that touch the canvas, or come within `margin` tiles of it. */
  visible(side = 1, margin = 0): Rect {
    const square = (pixels: number, beyond: number) => (pixels / this.scale + beyond) / side;
    return {
      left: Math.floor(square(-this.origin.x, -margin)),
      top: Math.floor(square(-this.origin.y, -margin)),
      right: Math.ceil(square(this.canvas.width - this.origin.x, margin)),
      bottom: Math.ceil(square(this.canvas.height - this.origin.y, margin)),
    };
  }

  /** In CSS pixels, as are a pointer's events. */
  toScreen({ x, y }: Point): Point {
    const { origin, scale, density } = this;
    return { x: (origin.x + x * scale) / density, y: (origin.y + y * scale) / density };
  }

  toWorld({ x, y }: Point): Point {
    const { origin, scale, density } = this;
    return { x: (x * density - origin.x) / scale, y: (y * density - origin.y) / scale };
  }

  drawInTiles(context: CanvasRenderingContext2D): void {
    context.setTransform(this.scale, 0, 0, this.scale, this.origin.x, this.origin.y);
  }

  drawInCssPixels(context: CanvasRenderingContext2D): void {
    context.setTransform(this.density, 0, 0, this.density, 0, 0);
  }
}
