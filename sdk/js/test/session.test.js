import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client } from '../dist/index.js';
import { FakeTimers, inLobby, inWorld, ME, SECRET } from './fakes.js';

const TOKEN = new Uint8Array(16).fill(3);
const handoff = (host) => ({ op: 'HANDOFF', host, port: 2, token: TOKEN });
const closing = (client) => new Promise((resolve) => client.on('closed', resolve));

test('outcomes find their actions in any order, and a PROBE is answered', async () => {
  const { client, server } = await inWorld();
  const answers = [client.drop(5n), client.chat('say', 'Hi')];
  const [drop, chat] = server.requests.slice(-2);
  server.say({ op: 'OUTCOME', result: 'muted', sequence: chat.sequence }, { op: 'PROBE' });
  server.say({ op: 'OUTCOME', result: 'ok', sequence: drop.sequence });
  assert.deepEqual(await Promise.all(answers), ['ok', 'muted']);
  assert.equal(server.requests.at(-1).op, 'PING');
  await assert.rejects(client.chat('say', ''), RangeError);
});

test('everything pending settles when the connection breaks, and no timer is left', async () => {
  const { client, server, timers } = await inWorld();
  const drops = Array.from({ length: 65 }, () => client.drop(5n));
  const pending = [drops[63], drops[64], client.enterMap('crypt'), client.checkView()];
  client.walk(0);
  server.events.closed('cut');
  assert.deepEqual(await Promise.all(pending), ['disconnected', 'busy', 'disconnected', undefined]);
  client.close();
  assert.equal(timers.pending.size, 0);
});

test('a server that says nothing, or a transport that throws, fails the connect', async () => {
  const transports = [() => ({ close() {} }), () => assert.fail('no network')];
  for (const transport of transports) {
    const timers = new FakeTimers();
    const connected = new Client({ host: 'first', port: 1, transport, timers }).connect();
    timers.advance(12000);
    await assert.rejects(connected, { reason: 'broken' });
  }
});

test('a server that stops reading counts as a broken connection', async () => {
  const { client, server } = await inWorld();
  server.unsentBytes = 65537;
  assert.equal(await client.drop(5n), 'disconnected');
  assert.equal(client.status, 'resuming');
});

test('resuming backs off, and gives up when the seat is gone', async () => {
  const { client, connections, timers } = await inWorld();
  const closed = closing(client);
  while (client.status !== 'closed' && timers.ms < 60000) {
    connections.at(-1).events.closed('refused');
    timers.advance(10);
  }
  assert.equal(client.status, 'closed');
  assert.equal((await closed).reason, 'resume_failed');
  assert.ok(connections.length >= 12 && connections.length <= 22);
  assert.equal(connections.at(-1).atMs, 30000);
});

test('a session that is replaced, kicked or banned, or one sent nonsense, does not resume', async () => {
  const endings = {
    replaced: { op: 'CLOSE', reason: 'replaced', detail: '' },
    kicked: { op: 'CLOSE', reason: 'kicked', detail: 'calm down' },
    banned: { op: 'CLOSE', reason: 'banned', detail: 'banned for good' },
    protocol_error: { op: 'CHOICE', text: 'of no menu' },
  };
  for (const [reason, message] of Object.entries(endings)) {
    const { client, server } = await inWorld();
    server.say(message);
    assert.equal((await client.logout()).reason, reason);
    assert.ok(server.closed);
  }
});

test('a selection follows handoffs to its end', async () => {
  const { client, server, connections } = await inLobby();
  const selected = client.selectCharacter(ME);
  server.say(handoff('second'), { op: 'CLOSE', reason: 'handed_off', detail: '' });
  connections[1].welcome();
  connections[1].admit(ME);
  connections[1].say(handoff('third'));
  connections[2].welcome();
  connections[2].admit(ME);
  connections[2].place();
  await selected;
  assert.deepEqual(connections[2].address, { host: 'third', port: 2 });
  assert.deepEqual(connections[2].sent('LOGIN_TOKEN')[0].token, TOKEN);
});

test('a portal leads to another server, which is then the one to resume at', async () => {
  const { client, server, connections, timers } = await inWorld();
  const [entered, secret] = [client.enterMap('moor'), SECRET.map(() => 8)];
  server.say(handoff('second'));
  connections[1].welcome();
  connections[1].admit(ME, secret);
  connections[1].place('moor', 7);
  assert.equal(await entered, 'ok');
  client.stop();
  assert.equal(connections[1].sent('STOP')[0].epoch, 7);

  connections[1].events.closed('cut');
  timers.advance(200);
  connections[2].welcome();
  assert.equal(connections[2].address.host, 'second');
  assert.deepEqual(connections[2].sent('RESUME'), [{ op: 'RESUME', account: 9n, secret }]);
});

test('a refused token, or endless handoffs, end the session', async () => {
  for (const answer of [{ op: 'LOGGED_IN', result: 'expired' }, handoff('again')]) {
    const { client, server, connections } = await inLobby();
    const selected = client.selectCharacter(ME);
    server.say(handoff('second'));
    for (let hop = 1; hop <= 4 && connections[hop]; hop++) {
      connections[hop].welcome();
      connections[hop].say(answer);
    }
    assert.equal(client.status, 'closed');
    await assert.rejects(selected, { reason: 'handoff_failed' });
  }
});

test('a roster is announced once whole, and then at each change', async () => {
  const { client, server } = await inWorld();
  const sizes = [];
  client.state.on('guild', (band) => sizes.push(band?.members.size));
  const band = (id, memberCount) =>
    ({ op: 'BAND', kind: 'guild', band: id, memberCount, name: '' });
  const member = (character, rank) =>
    ({ op: 'MEMBER', kind: 'guild', character, rank, online: true, name: '' });
  server.say(band(4n, 2), member(1n, 'leader'), member(2n, 'member'));
  server.say(member(2n, 'none'), band(0n, 0));
  assert.deepEqual(sizes, [2, 1, undefined]);
});
