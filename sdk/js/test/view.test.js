import assert from 'node:assert/strict';
import { test } from 'node:test';
import { reckon, View } from '../dist/index.js';
import { block, frame, spawn } from './fakes.js';

const refresh = { refresh: true };
const arrive = (slot, entity, fields) => spawn(slot, entity, { op: 'ARRIVE', ...fields });
const health = (slot, left) => ({ op: 'FIELD', slot, field: 0, value: Uint8Array.of(left, 9, 1) });

/** Entities 1 and 2 are in sector 0. `apply` returns the spawns and despawns of a frame. */
function twoInView(tick = 10) {
  const [view, events] = [new View(), []];
  view.on('spawn', ({ id }) => events.push(`+${id}`));
  view.on('despawn', ({ id }) => events.push(`-${id}`));
  const apply = (...args) => (view.apply(frame(...args)), events.splice(0));
  const first = block(0, [spawn(0, 1n), spawn(1, 2n, { speed: 10 }), health(1, 5)], refresh);
  assert.deepEqual(apply(tick, [first], { flags: 1 }), ['+1', '+2']);
  return { view, apply };
}

test('a reset announces only the difference, and keeps the objects', () => {
  const { view, apply } = twoInView();
  const one = view.get(1n);
  const again = block(1, [spawn(7, 1n), spawn(0, 3n)], refresh);
  assert.deepEqual(apply(11, [again], { flags: 1 }), ['-2', '+3']);
  assert.equal(view.get(1n), one);
});

test('a crossing is silent and keeps fields, whichever sector comes first', () => {
  const blocks = [block(0, [{ op: 'DESPAWN', slot: 1 }]), block(1, [arrive(4, 2n, { x: 3 })])];
  for (const order of [blocks, [...blocks].reverse()]) {
    const { view, apply } = twoInView();
    assert.deepEqual(apply(11, order), []);
    assert.equal(view.get(2n).motion.x, 32771);
    assert.deepEqual(view.get(2n).vitals, { health: 5, healthMax: 9, level: 1 });
  }
});

test('a SPAWN of a known entity clears its fields', () => {
  const { view, apply } = twoInView();
  assert.deepEqual(apply(11, [block(0, [spawn(1, 2n)])]), []);
  assert.deepEqual([view.get(2n).vitals, view.get(2n).fields.size], [undefined, 0]);
});

test('an older record, or an ARRIVE of a stranger, only unbinds its slot', () => {
  const { view, apply } = twoInView();
  assert.deepEqual(apply(11, [block(0, [spawn(0, 2n, { x: 99 })], { age: 2 })]), ['-1']);
  assert.equal(view.get(2n).motion.x, 0);
  assert.deepEqual(apply(12, [block(0, [arrive(1, 8n), health(1, 1)])]), ['-2']);
});

test('what comes and goes within a frame is never announced', () => {
  const { apply } = twoInView();
  assert.deepEqual(apply(11, [block(0, [spawn(5, 3n), { op: 'DESPAWN', slot: 5 }])]), []);
});

test('a partial view fills in by refreshes, and an empty one takes a sector away', () => {
  const { view, apply } = twoInView();
  assert.deepEqual(apply(11, [block(1, [spawn(0, 3n)])], { flags: 4 | (3 << 3) }), ['+3']);
  assert.deepEqual([view.partial, view.tier], [true, 3]);
  assert.deepEqual(apply(12, [block(1, [spawn(0, 3n), spawn(1, 4n)], refresh)]), ['+4']);
  assert.deepEqual([view.partial, view.tier], [false, 0]);
  assert.deepEqual(apply(13, [block(1, [], refresh)]), ['-3', '-4']);
});

test('reckoning goes on when the tick wraps', () => {
  const { view, apply } = twoInView(2 ** 32 - 2);
  apply(3, [block(0, [{ op: 'PACE', slot: 1, heading: 64, speed: 7 }])]);
  assert.deepEqual(reckon(view.get(2n).motion, 4), { x: 40, y: 14, z: 0 });
});

test('the truth is compared by position, and by id alone where it is stale', () => {
  const { view } = twoInView();
  const at = (entity, x) => ({ entity, at: { x, y: 0, z: 0 } });
  const count = (stale, ...entities) => view.differences({ tick: 12, entities, stale }).length;
  assert.equal(count(0, at(1n, 0), at(2n, 20)), 0);
  assert.equal(count(0, at(1n, 0), at(2n, 21)), 1);
  assert.equal(count(1, at(1n, 0), at(2n, 21)), 0);
  assert.equal(count(1, at(1n, 0), at(3n, 0)), 2);
});
