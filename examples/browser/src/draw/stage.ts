import { TILE, type Entity, type Portal } from 'worldring';
import { Pen } from '../art/pen.js';
import { drawDoor } from '../art/props.js';
import { Scenery } from '../art/scenery.js';
import type { Combat } from '../play/combat.js';
import { distance, isDead, type Game, type Point } from '../play/game.js';
import type { Steering } from '../play/steering.js';
import { byId } from '../ui/dom.js';
import { titleOf } from '../words.js';
import { Actors, type Actor } from './actors.js';
import { Camera } from './camera.js';
import { Effects } from './effects.js';
import { Landscape, type Standing } from './landscape.js';
import { write } from './lettering.js';
import { Light } from './light.js';
import { Minimap } from './minimap.js';
import { drawOverlay } from './overlay.js';

const DARKNESS = '#17151e';
const FADE_MS = 300;
const MOTES = 6;
const MAX_LIGHT_BEARERS = 32;

/** Draws each frame, from the ground up. */
export class Stage {
  readonly camera = new Camera(byId<HTMLCanvasElement>('stage'));

  readonly #pen = Pen.on(this.camera.canvas);
  readonly #light = new Light();
  readonly #actors: Actors;
  readonly #effects: Effects;
  readonly #minimap: Minimap;
  #landscape: Landscape | undefined;
  #drawn: Actor[] = [];
  #arrivedMs = 0;
  #overlay = false;

  constructor(
    private readonly game: Game,
    private readonly steering: Steering,
    combat: Combat,
  ) {
    this.#actors = new Actors(game, combat, this.camera);
    this.#effects = new Effects(game, combat, this.camera);
    this.#minimap = new Minimap(game);
  }

  toggleOverlay(): void {
    this.#overlay = !this.#overlay;
    byId('map').classList.toggle('wide', this.#overlay);
    byId('legend').hidden = !this.#overlay;
  }

  /** Of those drawn near a point, the nearest. The player and corpses let a click through. */
  entityAt(point: Point): Entity | undefined {
    let [found, least]: [Entity | undefined, number] = [undefined, 1];
    for (const {
      entity, x, y,
      figure: { height },
    } of this.#drawn) {
      if (entity === this.game.client.me || (entity.kind === 'creature' && isDead(entity))) {
        continue;
      }
      const part = distance(point, { x, y: y - height / 2 }) / Math.max(0.5, height * 0.55);
      if (part < least) [found, least] = [entity, part];
    }
    return found;
  }

  draw(nowMs: number): void {
    const { game, camera } = this;
    const {
      chart,
      client: { me, state },
    } = game;
    if (!me || !chart) return;
    if (this.#landscape?.scenery.chart !== chart) {
      this.#landscape = new Landscape(new Scenery(chart), camera);
      this.#arrivedMs = nowMs;
    }
    const [pen, here] = [this.#pen, game.seenAt(me)];
    camera.lookAt(here);
    this.#cover(1);

    camera.drawInTiles(pen.context);
    const { standing, lights } = this.#landscape.draw(pen);
    for (const portal of state.portals) this.#drawPortal(portal, nowMs);
    this.#drawDestination(nowMs);
    this.#drawn = this.#actors.onScreen(nowMs);
    for (const actor of this.#drawn) {
      standing.push({ y: actor.y, draw: () => this.#actors.draw(pen, actor, nowMs) });
    }
    for (const thing of [...standing, ...this.#doors()].sort((a, b) => a.y - b.y)) thing.draw();

    const folk = this.#drawn.filter(({ entity }) => entity !== me && bearsLight(entity));
    const bearers = [here, ...folk.slice(0, MAX_LIGHT_BEARERS), ...state.portals.map(ovalOf)];
    this.#light.draw(pen, camera, (state.light?.level ?? 255) / 255, lights, bearers, nowMs);
    if (this.#overlay) drawOverlay(pen, camera, game, true);

    camera.drawInCssPixels(pen.context);
    for (const portal of state.portals) this.#labelPortal(portal);
    for (const actor of this.#drawn) this.#actors.label(pen, actor, nowMs);
    this.#effects.draw(pen, nowMs);
    this.#cover(1 - (nowMs - this.#arrivedMs) / FADE_MS);
    this.#minimap.draw(this.#landscape.scenery, here, this.#overlay, nowMs);
  }

  #cover(opacity: number): void {
    if (opacity <= 0) return;
    const { context } = this.#pen;
    context.resetTransform();
    context.globalAlpha = opacity;
    this.#pen.box(DARKNESS, 0, 0, context.canvas.width, context.canvas.height);
    context.globalAlpha = 1;
  }

  #doors(): Standing[] {
    const [pen, screen] = [this.#pen, this.camera.visible(1, 1)];
    const standing: Standing[] = [];
    for (const { left, top, right, bottom, open } of this.game.client.state.doors.values()) {
      for (let y = Math.max(top, screen.top); y < Math.min(bottom, screen.bottom); y++) {
        for (let x = Math.max(left, screen.left); x < Math.min(right, screen.right); x++) {
          standing.push({
            y: open ? y : y + 0.5,
            draw: () => pen.at(x, y, () => drawDoor(pen, open)),
          });
        }
      }
    }
    return standing;
  }

  #drawPortal(portal: Portal, nowMs: number): void {
    const [pen, { x, y, wide, tall }] = [this.#pen, ovalOf(portal)];
    pen.glow('#a877ff', x, y, Math.max(wide, tall) + 0.7, 0.6 + Math.sin(nowMs / 500) * 0.1);
    pen.oval('#6b3fd070', x, y, wide, tall);
    pen.ring('#ecdcff', 0.06, x, y, wide, tall);
    for (let i = 0; i < MOTES; i++) {
      const [angle, pull] = [
        nowMs / 900 + (i / MOTES) * 2 * Math.PI,
        (nowMs / 1600 + i * 0.37) % 1,
      ];
      const [dx, dy] = [Math.cos(angle) * wide, Math.sin(angle) * tall];
      pen.oval(
        '#ffffff', x + dx * (1 - pull), y + dy * (1 - pull), 0.07 * Math.sin(pull * Math.PI),
      );
    }
  }

  #labelPortal(portal: Portal): void {
    const exit = this.game.chart?.facts.exits.find(({ map }) => map === portal.map);
    const level = exit && exit.min_level > 1 ? ` (level ${exit.min_level})` : '';
    const oval = ovalOf(portal);
    const { x, y } = this.camera.toScreen({ x: oval.x, y: oval.y - oval.tall });
    write(this.#pen, `${exit?.title ?? titleOf(portal.map)}${level}`, x, y - 14, '#e4d0ff');
  }

  #drawDestination(nowMs: number): void {
    const { destination } = this.steering;
    if (!destination) return;
    const radius = 0.28 + Math.sin(nowMs / 120) * 0.04;
    this.#pen.ring('#ffffffc0', 0.05, destination.x, destination.y, radius, radius / 2);
  }
}

function bearsLight({ kind, vitals }: Entity): boolean {
  return kind === 'player' || (kind === 'creature' && !vitals);
}

/** A portal works from a little further than it is drawn. */
function ovalOf({ at, radius, left, top, right, bottom }: Portal) {
  const half = (side: number) => Math.max(0.6, Math.min(side / 2, radius / TILE) - 0.9);
  return { x: at.x / TILE, y: at.y / TILE, wide: half(right - left), tall: half(bottom - top) };
}
