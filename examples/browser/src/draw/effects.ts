// What flares and is gone: projectiles, hits and their numbers, and speech.
import type { Entity, Messages } from 'worldring';
import { figureOf } from '../art/figures.js';
import type { Pen } from '../art/pen.js';
import type { Combat } from '../play/combat.js';
import type { Game, Point } from '../play/game.js';
import type { Camera } from './camera.js';
import { bubble, write } from './lettering.js';

interface Effect {
  startMs: number;
  lengthMs: number;
  /** `part` goes from 0 to 1. */
  draw(pen: Pen, part: number): void;
}

const MAX_EFFECTS = 256;
const SPARKS = 8;
const CHEST_TILES = 0.55;

export class Effects {
  /** A bubble's key is its speaker, who thus has only one. Other effects have a key each. */
  readonly #effects = new Map<bigint | symbol, Effect>();

  constructor(
    private readonly game: Game,
    private readonly combat: Combat,
    private readonly camera: Camera,
  ) {
    const { client } = game;
    client.on('CAST_ENDED', (message) => this.#launch(message));
    client.on('HIT', (message) => this.#hit(message));
    client.on('HEARD', (message) => this.#speak(message));
    client.on('TRANSITION', ({ result }) => result === 'ok' && this.#effects.clear());
  }

  draw(pen: Pen, nowMs: number): void {
    for (const [key, effect] of this.#effects) {
      const part = Math.max(0, nowMs - effect.startMs) / effect.lengthMs;
      if (part >= 1) {
        this.#effects.delete(key);
        continue;
      }
      pen.context.save();
      effect.draw(pen, part);
      pen.context.restore();
    }
  }

  #add(lengthMs: number, draw: Effect['draw'], key: bigint | symbol = Symbol()): void {
    const [oldest] = this.#effects.keys();
    if (oldest && this.#effects.size >= MAX_EFFECTS) this.#effects.delete(oldest);
    this.#effects.set(key, { startMs: performance.now(), lengthMs, draw });
  }

  #above(entity: Entity, tiles: number): Point {
    const { x, y } = this.game.seenAt(entity);
    return { x, y: y - tiles };
  }

  #launch({ caster, result, flightTicks }: Messages['CAST_ENDED']): void {
    const { view } = this.game.client;
    const [source, target] = [
      view.get(caster),
      view.get(this.combat.casts.get(caster)?.target ?? 0n),
    ];
    if (result !== 'ok' || !flightTicks || !source || !target) return;
    const from = this.#above(source, CHEST_TILES);
    this.#add(this.combat.ticksToMs(flightTicks), (pen, part) => {
      const to = this.#above(target, CHEST_TILES);
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      this.camera.drawInTiles(pen.context);
      pen.at(
        from.x + dx * part, from.y + dy * part,
        () => {
          pen.glow('#ff8a30', 0, 0, 0.9, 0.7);
          pen.shape('#ff7a2ec0', 0, -0.19, -1.1, 0, 0, 0.19);
          pen.oval('#ffa63e', 0, 0, 0.2);
          pen.oval('#fff3c0', 0.02, 0, 0.12);
        },
        Math.atan2(dy, dx),
      );
    });
  }

  #hit({ target, change }: Messages['HIT']): void {
    const entity = this.game.client.view.get(target);
    if (!entity) return;
    const mine = entity === this.game.client.me;
    const color = change >= 0 ? '#8dff9a' : mine ? '#ff7468' : '#ffe27a';
    const at = this.#above(entity, CHEST_TILES);
    const drift = (Math.random() < 0.5 ? -1 : 1) * (0.3 + Math.random());
    this.#add(300, (pen, part) => {
      this.camera.drawInTiles(pen.context);
      pen.context.globalAlpha = 1 - part;
      for (let i = 0; i < SPARKS; i++) {
        const spark = () => pen.line(color, 0.07, 0.15 + part * 0.5, 0, 0.35 + part * 0.45, 0);
        pen.at(at.x, at.y, spark, (i / SPARKS) * 2 * Math.PI + drift);
      }
    });
    this.#add(1100, (pen, part) => {
      const out = Math.sqrt(part);
      const { x, y } = this.camera.toScreen({ x: at.x + drift * out, y: at.y - 0.5 - out * 1.4 });
      this.camera.drawInCssPixels(pen.context);
      pen.context.globalAlpha = Math.min(1, 3 * (1 - part));
      write(pen, change > 0 ? `+${change}` : `${change}`, x, y, color, 19);
    });
  }

  #speak({ channel, speaker, text }: Messages['HEARD']): void {
    if (channel !== 'say') return;
    const draw = (pen: Pen, part: number) => {
      const entity = this.game.client.view.get(speaker);
      if (!entity) return;
      const { x, y } = this.camera.toScreen(this.#above(entity, figureOf(entity).height));
      this.camera.drawInCssPixels(pen.context);
      pen.context.globalAlpha = Math.min(1, 12 * (1 - part));
      bubble(pen, text, x, y - 26);
    };
    this.#add(4000 + 40 * text.length, draw, speaker);
  }
}
