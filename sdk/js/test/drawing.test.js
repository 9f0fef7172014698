import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Clock } from '../dist/world/clock.js';
import { block, frame, inWorld, spawn } from './fakes.js';

const pace = (slot, heading, speed) => block(0, [{ op: 'PACE', slot, heading, speed }]);
const place = (x) => block(0, [{ op: 'PLACE', slot: 1, x, y: 0, z: 0, heading: 0, speed: 0 }]);
const ack = (request) => ({ flags: 2, ack: request.sequence });

function drawn(client, id = 1n) {
  const { x, y } = client.pose(client.view.get(id));
  return [Math.round(x), Math.round(y)];
}

test('the clock trusts its shortest round trip, and never lags a frame', () => {
  const clock = new Clock(20);
  clock.pong({ tick: 100, intoTickMs: 25 }, 50, 1000);
  clock.pong({ tick: 120, intoTickMs: 0 }, 900, 2000);
  assert.equal(clock.tickAt(2000), 121);
  clock.frame(120, 2000);
  assert.equal(clock.tickAt(2000), 121);
  clock.frame(125, 2000);
  assert.equal(clock.tickAt(2025), 125.5);
});

test('the player moves before any answer, and an answer that agrees changes nothing', async () => {
  const { client, server, timers } = await inWorld();
  timers.advance(100);
  client.walk(0);
  timers.advance(125);
  assert.deepEqual(drawn(client), [4096 + 1250, 4096]);
  server.say(frame(102, [pace(0, 0, 500)], ack(server.sent('WALK')[0])));
  timers.advance(875);
  assert.deepEqual(drawn(client), [4096 + 10000, 4096]);
});

test('inputs after the acknowledged one are replayed', async () => {
  const { client, server, timers } = await inWorld();
  timers.advance(100);
  for (const input of [() => client.walk(0), () => client.walk(64), () => client.stop()]) {
    input();
    timers.advance(100);
  }
  server.say(frame(102, [pace(0, 0, 500)], ack(server.sent('WALK')[0])));
  timers.advance(1500);
  assert.deepEqual(drawn(client), [5096, 5096]);
});

test('a wrong prediction is mended without a jump', async () => {
  const { client, server, timers } = await inWorld();
  timers.advance(100);
  client.walk(0);
  timers.advance(200);
  server.say(frame(102, [], ack(server.sent('WALK')[0])));
  assert.deepEqual(drawn(client), [6096, 4096]);
  timers.advance(60);
  assert.deepEqual(drawn(client), [5096, 4096]);
  timers.advance(1000);
  assert.deepEqual(drawn(client), [4096, 4096]);
});

test('prediction stops at walls, shut doors, the edge and a destination', async () => {
  const door = { op: 'DOOR', left: 4, top: 6, right: 5, bottom: 7, open: false, name: 'gate' };
  const cases = [
    [(client) => client.walk(0), [5096, 4096]],
    [(client) => client.walk(64), [4096, 6096]],
    [(client) => client.walk(128), [96, 4096]],
    [(client) => client.goTo(3000, 2222), [3000, 2222]],
  ];
  for (const [input, end] of cases) {
    const { client, server, timers } = await inWorld({ blocked: (tileX) => tileX === 5 });
    server.say(door);
    timers.advance(100);
    input(client);
    timers.advance(1000);
    assert.deepEqual(drawn(client), end);
  }
});

test('a flood of inputs is thinned to the latest', async () => {
  const { client, server, timers } = await inWorld();
  for (let heading = 0; heading < 200; heading++) client.walk(heading);
  timers.advance(100);
  assert.deepEqual(server.sent('WALK').map(({ heading }) => heading), [0, 199]);
});

test('another player is never drawn past where it stopped', async () => {
  const { client, server, timers } = await inWorld();
  server.say(frame(100, [block(0, [spawn(1, 2n, { speed: 500 })])]));
  timers.advance(545);
  assert.deepEqual(drawn(client, 2n), [4450, 0]);
  server.say(frame(110, [pace(1, 0, 0)]));
  assert.deepEqual(drawn(client, 2n), [4450, 0]);
  timers.advance(25);
  assert.deepEqual(drawn(client, 2n), [4500, 0]);
});

test('a late correction fades in, and a long one is a jump', async () => {
  const { client, server, timers } = await inWorld();
  server.say(frame(100, [block(0, [spawn(1, 2n)])]));
  timers.advance(1000);
  server.say(frame(110, [place(1000)]));
  assert.deepEqual(drawn(client, 2n), [0, 0]);
  timers.advance(120);
  assert.deepEqual(drawn(client, 2n), [750, 0]);
  server.say(frame(111, [place(20000)]));
  assert.deepEqual(drawn(client, 2n), [20000, 0]);
});
