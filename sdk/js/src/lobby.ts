import { Refused, type Closed } from './errors.js';
import { MAX_TABLE_ENTRIES } from './limits.js';
import type { Session, Status } from './net/session.js';
import { expect } from './wire/bytes.js';
import type { Result } from './wire/codes.js';
import type { Character, Message, Messages } from './wire/messages.js';
import type { Request } from './wire/requests.js';

/** Looks at each message, and returns something once it has its answer. */
type Match<T> = (message: Message) => T | Refused | undefined;

export interface Listing {
  characters: Character[];
  /** The list lacks a character that the server could not read. */
  damaged: boolean;
}

function refusal({ result }: { result: Result }): Refused | undefined {
  return result === 'ok' ? undefined : new Refused(result);
}

/** The first frame comes after the portals and doors, and has the player in it. */
function entered(message: Message): true | Refused | undefined {
  return message.op === 'SELECTED' ? refusal(message) : message.op === 'FRAME' || undefined;
}

/** The requests that come before the world, of which one at a time may await its answer. */
export class Lobby {
  #waiting: { receive(message: Message): void; fail(error: Error): void } | undefined;

  constructor(private readonly session: Session) {}

  connect(): Promise<Messages['WELCOME']> {
    return this.#ask('new', undefined, (m) => (m.op === 'WELCOME' ? m : undefined));
  }

  async logIn(request: Request): Promise<void> {
    await this.#ask('greeted', request, (m) => {
      if (m.op !== 'LOGGED_IN') return entered(m);
      return m.result === 'ok' ? m.character === 0n || undefined : refusal(m);
    });
  }

  list(): Promise<Listing> {
    const characters: Character[] = [];
    return this.#ask('lobby', { op: 'LIST_CHARACTERS' }, (m) => {
      if (m.op === 'CHARACTER') expect(characters.push(m) <= MAX_TABLE_ENTRIES, 'a long list');
      if (m.op !== 'LISTED') return undefined;
      const damaged = m.result === 'damaged';
      return (damaged ? undefined : refusal(m)) ?? { characters, damaged };
    });
  }

  create(name: string): Promise<Character> {
    return this.#ask<Character>('lobby', { op: 'CREATE_CHARACTER', name }, (m) => {
      if (m.op !== 'CREATED') return undefined;
      return m.result === 'ok' ? m : refusal(m);
    });
  }

  async select(character: bigint): Promise<void> {
    await this.#ask('lobby', { op: 'SELECT_CHARACTER', character }, (m) => {
      const resumedToLobby = m.op === 'LOGGED_IN' && this.session.status === 'lobby';
      return resumedToLobby ? new Refused('expired') : entered(m);
    });
  }

  receive(message: Message): void {
    this.#waiting?.receive(message);
  }

  fail(why: Closed): void {
    this.#waiting?.fail(why);
    this.#waiting = undefined;
  }

  #ask<T>(status: Status, request: Request | undefined, match: Match<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const { session } = this;
      if (session.ended) throw session.ended;
      if (this.#waiting) throw new Refused('busy');
      if (session.status !== status) throw new Error(`status is ${session.status}, not ${status}`);
      if (request) session.send(request);
      const receive = (message: Message) => {
        const answer = match(message);
        if (answer === undefined) return;
        this.#waiting = undefined;
        if (answer instanceof Refused) reject(answer);
        else resolve(answer);
      };
      this.#waiting = { receive, fail: reject };
      if (!request) session.connect();
    });
  }
}
