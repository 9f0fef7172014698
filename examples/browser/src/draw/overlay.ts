// How the server sees the map: its sectors, its zones, and which sectors this client is sent.
import { SECTOR, TILE } from 'worldring';
import type { Pen } from '../art/pen.js';
import type { Rect } from '../atlas.js';
import type { Game } from '../play/game.js';
import type { Camera } from './camera.js';
import { write } from './lettering.js';

export const SECTOR_TILES = SECTOR / TILE;

/** As in the legend of style/screen.css. */
const COLORS = { sector: '#ffffff', zone: '#ff8ad8', view: '#5fe3ff' };
const ZONE_TINTS = ['#ff5ac826', '#ffd24a26', '#4aa8ff26', '#7dff8a26', '#b07aff26'];

function sectorOf(game: Game): { x: number; y: number } {
  const { x, y } = game.client.me ? game.trulyAt(game.client.me) : { x: 0, y: 0 };
  return { x: Math.floor(x / SECTOR_TILES), y: Math.floor(y / SECTOR_TILES) };
}

/** The tiles of every sector within the view radius of the player's. */
export function viewOf(game: Game): Rect {
  const [{ x, y }, radius] = [sectorOf(game), game.client.state.place?.viewRadius ?? 0];
  return {
    left: (x - radius) * SECTOR_TILES,
    top: (y - radius) * SECTOR_TILES,
    right: (x + radius + 1) * SECTOR_TILES,
    bottom: (y + radius + 1) * SECTOR_TILES,
  };
}

export function readingsOf(game: Game): string {
  const { view, state, roundTripMs } = game.client;
  const [{ x, y }, zones] = [sectorOf(game), game.chart?.facts.zones.length];
  const cut = zones ? `${zones} zones` : 'one zone';
  return [
    `Sector ${x},${y} · view radius ${state.place?.viewRadius} · ${cut}`,
    `Entities in view: ${view.size} · round trip ${Math.round(roundTripMs)} ms`,
  ].join('\n');
}

/** Serves the stage and the minimap alike. Only the first has room for captions. */
export function drawOverlay(pen: Pen, camera: Camera, game: Game, captions: boolean): void {
  const {
    context,
    context: { canvas },
  } = pen;
  camera.drawInCssPixels(context);
  const frame = (tiles: Rect, color: string, width: number, tint?: string) => {
    const from = camera.toScreen({ x: tiles.left, y: tiles.top });
    const to = camera.toScreen({ x: tiles.right, y: tiles.bottom });
    if (tint) pen.box(tint, from.x, from.y, to.x - from.x, to.y - from.y);
    pen.line(color, width, from.x, from.y, to.x, from.y, to.x, to.y, from.x, to.y, from.x, from.y);
    return { from, to };
  };
  // A caption keeps to the part of its rectangle that is nearest the middle of the screen.
  const caption = (
    text: string,
    color: string,
    row: number,
    { from, to }: ReturnType<typeof frame>,
  ) => {
    if (!captions) return;
    const x = Math.min(Math.max(canvas.clientWidth / 2, from.x + 56), to.x - 56);
    const y = Math.min(Math.max(canvas.clientHeight / 2 + 48, from.y + 20), to.y - 38);
    write(pen, text, x, y + row * 18, color, 13);
  };

  game.chart?.facts.zones.forEach((zone, index) => {
    const tint = ZONE_TINTS[index % ZONE_TINTS.length];
    caption(`Zone ${index}`, COLORS.zone, 1, frame(zone, COLORS.zone, captions ? 7 : 3, tint));
  });
  const { left, top, right, bottom } = camera.visible(SECTOR_TILES);
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const [tileX, tileY] = [x * SECTOR_TILES, y * SECTOR_TILES];
      const tiles = {
        left: tileX,
        top: tileY,
        right: tileX + SECTOR_TILES,
        bottom: tileY + SECTOR_TILES,
      };
      const drawn = captions
        ? frame(tiles, COLORS.sector, 2)
        : frame(tiles, `${COLORS.sector}28`, 1);
      caption(`Sector ${x},${y}`, COLORS.sector, 0, drawn);
    }
  }
  frame(viewOf(game), COLORS.view, captions ? 5 : 2, captions ? undefined : `${COLORS.view}14`);
}
