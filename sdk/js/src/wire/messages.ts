import { expect, Reader } from './bytes.js';
import {
  bandKind, closeReason, heardChannel, mapKind, rankOrNone, result, tradeState, type Result,
} from './codes.js';
import {
  amount, bytes, data, flag, i32, id, line, position, range, struct, svar, text, u16, u32, u8,
  type Field, type Value,
} from './fields.js';
import { frame, viewTruth } from './frames.js';
import { framed } from './stream.js';
import { Union, type OneOf } from './union.js';

type Answer<T> = ({ result: 'ok' } & T) | { result: Exclude<Result, 'ok'> };

function ifOk<T extends object>(body: Field<T>): Field<Answer<T>> {
  return {
    read(reader) {
      const code = result.read(reader);
      return code === 'ok' ? { result: code, ...body.read(reader) } : { result: code };
    },
    write(writer, value) {
      result.write(writer, value.result);
      if (value.result === 'ok') body.write(writer, value);
    },
  };
}

const tiles = { left: i32, top: i32, right: i32, bottom: i32 };
const character = struct({ character: id, level: u16, name: line(64), map: text(63) });
const welcome = struct({
  version: u16, tickHz: range(u8, 1, 100), sendHz: u8, methods: u8, idleTimeoutS: u16,
  resumeS: u16, world: text(127),
});
const place = struct({
  epoch: u16, instance: id, at: position, heading: u8, speed: u16, kind: mapKind, viewRadius: u8,
  ...tiles, map: text(63), title: text(127), description: text(511),
});
const trade = struct({
  state: tradeState, result, partner: id, revision: u32, accepted: flag, theyAccepted: flag,
  gold: amount, theirGold: amount, itemCount: range(u8, 0, 32),
});
const inviter = { kind: bandKind, band: id, character: id, name: line(64) };

const table = {
  WELCOME: [0x81, welcome],
  CLOSE: [0x82, struct({ reason: closeReason, detail: line(127) })],
  PONG: [0x83, struct({ value: u32, tick: u32, intoTickMs: u16 })],
  PROBE: [0x84, struct({})],
  LOGGED_IN: [0x90, ifOk(struct({ account: id, secret: bytes(16), character: id }))],
  CHARACTER: [0x91, character],
  LISTED: [0x92, struct({ result })],
  CREATED: [0x93, ifOk(character)],
  SELECTED: [0x94, ifOk(character)],
  QUEUED: [0x95, struct({ place: u32 })],
  HANDOFF: [0x98, struct({ host: text(253), port: u16, token: bytes(16) })],
  TRANSITION: [0xa0, ifOk(place)],
  PORTAL: [0xa1, struct({ at: position, radius: u32, map: text(63), ...tiles })],
  FRAME: [0xa2, frame],
  ITEM: [0xa3, struct({
    item: id, count: u32, container: text(63), type: text(63), data: data(256),
  })],
  ITEM_GONE: [0xa4, struct({ item: id })],
  OUTCOME: [0xa5, struct({ result, sequence: u16 })],
  EMOTED: [0xa6, struct({ entity: id, emote: u16 })],
  VIEW_TRUTH: [0xa7, viewTruth],
  DOOR: [0xa8, struct({ ...tiles, open: flag, name: text(63) })],
  REGION: [0xa9, struct({ name: text(63) })],
  LIGHT: [0xaa, struct({ level: u8, minute: u16, minuteMs: u32 })],
  CASTING: [0xab, struct({ caster: id, target: id, ticks: u32, spell: text(63) })],
  CAST_ENDED: [0xac, struct({ caster: id, result, flightTicks: u32 })],
  HIT: [0xad, struct({ source: id, target: id, change: svar, health: u32, spell: text(63) })],
  PROGRESS: [0xae, struct({ level: u16, experience: amount, nextExperience: amount })],
  GOLD: [0xaf, struct({ gold: amount, container: text(63) })],
  BANK: [0xb0, struct({ open: flag, slots: u16 })],
  TRADE: [0xb1, trade],
  TRADE_ITEM: [0xb2, struct({
    theirs: flag, item: id, count: u32, type: text(63), data: data(256),
  })],
  MENU: [0xb3, struct({ menu: u16, speaker: id, choiceCount: range(u8, 0, 32), text: text(511) })],
  CHOICE: [0xb4, struct({ text: text(127) })],
  NOTICE: [0xb5, struct({ text: text(511) })],
  GAME: [0xb6, struct({ kind: line(63), data: data(512) })],
  HEARD: [0xc0, struct({ channel: heardChannel, speaker: id, name: line(64), text: line(255) })],
  BAND: [0xc8, struct({
    kind: bandKind, band: id, memberCount: range(u16, 0, 500), name: line(64),
  })],
  MEMBER: [0xc9, struct({
    kind: bandKind, character: id, rank: rankOrNone, online: flag, name: line(64),
  })],
  INVITED: [0xca, struct({ ...inviter, bandName: line(64) })],
  DECLINED: [0xcb, struct(inviter)],
} as const;

const messages = new Union(table);

export type Message = OneOf<typeof table>;
export type Messages = { [Op in Message['op']]: Extract<Message, { op: Op }> };
export type Character = Value<typeof character>;
export type Place = Value<typeof place>;

/** Takes a type and a body, as Splitter gives them. An unknown type gives undefined. */
export function decodeMessage(payload: Uint8Array): Message | undefined {
  const reader = new Reader(payload);
  const type = reader.byte();
  expect(type >= 0x80, 'the server sent a request');
  return messages.read(type, reader);
}

/** Returns the message with its length in front. */
export function encodeMessage(message: Message): Uint8Array {
  return framed(messages.code(message.op), (writer) => messages.write(writer, message));
}
