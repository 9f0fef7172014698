import { Pen } from '../art/pen.js';
import type { Point } from '../play/game.js';
import type { Camera } from './camera.js';

/** Light is soft, so it is worked out at a fraction of the screen's size. */
const COARSENESS = 8;
const EASE_MS = 400;

/** Day and night: the picture is multiplied by the light that falls on each part of it. */
export class Light {
  readonly #pen = Pen.on(document.createElement('canvas'));
  #level: number | undefined;
  #lastMs = 0;

  /** `level` is from 0 to 1. The lamps are warm, and the bearers only keep the dark off. */
  draw(
    pen: Pen,
    camera: Camera,
    level: number,
    lamps: Point[],
    bearers: Point[],
    nowMs: number,
  ): void {
    const left = Math.exp((this.#lastMs - nowMs) / EASE_MS);
    this.#level = level + ((this.#level ?? level) - level) * left;
    this.#lastMs = nowMs;
    const dark = 1 - this.#level;
    if (dark < 0.02) return;

    const { context } = this.#pen;
    const { canvas } = context;
    canvas.width = Math.ceil(camera.canvas.width / COARSENESS);
    canvas.height = Math.ceil(camera.canvas.height / COARSENESS);
    const shade = `rgb(${255 - 235 * dark} ${255 - 215 * dark} ${255 - 150 * dark})`;
    this.#pen.box(shade, 0, 0, canvas.width, canvas.height);
    const [scale, { x, y }] = [camera.scale / COARSENESS, camera.origin];
    context.setTransform(scale, 0, 0, scale, x / COARSENESS, y / COARSENESS);
    context.globalCompositeOperation = 'screen';
    for (const lamp of lamps) {
      const flicker = Math.sin(nowMs / 140 + lamp.x * 7) * 0.08;
      this.#pen.glow('#ffc060', lamp.x, lamp.y, 4.5 + flicker, Math.min(1, dark * 1.4));
    }
    for (const bearer of bearers) {
      this.#pen.glow('#ffe0a8', bearer.x, bearer.y - 0.5, 4, dark * 0.9);
    }

    pen.context.save();
    pen.context.resetTransform();
    pen.context.globalCompositeOperation = 'multiply';
    pen.context.drawImage(canvas, 0, 0, canvas.width * COARSENESS, canvas.height * COARSENESS);
    pen.context.restore();
  }
}
