// A clock that is advanced by hand, and a scripted server behind the transport interface.
import { Client, decodeRequest, encodeMessage, Splitter } from '../dist/index.js';

export const ME = 1n;
export const SECRET = new Uint8Array(16).fill(7);

export class FakeTimers {
  ms = 0;
  pending = new Set();

  now() {
    return this.ms;
  }

  after(ms, call) {
    const timer = { atMs: this.ms + ms, call };
    this.pending.add(timer);
    return () => this.pending.delete(timer);
  }

  advance(ms) {
    const endMs = this.ms + ms;
    for (;;) {
      const [next] = [...this.pending].sort((a, b) => a.atMs - b.atMs);
      if (!next || next.atMs > endMs) break;
      this.pending.delete(next);
      this.ms = next.atMs;
      next.call();
    }
    this.ms = endMs;
  }
}

export const spawn = (slot, entity, fields) => ({
  op: 'SPAWN', slot, entity, x: 0, y: 0, z: 0, heading: 0, speed: 0, kind: 'player', count: 0,
  type: '', name: 'Ann', ...fields,
});
export const block = (sectorX, records, fields) => ({
  refresh: false, age: 0, sectorX, sectorY: 0, records, ...fields,
});
export const frame = (tick, blocks, fields) => ({ op: 'FRAME', flags: 0, tick, blocks, ...fields });

class FakeConnection {
  requests = [];
  unsentBytes = 0;
  closed = false;
  #splitter = new Splitter();

  constructor(address, events, atMs) {
    Object.assign(this, { address, events, atMs });
  }

  send(bytes) {
    this.requests.push(...[...this.#splitter.push(bytes)].map(decodeRequest));
  }

  close() {
    this.closed = true;
  }

  sent(op) {
    return this.requests.filter((request) => request.op === op);
  }

  say(...messages) {
    this.events.received(Buffer.concat(messages.map(encodeMessage)));
  }

  welcome() {
    this.events.opened();
    this.say({
      op: 'WELCOME', version: 1, tickHz: 20, sendHz: 20, methods: 8, idleTimeoutS: 30, resumeS: 30,
      world: '',
    });
    this.say({ op: 'PONG', value: this.sent('PING')[0].value, tick: 100, intoTickMs: 0 });
  }

  admit(character, secret = SECRET) {
    this.say({ op: 'LOGGED_IN', result: 'ok', account: 9n, secret, character });
  }

  place(map = 'town', epoch = 1) {
    const at = { x: 4096, y: 4096, z: 0 };
    this.say(
      { op: 'SELECTED', result: 'ok', character: ME, level: 1, name: 'Ann', map },
      {
        op: 'TRANSITION', result: 'ok', epoch, instance: 5n, at, heading: 0, speed: 500,
        kind: 'town', viewRadius: 3, left: 0, top: 0, right: 64, bottom: 64, map, title: '',
        description: '',
      },
      frame(100, [block(0, [spawn(0, ME, at)], { refresh: true })], { flags: 1 }),
    );
  }
}

export async function inLobby(options) {
  const [timers, connections] = [new FakeTimers(), []];
  const transport = (address, events) => {
    connections.push(new FakeConnection(address, events, timers.ms));
    return connections.at(-1);
  };
  const client = new Client({ host: 'first', port: 1, transport, timers, ...options });
  const connected = client.connect();
  const [server] = connections;
  server.welcome();
  await connected;
  const loggedIn = client.loginGuest(SECRET);
  server.admit(0n);
  await loggedIn;
  return { client, server, connections, timers };
}

/** The player stands at (4096, 4096) at tick 100, which has just begun. A tick is 50 ms. */
export async function inWorld(options) {
  const fake = await inLobby(options);
  const selected = fake.client.selectCharacter(ME);
  fake.server.place();
  await selected;
  return fake;
}
