import { setImmediate } from 'node:timers/promises';
import { MOVE_MS, SIDE, type Steer, type Workload } from '../world.js';
import { Bot } from './bot.js';
import { joinObserver, type Observer } from './observer.js';
import { joinRaw } from './raw-link.js';
import { Tally } from './tally.js';
import { Walker } from './walker.js';

const WAKE_MS = 1;
const LOGINS_AT_ONCE = 30;
const OBSERVERS: Record<Workload, number> = { towns: 8, field: 8, crowd: 2 };

const neverNotified = new Int32Array(new SharedArrayBuffer(4));

export class Swarm {
  readonly tally = new Tally();
  readonly bots = new Map<string, Bot>();
  readonly observers: Observer[] = [];
  private walking: Bot[] = [];
  private sentAtMs = 0;

  constructor(
    readonly host: string,
    readonly workload: Workload,
    readonly steer: Steer,
  ) {}

  async logIn(players: number): Promise<void> {
    const observeEvery = Math.max(Math.ceil(players / OBSERVERS[this.workload]), 2);
    let started = 0;
    const lane = async () => {
      while (started < players) await this.join(started++ % observeEvery === 0);
    };
    await Promise.all(Array.from({ length: LOGINS_AT_ONCE }, lane));
  }

  /** Open-loop: inputs are due at set times, whatever the server does. */
  async walk(): Promise<void> {
    this.walking = [...this.bots.values()];
    for (const bot of this.walking) bot.dueMs = performance.now() + Math.random() * MOVE_MS;
    while (this.sentAtMs < this.tally.windowToMs) {
      // Sleeping on a timer would be sleeping on the sockets, and the server would pay to wake us.
      Atomics.wait(neverNotified, 0, 0, Math.max(this.sentAtMs + WAKE_MS - performance.now(), 0));
      this.sendDue();
      await setImmediate();
    }
    this.walking = [];
  }

  received(bytes: number): void {
    this.tally.bytes += bytes;
    this.tally.frames++;
    // Reading a big room's patches keeps the event loop for longer than inputs may wait.
    this.sendDue();
  }

  private sendDue(): void {
    const { tally } = this;
    const now = performance.now();
    if (now < this.sentAtMs + WAKE_MS) return;
    this.sentAtMs = now;
    for (const bot of this.walking) {
      while (bot.dueMs <= now) {
        if (tally.inWindow(bot.dueMs)) tally.sendDelaysMs.push(performance.now() - bot.dueMs);
        bot.sendInput();
        tally.inputs++;
      }
    }
  }

  private async join(observes: boolean): Promise<void> {
    const walker = new Walker(SIDE[this.workload], this.steer);
    const observer = observes ? await joinObserver(this, walker.at) : undefined;
    if (observer) this.observers.push(observer);
    const link = observer ?? (await joinRaw(this, walker.at));
    this.bots.set(link.sessionId, new Bot(link, walker, this.steer));
  }
}
