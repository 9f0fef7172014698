import type { Entity, Messages } from 'worldring';
import type { Spell } from '../atlas.js';
import { isDead, type Game } from './game.js';
import type { Steering } from './steering.js';

export interface Cast {
  spell: string;
  target: bigint;
  startMs: number;
  lengthMs: number;
}

const SEEK_TILES = 14;
const HOTBAR_SLOTS = 9;

/** Who is casting what, and the player's own spells, targets and cooldowns. */
export class Combat {
  /** Those of the hotbar, in the order in which a character gets them. */
  readonly spells: Spell[];
  /** The latest of each entity in view. One that is broken off has no length. */
  readonly casts = new Map<bigint, Cast>();

  readonly #readyMs = new Map<string, number>();

  constructor(
    private readonly game: Game,
    private readonly steering: Steering,
  ) {
    const { client, world } = game;
    this.spells = [...world.spells]
      .sort((a, b) => a.min_level - b.min_level || a.range - b.range)
      .slice(0, HOTBAR_SLOTS);
    client.on('CASTING', (message) => this.#begin(message));
    client.on('CAST_ENDED', (message) => this.#end(message));
    client.on('HIT', ({ source, target, change }) => {
      const attacked = change < 0 && target === client.me?.id && source !== target;
      if (attacked && (!game.target || isDead(game.target))) game.target = client.view.get(source);
    });
    client.on('TRANSITION', () => (steering.casting = false));
    client.view.on('despawn', ({ id }) => this.casts.delete(id));
  }

  ticksToMs(ticks: number): number {
    return (ticks * 1000) / (this.game.client.welcome?.tickHz ?? 1);
  }

  /** From 0 to 1, or undefined if the entity is not casting. */
  progress(entity: Entity, nowMs: number): number | undefined {
    const cast = this.casts.get(entity.id);
    if (!cast?.lengthMs || nowMs >= cast.startMs + cast.lengthMs) return undefined;
    return Math.max(0, (nowMs - cast.startMs) / cast.lengthMs);
  }

  cooldownLeftMs(spell: Spell, nowMs: number): number {
    return Math.max(0, (this.#readyMs.get(spell.name) ?? 0) - nowMs);
  }

  /** Finds a fit target if there is none, and walks into range first. */
  cast(spell: Spell): void {
    const { game } = this;
    const target = this.#targetFor(spell);
    if (!target) return game.tell('There is no enemy nearby.', 'refusal');
    const phrases = {
      level_too_low: `That needs level ${spell.min_level}.`,
      busy: 'You are already casting.',
    };
    const release = () => void game.attempt(game.client.cast(spell.name, target.id), phrases);
    if (target === game.client.me) release();
    else this.steering.approach(target, spell.range * 0.9, release);
  }

  #targetFor(spell: Spell): Entity | undefined {
    const { game } = this;
    const { target } = game;
    if (spell.target === 'enemy') {
      if (target && game.isEnemy(target)) return target;
      return (game.target = game.nearest(SEEK_TILES, (entity) => game.isEnemy(entity)));
    }
    const befriended = spell.target === 'friend' && target?.kind === 'player';
    return befriended && !game.isEnemy(target) ? target : game.client.me;
  }

  #begin({ caster, target, ticks, spell }: Messages['CASTING']): void {
    const { view, me } = this.game.client;
    if (!view.get(caster)) return;
    const lengthMs = this.ticksToMs(ticks);
    this.casts.set(caster, { spell, target, startMs: performance.now(), lengthMs });
    if (caster !== me?.id) return;
    this.steering.casting = ticks > 0;
    if (ticks === 0) this.#cool(spell);
  }

  #end({ caster, result }: Messages['CAST_ENDED']): void {
    const cast = this.casts.get(caster);
    if (!cast) return;
    if (result !== 'ok') cast.lengthMs = 0;
    if (caster !== this.game.client.me?.id) return;
    this.steering.casting = false;
    if (result === 'ok') this.#cool(cast.spell);
    else void this.game.attempt(Promise.resolve(result));
  }

  #cool(name: string): void {
    const spell = this.spells.find((known) => known.name === name);
    if (spell) this.#readyMs.set(name, performance.now() + spell.cooldown_ms);
  }
}
