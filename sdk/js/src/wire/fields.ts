import { expect, ProtocolError, Reader, Writer } from './bytes.js';

/** One description serves both ways. Reading throws ProtocolError, and writing RangeError. */
export interface Field<T> {
  read(reader: Reader): T;
  write(writer: Writer, value: T): void;
}

export type Value<F> = F extends Field<infer T> ? T : never;
type Shape = Record<string, Field<unknown>>;
type Values<S extends Shape> = { [K in keyof S]: Value<S[K]> };

function demand(condition: boolean, rule: string): void {
  if (!condition) throw new RangeError(`expected ${rule}`);
}

export function checked<T>(field: Field<T>, valid: (value: T) => boolean, rule: string): Field<T> {
  const problem = `expected ${rule}`;
  return {
    read(reader) {
      const value = field.read(reader);
      expect(valid(value), problem);
      return value;
    },
    write(writer, value) {
      demand(valid(value), rule);
      field.write(writer, value);
    },
  };
}

export function mapped<A, B>(field: Field<A>, from: (a: A) => B, to: (b: B) => A): Field<B> {
  return {
    read: (reader) => from(field.read(reader)),
    write: (writer, value) => field.write(writer, to(value)),
  };
}

export function range(field: Field<number>, min: number, max: number): Field<number> {
  const valid = (n: number) => Number.isInteger(n) && n >= min && n <= max;
  return checked(field, valid, `an integer from ${min} to ${max}`);
}

function unsigned(size: number): Field<number> {
  const field: Field<number> = {
    read: (reader) => reader.unsigned(size),
    write: (writer, value) => writer.unsigned(size, value),
  };
  return range(field, 0, 256 ** size - 1);
}

const signed = (field: Field<number>) => range(field, -(2 ** 31), 2 ** 31 - 1);

export const u8 = unsigned(1);
export const u16 = unsigned(2);
export const u32 = unsigned(4);
export const i32 = signed(mapped(u32, (n) => n | 0, (n) => n >>> 0));
export const varint = range(
  { read: (reader) => reader.varint(), write: (writer, value) => writer.varint(value) },
  0,
  2 ** 32 - 1,
);
export const svar = signed(
  mapped(varint, (n) => (n >>> 1) ^ -(n & 1), (n) => (n < 0 ? -2 * n - 1 : 2 * n)),
);
export const flag = mapped(range(u8, 0, 1), Boolean, Number);

export const id: Field<bigint> = {
  read: (reader) => BigInt(reader.unsigned(4)) | (BigInt(reader.unsigned(4)) << 32n),
  write(writer, value) {
    demand(typeof value === 'bigint' && value === BigInt.asUintN(64, value), 'a 64-bit bigint');
    writer.unsigned(4, Number(value & 0xffffffffn));
    writer.unsigned(4, Number(value >> 32n));
  },
};
export const amount = range(mapped(id, Number, BigInt), 0, Number.MAX_SAFE_INTEGER);

export function bytes(size: number): Field<Uint8Array> {
  return {
    read: (reader) => new Uint8Array(reader.bytes(size)),
    write(writer, value) {
      demand(value instanceof Uint8Array && value.length === size, `${size} bytes`);
      writer.bytes(value);
    },
  };
}

export function data(max: number): Field<Uint8Array> {
  const size = checked(varint, (n) => n <= max, `at most ${max} bytes`);
  return {
    read: (reader) => bytes(size.read(reader)).read(reader),
    write(writer, value) {
      size.write(writer, value.length);
      bytes(value.length).write(writer, value);
    },
  };
}

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const encoder = new TextEncoder();

function decodeText(utf8: Uint8Array): string {
  try {
    return decoder.decode(utf8);
  } catch {
    throw new ProtocolError('expected valid UTF-8');
  }
}

export function text(max: number): Field<string> {
  const field = mapped(data(max), decodeText, (value) => encoder.encode(value));
  const valid = (s: string) => typeof s === 'string' && !s.includes('\0') && !/\p{Cs}/u.test(s);
  return checked(field, valid, 'Unicode text without U+0000');
}

export function line(max: number): Field<string> {
  return checked(text(max), (s) => !/[\p{Cc}\u2028\u2029]/u.test(s), 'no control character');
}

/** Names for the codes from `first` up. Any other code is invalid. */
export function named<N extends string>(names: readonly N[], first = 0): Field<N> {
  const code = range(u8, first, first + names.length - 1);
  const field = mapped(code, (n) => names[n - first] as N, (name) => names.indexOf(name) + first);
  return checked(field, (name) => names.includes(name), `one of ${names.join(', ')}`);
}

/** Names for codes that a later server may add to. */
export function growing<N extends string>(names: readonly N[]): Field<N | `unknown_${number}`> {
  return mapped<number, N | `unknown_${number}`>(
    u8,
    (code) => names[code] ?? `unknown_${code}`,
    (name) => (names.includes(name as N) ? names.indexOf(name as N) : Number(name.split('_')[1])),
  );
}

export function struct<S extends Shape>(shape: S): Field<Values<S>> {
  const fields = Object.entries(shape);
  return {
    read(reader) {
      const value: Record<string, unknown> = {};
      for (const [name, field] of fields) value[name] = field.read(reader);
      return value as Values<S>;
    },
    write(writer, value) {
      for (const [name, field] of fields) {
        try {
          field.write(writer, value[name]);
        } catch (error) {
          throw new RangeError(`${name}: ${(error as Error).message}`);
        }
      }
    },
  };
}

/** A u8 count, then that many elements. */
export function counted<T>(element: Field<T>, max: number): Field<T[]> {
  const count = range(u8, 0, max);
  return {
    read: (reader) => Array.from({ length: count.read(reader) }, () => element.read(reader)),
    write(writer, values) {
      count.write(writer, values.length);
      for (const value of values) element.write(writer, value);
    },
  };
}

/** A var size, then the elements that exactly fill it. */
export function sized<T>(element: Field<T>, max: number): Field<T[]> {
  return {
    read(reader) {
      const inner = new Reader(reader.bytes(reader.varint()));
      const values: T[] = [];
      while (inner.left > 0) expect(values.push(element.read(inner)) <= max, 'a list is too long');
      return values;
    },
    write(writer, values) {
      const inner = new Writer();
      for (const value of values) element.write(inner, value);
      data(Infinity).write(writer, inner.finish());
    },
  };
}

export const inWorld = (field: Field<number>) => range(field, -(2 ** 29), 2 ** 29 - 1);
export const coordinate = inWorld(i32);
export const position = struct({ x: coordinate, y: coordinate, z: coordinate });
