import { expect, Reader } from './bytes.js';
import { bandKind, rank, spokenChannel } from './codes.js';
import {
  amount, bytes, checked, coordinate, counted, data, id, line, struct, u16, u32, u8,
  type Field,
} from './fields.js';
import { framed } from './stream.js';
import { Union, type OneOf } from './union.js';

const MAGIC = 0x474e5257; // "WRNG"
const magic = checked(u32, (value) => value === MAGIC, 'WRNG');
const versions = checked(
  struct({ versionMin: u16, versionMax: u16 }),
  (hello) => hello.versionMin <= hello.versionMax,
  'versions in order',
);
const hello: Field<{ versionMin: number; versionMax: number }> = {
  read(reader) {
    magic.read(reader);
    return versions.read(reader);
  },
  write(writer, value) {
    magic.write(writer, MAGIC);
    versions.write(writer, value);
  },
};

const chat = checked(
  struct({ sequence: u16, channel: spokenChannel, to: line(64), text: line(255) }),
  ({ channel, to, text }) => text !== '' && (channel === 'whisper' || to === ''),
  'some text, and an addressee only in a whisper',
);

const credentials = struct({ name: line(64), password: line(128) });
const act = { epoch: u16, sequence: u16 };
const band = { sequence: u16, kind: bandKind };

const table = {
  HELLO: [0x01, hello],
  PING: [0x02, struct({ value: u32 })],
  LOGOUT: [0x03, struct({})],
  REGISTER: [0x10, credentials],
  LOGIN: [0x11, credentials],
  LOGIN_TICKET: [0x12, struct({ ticket: line(255) })],
  LOGIN_GUEST: [0x13, struct({ key: bytes(16) })],
  RESUME: [0x14, struct({ account: id, secret: bytes(16) })],
  LOGIN_TOKEN: [0x15, struct({ token: bytes(16) })],
  LIST_CHARACTERS: [0x18, struct({})],
  CREATE_CHARACTER: [0x19, struct({ name: line(64) })],
  SELECT_CHARACTER: [0x1a, struct({ character: id })],
  WALK: [0x20, struct({ ...act, heading: u8 })],
  STOP: [0x21, struct(act)],
  GO_TO: [0x22, struct({ ...act, x: coordinate, y: coordinate })],
  ENTER_MAP: [0x23, struct({ epoch: u16, map: line(63) })],
  RESET_MAP: [0x24, struct({ ...act, map: line(63) })],
  DROP: [0x25, struct({ ...act, item: id })],
  PICK_UP: [0x26, struct({ ...act, item: id })],
  EMOTE: [0x27, struct({ epoch: u16, emote: u16 })],
  CHECK_VIEW: [0x28, struct({ epoch: u16 })],
  CAST: [0x29, struct({ ...act, target: id, spell: line(63) })],
  REVIVE: [0x2a, struct(act)],
  INTERACT: [0x2b, struct({ ...act, target: id })],
  CHOOSE: [0x2c, struct({ ...act, menu: u16, choice: u8 })],
  USE: [0x2d, struct({ ...act, item: id, target: id })],
  MOVE_ITEM: [0x2e, struct({ ...act, item: id, container: line(63) })],
  SPLIT: [0x2f, struct({ ...act, item: id, count: u32 })],
  MERGE: [0x30, struct({ ...act, item: id, into: id })],
  MOVE_GOLD: [0x31, struct({ ...act, gold: amount, container: line(63) })],
  TRADE_OPEN: [0x32, struct({ ...act, target: id })],
  TRADE_OFFER: [0x33, struct({ ...act, gold: amount, items: counted(id, 16) })],
  TRADE_ACCEPT: [0x34, struct({ ...act, revision: u32 })],
  TRADE_CANCEL: [0x35, struct(act)],
  GAME: [0x36, struct({ ...act, kind: line(63), data: data(512) })],
  CHAT: [0x40, chat],
  FOUND: [0x48, struct({ ...band, name: line(64) })],
  INVITE: [0x49, struct({ ...band, name: line(64) })],
  ACCEPT: [0x4a, struct({ ...band, band: id })],
  DECLINE: [0x4b, struct({ ...band, band: id })],
  LEAVE: [0x4c, struct(band)],
  KICK: [0x4d, struct({ ...band, character: id })],
  RANK: [0x4e, struct({ ...band, character: id, rank })],
  DISBAND: [0x4f, struct(band)],
} as const;

const requests = new Union(table);

export type Request = OneOf<typeof table>;

/** Returns the request with its length in front. */
export function encodeRequest(request: Request): Uint8Array {
  return framed(requests.code(request.op), (writer) => requests.write(writer, request));
}

/** Takes a type and a body, as Splitter gives them. */
export function decodeRequest(payload: Uint8Array): Request {
  const reader = new Reader(payload);
  const request = requests.read(reader.byte(), reader);
  expect(request !== undefined, 'an unknown request');
  expect(reader.left === 0, 'bytes follow a request');
  return request;
}
