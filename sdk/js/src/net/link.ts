import { Closed } from '../errors.js';
import { MAX_UNSENT_BYTES } from '../limits.js';
import type { Timers } from '../timers.js';
import { expect, ProtocolError } from '../wire/bytes.js';
import { decodeMessage, type Message } from '../wire/messages.js';
import { encodeRequest, type Request } from '../wire/requests.js';
import { Splitter } from '../wire/stream.js';
import type { Address, Socket, Transport } from './transport.js';

const VERSION = 1;
const BEAT_MS = 3000;
/** Counted in beats and not in time, since a hidden tab's timers may be a minute late. */
const MAX_SILENT_BEATS = 4;

export interface LinkEvents {
  message(message: Message): void;
  /** Called once, and last. */
  closed(why: Closed): void;
}

/** The value of a PING is when it was sent, so none has to be remembered. */
export function roundTripMs(pong: { value: number }, nowMs: number): number {
  return (nowMs - pong.value) >>> 0;
}

/** One connection: it greets the server, decodes, and notices silence. */
export class Link {
  readonly #splitter = new Splitter();
  #socket: Socket | undefined;
  #welcomed = false;
  #closed = false;
  #silentBeats = 0;
  #cancelBeat: (() => void) | undefined;

  constructor(private readonly timers: Timers, private readonly events: LinkEvents) {}

  open(transport: Transport, address: Address): void {
    this.#beat();
    try {
      this.#socket = transport(address, {
        opened: () => this.send({ op: 'HELLO', versionMin: VERSION, versionMax: VERSION }),
        received: (chunk) => this.#receive(chunk),
        closed: (detail) => this.close(new Closed('broken', detail)),
      });
    } catch (error) {
      this.close(new Closed('broken', (error as Error).message));
    }
  }

  send(request: Request): void {
    const bytes = encodeRequest(request);
    if (!this.#closed) this.#socket?.send(bytes);
    // Later, so that the caller is already waiting for its answer.
    if ((this.#socket?.unsentBytes ?? 0) > MAX_UNSENT_BYTES) {
      queueMicrotask(() => this.close(new Closed('broken', 'the server is not reading')));
      this.#socket?.close();
      this.#socket = undefined;
    }
  }

  close(why: Closed): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#cancelBeat?.();
    this.#socket?.close();
    this.events.closed(why);
  }

  #beat(): void {
    if (this.#silentBeats++ >= MAX_SILENT_BEATS) {
      return this.close(new Closed('broken', 'the server is silent'));
    }
    this.#cancelBeat = this.timers.after(BEAT_MS, () => this.#beat());
    if (this.#welcomed) this.#ping();
  }

  #ping(): void {
    this.send({ op: 'PING', value: this.timers.now() >>> 0 });
  }

  #receive(chunk: Uint8Array): void {
    this.#silentBeats = 0;
    try {
      for (const payload of this.#splitter.push(chunk)) {
        if (this.#closed) return;
        const message = decodeMessage(payload);
        if (message) this.#handle(message);
      }
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.close(new Closed('protocol_error', error.message));
    }
  }

  #handle(message: Message): void {
    if (message.op === 'CLOSE') return this.close(new Closed(message.reason, message.detail));
    if (message.op === 'WELCOME') {
      expect(!this.#welcomed && message.version === VERSION, 'an unexpected WELCOME');
      this.#welcomed = true;
    }
    expect(this.#welcomed, `${message.op} came before WELCOME`);
    if (message.op === 'WELCOME' || message.op === 'PROBE') this.#ping();
    this.events.message(message);
  }
}
