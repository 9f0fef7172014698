// The entities on the screen: how each stands, and what is written over it.
import { TILE, velocity, type Entity } from 'worldring';
import { figureOf, type Figure } from '../art/figures.js';
import type { Pen } from '../art/pen.js';
import type { Stance } from '../art/people.js';
import { contains } from '../atlas.js';
import type { Combat } from '../play/combat.js';
import { isDead, type Game, type Point } from '../play/game.js';
import { titleOf } from '../words.js';
import type { Camera } from './camera.js';
import { meter, write } from './lettering.js';

export interface Actor extends Point {
  entity: Entity;
  figure: Figure;
  stance: Stance;
  mirrored: boolean;
}

const STRIDE_MS = 75;
const SWING_MS = 260;

export class Actors {
  constructor(
    private readonly game: Game,
    private readonly combat: Combat,
    private readonly camera: Camera,
  ) {}

  onScreen(nowMs: number): Actor[] {
    const { client } = this.game;
    const screen = this.camera.visible(1, 3);
    const worn = client.state.itemsIn('equipment').map(({ type }) => type);
    const actors: Actor[] = [];
    for (const entity of client.view) {
      const pose = client.pose(entity);
      const at = { x: pose.x / TILE, y: pose.y / TILE };
      if (!contains(screen, at.x, at.y)) continue;
      const { swing, towards } = this.#gesture(entity, at, nowMs);
      const posed = entity.kind !== 'player' && !entity.vitals && !pose.speed;
      const way = towards ?? (posed ? { x: 0, y: 1 } : velocity(pose.heading, TILE));
      const sideways = Math.abs(way.x) >= Math.abs(way.y) * 0.9;
      const stance: Stance = {
        facing: sideways ? 'side' : way.y < 0 ? 'back' : 'front',
        stride: pose.speed > 0 ? Math.sin(nowMs / STRIDE_MS) : 0,
        swing,
      };
      const figure = figureOf(entity, entity === client.me ? worn : []);
      actors.push({ ...at, entity, figure, stance, mirrored: way.x < 0 });
    }
    return actors;
  }

  draw(pen: Pen, { x, y, entity, figure, stance, mirrored }: Actor, nowMs: number): void {
    const { game } = this;
    pen.at(x, y, () => {
      pen.oval('#10141c48', 0, 0, 0.32, 0.12);
      if (entity === game.target) {
        pen.ring(game.isEnemy(entity) ? '#ff6a5a' : '#ffe08f', 0.06, 0, 0, 0.55, 0.25);
      }
      if (entity.kind === 'item') {
        pen.glow('#fff2b8', 0, -0.25, 0.6, 0.55);
        pen.context.translate(0, Math.sin(nowMs / 350 + x) * 0.04);
      }
      if (mirrored) pen.context.scale(-1, 1);
      if (isDead(entity)) {
        pen.context.globalAlpha = 0.6;
        pen.context.transform(1, 0, 0.5, 0.45, 0, 0);
      }
      figure.draw(pen, stance, entity);
    });
  }

  /** In CSS pixels. */
  label(pen: Pen, { x, y, entity, figure }: Actor, nowMs: number): void {
    if (entity.kind === 'creature' && isDead(entity)) return;
    const top = this.camera.toScreen({ x, y: y - figure.height });
    const { vitals, count } = entity;
    const name = entity.name || titleOf(entity.type);
    const color = this.#colorOf(entity);
    if (entity.kind === 'item') {
      return write(pen, count > 1 ? `${name} × ${count}` : name, top.x, top.y - 4, color, 10);
    }
    write(pen, name, top.x, top.y - (vitals ? 15 : 7), color);
    if (!vitals) return;
    const fill = this.game.isEnemy(entity) ? '#e5564a' : '#62c65c';
    meter(pen, top.x, top.y - 7, vitals.health / vitals.healthMax, fill);
    const progress = this.combat.progress(entity, nowMs);
    if (progress !== undefined) meter(pen, top.x, top.y - 1, progress, '#f2b04a');
  }

  #colorOf(entity: Entity): string {
    const { client } = this.game;
    if (entity.kind === 'item') return '#fff2c8';
    if (this.game.isEnemy(entity)) return '#ffb0a4';
    if (entity.kind === 'creature') return '#ffd76e';
    if (entity === client.me) return '#ffffff';
    return client.state.party?.members.has(entity.id) ? '#9dffa8' : '#a9dcff';
  }

  /** A caster raises its arm, and turns to its target. */
  #gesture(entity: Entity, at: Point, nowMs: number): { swing: number; towards?: Point } {
    const cast = this.combat.casts.get(entity.id);
    const part = cast ? (nowMs - cast.startMs) / (cast.lengthMs + SWING_MS) : 1;
    if (!cast || part >= 1) return { swing: 0 };
    const target = cast.target !== entity.id && this.game.client.view.get(cast.target);
    const there = target ? this.game.seenAt(target) : undefined;
    return {
      swing: Math.sin(Math.max(0, part) * Math.PI),
      towards: there && { x: there.x - at.x, y: there.y - at.y },
    };
  }
}
