import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as sdk from '../dist/index.js';
import { Reader, Writer } from '../dist/wire/bytes.js';
import { svar, varint } from '../dist/wire/fields.js';
import { record } from '../dist/wire/frames.js';
import { examples, proto, section } from './examples.js';

const BAND_KINDS = [, 'party', 'guild'];
const NAMES = {
  result: sdk.RESULTS,
  reason: sdk.CLOSE_REASONS,
  channel: ['say', 'whisper', 'party', 'guild', 'global', 'system'],
  rank: ['none', 'member', 'officer', 'leader'],
  state: ['invited', 'open', 'ended'],
};
const KINDS = { TRANSITION: ['town', 'private', 'open'], SPAWN: ['player', 'creature', 'item'] };
const hex = (bytes) => Buffer.from(bytes).toString('hex');

function valueInWords(op, name, value) {
  const names = name === 'kind' && op !== 'GAME' ? (KINDS[op] ?? BAND_KINDS) : NAMES[name];
  if (names) return names.indexOf(value);
  if (typeof value === 'bigint') return `0x${value.toString(16)}`;
  if (typeof value === 'string') return `"${value}"`;
  if (value instanceof Uint8Array) return /data|value/.test(name) ? `[${hex(value)}]` : hex(value);
  if (name === 'at') return `(${value.x}, ${value.y}, ${value.z})`;
  if (!Array.isArray(value)) return Number(value);
  const each = { blocks: blockInWords, entities: inWords, items: (id) => valueInWords('', '', id) };
  return `[${value.map(each[name]).join('; ')}]`;
}

function inWords({ op, ...fields }) {
  if (op === 'TRADE_OFFER') {
    const { items, ...rest } = fields;
    fields = { ...rest, count: items.length, items };
  }
  const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.entries(fields)
    .map(([name, value]) => `${snake(name)} ${valueInWords(op, name, value)}`)
    .join(', ');
}

function recordInWords({ op, slot, entity, x, y, z, ...rest }, sectorX, sectorY) {
  const at = x === undefined ? {} : { at: { x: x + sectorX * 32768, y: y + sectorY * 32768, z } };
  return inWords({ op, slot, ...(entity && { entity }), ...at, ...rest });
}

function blockInWords({ refresh, age, sectorX, sectorY, records }) {
  const list = records.map((r) => `${r.op} ${recordInWords(r, sectorX, sectorY)}`).join('; ');
  return `refresh ${+refresh}, age ${age}, sector (${sectorX}, ${sectorY}), records [${list}]`;
}

function readField(field, bytes) {
  const reader = new Reader(bytes);
  const value = field.read(reader);
  const writer = new Writer();
  field.write(writer, value);
  assert.deepEqual(writer.finish(), bytes);
  return value;
}

function checkMessage({ name, bytes }, decode, encode) {
  const [payload, ...more] = new sdk.Splitter().push(bytes);
  const message = decode(payload);
  assert.deepEqual([message.op, more], [name, []]);
  assert.deepEqual(encode(message), bytes);
  return inWords(message);
}

const CHECKS = {
  Numbers: ({ name, bytes }) => `${readField(name === 'var' ? varint : svar, bytes)}`,
  Requests: (example) => checkMessage(example, sdk.decodeRequest, sdk.encodeRequest),
  'Server messages': (example) => checkMessage(example, sdk.decodeMessage, sdk.encodeMessage),
  Records({ name, bytes }) {
    const value = readField(record, bytes);
    assert.equal(value.op, name);
    return recordInWords(value, -1, 2);
  },
};

test('every example decodes to the fields described, and encodes to the same bytes', () => {
  for (const example of examples) assert.equal(CHECKS[example.group](example), example.words);
});

test('every line of hex was read, and every type has an example', () => {
  const lines = [...proto.matchAll(/^ += ([0-9a-f ]+)$/gm)].map((match) => match[1]);
  assert.equal(examples.map(({ bytes }) => hex(bytes)).join(''), lines.join('').replace(/ /g, ''));
  const types = [...proto.matchAll(/^0x([0-9a-f]{2}) ([A-Z_]+)/gm)];
  assert.ok(types.length > 80);
  for (const [, type, name] of types) {
    assert.ok(examples.some((e) => e.name === name && e.bytes[1] === parseInt(type, 16)), name);
  }
});

test('the codes are those of proto.txt', () => {
  const [results, reasons] = [[], []];
  for (const line of section('CODES').split('\n')) {
    for (const match of line.matchAll(/(\d+) ([a-z_]+)/g)) {
      (match.index < 45 ? results : reasons)[match[1]] = match[2];
    }
  }
  assert.deepEqual([sdk.RESULTS, sdk.CLOSE_REASONS], [results, reasons]);
});

test('velocities follow the table of sines', () => {
  const table = /Q\[0\.\.64\] =([\d\s]+)/.exec(proto)[1].trim().split(/\s+/).map(Number);
  assert.equal(table.length, 65);
  table.forEach((sine, heading) => {
    assert.equal(sdk.velocity(heading, 16384).y, sine);
    assert.equal(sdk.velocity((heading + 64) & 255, 16384).x, 0 - sine);
  });
});

test('reckoning gives the worked example', () => {
  const rows = [...section('EXAMPLES').matchAll(/^( +-?\d+){9}$/gm)];
  assert.equal(rows.length, 5);
  const view = new sdk.View();
  const apply = (tick, one) => view.apply({
    flags: 0, tick, blocks: [{ age: 0, sectorX: -1, sectorY: -1, records: [{ slot: 0, ...one }] }],
  });
  apply(1000, { op: 'SPAWN', entity: 1n, x: 31768, y: 30768, z: 0, heading: 150, speed: 512 });
  for (const [row] of rows) {
    const [tick, heading, speed, vx, vy, x, y] = row.trim().split(/ +/).map(Number);
    if (tick === 1004) apply(tick, { op: 'TURN', heading });
    assert.deepEqual(sdk.velocity(heading, speed), { x: vx, y: vy });
    assert.deepEqual(sdk.reckon(view.get(1n).motion, tick), { x, y, z: 0 });
  }
});
