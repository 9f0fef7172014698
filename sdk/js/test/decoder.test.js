import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  decodeMessage, encodeMessage, encodeRequest, ProtocolError, Splitter, View,
} from '../dist/index.js';
import { examples, fromHex } from './examples.js';

const messages = examples.filter(({ group }) => group === 'Server messages').map((e) => e.bytes);
const decodeAll = (bytes) => [...new Splitter().push(bytes)].map(decodeMessage);

function generator(seed) {
  return (below) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % below;
}

test('what the protocol rules out is refused', () => {
  const bad = {
    'length 0': '00',
    'a padded length': '8100 84',
    'a length over the limit': '81808010',
    'an endless length': 'ffffffffff',
    'a request': '01 03',
    'a short body': '04 95 010000',
    'bad UTF-8': '04 a9 02 c080',
    'U+0000': '03 a9 01 00',
    'a long text': `42 a9 40 ${'61'.repeat(64)}`,
    'a flag of 2': '04 b0 02 0000',
    'an amount of 2^53': '0a af 0000000000002000 00',
    'a control character in chat': '0d c0 00 0100000000000000 00 01 1b',
    'op 7': '0c a2 00 00000000 05 00 00 00 01 07',
    'x of 32768': '13 a2 00 00000000 0c 00 00 00 08 02 0080 0000 00 00 00',
    'a record cut by its block': '0d a2 00 00000000 06 00 00 00 01 00 40',
    'more stale than listed': '07 a7 00000000 00 01',
  };
  for (const [what, hex] of Object.entries(bad)) {
    assert.throws(() => decodeAll(fromHex(hex)), ProtocolError, what);
  }
});

test('what a later server may add is allowed for', () => {
  assert.deepEqual(decodeAll(fromHex('03 ff 0102  03 84 0102  02 90 c8')), [
    undefined, { op: 'PROBE' }, { op: 'LOGGED_IN', result: 'unknown_200' },
  ]);
});

test('a request that the server would close for is never encoded', () => {
  const chat = { op: 'CHAT', sequence: 1, channel: 'say', to: '', text: 'Hi' };
  const changes = [
    { text: '' }, { text: 'a\nb' }, { text: 'é'.repeat(128) }, { text: '\ud800' }, { to: 'Ann' },
    { channel: 'system' }, { sequence: 1.5 }, { op: 'DROP', epoch: 1, item: 5 },
  ];
  for (const change of changes) {
    assert.throws(() => encodeRequest({ ...chat, ...change }), RangeError);
  }
});

test('a stream gives the same messages however it is cut', () => {
  const long = encodeMessage({ op: 'NOTICE', text: 'a'.repeat(500) });
  const stream = Buffer.concat([...messages, long]);
  for (const size of [1, 2, 7, 100]) {
    const [splitter, found] = [new Splitter(), []];
    for (let at = 0; at < stream.length; at += size) {
      found.push(...splitter.push(stream.subarray(at, at + size)));
    }
    assert.deepEqual(Buffer.concat(found.map(decodeMessage).map(encodeMessage)), stream);
  }
});

test('a mutated message is refused, or else encodes back to its own bytes', () => {
  const [random, view] = [generator(8), new View()];
  let [accepted, refused] = [0, 0];
  for (let round = 0; round < 10000; round++) {
    const bytes = [...messages[random(messages.length)].subarray(1)];
    for (let edits = 1 + random(3); edits > 0; edits--) {
      bytes.splice(random(bytes.length), random(2), ...(random(4) ? [random(256)] : []));
    }
    try {
      const message = decodeMessage(Uint8Array.from(bytes));
      if (!message) continue;
      const [again] = new Splitter().push(encodeMessage(message));
      assert.deepEqual([...again], bytes.slice(0, again.length));
      if (message.op === 'FRAME') view.apply(message);
      accepted++;
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      refused++;
    }
  }
  assert.ok(accepted > 1000 && refused > 1000);
});
