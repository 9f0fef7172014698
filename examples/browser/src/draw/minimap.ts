import { GROUND_COLORS } from '../art/ground.js';
import { Pen } from '../art/pen.js';
import type { Scenery } from '../art/scenery.js';
import { Cache } from '../cache.js';
import type { Game, Point } from '../play/game.js';
import { byId, setText } from '../ui/dom.js';
import { Camera } from './camera.js';
import { drawOverlay, readingsOf, SECTOR_TILES, viewOf } from './overlay.js';

/** A map that is no wider is shown whole. */
const TILES_ACROSS = 64;
const ASPECT = 4 / 3;
/** The widest view is 15 sectors, and a little of two more. */
const MAX_SECTORS = 2 * 17 * 17;
const REDRAW_MS = 100;

/** The surroundings from above. With the overlay on, it draws back until the whole view fits. */
export class Minimap {
  readonly #camera = new Camera(byId<HTMLCanvasElement>('minimap'));
  readonly #pen = Pen.on(this.#camera.canvas);
  readonly #sectors = new Cache<string, HTMLCanvasElement>(MAX_SECTORS);
  #drawnMs = 0;

  constructor(private readonly game: Game) {}

  draw(scenery: Scenery, here: Point, overlay: boolean, nowMs: number): void {
    if (nowMs - this.#drawnMs < REDRAW_MS) return;
    this.#drawnMs = nowMs;
    const [camera, pen, { game }] = [this.#camera, this.#pen, this];
    const { left, top, right, bottom } = overlay ? viewOf(game) : scenery.chart.facts.bounds;
    const middle = { x: (left + right) / 2, y: (top + bottom) / 2 };
    const across = Math.max(right - left, (bottom - top) * (overlay ? 1 : ASPECT));
    if (overlay) camera.lookAt(middle, across + SECTOR_TILES);
    else if (across <= TILES_ACROSS) camera.lookAt(middle, across);
    else camera.lookAt(here, TILES_ACROSS);

    pen.context.resetTransform();
    pen.box('#14121a', 0, 0, camera.canvas.width, camera.canvas.height);
    this.#drawSectors(scenery);
    if (overlay) {
      drawOverlay(pen, camera, game, false);
      setText(byId('readings'), readingsOf(game));
    }
    camera.drawInCssPixels(pen.context);
    const dot = (color: string, at: Point, radius: number) => {
      const { x, y } = camera.toScreen(at);
      pen.oval('#14121a', x, y, radius + 0.8);
      pen.oval(color, x, y, radius);
    };
    const size = overlay ? 1.4 : 2.2;
    for (const portal of game.client.state.portals) {
      dot(
        '#c9a2ff',
        { x: (portal.left + portal.right) / 2, y: (portal.top + portal.bottom) / 2 },
        size + 1,
      );
    }
    for (const entity of game.client.view) {
      if (entity.kind === 'item') continue;
      dot(
        game.isEnemy(entity) ? '#ff6a5a' : entity.kind === 'player' ? '#8fd0ff' : '#ffd76e',
        game.seenAt(entity), size,
      );
    }
    dot('#ffffff', here, size + 0.8);
  }

  #drawSectors(scenery: Scenery): void {
    const [{ context }, { chart }] = [this.#pen, scenery];
    const { left, top, right, bottom } = this.#camera.visible(SECTOR_TILES);
    this.#camera.drawInTiles(context);
    context.imageSmoothingEnabled = false;
    for (let y = top * SECTOR_TILES; y < bottom * SECTOR_TILES; y += SECTOR_TILES) {
      for (let x = left * SECTOR_TILES; x < right * SECTOR_TILES; x += SECTOR_TILES) {
        const key = `${chart.name} ${chart.revision} ${x} ${y}`;
        context.drawImage(
          this.#sectors.get(key, () => paintSector(scenery, x, y)),
          x, y,
        );
      }
    }
  }
}

/** A pixel for each tile. */
function paintSector(scenery: Scenery, left: number, top: number): HTMLCanvasElement {
  const { context } = Pen.onSheet(left, top, SECTOR_TILES, SECTOR_TILES, 1);
  for (let y = top; y < top + SECTOR_TILES; y++) {
    for (let x = left; x < left + SECTOR_TILES; x++) {
      const ground = scenery.inside(x, y) && scenery.groundAt(x, y);
      if (!ground) continue;
      const walled = ground !== 'water' && scenery.chart.blocked(x, y);
      context.fillStyle = !walled ? GROUND_COLORS[ground] : '#34463a';
      context.fillRect(x, y, 1, 1);
    }
  }
  return context.canvas;
}
