import type { Outcome } from './errors.js';
import { MAX_OUTCOMES } from './limits.js';
import type { Session } from './net/session.js';
import type { Timers } from './timers.js';
import type { Message, Messages } from './wire/messages.js';
import { encodeRequest, type Request } from './wire/requests.js';
import type { Intent } from './world/prediction.js';
import type { Scene } from './world/scene.js';

type Unnumbered<R> = R extends { sequence: number } ? Omit<R, 'epoch' | 'sequence'> : never;

/** A request that an OUTCOME answers. */
export type Action = Exclude<Unnumbered<Request>, { op: Intent['op'] }>;

/** Half of the server's default rate, however fast a mouse moves. */
const INPUT_GAP_MS = 20;
const CHECK_VIEW_MS = 5000;

/** The requests of a player in the world, and the answers that they await. */
export class Play {
  #epoch = 0;
  #sequence = 0;
  #inputSequence = 0;
  readonly #outcomes = new Map<number, (outcome: Outcome) => void>();
  #hop: { map: string; outcome?: Outcome; settle(outcome: Outcome): void } | undefined;
  #check: { answer: Promise<string[] | undefined>; settle(found?: string[]): void } | undefined;
  #heldIntent: Intent | undefined;
  #cancelGap: (() => void) | undefined;

  constructor(
    private readonly session: Session,
    private readonly scene: Scene,
    private readonly timers: Timers,
  ) {}

  steer(intent: Intent): void {
    // A bad argument must throw here, and not in the timer.
    encodeRequest({ ...intent, epoch: 0, sequence: 0 });
    if (!this.#inWorld) return;
    this.#heldIntent = intent;
    if (!this.#cancelGap) this.#sendIntent();
  }

  act(action: Action): Promise<Outcome> {
    return new Promise((resolve) => {
      if (!this.#inWorld) return resolve('disconnected');
      if (this.#outcomes.size >= MAX_OUTCOMES) return resolve('busy');
      do this.#sequence = (this.#sequence + 1) & 0xffff;
      while (this.#outcomes.has(this.#sequence));
      this.session.send({ ...action, epoch: this.#epoch, sequence: this.#sequence } as Request);
      this.#outcomes.set(this.#sequence, resolve);
    });
  }

  emote(emote: number): void {
    if (this.#inWorld) this.session.send({ op: 'EMOTE', epoch: this.#epoch, emote });
  }

  enterMap(map: string): Promise<Outcome> {
    return new Promise((resolve) => {
      if (!this.#inWorld) return resolve('disconnected');
      if (this.#hop) return resolve('busy');
      this.session.send({ op: 'ENTER_MAP', epoch: this.#epoch, map });
      this.#hop = { map, settle: resolve };
    });
  }

  checkView(): Promise<string[] | undefined> {
    if (!this.#inWorld) return Promise.resolve(undefined);
    if (this.#check) return this.#check.answer;
    let resolve: (found?: string[]) => void;
    const answer = new Promise<string[] | undefined>((r) => (resolve = r));
    const settle = (found?: string[]) => {
      cancel();
      this.#check = undefined;
      resolve(found);
    };
    const cancel = this.timers.after(CHECK_VIEW_MS, settle);
    this.#check = { answer, settle };
    this.session.send({ op: 'CHECK_VIEW', epoch: this.#epoch });
    return answer;
  }

  receive(message: Message): void {
    if (message.op === 'OUTCOME') {
      this.#outcomes.get(message.sequence)?.(message.result);
      this.#outcomes.delete(message.sequence);
    } else if (message.op === 'VIEW_TRUTH') {
      this.#check?.settle(this.scene.view.differences(message));
    } else if (message.op === 'TRANSITION') {
      this.#transition(message);
    } else if (message.op === 'FRAME' && this.#hop?.outcome) {
      this.#endHop(this.#hop.outcome);
    } else if (this.session.status === 'lobby') {
      this.#endHop('disconnected');
    }
  }

  /** A journey through a portal outlives the connection only by a handoff. */
  dropped(handedOff: boolean): void {
    for (const settle of this.#outcomes.values()) settle('disconnected');
    this.#outcomes.clear();
    this.#leavePlace();
    if (!handedOff) this.#endHop('disconnected');
  }

  get #inWorld(): boolean {
    return this.session.status === 'world';
  }

  #sendIntent(): void {
    const intent = this.#heldIntent;
    this.#heldIntent = this.#cancelGap = undefined;
    if (!intent || !this.#inWorld) return;
    const sequence = (this.#inputSequence = (this.#inputSequence + 1) & 0xffff);
    this.#cancelGap = this.timers.after(INPUT_GAP_MS, () => this.#sendIntent());
    this.session.send({ ...intent, epoch: this.#epoch, sequence });
    this.scene.input(intent, sequence);
  }

  #transition(message: Messages['TRANSITION']): void {
    if (message.result !== 'ok') return this.#endHop(message.result);
    this.#epoch = message.epoch;
    this.#leavePlace();
    if (this.#hop) this.#hop.outcome = message.map === this.#hop.map ? 'ok' : 'stale';
  }

  #leavePlace(): void {
    this.#cancelGap?.();
    this.#heldIntent = this.#cancelGap = undefined;
    this.#check?.settle();
  }

  #endHop(outcome: Outcome): void {
    this.#hop?.settle(outcome);
    this.#hop = undefined;
  }
}
