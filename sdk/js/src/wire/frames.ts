import { MAX_ENTITIES, MAX_RECORDS, MAX_BLOCKS } from '../limits.js';
import { expect } from './bytes.js';
import { entityKind } from './codes.js';
import {
  checked, data, id, inWorld, mapped, position, range, sized, struct, svar, text, u16, u32, u8,
  varint, type Field, type Value,
} from './fields.js';
import { Union, type OneOf } from './union.js';

export const FRAME_RESET = 1;
export const FRAME_ACK = 2;
export const FRAME_PARTIAL = 4;

const short = range(varint, 0, 65535);
const offset = range(u16, 0, 32767);
const sector = range(svar, -(2 ** 14), 2 ** 14 - 1);
const slotAndOp = range(varint, 0, 2 ** 21 - 1);
const state = { x: offset, y: offset, z: inWorld(svar), heading: u8, speed: short };
const identity = { kind: entityKind, count: varint, type: text(63), name: text(64) };

const table = {
  TURN: [0, struct({ heading: u8 })],
  PACE: [1, struct({ heading: u8, speed: short })],
  PLACE: [2, struct(state)],
  ARRIVE: [3, struct({ entity: id, ...state })],
  SPAWN: [4, struct({ entity: id, ...state, ...identity })],
  DESPAWN: [5, struct({})],
  FIELD: [6, struct({ field: short, value: data(127) })],
} as const;

const records = new Union(table);

/** `x` and `y` count from the corner of the block's sector. */
export type FrameRecord = OneOf<typeof table> & { slot: number };

export const record: Field<FrameRecord> = {
  read(reader) {
    const head = slotAndOp.read(reader);
    const body = records.read(head & 7, reader);
    expect(body !== undefined, 'a record has op 7');
    return Object.assign(body, { slot: head >>> 3 });
  },
  write(writer, value) {
    slotAndOp.write(writer, value.slot * 8 + records.code(value.op));
    records.write(writer, value);
  },
};

const block = mapped(
  struct({ head: varint, sectorX: sector, sectorY: sector, records: sized(record, MAX_RECORDS) }),
  ({ head, ...rest }) => ({ refresh: (head & 1) === 1, age: head >>> 1, ...rest }),
  ({ refresh, age, ...rest }) => ({ head: age * 2 + Number(refresh), ...rest }),
);

const frameStart = struct({ flags: u8, tick: u32, blocks: sized(block, MAX_BLOCKS) });

export type Block = Value<typeof block>;
export type Frame = Value<typeof frameStart> & { ack?: number };

export const frame: Field<Frame> = {
  read(reader) {
    const value: Frame = frameStart.read(reader);
    if (value.flags & FRAME_ACK) value.ack = u16.read(reader);
    return value;
  },
  write(writer, value) {
    frameStart.write(writer, value);
    if (value.flags & FRAME_ACK) u16.write(writer, value.ack ?? NaN);
  },
};

export const viewTruth = checked(
  struct({
    tick: u32,
    entities: sized(struct({ entity: id, at: position }), MAX_ENTITIES),
    stale: varint,
  }),
  (truth) => truth.stale <= truth.entities.length,
  'no more stale entities than there are',
);

export const vitals = struct({ health: varint, healthMax: varint, level: short });

export type ViewTruth = Value<typeof viewTruth>;
export type Vitals = Value<typeof vitals>;
