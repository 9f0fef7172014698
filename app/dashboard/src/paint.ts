// Paints the heat map. The work is by the sectors in memory, whatever the size of the map.
import type { Metric, Rect, Sector } from './api.js';
import type { Camera } from './camera.js';

const HEAT_STOPS = 5;
/** However far the view, a sector is a speck that can be seen. */
export const SPECK_PX = 3;
const GAPS_FROM_PX = 9, LABELS_FROM_PX = 17;

export interface Scene {
  bounds: Rect;
  zones: Rect[];
  sectors: Sector[];
  metric: Metric;
  /** The value with the hottest colour. */
  most: number;
  cursor?: Sector;
}

type Box = [x: number, y: number, width: number, height: number];

export class Painter {
  readonly #pen: CanvasRenderingContext2D;
  readonly #colours = new Map<string, string>();

  constructor(private readonly canvas: HTMLCanvasElement, private readonly camera: Camera) {
    const pen = canvas.getContext('2d');
    if (!pen) throw new Error('the browser cannot draw on a canvas');
    this.#pen = pen;
  }

  paint(scene?: Scene): void {
    const pen = this.#pen;
    [this.canvas.width, this.canvas.height] = [
      this.camera.size[0] * devicePixelRatio, this.camera.size[1] * devicePixelRatio,
    ];
    if (!scene) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = this.#colour('absent');
    pen.fillRect(...this.#box(scene.bounds));
    this.#outline(this.#box(scene.bounds), 'rule', 1);
    // A speck shows over a border, and where specks overlap, the hottest does.
    const { metric, cursor } = scene, specks = this.camera.scale < SPECK_PX;
    if (specks) this.#borders(scene);
    for (const sector of [...scene.sectors].sort((a, b) => a[metric] - b[metric])) {
      this.#sector(sector, sector[metric], scene.most);
    }
    if (!specks) this.#borders(scene);
    if (cursor) this.#outline(this.#cell(cursor), 'good', 3);
  }

  /** Each zone draws its left and top, unless that is the map's edge. */
  #borders({ zones, bounds }: Scene): void {
    this.#pen.fillStyle = this.#colour('zone');
    for (const zone of zones) {
      const [x, y, width, height] = this.#box(zone);
      if (zone[0] > bounds[0]) this.#pen.fillRect(x - 1, y, 1, height);
      if (zone[1] > bounds[1]) this.#pen.fillRect(x, y - 1, width, 1);
    }
  }

  #sector(sector: Sector, value: number, most: number): void {
    const pen = this.#pen, ready = sector.state === 'ready';
    const [x, y, width, height] = this.#cell(sector);
    pen.fillStyle = ready ? this.#heat(value / most) : this.#colour(sector.state);
    pen.fillRect(x, y, width, height);
    if (value === 0 || this.camera.scale < LABELS_FROM_PX) return;
    const bright = ready ? value / most > 0.6 : sector.state === 'loading';
    pen.fillStyle = this.#colour(bright ? 'page' : 'text');
    pen.font = `${Math.min(Math.round(this.camera.scale * 0.55), 22)}px system-ui, sans-serif`;
    pen.textAlign = 'center';
    pen.textBaseline = 'middle';
    pen.fillText(String(value), x + width / 2, y + height / 2 + 1, width - 2);
  }

  #outline([x, y, width, height]: Box, colour: string, thickness: number): void {
    this.#pen.strokeStyle = this.#colour(colour);
    this.#pen.lineWidth = thickness;
    this.#pen.strokeRect(x - 0.5, y - 0.5, width, height);
  }

  #box([left, top, right, bottom]: Rect): Box {
    const [x, y] = this.camera.toPixels([left, top]);
    const [endX, endY] = this.camera.toPixels([right, bottom]);
    const round = Math.round;
    return [round(x), round(y), round(endX) - round(x), round(endY) - round(y)];
  }

  #cell({ sector: [column, row] }: Sector): Box {
    const [x, y, width, height] = this.#box([column, row, column + 1, row + 1]);
    const gap = this.camera.scale >= GAPS_FROM_PX ? 1 : 0;
    return [x, y, Math.max(width - gap, SPECK_PX), Math.max(height - gap, SPECK_PX)];
  }

  #colour(name: string): string {
    const colour = this.#colours.get(name) ??
      getComputedStyle(this.canvas).getPropertyValue(`--${name}`).trim();
    this.#colours.set(name, colour);
    return colour;
  }

  /** Blends the style sheet's stops, which are #rrggbb. */
  #heat(share: number): string {
    const place = share * (HEAT_STOPS - 1), part = place % 1;
    const channel = (stop: number, at: number) =>
      parseInt(this.#colour(`heat-${stop}`).slice(at, at + 2), 16);
    const blend = [1, 3, 5].map((at) =>
      channel(Math.floor(place), at) * (1 - part) + channel(Math.ceil(place), at) * part);
    return `rgb(${blend.map(Math.round).join()})`;
  }
}
