import { Closed, type EndReason } from '../errors.js';
import { MAX_HANDOFFS } from '../limits.js';
import type { Timers } from '../timers.js';
import { expect } from '../wire/bytes.js';
import type { Message, Messages } from '../wire/messages.js';
import type { Request } from '../wire/requests.js';
import { Link } from './link.js';
import type { Address, Transport } from './transport.js';

export type Status =
  | 'new' | 'connecting' | 'greeted' | 'lobby' | 'entering' | 'world' | 'resuming' | 'handoff'
  | 'leaving' | 'closed';

/** All that RESUME needs. */
export interface Credentials extends Address {
  account: bigint;
  secret: Uint8Array;
}

export interface SessionEvents {
  message(message: Message): void;
  status(status: Status): void;
  /** A connection has ended, and nothing sent on it will be answered. */
  dropped(why: Closed): void;
  closed(why: Closed): void;
}

const FIRST_RETRY_MS = 200;
const MAX_RETRY_MS = 4000;
const KEEPS_SEAT: EndReason[] = ['broken', 'idle_timeout', 'slow_reader'];
const TURNED_AWAY: EndReason[] = ['busy', 'server_full', 'address_full', 'login_timeout'];

/** Keeps one login alive over a series of connections, by resume and handoff. */
export class Session {
  status: Status = 'new';
  welcome: Messages['WELCOME'] | undefined;
  credentials: Credentials | undefined;
  ended: Closed | undefined;

  #link: Link | undefined;
  /** What to log in with once a new connection is welcomed. */
  #rejoin: Request | undefined;
  #handoff: Messages['HANDOFF'] | undefined;
  #handoffs = 0;
  #retry: { untilMs: number; delayMs: number; cancel?: () => void } | undefined;

  constructor(
    private address: Address,
    private readonly transport: Transport,
    private readonly timers: Timers,
    private readonly events: SessionEvents,
  ) {}

  connect(): void {
    this.#become('connecting');
    this.#dial();
  }

  send(request: Request): void {
    this.#link?.send(request);
    if (request.op === 'LOGOUT') this.#become('leaving');
  }

  end(why: Closed): void {
    if (this.ended) return;
    this.ended = why;
    this.status = 'closed';
    this.#retry?.cancel?.();
    this.#link?.close(why);
    this.events.status('closed');
    this.events.closed(why);
  }

  #become(status: Status): void {
    if (this.ended || this.status === status || this.status === 'leaving') return;
    this.events.status((this.status = status));
  }

  #dial(rejoin?: Request): void {
    if (this.ended) return;
    this.#rejoin = rejoin;
    this.#link = new Link(this.timers, {
      message: (message) => this.#receive(message),
      closed: (why) => this.#lost(why),
    });
    this.#link.open(this.transport, this.address);
  }

  #receive(message: Message): void {
    const status = this.#follow(message);
    if (this.ended) return;
    // Set first and announced last, so that every listener finds it and the state in step.
    const changed = status && status !== this.status && this.status !== 'leaving';
    if (changed) this.status = status;
    this.events.message(message);
    if (changed && this.status === status) this.events.status(status);
    if (message.op === 'HANDOFF') this.#link?.close(new Closed('handed_off'));
  }

  /** Returns the status that the message leads to, if it leads to one. */
  #follow(message: Message): Status | undefined {
    switch (message.op) {
      case 'WELCOME':
        this.welcome = message;
        return this.#rejoin ? void this.send(this.#rejoin) : 'greeted';
      case 'LOGGED_IN':
        return this.#loggedIn(message);
      case 'SELECTED':
        return message.result === 'ok' ? 'entering' : this.#arrive('lobby');
      case 'TRANSITION':
        return message.result === 'ok' ? this.#arrive('world') : undefined;
      case 'HANDOFF':
        expect(++this.#handoffs <= MAX_HANDOFFS, 'too many handoffs in a row');
        this.#handoff = message;
        return 'handoff';
    }
  }

  #loggedIn(message: Messages['LOGGED_IN']): Status | undefined {
    if (message.result === 'ok') {
      this.credentials = { ...this.address, account: message.account, secret: message.secret };
      return message.character === 0n ? this.#arrive('lobby') : 'entering';
    }
    if (!this.#rejoin) return;
    const reason = this.#rejoin.op === 'RESUME' ? 'resume_failed' : 'handoff_failed';
    this.end(new Closed(reason, message.result));
  }

  #arrive(status: Status): Status {
    this.#retry = undefined;
    this.#handoffs = 0;
    return status;
  }

  #lost(why: Closed): void {
    this.#link = undefined;
    this.events.dropped(why);
    const { status, credentials } = this;
    if (status === 'handoff') return this.#handOff(why);
    const playing = status === 'world' || status === 'entering' || status === 'resuming';
    const passing = KEEPS_SEAT.includes(why.reason) ||
      (status === 'resuming' && TURNED_AWAY.includes(why.reason));
    if (playing && passing && credentials) this.#resume(credentials, why);
    else this.end(why);
  }

  #handOff(why: Closed): void {
    if (!this.#handoff) return this.end(new Closed('handoff_failed', why.message));
    const { host, port, token } = this.#handoff;
    this.#handoff = this.#retry = this.credentials = undefined;
    this.address = { host, port };
    this.#dial({ op: 'LOGIN_TOKEN', token });
  }

  #resume({ account, secret }: Credentials, why: Closed): void {
    const nowMs = this.timers.now();
    const untilMs = nowMs + (this.welcome?.resumeS ?? 0) * 1000;
    const retry = (this.#retry ??= { untilMs, delayMs: FIRST_RETRY_MS });
    if (nowMs >= retry.untilMs) return this.end(new Closed('resume_failed', why.message));
    // At random, so that clients cut off together do not all come back together.
    const waitMs = Math.min(retry.delayMs * (0.5 + Math.random() / 2), retry.untilMs - nowMs);
    retry.delayMs = Math.min(retry.delayMs * 2, MAX_RETRY_MS);
    retry.cancel = this.timers.after(waitMs, () => this.#dial({ op: 'RESUME', account, secret }));
    this.#become('resuming');
  }
}
