import { MAX_MESSAGE_BYTES } from '../limits.js';
import { expect, Reader, Writer } from './bytes.js';
import { data } from './fields.js';

export function framed(type: number, writeBody: (writer: Writer) => void): Uint8Array {
  const payload = new Writer();
  payload.unsigned(1, type);
  writeBody(payload);
  const whole = new Writer();
  data(MAX_MESSAGE_BYTES).write(whole, payload.finish());
  return whole.finish();
}

/** Cuts a byte stream into messages. It holds at most one, unfinished. */
export class Splitter {
  #length: number[] = [];
  #payload: Uint8Array | undefined;
  #filled = 0;

  /** Yields the type and body of each message that the chunk completes. */
  *push(chunk: Uint8Array): Generator<Uint8Array> {
    const reader = new Reader(chunk);
    while (reader.left > 0) {
      const payload = this.#payload;
      if (!payload) {
        this.#takeLength(reader.byte());
        continue;
      }
      const part = reader.bytes(Math.min(reader.left, payload.length - this.#filled));
      payload.set(part, this.#filled);
      this.#filled += part.length;
      if (this.#filled < payload.length) return;
      this.#payload = undefined;
      yield payload;
    }
  }

  #takeLength(byte: number): void {
    if (this.#length.push(byte) < 5 && byte >= 0x80) return;
    const length = new Reader(Uint8Array.from(this.#length)).varint();
    expect(length >= 1 && length <= MAX_MESSAGE_BYTES, `a message has length ${length}`);
    this.#length = [];
    this.#payload = new Uint8Array(length);
    this.#filled = 0;
  }
}
