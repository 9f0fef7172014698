import type { Reader, Writer } from './bytes.js';
import type { Field, Value } from './fields.js';

type Table = Record<string, readonly [code: number, body: Field<object>]>;

/** Any entry of the table, with its name in `op`. */
export type OneOf<T extends Table> = { [K in keyof T]: { op: K } & Value<T[K][1]> }[keyof T];

/** Bodies that are told apart by a code, which the caller reads and writes. */
export class Union<T extends Table> {
  readonly #byCode: Map<number, [op: string, body: Field<object>]>;

  constructor(private readonly table: T) {
    this.#byCode = new Map(Object.entries(table).map(([op, [code, body]]) => [code, [op, body]]));
  }

  code(op: keyof T): number {
    return this.#entry(op)[0];
  }

  read(code: number, reader: Reader): OneOf<T> | undefined {
    const entry = this.#byCode.get(code);
    return entry && ({ op: entry[0], ...entry[1].read(reader) } as OneOf<T>);
  }

  write(writer: Writer, value: { op: keyof T }): void {
    this.#entry(value.op)[1].write(writer, value);
  }

  #entry(op: keyof T): Table[string] {
    const entry = this.table[op];
    if (!entry) throw new RangeError(`there is no ${String(op)}`);
    return entry;
  }
}
