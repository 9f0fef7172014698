import type { Rect } from './api.js';

export type Point = [x: number, y: number];

const MARGIN_PX = 4;
const SCALE_MIN = 0.05, SCALE_MAX = 160;

const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

/** Which sectors are where on a canvas. */
export class Camera {
  size: Point = [1, 1];
  /** Pixels to a sector. */
  scale = 1;
  #centre: Point = [0, 0];

  toPixels([x, y]: Point): Point {
    return [
      (x - this.#centre[0]) * this.scale + this.size[0] / 2,
      (y - this.#centre[1]) * this.scale + this.size[1] / 2,
    ];
  }

  toSectors([x, y]: Point): Point {
    return [
      (x - this.size[0] / 2) / this.scale + this.#centre[0],
      (y - this.size[1] / 2) / this.scale + this.#centre[1],
    ];
  }

  sees([x, y]: Point): boolean {
    return x >= 0 && y >= 0 && x <= this.size[0] && y <= this.size[1];
  }

  fit([left, top, right, bottom]: Rect): void {
    const [width, height] = this.size;
    this.#centre = [(left + right) / 2, (top + bottom) / 2];
    this.scale = clamp(Math.min((width - 2 * MARGIN_PX) / (right - left),
      (height - 2 * MARGIN_PX) / (bottom - top)), SCALE_MIN, SCALE_MAX);
  }

  centre(point: Point): void {
    this.#centre = point;
  }

  pan([x, y]: Point): void {
    this.#centre = [this.#centre[0] - x / this.scale, this.#centre[1] - y / this.scale];
  }

  /** What is at the pixel `about` stays there. */
  zoom(factor: number, about: Point): void {
    const held = this.toSectors(about);
    this.scale = clamp(this.scale * factor, SCALE_MIN, SCALE_MAX);
    const [x, y] = this.toPixels(held);
    this.pan([about[0] - x, about[1] - y]);
  }
}
