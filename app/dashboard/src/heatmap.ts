// The heat map of one instance's sectors, and how it is explored.
import type { Instance, Metric, Rect, Sector, Sectors } from './api.js';
import { Camera, type Point } from './camera.js';
import { byId, setText } from './dom.js';
import { count, counted, dotted } from './format.js';
import { sameInstance } from './instances.js';
import { Painter, SPECK_PX } from './paint.js';

const ZOOM_STEP = 1.6;
const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1],
};

export interface Survey extends Sectors {
  instance: Instance;
}

const middle = ({ sector: [x, y] }: Sector): Point => [x + 0.5, y + 0.5];

/** The sector of the least finite cost, given its offset from a point. */
function cheapest(sectors: Sector[], from: Point, cost: (x: number, y: number) => number) {
  let best: Sector | undefined, least = Infinity;
  for (const sector of sectors) {
    const [x, y] = middle(sector), price = cost(x - from[0], y - from[1]);
    if (price < least) [best, least] = [sector, price];
  }
  return best;
}

/** What is in memory, with a sector's margin. */
function extent({ sectors, bounds }: Sectors): Rect {
  if (sectors.length === 0) return bounds;
  let [right, bottom, left, top] = bounds;
  for (const { sector: [x, y] } of sectors) {
    [left, top] = [Math.min(left, x - 1), Math.min(top, y - 1)];
    [right, bottom] = [Math.max(right, x + 2), Math.max(bottom, y + 2)];
  }
  return [
    Math.max(left, bounds[0]), Math.max(top, bounds[1]),
    Math.min(right, bounds[2]), Math.min(bottom, bounds[3]),
  ];
}

function describeSector(sector: Sector): string {
  const [left, top, right, bottom] = sector.tiles;
  return dotted(
    `Sector ${sector.sector.join(', ')}`, sector.state,
    `tiles ${left}, ${top} to ${right - 1}, ${bottom - 1}`,
    sector.zone !== null && `zone ${sector.zone}`, `core ${sector.shard}`,
    counted(sector.players, 'player'), counted(sector.creatures, 'creature'),
    counted(sector.items, 'item'), counted(sector.watchers, 'watcher'));
}

function describeAll({ bounds: [left, top, right, bottom], sectors, zones, truncated }: Survey) {
  const inState = (state: Sector['state']) =>
    `${count(sectors.filter((sector) => sector.state === state).length)} ${state}`;
  return dotted(
    `${count(right - left)} × ${count(bottom - top)} sectors`,
    zones.length > 1 && counted(zones.length, 'zone'),
    inState('ready'), inState('loading'), inState('unloaded'),
    truncated && 'the server left out the rest');
}

export class HeatMap {
  readonly #canvas = byId<HTMLCanvasElement>('heat');
  readonly #metric = byId<HTMLSelectElement>('metric');
  readonly #camera = new Camera();
  readonly #painter = new Painter(this.#canvas, this.#camera);
  #survey?: Survey;
  #cursor?: Sector;
  /** What the camera keeps in view, until it is moved by hand. */
  #framing?: 'memory' | 'map' = 'memory';

  constructor() {
    this.#metric.onchange = () => this.#draw();
    byId('fit-memory').onclick = () => this.#frame('memory');
    byId('fit-map').onclick = () => this.#frame('map');
    byId('zoom-in').onclick = () => this.#zoom(ZOOM_STEP);
    byId('zoom-out').onclick = () => this.#zoom(1 / ZOOM_STEP);
    this.#canvas.onpointerdown = this.#canvas.onpointermove = (event) => this.#onPointer(event);
    this.#canvas.onpointerleave = ({ pointerType }) => {
      if (pointerType !== 'touch') this.#point(undefined);
    };
    this.#canvas.onkeydown = (event) => this.#onKey(event);
    this.#canvas.onwheel = (event) => this.#onWheel(event);
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
  }

  show(survey?: Survey): void {
    const same = sameInstance(survey?.instance, this.#survey?.instance);
    const at = same ? this.#cursor?.sector : undefined;
    this.#cursor = at && survey?.sectors.find(({ sector: [x, y] }) => x === at[0] && y === at[1]);
    if (!same) this.#framing = 'memory';
    this.#survey = survey;
    setText(byId('heat-title'), survey ? `Sectors of ${survey.instance.map}` : 'Sectors');
    this.#draw();
  }

  #draw(): void {
    const survey = this.#survey, cursor = this.#cursor, metric = this.#metric.value as Metric;
    const most = survey?.sectors.reduce((high, sector) => Math.max(high, sector[metric]), 1) ?? 1;
    setText(byId('heat-most'), count(most));
    setText(byId('heat-detail'), cursor ? describeSector(cursor) :
      survey ? describeAll(survey) : 'No instance is in memory.');
    byId('fit-memory').ariaPressed = String(this.#framing === 'memory');
    byId('fit-map').ariaPressed = String(this.#framing === 'map');

    this.#camera.size = [this.#canvas.clientWidth, this.#canvas.clientHeight];
    if (survey && this.#framing) {
      this.#camera.fit(this.#framing === 'map' ? survey.bounds : extent(survey));
    }
    this.#painter.paint(survey && { ...survey, metric, most, cursor });
  }

  #frame(framing?: 'memory' | 'map'): void {
    this.#framing = framing;
    this.#draw();
  }

  #point(sector?: Sector): void {
    if (sector === this.#cursor) return;
    this.#cursor = sector;
    this.#draw();
  }

  #zoom(factor: number, about?: Point): void {
    const camera = this.#camera, [width, height] = camera.size;
    about ??= this.#cursor ? camera.toPixels(middle(this.#cursor)) : [width / 2, height / 2];
    camera.zoom(factor, about);
    this.#frame(undefined);
  }

  #onPointer(event: PointerEvent): void {
    byId('heat-detail').ariaLive = 'off';
    if (event.buttons === 1 && (event.movementX !== 0 || event.movementY !== 0)) {
      this.#canvas.setPointerCapture(event.pointerId);
      this.#camera.pan([event.movementX, event.movementY]);
      this.#frame(undefined);
      return;
    }
    const reach = Math.max(0.5, 2 * SPECK_PX / this.#camera.scale);
    const at = this.#camera.toSectors([event.offsetX, event.offsetY]);
    this.#point(cheapest(this.#survey?.sectors ?? [], at, (x, y) =>
      (Math.max(Math.abs(x), Math.abs(y)) <= reach ? Math.hypot(x, y) : Infinity)));
  }

  /** The wheel scrolls the page, until the map has been clicked. */
  #onWheel(event: WheelEvent): void {
    if (document.activeElement !== this.#canvas && !event.ctrlKey) return;
    event.preventDefault();
    this.#zoom(ZOOM_STEP ** (-Math.sign(event.deltaY) / 2), [event.offsetX, event.offsetY]);
  }

  #onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow) this.#step(arrow);
    else if (event.key === '+' || event.key === '=') this.#zoom(ZOOM_STEP);
    else if (event.key === '-') this.#zoom(1 / ZOOM_STEP);
    else if (event.key === 'Escape') this.#point(undefined);
    else return;
    event.preventDefault();
  }

  /** Goes to the next sector in memory that way, over any gap. The first step is to the hottest. */
  #step([right, down]: Point): void {
    const sectors = this.#survey?.sectors ?? [], metric = this.#metric.value as Metric;
    const next = this.#cursor ?
      cheapest(sectors, middle(this.#cursor), (x, y) => {
        const ahead = x * right + y * down, aside = Math.abs(x * down + y * right);
        return ahead > 0 ? ahead + 2 * aside : Infinity;
      }) :
      [...sectors].sort((a, b) => b[metric] - a[metric])[0];
    if (!next) return;
    if (!this.#camera.sees(this.#camera.toPixels(middle(next)))) this.#camera.centre(middle(next));
    byId('heat-detail').ariaLive = 'polite';
    this.#point(next);
  }
}
