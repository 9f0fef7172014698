/** The peer sent what proto.txt rules out, or more than this library will hold. */
export class ProtocolError extends Error {
  override name = 'ProtocolError';
}

export function expect(condition: boolean, problem: string): asserts condition {
  if (!condition) throw new ProtocolError(problem);
}

export class Reader {
  #at = 0;

  constructor(private readonly source: Uint8Array) {}

  get left(): number {
    return this.source.length - this.#at;
  }

  byte(): number {
    const byte = this.source[this.#at++];
    expect(byte !== undefined, 'a message ends early');
    return byte;
  }

  /** The result shares the source's memory. */
  bytes(size: number): Uint8Array {
    expect(size <= this.left, 'a message ends early');
    return this.source.subarray(this.#at, (this.#at += size));
  }

  unsigned(size: number): number {
    let value = 0;
    for (let i = 0; i < size; i++) value += this.byte() * 256 ** i;
    return value;
  }

  varint(): number {
    let value = 0;
    for (let i = 0; i < 5; i++) {
      const byte = this.byte();
      value += (byte & 0x7f) * 128 ** i;
      if (byte >= 0x80) continue;
      expect(byte > 0 || i === 0, 'a var is not in its shortest form');
      if (value < 2 ** 32) return value;
      break;
    }
    throw new ProtocolError('a var has more than 32 bits');
  }
}

export class Writer {
  readonly #bytes: number[] = [];

  bytes(bytes: Uint8Array): void {
    for (const byte of bytes) this.#bytes.push(byte);
  }

  unsigned(size: number, value: number): void {
    for (let i = 0; i < size; i++) this.#bytes.push((value >>> (8 * i)) & 0xff);
  }

  varint(value: number): void {
    for (; value >= 0x80; value >>>= 7) this.#bytes.push((value & 0x7f) | 0x80);
    this.#bytes.push(value);
  }

  finish(): Uint8Array {
    return Uint8Array.from(this.#bytes);
  }
}
