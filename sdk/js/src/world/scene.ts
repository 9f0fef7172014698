import type { Timers } from '../timers.js';
import type { Frame } from '../wire/frames.js';
import type { Messages, Place } from '../wire/messages.js';
import { Clock } from './clock.js';
import { between, ticksBetween, type Motion } from './motion.js';
import { Prediction, type Intent } from './prediction.js';
import { Smoother, Track } from './smoothing.js';
import { View, type Entity } from './view.js';

const LEAD_GAIN = 1 / 8;
/** One stalled input must not throw the estimate. */
const MAX_LEAD_ERROR_TICKS = 4;

interface Own {
  id: bigint;
  speed: number;
  prediction: Prediction;
  smoother: Smoother;
}

/** Puts the view, the clock and the player's inputs together, to say where to draw things. */
export class Scene {
  readonly view = new View();
  clock = new Clock(20);

  readonly #tracks = new Map<bigint, Track>();
  #own: Own | undefined;
  #ticksPerFrame = 1;
  /** From the clock to the tick at which an input sent now takes effect. */
  #leadTicks = 0;
  #frozenTick: number | undefined;

  constructor(
    private readonly timers: Timers,
    private readonly blocked: (tileX: number, tileY: number) => boolean,
  ) {
    this.view.on('spawn', ({ id, motion }) => this.#tracks.set(id, new Track(motion)));
    this.view.on('despawn', ({ id }) => this.#tracks.delete(id));
    this.view.on('update', ({ id, motion }) => {
      this.#tracks.get(id)?.add(motion, this.#drawnTick, timers.now());
    });
  }

  get tick(): number {
    return this.#frozenTick ?? this.clock.tickAt(this.timers.now());
  }

  welcome({ tickHz, sendHz }: Messages['WELCOME']): void {
    this.clock = new Clock(tickHz);
    this.#ticksPerFrame = tickHz / (sendHz || tickHz);
  }

  /** Without a connection, reckoning would carry everybody through the walls. */
  freeze(): void {
    this.#frozenTick = this.tick;
  }

  enter(id: bigint, { at, heading, speed }: Place): void {
    this.#frozenTick = undefined;
    this.#leadTicks = this.clock.ticksIn(this.clock.roundTripMs / 2) - 1;
    const standing = { ...at, heading, speed: 0, tick: Math.floor(this.tick) };
    const prediction = new Prediction(standing, this.blocked);
    this.#own = { id, speed, prediction, smoother: new Smoother() };
    this.view.clear();
  }

  input(intent: Intent, sequence: number): void {
    const sentTick = this.tick;
    const tick = Math.round(sentTick + this.#leadTicks);
    this.#correct(({ prediction }) => prediction.input({ intent, sequence, sentTick, tick }));
  }

  frame(frame: Frame): void {
    this.clock.frame(frame.tick, this.timers.now());
    this.view.apply(frame);
    this.#correct(({ id, speed, prediction }) => {
      const me = this.view.get(id);
      if (!me) return;
      const walkSpeed = me.vitals?.health === 0 ? 0 : speed;
      const input = prediction.reconcile(me.motion, frame.tick, walkSpeed, frame.ack);
      if (!input) return;
      const error = ticksBetween(input.sentTick + this.#leadTicks, frame.tick - 1);
      const size = Math.min(Math.abs(error), MAX_LEAD_ERROR_TICKS);
      this.#leadTicks += Math.sign(error) * size * LEAD_GAIN;
    });
  }

  pose(entity: Entity): Motion {
    const [own, nowMs] = [this.#own, this.timers.now()];
    if (entity.id === own?.id) return own.smoother.apply(this.#predicted(own), nowMs);
    return this.#tracks.get(entity.id)?.pose(this.#drawnTick, nowMs) ?? entity.motion;
  }

  /** A step is run up to a tick after the tick that it ends at, and then has to be sent. */
  get #drawnTick(): number {
    return this.tick - 1 - this.#ticksPerFrame - this.clock.ticksIn(this.clock.roundTripMs / 2);
  }

  #predicted(own: Own): Motion {
    return between((whole) => own.prediction.at(whole), this.tick + this.#leadTicks);
  }

  #correct(change: (own: Own) => void): void {
    const [own, nowMs] = [this.#own, this.timers.now()];
    if (!own) return;
    const drawn = own.smoother.apply(this.#predicted(own), nowMs);
    change(own);
    own.smoother.jump(drawn, this.#predicted(own), nowMs);
  }
}
